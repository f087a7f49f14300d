"""The files of runs that are divided among ranks, and how such runs resume and fail."""

import json
import os
import signal
import struct
import subprocess
import time
import zlib
from pathlib import Path

import h5py
import motes
import numpy as np
import pynbody
import pytest
import support
from launching import ENVIRONMENT, command, last_state, launch, run, table, vectors
from PIL import Image
from test_ranks import CHANNEL, TREE, scene

pytestmark = pytest.mark.usefixtures("folder")

SCENES = {
    "tree": f"plummer -n 6000 {TREE}",
    "direct": "plummer -n 1500 --set nbody.solver=direct",
    "box": "cosmic-web -n 4096 --set nbody.box=30",
    "flock": "murmuration -n 4000 --substeps 8",
    "bodies": "floating-box -n 3000",
    "inlet": "weir -n 3000",
    "fountain": "fireworks -n 3000 --substeps 30",
    "ensemble": "stability-map --set ensemble.vary.0.count=5 --set ensemble.vary.1.count=2",
}


def names(folder):
    return sorted(
        str(file.relative_to(folder)) for file in Path(folder).rglob("*") if file.is_file()
    )


@pytest.mark.parametrize("parts", ["", "--parts-above 1"], ids=["whole", "parts"])
@pytest.mark.parametrize("name", SCENES)
def test_a_run_resumes_exactly_on_its_ranks_and_closely_on_others(name, parts):
    whole = run(2, f"{SCENES[name]} --steps 10 {parts}", "whole")
    run(2, f"{SCENES[name]} --steps 6 {parts}", "cut")
    launch(2, "resume cut --steps 4")
    assert all(np.array_equal(whole[key], values) for key, values in last_state("cut").items())
    for ranks, folder in ((3, "cut"), (1, "whole")):
        assert "portable state" in launch(ranks, f"resume {folder} --steps 1").stderr
    three, one = last_state("cut"), last_state("whole")
    assert np.array_equal(three["id"], one["id"])
    assert np.median(np.abs(vectors(three) - vectors(one))) < 1e-5 * np.ptp(vectors(one))
    assert not Path("whole/checkpoint-parts").exists() or not names("whole/checkpoint-parts")


def test_a_run_of_one_rank_goes_on_with_several_and_takes_live_changes():
    for ranks in (1, 3):
        run(1, f"{SCENES['bodies']} --steps 3", f"on-{ranks}")
        launch(ranks, f"resume on-{ranks} --steps 3 --set sph.artificial_viscosity=0.3")
    assert vectors(last_state("on-3"), "v") == pytest.approx(
        vectors(last_state("on-1"), "v"), abs=1e-4
    )


def test_a_small_run_writes_the_files_that_one_rank_does():
    flags = "--steps 2 --every 0.01 --format csv,vtu,hdf5,tipsy,ply --set sph.export_surface=true"
    for ranks in (1, 3):
        launch(ranks, f"run {SCENES['bodies']} {flags} -o on-{ranks}")
    assert names("on-3") == names("on-1")
    assert np.array_equal(table("on-3/final.csv")["id"], table("on-1/final.csv")["id"])
    assert Path("on-3/final.surface.stl").stat().st_size == pytest.approx(
        Path("on-1/final.surface.stl").stat().st_size, rel=0.05
    )


def test_a_large_run_is_in_parts_that_other_programs_join():
    flags = "--steps 2 --dt 0.01 --every 0.02 --parts-above 1k"
    launch(3, f"run {SCENES['tree']} {flags} --format hdf5,npz,vtu -o out")
    assert not Path("out/final.hdf5").exists()
    with h5py.File("out/final.1.hdf5") as part:
        header = part["Header"].attrs
        assert (header["NumFilesPerSnapshot"], header["NumPart_Total"][1]) == (3, 6000)
        assert 0 < header["NumPart_ThisFile"][1] == len(part["PartType1/Masses"]) < 3000
    snapshot, bodies = pynbody.load("out/final"), last_state("out")
    assert np.array_equal(snapshot["pos"][np.argsort(snapshot["iord"])], vectors(bodies))
    assert Path("out/series.pvd").read_text().count("<DataSet") == 6
    assert np.array_equal(motes.open_run("out").final().position, vectors(bodies))
    assert len(run(2, "out/final.0.hdf5 --steps 0")["id"]) == 6000

    launch(2, "run plummer -n 100 --steps 1 --force -o out")
    assert names("out") == ["checkpoint.motes", "diagnostics.csv", "final.csv", "scene.toml"]


@pytest.mark.parametrize("name", ["tree", "box", "flock", "bodies"])
def test_a_checkpoint_in_parts_is_drawn_whole_or_thinned(name):
    run(3, f"{SCENES[name]} --steps 1 --parts-above 1", "out")
    for flags in ([], ["-n", "1000"]):
        done = support.motes("render", "out", "--size", "160x120", "-o", "picture.png", *flags)
        assert ("a sample of" in done.stderr) == bool(flags)
        assert np.ptp(np.array(Image.open("picture.png"))) > 20
    stepped = support.motes("render", "out", "-n", 1000, "--steps", 1, "-o", "a.png", check=False)
    assert stepped.returncode == 2 and "cannot be stepped" in stepped.stderr


