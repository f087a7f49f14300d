"""Periodic and expanding boxes, against Ewald's sum, perturbation theory and CAMB."""

from pathlib import Path

import camb
import h5py
import motes
import numpy as np
import pytest
import support
from scipy import integrate, sparse, spatial
from validation.cosmology import (
    CRITICAL_DENSITY,
    displacement_modes,
    force_errors,
    growth,
    linear_growth,
    zeldovich,
)
from validation.ewald import ewald, nearest, spline_pull

pytestmark = pytest.mark.usefixtures("folder")

UNIVERSE = {"omega_matter": 0.31, "hubble": 0.68, "start_redshift": 49}


def box(side, bodies, cosmology=None, seed=0, **keys):
    nbody = {"box": side, "bodies": [{"model": "2lpt", "count": bodies**3}], **keys}
    return motes.Simulation(
        {"seed": seed, "nbody": nbody | {"cosmology": UNIVERSE | (cosmology or {})}}
    )


def accelerations_of(bodies):
    return np.column_stack([bodies[name] for name in ("ax", "ay", "az")])


def assert_matches_ewald(bodies, side, softening, accuracy):
    errors = force_errors(bodies, side, softening, every=13)
    assert np.median(errors) < accuracy and np.quantile(errors, 0.99) < 10 * accuracy


@pytest.fixture(scope="module")
def evolved():
    simulation = box(30, 16, softening=0.05)
    start = simulation.diagnostics()
    simulation.run_until(1)
    return simulation, start


@pytest.mark.parametrize("accuracy", [2e-3, 2e-4])
def test_forces_match_ewalds_sum_on_a_nearly_even_start(accuracy):
    assert_matches_ewald(
        box(30, 16, softening=0.05, accuracy=accuracy).particles(), 30, 0.05, accuracy
    )


def test_forces_match_ewalds_sum_on_a_clustered_end(evolved):
    assert_matches_ewald(evolved[0].particles(), 30, 0.05, 2e-4)


def test_accelerations_take_a_box_and_plummers_long_tail():
    position = np.random.default_rng(3).uniform(-5, 15, (700, 3))
    mass = np.linspace(1, 3, 700)
    exact = np.array(list(ewald(position, mass, 10, range(100), lambda r: (r**2 + 0.01) ** -1.5)))
    found = motes.accelerations(position, mass, box=10, softening=0.1)[:100]
    errors = np.linalg.norm(found - exact, axis=1) / np.median(np.linalg.norm(exact, axis=1))
    assert np.median(errors) < 2e-4


def test_the_energy_follows_layzer_and_irvines_equation(evolved):
    simulation, start = evolved
    end = simulation.diagnostics()
    assert abs(end["layzer_irvine"] - start["layzer_irvine"]) < 2e-3 * abs(end["potential"])
    assert (simulation.time, end["redshift"]) == (1, 0)


def test_halos_are_those_that_scipy_links(evolved):
    bodies, halos = evolved[0].particles(), evolved[0].halos()
    pairs = spatial.KDTree(bodies.position, boxsize=30).query_pairs(
        0.2 * 30 / 16, output_type="ndarray"
    )
    links = sparse.coo_array((np.ones(len(pairs)), pairs.T), shape=(16**3, 16**3))
    labels = sparse.csgraph.connected_components(links, directed=False)[1]
    sizes = np.bincount(labels)
    assert halos["members"].tolist() == sorted(sizes[sizes >= 20], reverse=True)
    centre = np.array([halos[axis][0] for axis in "xyz"])
    assert np.allclose(nearest(bodies.position[labels == sizes.argmax()] - centre, 30).mean(0), 0)


def test_the_power_spectrum_is_that_of_the_exact_modes(evolved):
    position, found = evolved[0].particles().position, evolved[0].power_spectrum()
    waves = np.indices([19] * 3).reshape(3, -1).T - 9
    shells = np.round(np.linalg.norm(waves, axis=1))
    for shell in range(1, 9):
        modes = np.exp(-2j * np.pi * waves[shells == shell] @ position.T / 30).mean(1)
        assert found["power"][shell - 1] == pytest.approx(
            30**3 * np.mean(abs(modes) ** 2), rel=2e-3
        )
        assert found["modes"][shell - 1] == len(modes) / 2


@pytest.mark.parametrize(("matter", "vacuum"), [(0.31, 0.69), (0.3, 0), (1.2, 0.3)])
def test_the_largest_modes_grow_as_linear_theory_says(matter, vacuum):
    assert linear_growth(matter, vacuum).figures["growth"] < 5e-3


def write_snapshot(path, position, velocity, mass, **groups):
    with h5py.File(path, "w") as file:
        counts = [0, len(position), 0, 0, 0, 0]
        groups["Header"] |= {"NumPart_ThisFile": counts, "MassTable": [0, mass, 0, 0, 0, 0]}
        for name, attributes in groups.items():
            file.create_group(name).attrs.update(attributes)
        file["PartType1/Coordinates"], file["PartType1/Velocities"] = position, velocity


