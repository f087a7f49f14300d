"""Runs the manual's `sh` examples, each page from an empty folder. Run `cargo build` first.

A block such as ```toml mine.toml is added to that file. The `motes` on the path is a copy of the
binary behind this file, which cuts counts, lengths and sizes down so that a CPU can keep up.
"""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
SMALL = {"-n": "400", "--count": "400", "--size": "64x48", "--duration": "0.1"}
HEADLESS = {"run", "render", "bench", "check"}
OTHERS = {"resume", "plot", "new", "scenes", "devices", "doctor", "schema", "completions"}


def shrunk(words):
    if words[0] in OTHERS - {"resume"}:
        return words + ["--quick"] * (words[0] == "doctor")
    # A box has no halos to plot until it has run for long enough.
    if "z=0" in words:
        return words
    words = [SMALL.get(before, word) for before, word in zip(["", *words], words, strict=False)]
    if "--until" in words:
        at = words.index("--until")
        words[at : at + 2] = ["--steps", "2"]
    if words[0] == "resume":
        return words
    more = {} if "stability-map" in words else {"-n": "400"}
    if words[0] == "render":
        more["--size"] = "64x48"
        if any(word.endswith((".mp4", ".gif")) for word in words):
            more["--duration"] = "0.1"
    elif words[0] not in HEADLESS:
        more |= {"--size": "64x48", "--frames": "2"}
    return words + [part for pair in more.items() if pair[0] not in words for part in pair]


if __name__ == "__main__":
    os.execv(sys.argv[1], [sys.argv[1], *shrunk(sys.argv[2:])])

import numpy as np
import pytest

DOCS = ROOT / "docs"
PAGES = [*sorted(ROOT.glob("*.md")), *sorted(DOCS.rglob("*.md"))]
# scripts/book puts these in the built book.
API_PAGES = {DOCS / "api/rust/motes/index.html", DOCS / "api/python/index.html"}


def name(page):
    return page.relative_to(ROOT).as_posix()


def links(page):
    """The file and the anchor of each link that stays within the repository."""
    found = re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text())
    return [((page.parent / path if path else page).resolve(), anchor) for path, anchor in found]


def blocks(page):
    return re.findall(r"^```(\w+) ?(\S*)\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)


@pytest.fixture(scope="module")
def environment(tmp_path_factory):
    folder = tmp_path_factory.mktemp("bin")
    shutil.copy(ROOT / "target/debug/motes", folder / "installed")
    launch = f'exec "{sys.executable}" "{__file__}" "{folder}/installed" "$@"'
    (folder / "motes").write_text(f"#!/bin/sh\n{launch}\n")
    (folder / "motes").chmod(0o755)
    path = os.pathsep.join([str(folder), str(Path(sys.executable).parent), os.environ["PATH"]])
    command = ["Xvfb", "-displayfd", "1", "-noreset", "-nolisten", "tcp"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        display = ":" + server.stdout.readline().strip()
        yield os.environ | {"PATH": path, "DISPLAY": display, "SLURM_ARRAY_TASK_ID": "13"}
        server.terminate()


def bring_the_readers_own_files(page, folder):
    if name(page) == "docs/how-to/flocks.md":
        (folder / "scripts").symlink_to(ROOT / "scripts")
    if name(page) == "docs/tutorials/dam-break.md":
        import meshio

        pier = meshio.read(ROOT / "scenes/cutwater.obj")
        faces = np.concatenate(
            [
                face[[0, k, k + 1]]
                for cells in pier.cells
                for face in cells.data
                for k in range(1, len(face) - 1)
            ]
        )
        meshio.write_points_cells(
            folder / "pier.stl", 1000 * pier.points, [("triangle", faces.reshape(-1, 3))]
        )


@pytest.mark.parametrize("page", [p for p in PAGES if "```sh" in p.read_text()], ids=name)
def test_the_examples_run(page, environment, tmp_path):
    bring_the_readers_own_files(page, tmp_path)
    for language, file, text in blocks(page):
        if file:
            with (tmp_path / file).open("a") as out:
                out.write(text)
        elif language == "sh":
            subprocess.run(["bash", "-euc", text], cwd=tmp_path, env=environment, check=True)
    if name(page) == "docs/tutorials/kernel.md":
        points = np.genfromtxt(tmp_path / "out/final.csv", delimiter=",", names=True)
        assert len(points) == 400 and points["z"].mean() == pytest.approx(25, abs=1.5)
        assert points["vx"] == pytest.approx(10 * (points["y"] - points["x"]), abs=15)
        assert np.array_equal(points["height_above"], points["z"])
        assert (tmp_path / "attractor.png").exists()


@pytest.mark.parametrize("page", PAGES, ids=name)
def test_links_lead_somewhere(page):
    for target, anchor in links(page):
        assert target.exists() or target in API_PAGES, target
        if DOCS in page.parents:
            assert DOCS in target.parents, f"the book cannot serve {target}"
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]


def test_the_summary_links_to_every_page_once():
    summary = DOCS / "SUMMARY.md"
    listed = [target for target, _ in links(summary)]
    assert sorted([summary, *listed]) == sorted(DOCS.rglob("*.md"))
