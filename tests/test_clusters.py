"""Star clusters and galactic potentials, against galpy, REBOUND and theory."""

import motes
import numpy as np
import pytest
import rebound
from galpy import df, potential
from galpy.orbit import Orbit

pytestmark = pytest.mark.filterwarnings("ignore")

POTENTIALS = {
    "plummer": ({"mass": 2, "radius": 0.5}, lambda: potential.PlummerPotential(2, b=0.5)),
    "hernquist": ({"mass": 2, "radius": 0.5}, lambda: potential.HernquistPotential(4, a=0.5)),
    "logarithmic": (
        {"speed": 1.2, "radius": 0.1, "flattening": 0.8},
        lambda: potential.LogarithmicHaloPotential(1.44, core=0.1, q=0.8),
    ),
    "bar": (
        {
            "mass": 1,
            "radius": 0.6,
            "width": 0.1,
            "thickness": 0.2,
            "pattern_speed": 1.7,
            "angle": 30,
        },
        lambda: potential.SoftenedNeedleBarPotential(1, 0.6, 0.1, 0.2, pa=np.pi / 6, omegab=1.7),
    ),
    "MWPotential2014": ({"radius": 1, "speed": 1}, lambda: potential.MWPotential2014),
}


@pytest.mark.parametrize(("integrator", "dt"), [("hermite", 0.1), ("leapfrog", 1e-4)])
@pytest.mark.parametrize("model", POTENTIALS)
def test_orbits_in_a_potential_match_galpy(model, integrator, dt):
    keys, peer = POTENTIALS[model]
    star = {"mass": 1e-10, "position": [1.5, 0, 0.1], "velocity": [0.1, 0.8, 0.2]}
    nbody = {"integrator": integrator, "bodies": [star], "potential": [{"model": model, **keys}]}
    simulation = motes.Simulation({"time": {"dt": dt, "substeps": 1000}, "nbody": nbody})
    simulation.run_until(10)
    orbit = Orbit([1.5, 0.1, 0.8, 0.1, 0.2, 0])
    orbit.integrate(np.linspace(0, 10, 2001), peer(), method="rk6_c")
    expected = [orbit.x(10), orbit.y(10), orbit.z(10)]
    assert simulation.particles().position[0] == pytest.approx(expected, abs=1e-6)


def test_the_sun_circles_the_milky_way_at_220_km_a_second():
    sun = {"mass": 1, "position": [8, 0, 0], "velocity": [0, 220, 0]}
    nbody = {"units": "kpc-kms-msun", "bodies": [sun], "potential": [{"model": "MWPotential2014"}]}
    assert motes.Simulation({"nbody": nbody}).particles()["ax"] == pytest.approx([-(220**2) / 8])


def model(**keys):
    return motes.Simulation({"nbody": {"units": "pc-myr-msun", "bodies": [keys]}})


def test_a_king_model_has_galpys_profile_and_is_in_balance():
    simulation = model(model="king", depth=5, count=20_000, mass=1e4, radius=2)
    peer, radii = df.kingdf(W0=5), np.linalg.norm(simulation.particles().position, axis=1)
    np.random.seed(1)
    expected = peer.sample(n=100_000).r() * 2 / peer.r0
    parts = [0.1, 0.5, 0.9]
    assert np.quantile(radii, parts) == pytest.approx(np.quantile(expected, parts), rel=0.03)
    assert simulation.diagnostics()["virial_ratio"] == pytest.approx(1, abs=0.03)


@pytest.mark.parametrize(("name", "slopes"), [("salpeter", (2.35, 2.35)), ("kroupa", (1.3, 2.3))])
def test_stars_have_the_masses_of_their_mass_function(name, slopes):
    found = model(model="plummer", count=20_000, mass_function=name, mass_range=[0.1, 10])
    masses = np.geomspace(0.1, 10, 10_001)
    number = np.cumsum(masses * (masses / 0.5) ** -np.where(masses < 0.5, *slopes))
    expected = np.interp([0.25, 0.5, 0.95], number / number[-1], masses)
    assert np.quantile(found.particles().mass, [0.25, 0.5, 0.95]) == pytest.approx(
        expected, rel=0.05
    )


def cluster(count, dt=0.125, **keys):
    stars = {"model": "plummer", "count": count, "radius": 3 * np.pi / 16, **keys}
    nbody = {"softening": 0, "integrator": "hermite", "steps": "individual", "bodies": [stars]}
    return {"time": {"dt": dt, "substeps": 1}, "nbody": nbody}


def test_individual_steps_follow_stars_and_binaries_as_ias15_does():
    keys = cluster(40, binary_fraction=0.25, binary_separation=[2e-3, 2e-2])
    simulation = motes.Simulation(keys, set={"nbody.tolerance": 1e-13})
    start, peer = simulation.particles(), rebound.Simulation()
    for x, v, m in zip(start.position, start.velocity, start.mass, strict=True):
        peer.add(m=m, x=x[0], y=x[1], z=x[2], vx=v[0], vy=v[1], vz=v[2])
    simulation.run_until(0.5)
    peer.integrate(0.5)
    expected = np.array([p.xyz for p in peer.particles])
    assert simulation.particles().position == pytest.approx(expected, abs=1e-6)


def closest_pairs(bodies, count):
    distances = np.linalg.norm(bodies.position[:, None] - bodies.position, axis=2)
    distances[np.tril_indices(len(distances))] = np.inf
    return np.unravel_index(np.argsort(distances, axis=None)[:count], distances.shape)


def semi_major_axes(bodies, first, second):
    distance = np.linalg.norm(bodies.position[first] - bodies.position[second], axis=1)
    speed2 = ((bodies.velocity[first] - bodies.velocity[second]) ** 2).sum(1)
    return 1 / (2 / distance - speed2 / (bodies.mass[first] + bodies.mass[second]))


def test_hard_binaries_keep_their_orbits_and_the_cluster_its_energy():
    keys = cluster(1000, binary_fraction=25 / 975, binary_separation=[1e-5, 1e-4])
    simulation = motes.Simulation(keys)
    start, energy = simulation.particles(), simulation.diagnostics()["energy"]
    pairs = closest_pairs(start, 25)
    before = semi_major_axes(start, *pairs)
    assert np.all((before > 0.99e-5) & (before < 1.01e-4))
    simulation.run_until(1)
    changes = np.abs(semi_major_axes(simulation.particles(), *pairs) / before - 1)
    assert np.quantile(changes, 0.8) < 1e-6
    assert simulation.diagnostics()["energy"] == pytest.approx(energy, abs=1e-6)


def test_a_close_triple_keeps_its_energy_over_thousands_of_orbits():
    outer = {"semi_major_axis": 8, "eccentricity": 0.3, "inclination": 20, "about": "jacobi"}
    inner = {"semi_major_axis": 1, "eccentricity": 0.5}
    bodies = [{"mass": 1}, {"mass": 1, "orbit": inner}, {"mass": 1, "orbit": outer}]
    # Three bodies take the steps at this tolerance that a cluster takes at the default.
    nbody = {"softening": 0, "integrator": "hermite", "steps": "individual", "tolerance": 4.8e-7}
    triple = motes.Simulation({"time": {"dt": 1000}, "nbody": nbody | {"bodies": bodies}})
    energy = triple.diagnostics()["energy"]
    triple.run_until(20_000)
    assert triple.diagnostics()["energy"] == pytest.approx(energy, rel=1e-5)
