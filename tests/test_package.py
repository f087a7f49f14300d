"""The Python package, as its wheel installs it."""

import copy
import json
import multiprocessing
import pickle
import re
import signal
import subprocess
import sys
import threading
import time
import warnings
from concurrent.futures import ThreadPoolExecutor
from io import BytesIO

import astropy.units as u
import motes
import nbclient
import nbformat
import numpy as np
import pytest
import support
from PIL import Image
from support import ROOT

pytestmark = pytest.mark.usefixtures("folder")

FAMILIES = ["plummer", "dam-break", "murmuration", "fountain", "gas"]


def cloud(count, seed=1):
    random = np.random.default_rng(seed)
    return random.normal(size=(count, 3)), random.uniform(0.5, 1.5, count) / count


def direct_sum(position, mass, softening, rows=slice(None)):
    """Accelerations and potentials."""
    offsets = position[None] - position[rows, None]
    squares = (offsets**2).sum(2)
    inverse = np.where(squares > 0, squares + softening**2, np.inf) ** -0.5
    return np.einsum("ij,ijk->ik", mass * inverse**3, offsets), -inverse @ mass


def assert_same(ours, theirs):
    for name, values in theirs.as_dict().items():
        assert np.array_equal(ours[name], values), name


def sun_and_planet():
    position, velocity = [[0, 0, 0], [1, 0, 0]], [[0, 0, 0], [0, 1, 0]]
    return motes.Simulation.from_arrays(mass=[1, 0], position=position, velocity=velocity)


def test_in_a_fresh_environment_each_family_gives_the_bits_of_the_command_line(folder):
    (wheel,) = (ROOT / "target/wheels").glob("motes-*-abi3-*.whl")
    subprocess.run([sys.executable, "-m", "venv", "fresh"], check=True)
    subprocess.run(["fresh/bin/pip", "install", "--quiet", wheel], check=True)
    script = (
        "import motes, sys; s = motes.Simulation(sys.argv[1], 600); s.step(3); s.export('s.csv')"
    )
    for name in FAMILIES:
        flags = ["run", name, "-n", "600", "--steps", "3", "--force", "-o"]
        support.motes(*flags, "binary")
        subprocess.run(["fresh/bin/motes", *flags, "wheel"], check=True, capture_output=True)
        subprocess.run(["fresh/bin/python", "-c", script, name], check=True)
        expected = (folder / "binary/final.csv").read_bytes()
        assert (folder / "wheel/final.csv").read_bytes() == expected, name
        assert (folder / "s.csv").read_bytes() == expected, name


@pytest.mark.parametrize("name", ["python", "stability-map"])
def test_the_tutorials_examples_run(name):
    support.motes("run", "plummer", "-n", 100, "--until", 1, "--every", 0.5, "-o", "out")
    page = (ROOT / f"docs/tutorials/{name}.md").read_text()
    blocks = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    assert blocks
    exec("\n".join(blocks), {})  # noqa: S102


@pytest.mark.parametrize("path", sorted(ROOT.glob("notebooks/*.ipynb")), ids=lambda path: path.stem)
def test_each_notebook_runs_and_shows_a_picture(path):
    notebook = nbclient.execute(nbformat.read(path, 4))
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert any("image/png" in output.get("data", {}) for output in outputs)
    assert not any("Warning" in output.get("text", "") for output in outputs)


def test_a_name_a_file_a_dict_and_arrays_make_the_same_scene(folder):
    bodies = [{"mass": 1}, {"mass": 0, "position": np.array([1, 0, 0]), "velocity": (0, 1, 0)}]
    from_dict = motes.Simulation({"nbody": {"integrator": "auto", "bodies": bodies}})
    (folder / "pair.csv").write_text("mass,x,y,z,vx,vy,vz\n1,0,0,0,0,0,0\n0,1,0,0,0,1,0\n")
    for simulation in (from_dict, motes.Simulation(folder / "pair.csv"), sun_and_planet()):
        simulation.run_until(np.pi / 2)
        assert simulation.time == np.pi / 2
        assert np.allclose(simulation.particles().position[1], [0, 1, 0], atol=1e-7)


