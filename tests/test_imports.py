"""Imports run one way, between the modules of `src` and between the files of each."""

import graphlib
import re
from pathlib import Path

import pytest

SRC = Path(__file__).parent.parent / "src"

# These files each add methods to `Compute`, which in turn holds what they make.
CIRCULAR = {"compute"}


def code(file):
    """A file without its comments and its tests."""
    return re.sub(r"//.*", "", file.read_text().split("#[cfg(test)]\nmod tests {")[0])


def expanded(tree):
    """`a::{b, c::d}` as `a::b` and `a::c::d`."""
    group = re.search(r"([\w:]*)\{([^{}]*)\}", tree)
    if not group:
        return [path.split(" as ")[0].strip() for path in tree.split(",") if path.strip()]
    paths = [group[1] + item.strip() for item in group[2].split(",") if item.strip()]
    return expanded(tree[: group.start()] + ",".join(paths) + tree[group.end() :])


def file_of(module):
    folder = SRC.joinpath(*module)
    files = [folder / "mod.rs", folder.with_suffix(".rs")] if module else [SRC / "lib.rs"]
    return next((file for file in files if file.exists()), None)


def home(module, path):
    """The module that defines what `module` calls `path`, or None if another crate does."""
    first, *rest = path
    if first in ("crate", "super", "self"):
        target = {"crate": (), "super": module[:-1], "self": module}[first]
    elif file_of((*module, first)):
        target = (*module, first)
    else:
        return None
    if not rest:
        return target
    for tree in re.findall(r"pub(?:\(\w+\))? use ([^;]+);", code(file_of(target))):
        for exported in expanded(tree):
            if exported.split("::")[-1] == rest[0] and not file_of((*target, rest[0])):
                return home(target, exported.split("::")) or target
    return home(target, rest) or target


def imports():
    """Each pair of modules of which the first uses the second. Passing a name on is no use."""
    for file in SRC.rglob("*.rs"):
        if file.stem in ("tests", "main", "lib"):
            continue
        module = tuple(
            part for part in file.relative_to(SRC).with_suffix("").parts if part != "mod"
        )
        text = re.sub(r"pub(\(\w+\))? use [^;]+;", "", code(file))
        trees = re.findall(r"\buse ([^;\"]+);", text)
        inline = re.findall(r"(?<![\w:])\w+(?:::\w+)+", re.sub(r"\buse [^;\"]+;", "", text))
        for path in [path for tree in trees for path in expanded(tree)] + inline:
            if target := home(module, path.split("::")):
                yield module, target


IMPORTS = set(imports())
FOLDERS = {path.parent.relative_to(SRC).as_posix() for path in SRC.rglob("mod.rs")} | {"."}


@pytest.mark.parametrize("folder", sorted(FOLDERS - CIRCULAR))
def test_a_folders_files_have_no_import_circle(folder):
    prefix, graph = Path(folder).parts, {}
    for pair in IMPORTS:
        if all(module[: len(prefix)] == prefix for module in pair):
            user, used = ([*module, "mod.rs"][len(prefix)] for module in pair)
            graph.setdefault(user, set()).update({used} - {user})
    graphlib.TopologicalSorter(graph).prepare()


def test_imports_are_followed_to_where_a_name_is_defined():
    assert (("simulation", "checkpoint"), ("simulation", "migration")) in IMPORTS
    assert (("simulation", "restoring"), ("compute", "queue")) in IMPORTS


def test_only_the_checkpoints_reader_knows_of_the_migration():
    users = {user for user, used in IMPORTS if used == ("simulation", "migration")}
    assert users - {("simulation", "migration")} == {("simulation", "checkpoint")}