@pytest.mark.parametrize("dialect", ["gadget-2 in kpc", "swift"])
def test_a_pancake_from_a_file_follows_zeldovich(dialect):
    (position, velocity), mass = zeldovich(0.02), CRITICAL_DENSITY * (100 / 32) ** 3
    if dialect == "swift":
        units = {"Unit length in cgs (U_L)": 3.085678e24, "Unit mass in cgs (U_M)": 1.989e43}
        write_snapshot(
            "start.hdf5",
            *(position / 0.7, velocity, mass / 0.7),
            Header={"Redshift": 49.0, "BoxSize": [100 / 0.7] * 3},
            Cosmology={"h": 0.7, "Omega_m": 1.0, "Omega_lambda": 0.0},
            Units=units | {"Unit time in cgs (U_t)": 3.085678e19},
        )
    else:
        header = {"Time": 0.02, "Redshift": 49.0, "BoxSize": 1e5, "Omega0": 1.0, "HubbleParam": 0.7}
        write_snapshot("start.hdf5", 1e3 * position, velocity / 0.02**0.5, mass, Header=header)
    support.motes("run", "start.hdf5", "--until", "z=3", "--format", "hdf5", "-o", "run")
    with h5py.File("run/final.hdf5") as file:
        header, bodies = dict(file["Header"].attrs), file["PartType1"]
        found, speeds = bodies["Coordinates"][:] * 100 / header["BoxSize"], bodies["Velocities"][:]
    assert header["BoxSize"] == pytest.approx(100 / 0.7 if dialect == "swift" else 1e5)
    assert (header["Time"], header["Redshift"], header["Omega0"]) == (0.25, 3, 1)
    position, velocity = zeldovich(0.25)
    assert abs(found - position).max() < 0.01 * abs(position - zeldovich(0)[0]).max()
    assert abs(speeds * 0.25**0.5 - velocity).max() < 0.03 * abs(velocity).max()


def test_a_seed_gives_the_same_large_modes_at_any_resolution():
    coarse, fine, other = (
        displacement_modes(box(1000, n, seed=seed).particles(), 1000, n)[1:3, :3, :3]
        for n, seed in [(8, 1), (20, 1), (8, 2)]
    )
    assert abs(fine - coarse).max() < 0.01 * abs(coarse).max() < 0.1 * abs(other - coarse).max()


@pytest.fixture(scope="module")
def linear_power():
    """CAMB's, for the universe of these tests."""
    densities = {"ombh2": 0.049 * 0.68**2, "omch2": (0.31 - 0.049) * 0.68**2, "mnu": 0}
    keys = camb.set_params(H0=68, ns=0.965, redshifts=[0], kmax=20, WantCls=False, **densities)
    results = camb.get_results(keys)
    k, _, (power,) = results.get_matter_power_spectrum(1e-4, 20, 600)
    return k, power * (0.81 / results.get_sigma8_0()) ** 2


HEADINGS = {
    "camb": "          k/h              P",
    "class": "Matter power spectrum P(k) at redshift z=0\nfor k=0.0001 to 20 h/Mpc,\n"
    "number of wavenumbers equal to 600\n\n   1:k (h/Mpc)              2:P (Mpc/h)^3",
}


@pytest.mark.parametrize(("source", "tolerance"), [("camb", 3e-3), ("class", 3e-3), (None, 0.05)])
def test_the_start_has_the_linear_spectrum(linear_power, source, tolerance):
    cosmology = {"fixed_amplitudes": True, "start_redshift": 999}
    if source:
        np.savetxt("pk.dat", np.column_stack(linear_power), header=HEADINGS[source])
        cosmology["power_spectrum"] = str(Path("pk.dat").resolve())
    bodies = box(200, 32, cosmology, precision="double").particles()
    k = 2 * np.pi / 200 * np.arange(1, 16)
    contrast = (
        k * abs(displacement_modes(bodies, 200, 32)[0, 0, 1:16, 0]) * growth(1) / growth(1e-3)
    )
    expected = np.exp(np.interp(np.log(k), *np.log(linear_power)))
    assert contrast**2 * 200**3 == pytest.approx(expected, rel=tolerance)


def test_random_amplitudes_are_gaussian_about_the_fixed_ones():
    fixed, free = (
        displacement_modes(box(2000, 24, {"fixed_amplitudes": fix}).particles(), 2000, 24)
        for fix in (True, False)
    )
    power = abs(free[1:12, 1:12, 1:12, 0] / fixed[1:12, 1:12, 1:12, 0]) ** 2
    assert power.mean() == pytest.approx(1, abs=0.1) and power.std() == pytest.approx(1, abs=0.15)