def test_arrays_of_any_type_order_and_stride_give_the_same_bodies():
    position = np.random.default_rng(1).integers(-99, 99, (40, 3))
    wide = np.zeros((80, 6))
    wide[::-2, ::2] = position
    forms = [position.astype(it) for it in ("i2", "f2", ">f4", ">f8", np.longdouble)]
    forms += [np.asfortranarray(position), wide[::-2, ::2], position.tolist()]
    unaligned = np.frombuffer(b"\0" + position.astype(float).tobytes(), offset=1).reshape(-1, 3)
    expected = direct_sum(position.astype(float), np.full(40, 2.0), 0)[0]
    for form in [*forms, unaligned]:
        assert np.allclose(motes.accelerations(form, 2), expected, rtol=1e-12, atol=0)
    bodies = motes.Simulation.from_arrays(position=forms[2], mass=np.ones(80)[::2]).particles()
    assert np.array_equal(bodies.position, position) and not bodies.velocity.any()


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"position": np.ones((3, 5))}, r"`position` has the shape \(3, 5\).*transpose"),
        (
            {"velocity": np.ones((4, 3))},
            r"`velocity` has the shape \(4, 3\), and should be \(5, 3\)",
        ),
        ({"mass": np.ones(5, complex)}, "`mass` must hold real numbers, not complex128"),
        ({"mass": list("abcde")}, "`mass` must hold real numbers"),
        ({"mass": np.ma.masked_equal(np.arange(5), 2)}, "`mass` has masked values"),
        ({"mass": [1, 1, np.nan, 1, 1]}, "`mass` in row 2 is not finite"),
        ({"mass": [1, 1, 1, -1, 1]}, "mass in row 3 is negative"),
        ({"mass": None}, "no `mass`"),
        ({"mass": np.ones(5) * u.kg}, "`mass`: this scene has no physical units"),
        ({"velocities": np.ones(5)}, "`velocities`"),
        ({"set": {"nbody.softning": 1}}, "Did you mean `softening`"),
        ({"device": "no such"}, "no OpenCL device matches"),
    ],
)
def test_bad_arguments_are_refused_by_name(change, words):
    position, mass = cloud(5)
    with pytest.raises(motes.InputError, match=words):
        motes.Simulation.from_arrays(**({"position": position, "mass": mass} | change))


def test_errors_have_the_command_lines_messages():
    told = support.motes("check", "plummer", "--set", "nbody.softening=-1", check=False).stderr
    with pytest.raises(ValueError) as raised:
        motes.Simulation("plummer", set={"nbody.softening": -1})
    assert told == f"error: {raised.value}\n"
    with pytest.raises(motes.DivergedError, match="blew up"):
        motes.Simulation("lorenz", 100, set={"time.dt": 5}).run_until(1000)
    with pytest.raises(motes.InputError, match="already at time 0"):
        motes.Simulation("fountain", 100).run_until(-1)
    with pytest.raises(OSError, match="cannot write"):
        sun_and_planet().save("no/such/folder.motes")


def test_astropy_quantities_convert():
    speed = (2 * np.pi * u.au / u.yr).to(u.imperial.mile / u.h)
    earth = motes.Simulation.from_arrays(
        mass=[1, 0] * u.M_sun,
        position=([[0, 0, 0], [1, 0, 0]] * u.au).to(u.km),
        velocity=np.array([[0, 0, 0], [0, 1, 0]]) * speed,
        set={"nbody.units": "au-yr-msun", "nbody.softening": 1 * u.m},
    )
    assert earth.particles().mass[0] == 1
    earth.run_until(365.25 / 4 * u.day)
    assert earth.time == pytest.approx(0.25)
    assert np.allclose(earth.particles().position[1], [0, 1, 0], atol=2e-4)
    with pytest.raises(motes.InputError, match="`velocity`"):
        earth.set_particles(velocity=np.ones((2, 3)) * u.kg)


@pytest.mark.parametrize(
    ("count", "softening"), [(50, 0), (3000, 0.01), (20_000, 0.01), (20_000, 0)]
)
def test_the_solvers_alone_match_a_direct_sum(count, softening):
    position, mass = cloud(count)
    position += 1000
    exact, potential = direct_sum(position, mass, softening, slice(200))
    found = motes.accelerations(
        position=position, mass=mass, softening=softening, accuracy=1e-4, G=2
    )
    errors = np.linalg.norm(found[:200] / 2 - exact, axis=1) / np.linalg.norm(exact, axis=1)
    assert np.median(errors) < 1e-4 and errors.max() < 3e-3
    assert np.allclose(motes.potentials(position, mass, softening=softening)[:200], potential, 2e-4)


