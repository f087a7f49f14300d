"""Flame genomes, as Motes and flam3 draw them. Run `cargo build` first."""

import os
import re
import subprocess
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from scipy import ndimage
from support import ROOT, final, motes, render

SIGNATURES = [
    (name, re.findall(r"float (\w+?)_? /\*", parameters))
    for file in sorted(ROOT.glob("cl/flame/*_variations.cl"))
    for name, parameters in re.findall(r"variation_(\w+)\(VARIATION([^)]*)", file.read_text())
]
RAINBOW = "".join(f'<color index="{k}" rgb="{k} {255 - k} {k * 7 % 256}"/>' for k in range(256))
GASKET = "".join(
    f'<xform weight="1" color="{k / 2}" linear="1" coefs="0.5 0 0 0.5 {x} {y}"/>'
    for k, (x, y) in enumerate([(-0.5, 0.5), (0.5, 0.5), (0.2, -0.5)])
)


def flam3(tool, given="", **settings):
    environment = os.environ | {key: str(value) for key, value in settings.items()}
    options = {"input": given, "env": environment, "capture_output": True, "text": True}
    return subprocess.run(f"flam3-{tool}", check=True, **options).stdout


def flame(transforms, settings='size="120 90" scale="35" quality="200"'):
    return f"<flame {settings}>{transforms}{RAINBOW}</flame>"


def both_pictures(genome):
    """Each is blurred by 3 pixels."""
    Path("genome.flam3").write_text(genome)
    flam3("render", genome, out="theirs.png", isaac_seed=1, nthreads=1)
    pictures = render("genome.flam3"), np.array(Image.open("theirs.png").convert("RGB"), float)
    return [ndimage.gaussian_filter(picture, (3, 3, 0)) for picture in pictures]


def correlation(ours, theirs):
    return np.corrcoef(ours.ravel(), theirs.ravel())[0, 1]


@pytest.mark.parametrize("seed", range(1, 6))
def test_random_genomes_look_as_flam3_draws_them(folder, seed):
    Path("template.flam3").write_text('<flame size="240 180" quality="100"/>')
    genome = flam3("genome", template="template.flam3", seed=seed, isaac_seed=seed, nthreads=1)
    ours, theirs = both_pictures(genome)
    assert correlation(ours, theirs) > 0.98
    assert ours.mean() == pytest.approx(theirs.mean(), rel=0.05)


@pytest.mark.parametrize("first", range(0, 99, 25))
def test_each_variation_bends_a_square_as_in_flam3(folder, first):
    """A hidden transform fills a square, and each of the others draws it in a tile of its own."""
    assert len(SIGNATURES) == 99
    chosen = SIGNATURES[first : first + 25]
    transforms = '<xform weight="1" square="2" opacity="0" coefs="1 0 0 1 0 0" chaos="0"/>'
    for tile, (name, parameters) in enumerate(chosen):
        values = zip(parameters, [2, 0.6, 3, 0.4, 1.3, -0.2, 0.8, 0.5], strict=False)
        keys = " ".join(f'{name}_{key}="{value}"' for key, value in values)
        keys += ' linear="1"' * (name == "pre_blur")
        transforms += f"""<xform weight="1" color="{tile / 25}" {name}="0.7" {keys}
            coefs="0.9 0.3 -0.4 0.8 0.35 0.25" chaos="1{" 0" * len(chosen)}"
            post="1 0 0 1 {4 * (tile % 5) - 8} {4 * (tile // 5) - 8}"/>"""
    settings = 'size="400 400" scale="20" quality="60" brightness="40" gamma="2"'
    ours, theirs = both_pictures(flame(transforms, settings))
    for tile, (name, _) in enumerate(chosen):
        within = np.s_[80 * (tile // 5) :, 80 * (tile % 5) :]
        assert correlation(ours[within][:80, :80], theirs[within][:80, :80]) > 0.99, name


@pytest.mark.parametrize(
    ("settings", "more"),
    [
        ('gamma="2.2" vibrancy="0.4" brightness="9" background="0.1 0.2 0.3"', ""),
        ('rotate="30" zoom="0.5" center="0.3 -0.1" supersample="2"', '<symmetry kind="-3"/>'),
        (
            'highlight_power="1" palette_mode="linear" estimator_radius="0"',
            '<finalxform color="1" symmetry="0.5" swirl="1" coefs="1 0 0.2 1 0 0"/>',
        ),
    ],
)
def test_the_camera_and_the_tone_are_flam3s(folder, settings, more):
    ours, theirs = both_pictures(
        flame(GASKET + more, f'size="120 90" scale="35" quality="200" {settings}')
    )
    assert correlation(ours, theirs) > 0.99
    assert abs(ours - theirs).mean() < 2


def test_a_sound_genome_draws_no_warning(folder):
    Path("a.flam3").write_text(flame(GASKET))
    assert "warning" not in motes("render", "a.flam3", "-o", "a.png").stderr


def test_a_scene_takes_from_its_genome_the_keys_that_it_leaves_out(folder):
    Path("own").mkdir()
    Path("own/a.flam3").write_text(flame(GASKET))
    Path("own/a.toml").write_text('[custom]\nsource = "a.flam3"\nparameters.gamma = 2.5')
    ours = final("own/a.toml", "--steps", 1)["picture"].copy()
    changed = final("own/a.flam3", "--steps", 1, "--set", "custom.parameters.gamma=2.5")
    assert ours[..., :3].any() and np.array_equal(ours, changed["picture"])


def test_a_flame_resumes_exactly_without_its_genome(folder):
    Path("a.flam3").write_text(flame(GASKET))
    whole = final("a.flam3", "--steps", 4)
    final("a.flam3", "--steps", 2)
    for genome in folder.rglob("*.flam3"):
        genome.unlink()
    motes("resume", "out", "--steps", 2)
    assert whole["picture"][..., :3].any()
    assert all(np.array_equal(whole[key], array) for key, array in np.load("out/final.npz").items())


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_genome_reads_alike_however_it_was_saved(folder, encoding):
    Path("a.flam3").write_text(flame(GASKET))
    pack = f'<flames name="café">\n{flame(GASKET)}\n{flame("")}\n</flames>\n'
    Path("b.FLAME").write_text(pack, encoding, newline="\r\n")
    assert np.array_equal(*(final(name, "--steps", 1)["sums"] for name in ["a.flam3", "b.FLAME"]))
    assert "the first is used" in motes("check", "b.FLAME").stderr


@pytest.mark.parametrize(
    ("genome", "words"),
    [
        (flame(GASKET.replace("linear", "hemisphere")), "`hemisphere`"),
        (flame(GASKET.replace('"0.5 0', '"half 0')), "`coefs` must hold numbers"),
        (flame(GASKET)[:-20], "XML"),
        (flame(GASKET, 'size="99999 9"'), "16,384"),
        (flame(""), "transforms"),
        (f"<flame>{GASKET}</flame>", "palette"),
    ],
    ids=range(6),
)
def test_a_bad_genome_is_refused_with_its_cause(folder, genome, words):
    Path("a.flam3").write_text(genome)
    refusal = motes("check", "a.flam3", check=False)
    assert refusal.returncode == 2 and words in refusal.stderr