def test_ids_pass_two_to_the_power_of_32():
    run(1, f"{scene(CHANNEL)} --steps 0", "out")
    data = Path("out/checkpoint.motes").read_bytes()
    (length,) = struct.unpack_from("<Q", data, 12)
    header = json.loads(data[24 : 24 + length])
    particles = header["content"]["state"]["particles"]
    placed, particles["next_id"] = particles["next_id"], 2**32 - 25
    text = json.dumps(header).encode()
    preamble = data[:12] + struct.pack("<QI", len(text), zlib.crc32(text))
    Path("out/checkpoint.motes").write_bytes(preamble + text + data[24 + length :])
    launch(2, "resume out --until 0.2")
    launch(3, "resume out --until 0.4")
    born = [int(it) for it in last_state("out")["id"] if it >= placed]
    assert born == list(range(2**32 - 25, 2**32 + 75))
    assert "two ranks at least" in launch(1, "resume out --steps 1", check=False).stderr


@pytest.mark.parametrize(
    ("line", "status", "words"),
    [
        ("run plummer --steps 1 --set nbody.softning=1", 2, "softning"),
        ("run solar-system --steps 1", 2, "integrator (nbody.integrator) cannot be divided"),
        ("check accretion", 2, "nbody.collisions cannot be divided"),
        ("bench lorenz -n 1000", 2, "a custom scene cannot be divided"),
        ("run dam-break-2d -n 2000 --steps 1 --set sph.viscosity=5", 2, "sph.viscosity"),
        ("run dam-break-2d -n 2000 --steps 50 --dt 0.01", 1, "blew up"),
        ("convert a.csv b.npz", 2, "can be divided among ranks"),
    ],
)
def test_a_failure_on_every_rank_has_one_message(line, status, words):
    done = launch(3, line, check=False)
    assert (done.returncode, done.stderr.count("error:")) == (status, 1), done.stderr
    assert words in done.stderr


def test_a_failure_on_one_rank_ends_them_all():
    run(3, f"{SCENES['tree']} --steps 1 --parts-above 1", "out")
    next(Path("out/checkpoint-parts").glob("*.2.motes")).write_bytes(b"MOTESCKP")
    done = launch(3, "resume out --steps 1", check=False)
    assert (done.returncode, done.stderr.count("error:")) == (2, 1), done.stderr
    assert "on rank 2" in done.stderr and "damaged" in done.stderr


def test_a_build_without_mpi_does_not_run_copies_into_one_folder(monkeypatch):
    line, binary = "run plummer -n 100 --steps 1", str(support.ROOT / "target/debug/motes")
    done = launch(2, f"{line} -o out", check=False, binary=binary)
    assert (done.returncode, done.stderr.count("built without MPI")) == (2, 1)
    assert not Path("out").exists()
    monkeypatch.setitem(ENVIRONMENT, "MOTES_INDEPENDENT", "1")
    assert launch(2, line, binary=binary).stdout.count("plummer") == 2


def kill_and_resume(trials, how):
    """Each trial ends a random rank at a random time, and the next carries on from the checkpoint."""
    line, random = f"{SCENES['tree']} --log-every 1e-9 --parts-above 1", np.random.default_rng(1)
    run(3, f"{line} --steps 1", "out")
    for _ in range(trials):
        saved = Path("out/checkpoint.motes").stat().st_mtime_ns
        going = command(3, "resume out --steps 1M --checkpoint-every 0")
        with subprocess.Popen(going, env=ENVIRONMENT, stderr=subprocess.DEVNULL) as launcher:
            while Path("out/checkpoint.motes").stat().st_mtime_ns == saved:
                assert launcher.poll() is None
                time.sleep(0.002)
            time.sleep(random.uniform(0, 0.1))
            ranks = Path(f"/proc/{launcher.pid}/task/{launcher.pid}/children").read_text().split()
            os.kill(int(random.choice(ranks)), how)
            assert launcher.wait(60) == (130 if how == signal.SIGTERM else 137)
    launch(3, "resume out --steps 0")
    steps = table("out/diagnostics.csv")["step"]
    assert steps[-1] > trials and np.array_equal(steps, np.arange(len(steps)))
    unbroken = run(3, f"{line} --steps {steps[-1]:.0f}")
    assert all(np.array_equal(unbroken[key], values) for key, values in last_state("out").items())


def test_killed_ranks_lose_nothing_that_was_checkpointed():
    kill_and_resume(int(os.environ.get("MOTES_KILLS", "4")), signal.SIGKILL)


def test_a_schedulers_signal_to_any_rank_stops_them_all_at_a_checkpoint():
    kill_and_resume(2, signal.SIGTERM)


def test_the_sample_of_a_large_file_has_its_true_close_pairs_and_no_others():
    """Each rank looks at only some of these bodies, but always at the heavy ones."""
    lattice = np.indices((102,) * 3).reshape(3, -1).T
    bodies = np.column_stack([np.ones(len(lattice)), lattice, 0 * lattice])
    bodies[[300_000, 900_000], :4] = 1e5, 50.5, 50.5, 50.5
    np.save("a.npy", bodies)
    done = launch(2, "run a.npy --steps 1 --set nbody.softening=0", check=False)
    assert "bodies 300000 and 900000 are at the same point" in done.stderr