def test_the_solvers_alone_take_no_bodies_one_body_and_tracers():
    assert motes.accelerations(np.zeros((0, 3)), []).shape == (0, 3)
    assert not motes.accelerations([[1, 2, 3]], 1).any()
    assert not motes.accelerations(cloud(9)[0], 0).any()
    position, mass = cloud(9000)[0], np.zeros(9000)
    position[1], mass[1] = 0, 3
    radii = np.linalg.norm(position[2:], axis=1)
    assert np.allclose(motes.potentials(position, mass)[2:], -3 / radii, rtol=1e-3)
    with pytest.raises(motes.InputError, match="no argument `theta`"):
        motes.accelerations(position, mass, theta=0.5)


def test_particles_are_replaced_in_part_or_whole():
    cluster = motes.Simulation("plummer", 200)
    before, bodies = cluster.diagnostics(), cluster.particles()
    cluster.set_particles(velocity=2 * bodies.velocity)
    assert cluster.diagnostics()["kinetic"] == pytest.approx(4 * before["kinetic"])
    bodies.mass *= 3
    cluster.set_particles(bodies)
    assert cluster.diagnostics()["kinetic"] == pytest.approx(3 * before["kinetic"])
    assert np.allclose(cluster.particles()["potential"], 3 * bodies["potential"], rtol=1e-5)


def test_a_body_that_is_added_orbits_and_one_that_is_removed_stops_pulling():
    system = sun_and_planet()
    system.run_until(1)
    assert system.add_particles(position=[0, 0, 4], velocity=[0.5, 0, 0], mass=0).tolist() == [2]
    system.run_until(1 + 4 * np.pi)
    assert np.allclose(system.particles().position[2], [4, 0, 0], atol=1e-5)
    system.remove_particles([0])
    system.run_until(3 + 4 * np.pi)
    left = system.particles()
    assert left.id.tolist() == [1, 2] and np.allclose(left.position[1], [4, 0, -1], atol=1e-5)


@pytest.mark.parametrize("name", FAMILIES[:3])
def test_a_changed_population_keeps_its_ids_and_is_saved_and_drawn(name):
    simulation = motes.Simulation(name, 500)
    simulation.step(2)
    before = simulation.particles()
    gone = before.id[10:200:2]
    simulation.remove_particles(gone)
    back = {"position": before.position[10:30:2], "mass": before.mass[10:30:2]}
    born = simulation.add_particles(**back)
    after = simulation.particles()
    assert born.tolist() == list(range(len(before), len(before) + 10))
    assert after.id.tolist() == sorted({*before.id.tolist(), *born.tolist()} - {*gone.tolist()})
    kept = np.isin(before.id, gone, invert=True)
    expected = np.concatenate([before.position[kept], back["position"]])
    assert np.allclose(after.position, expected, rtol=1e-6, atol=1e-6)
    with pytest.raises(motes.InputError, match="none with the id 10"):
        simulation.remove_particles([11, 10])

    twin = pickle.loads(pickle.dumps(simulation))
    assert simulation.render((64, 48), set={"view.style": "trails"}).std() > 0
    for each in (simulation, twin):
        each.step(2)
    assert_same(twin.particles(), simulation.particles())


def test_labels_follow_bodies_that_are_added_and_removed():
    position, mass = cloud(5)
    labels = {"kind": [4, 4, 0, 1, 1], "source_id": np.arange(5, dtype="u8") + np.uint64(2**63)}
    bodies = motes.Simulation.from_arrays(position=position, mass=mass, **labels)
    bodies.remove_particles([1])
    bodies.add_particles(position=[5, 0, 0], mass=0, kind=5)
    assert bodies.particles()["kind"].tolist() == [4, 0, 1, 1, 5]
    assert bodies.particles()["source_id"].tolist() == [2**63 + k for k in (0, 2, 3, 4, 5)]


def test_a_fountain_refuses_new_particles():
    with pytest.raises(motes.InputError, match="fixed"):
        motes.Simulation("fountain", 100).add_particles(position=[0, 0, 1])


@pytest.mark.parametrize("name", FAMILIES)
def test_saved_and_copied_simulations_go_on_bit_for_bit(name):
    first = motes.Simulation(name, 400)
    first.step(2)
    first.save("saved.motes")
    support.motes("run", name, "-n", 400, "--steps", 2, "-o", "out")
    others = [copy.deepcopy(first), *map(motes.Simulation.load, ["saved.motes", "out"])]
    for simulation in [first, *others]:
        simulation.step(2)
        assert_same(simulation.particles(), first.particles())


def test_a_live_key_acts_from_then_on_and_others_are_refused():
    system = sun_and_planet()
    system.set({"nbody.softening": 1})
    assert system.particles()["potential"][1] == pytest.approx(-(0.5**0.5))
    with pytest.raises(motes.InputError, match="cannot change"):
        system.set({"nbody.G": 2})