def test_a_run_writes_resumes_and_plots_its_measures_by_redshift():
    scene = [
        "cosmic-web",
        "-n",
        12**3,
        "--set=nbody.box=20",
        "--log-every",
        0.1,
        "--at",
        "z=49,z=3",
    ]
    support.motes("run", *scene, "--until", "z=0", "-o", "whole")
    support.motes("run", *scene, "--until", 0.5, "-o", "parts")
    support.motes("resume", "parts", "--until", 1)
    for name in ("final.csv", "final.power.csv", "final.halos.csv", "diagnostics.csv"):
        assert Path("whole", name).read_text() == Path("parts", name).read_text()
    run = motes.open_run("whole")
    assert run.times.tolist() == [0.02, 0.25]
    assert run.diagnostics()["time"] == pytest.approx([*np.arange(0.02, 1, 0.1), 1])
    assert len(run.halos(0)["mass"]) == 0 < len(run.halos()["mass"])
    assert run.power_spectrum()["power"][0] > 4 * run.power_spectrum(1)["power"][0]
    for name in ("power", "halos"):
        support.motes("plot", "whole", name, "-o", f"{name}.png")


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("cosmic-web --until 2Gyr", "scale factor"),
        ("cosmic-web --until z=100", "already at time 0.02"),
        ("plummer --until z=0", "redshift"),
        ("cosmic-web --steps 1 --set nbody.box=0", "periodic box"),
        ("cosmic-web --steps 1 --set nbody.softening=20", "at most 4"),
        ("cosmic-web --steps 1 --set nbody.softening=0", "above 0"),
        ("cosmic-web --steps 1 --set nbody.bodies.0.mass=5", "this box holds"),
        ("cosmic-web --steps 1 --set nbody.integrator=hermite", "leapfrog"),
        ("cosmic-web --steps 1 --set nbody.cosmology.omega_lambda=3", "big bang"),
        ("plummer --steps 1 --set nbody.bodies.0.softening=file", "softenings"),
    ],
)
def test_what_cannot_be_right_is_refused(flags, words):
    done = support.motes("run", *flags.split(), "-n", 64, check=False)
    assert done.returncode == 2 and words in done.stderr, done.stderr


def mixed(kernel, **keys):
    """Light bodies with the softenings in a file, among heavy ones with their group's."""
    random = np.random.default_rng(5)
    light = np.c_[
        random.normal(size=(1500, 3)) / 2, [1e-4] * 1500, random.uniform(0.02, 0.05, 1500)
    ]
    np.savetxt("light.csv", light, delimiter=",", header="x,y,z,mass,softening", comments="")
    groups = [
        {"file": str(Path("light.csv").resolve()), "softening": "file"},
        {"model": "plummer", "count": 500, "cutoff": 3, "softening": 0.2},
    ]
    nbody = {"bodies": groups, "softening_kernel": kernel, **keys}
    return motes.Simulation({"time": {"dt": 0.01}, "nbody": nbody})


@pytest.mark.parametrize("kernel", ["plummer", "spline"])
@pytest.mark.parametrize(("solver", "error"), [("direct", 2e-6), ("tree", 2e-4)])
def test_own_softenings_match_the_direct_sum_and_keep_momentum(kernel, solver, error):
    simulation = mixed(kernel, solver=solver)
    bodies = simulation.particles()
    d, own = bodies.position - bodies.position[:, None], bodies["softening"]
    r = np.linalg.norm(d, axis=2) + np.eye(len(own))
    if kernel == "spline":
        pull = spline_pull(r, np.maximum(own, own[:, None]))
    else:
        pull = (r**2 + (own**2 + own[:, None] ** 2) / 2) ** -1.5
    exact = np.einsum("ij,ijk->ik", pull * bodies.mass, d)
    misses = np.linalg.norm(accelerations_of(bodies) - exact, axis=1)
    assert np.median(misses / np.linalg.norm(exact, axis=1)) < error
    assert own[:1500].max() < 0.0501 and own[1500:] == pytest.approx(0.2)
    simulation.run_until(1)
    end = simulation.particles()
    assert abs(end.mass @ end.velocity).max() < error * (
        end.mass @ np.linalg.norm(end.velocity, axis=1)
    )


def test_individual_steps_follow_a_plunge_that_the_longest_step_would_miss():
    """A tracer falls through a softened mass, and is back where it began after two crossings."""
    bodies = [{"mass": 1}, {"mass": 0, "position": [1, 0, 0]}]
    nbody = {"bodies": bodies, "softening": 0.05, "steps": "individual", "integrator": "leapfrog"}
    simulation = motes.Simulation({"time": {"dt": 1}, "nbody": nbody | {"step_accuracy": 1e-5}})

    def pace(angle):
        speed2 = 2 * (np.hypot(np.sin(angle), 0.05) ** -1 - np.hypot(1, 0.05) ** -1)
        return np.cos(angle) / speed2**0.5

    simulation.run_until(4 * integrate.quad(pace, 0, np.pi / 2)[0])
    assert simulation.particles().position[1] == pytest.approx([1, 0, 0], abs=0.01)