def test_a_run_that_goes_wrong_warns_once():
    with pytest.warns(motes.MotesWarning, match="little softening"):
        cluster = motes.Simulation("plummer", 300, set={"nbody.softening": 0, "time.dt": 0.2})
    with pytest.warns(motes.MotesWarning, match="energy drifted"):
        cluster.run_until(20)
    with warnings.catch_warnings(action="error"):
        cluster.step()
        cluster.diagnostics()


def test_a_picture_is_the_command_lines_and_shows_in_a_notebook():
    picture = motes.Simulation("galaxy", 2000).render((160, 90), set={"view.elevation": 20})
    flags = ["-n", 2000, "--steps", 0, "--size", "160x90", "--set=view.elevation=20"]
    assert np.array_equal(picture, support.render("galaxy", *flags)) and picture.max() > 100
    assert np.array_equal(Image.open(BytesIO(picture._repr_png_())), picture)
    assert sun_and_planet().render((32, 16), transparent=True).shape == (16, 32, 4)


@pytest.mark.filterwarnings("ignore:the gap")
@pytest.mark.parametrize("ending", ["csv", "npz", "hdf5"])
def test_a_runs_folder_reads_as_the_simulation_was(ending):
    flags = ["-n", 500, "--at", "0.02,0.013", "--format", ending, "--json", "-o", "out"]
    summary = json.loads(support.motes("run", "spheric2", *flags).stdout)
    run, tank = motes.open_run("out"), motes.Simulation("spheric2", 500)
    assert run.times.tolist() == [0.013, 0.02] and len(run) == 2
    for snapshot in run:
        tank.run_until(snapshot.time)
        assert_same(snapshot, tank.particles())
    assert_same(run.final(), run[-1])
    assert run.diagnostics()["energy"][-1] == tank.diagnostics()["energy"] == summary["energy"]
    assert {name: log[-1] for name, log in run.gauges().items()} == tank.gauges() | {"time": 0.02}


def test_a_grid_is_read_from_a_simulation_and_from_its_folder():
    support.motes("run", "heat", "-n", 1024, "--steps", 2, "-o", "out")
    heat = motes.Simulation("heat", 1024)
    heat.step(2)
    (name, grid), *_ = heat.particles().arrays.items()
    assert grid.ndim == 2 and np.array_equal(motes.open_run("out").final()[name], grid)


def test_two_simulations_run_in_two_threads_and_leave_the_interpreter_free():
    def run(name):
        simulation = motes.Simulation(name, 500)
        simulation.step(20)
        return simulation.particles()

    with ThreadPoolExecutor() as pool:
        for name, particles in zip(FAMILIES, pool.map(run, FAMILIES), strict=True):
            assert_same(particles, run(name))

    # The other thread can be turned away only if it runs during the call.
    cluster, refusals = motes.Simulation("plummer", 2000), []

    def intrude():
        try:
            while True:
                time.sleep(0.2)
                cluster.particles()
        except motes.Error as error:
            refusals.append(str(error))
            signal.raise_signal(signal.SIGINT)

    threading.Thread(target=intrude, daemon=True).start()
    with pytest.raises(KeyboardInterrupt):
        cluster.step(10**9)
    assert refusals == ["this simulation is in use by another thread"]
    twin = motes.Simulation("plummer", 2000)
    twin.step(cluster.steps)
    assert_same(cluster.particles(), twin.particles())


def test_a_long_call_shows_progress_and_stops_on_ctrl_c():
    script = "import motes; motes.Simulation('plummer', 1000).run_until(1e9, progress=True)"
    with subprocess.Popen(
        [sys.executable, "-c", script], stderr=subprocess.PIPE, text=True
    ) as child:
        assert any("s left" in line for line in child.stderr)
        child.send_signal(signal.SIGINT)
        assert "KeyboardInterrupt" in child.communicate(timeout=60)[1]


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_after_a_fork_a_device_is_refused_and_files_are_still_read():
    inherited, fork = [motes.Simulation("plummer", 100)], multiprocessing.get_context("fork")
    inherited[0].export("bodies.hdf5")

    def child():
        uses = [inherited[0].step, sun_and_planet, lambda: motes.accelerations(*cloud(9))]
        for use in uses:
            with pytest.raises(motes.DeviceError, match="spawn"):
                use()
        del uses, use, inherited[0]
        assert len(motes.read("bodies.hdf5")) == 100

    process = fork.Process(target=child, daemon=True)
    process.start()
    process.join(60)
    assert process.exitcode == 0
