"""Planetary systems, collisions and extra forces, against REBOUND, REBOUNDx and theory."""

import motes
import numpy as np
import pytest
import rebound
import reboundx
from validation.orbits import perihelion

pytestmark = pytest.mark.usefixtures("folder")

ACCURATE = ["wisdom-holman", "hermite"]
# The Sun's GM in AU³ a year², and the speed of light in AU a year.
G, LIGHT = 39.476926421373, 63241.07708426628


def scene(bodies, dt, integrator="wisdom-holman", **keys):
    nbody = {"softening": 0, "integrator": integrator, "bodies": bodies, **keys}
    return {"time": {"dt": dt, "substeps": 10}, "nbody": nbody}


def planet(mass, axis, eccentricity=0.0, body=None, **angles):
    orbit = {"semi_major_axis": axis, "eccentricity": eccentricity, **angles}
    return {"mass": mass, "orbit": orbit, **(body or {})}


def twin(simulation, g=1.0, radii=None):
    """The same bodies under REBOUND's IAS15."""
    bodies, peer = simulation.particles(), rebound.Simulation()
    peer.G = g
    for k, (x, v, m) in enumerate(zip(bodies.position, bodies.velocity, bodies.mass, strict=True)):
        radius = radii[k] if radii else 0
        peer.add(m=m, x=x[0], y=x[1], z=x[2], vx=v[0], vy=v[1], vz=v[2], r=radius)
    return peer


def miss(simulation, peer, time):
    """The largest difference in any position, measured from the first body."""
    simulation.run_until(time)
    peer.integrate(time)
    ours, theirs = simulation.particles().position, np.array([p.xyz for p in peer.particles])
    return np.linalg.norm(ours - ours[0] - theirs + theirs[0], axis=1).max()


GIANTS = [
    {"mass": 1},
    planet(1e-3, 1.0, 0.05, inclination=1),
    planet(3e-4, 1.85, 0.05, inclination=2, node=100, mean_anomaly=130),
    planet(5e-5, 3.7, 0.04, periapsis=70, mean_anomaly=250),
]


def test_the_map_follows_giant_planets_and_tracers_forwards_and_back():
    simulation = motes.Simulation(scene([*GIANTS, planet(0, 0.5, 0.1, inclination=10)], 0.02))
    start, peer = simulation.particles(), twin(simulation)
    assert miss(simulation, peer, 100) < 1e-6
    simulation.run_until(0)
    assert simulation.time == 0
    assert np.abs(simulation.particles().position - start.position).max() < 1e-8


@pytest.mark.parametrize("integrator", [*ACCURATE, "leapfrog"])
def test_time_can_run_backwards(integrator):
    simulation = motes.Simulation(scene(GIANTS, 0.001, integrator))
    assert miss(simulation, twin(simulation), -3) < 1e-5
    assert simulation.time == -3


@pytest.mark.parametrize("eccentricity", [0, 0.5, 0.999, 1.001, 3, 100])
@pytest.mark.parametrize("mass", [0, 0.1])
def test_two_bodies_follow_any_conic_exactly_whatever_the_step(eccentricity, mass):
    axis = 1 / abs(1 - eccentricity)
    second = planet(mass, axis, eccentricity, inclination=20, mean_anomaly=-170 / axis**1.5)
    simulation = motes.Simulation(scene([{"mass": 1}, second], 3.7))
    assert miss(simulation, twin(simulation), 20) < 1e-9


@pytest.mark.parametrize(("mass", "limit"), [(0, 1e-4), (1e-4, 1e-3)])
def test_a_close_encounter_is_followed(mass, limit):
    bodies = [{"mass": 1}, planet(1e-3, 1.0), planet(mass, 1.12, mean_anomaly=25)]
    simulation = motes.Simulation(scene(bodies, 0.02))
    peer, closest = twin(simulation), np.inf
    for time in np.arange(0.05, 6, 0.05):
        peer.integrate(time)
        closest = min(closest, peer.particles[1] ** peer.particles[2])
    assert closest < 0.03
    assert miss(simulation, peer, 6) < limit


@pytest.mark.parametrize("integrator", ACCURATE)
@pytest.mark.parametrize("force", ["relativity", "oblateness", "radiation", "migration", "own"])
def test_extra_forces_match_reboundx(integrator, force, folder):
    (folder / "drag.cl").write_text("""
        double3 acceleration(double3 x, double3 v, double m, uint group, double t, const double *p) {
            return group == 1 ? -p[0] * cos(t) * v : 0;
        }""")
    keys, body = {
        "relativity": ({"relativity": True}, {}),
        "oblateness": ({"oblateness": {"j2": 0.01, "radius": 0.02}}, {}),
        "radiation": ({}, {"beta": 0.05}),
        "migration": ({}, {"migration_time": 300, "eccentricity_damping_time": 30}),
        "own": ({"force": {"source": "drag.cl", "parameters": [1e-3]}}, {}),
    }[force]
    mass = 0 if force == "radiation" else 1e-7
    bodies = [{"mass": 1}, planet(mass, 0.3, 0.3, body, inclination=25)]
    simulation = motes.Simulation(scene(bodies, 2e-5, integrator, units="au-yr-msun", **keys))
    peer, newtonian = twin(simulation, G), twin(simulation, G)
    extras, (sun, other) = reboundx.Extras(peer), peer.particles

    def add(name, **parameters):
        effect = extras.load_force(name)
        extras.add_force(effect)
        for key, value in parameters.items():
            effect.params[key] = value

    def drag(_):
        rate = -1e-3 * np.cos(peer.t)
        other.ax += rate * other.vx
        other.ay += rate * other.vy
        other.az += rate * other.vz

    if force == "relativity":
        add("gr", c=LIGHT)
    elif force == "oblateness":
        add("gravitational_harmonics")
        sun.params["J2"], sun.params["R_eq"] = 0.01, 0.02
    elif force == "radiation":
        add("radiation_forces", c=LIGHT)
        other.params["beta"] = 0.05
    elif force == "migration":
        add("modify_orbits_forces")
        other.params["tau_a"], other.params["tau_e"] = -300, -30
    else:
        peer.additional_forces, peer.force_is_velocity_dependent = drag, 1
    error = miss(simulation, peer, 1)
    assert error < 1e-6
    assert error < 1e-3 * miss(simulation, newtonian, 1)


def test_mercurys_perihelion_gains_43_seconds_a_century():
    assert perihelion().figures["advance"] == pytest.approx(42.98, abs=0.01)


def crowded(integrator, dt, collisions):
    random = np.random.default_rng(4)
    bodies = [{"mass": 1, "body_radius": 0.01}]
    for k in range(8):
        angles = {"periapsis": random.uniform(0, 360), "mean_anomaly": random.uniform(0, 360)}
        bodies.append(planet(1e-6 * (k + 1), 1 + 0.03 * k, 0.2, {"body_radius": 0.02}, **angles))
    return motes.Simulation(scene(bodies, dt, integrator, collisions=collisions))


@pytest.mark.parametrize(
    ("integrator", "dt"), [("wisdom-holman", 0.02), ("hermite", 0.1), ("leapfrog", 5e-4)]
)
def test_mergers_are_rebounds_and_keep_mass_momentum_and_the_energys_account(integrator, dt):
    simulation = crowded(integrator, dt, "merge")
    peer, expected = twin(simulation, radii=[0.01] + [0.02] * 8), []
    ids = list(range(9))

    def merge(_, collision):
        light, heavy = sorted([collision.p1, collision.p2], key=lambda k: peer.particles[k].m)
        a, b = peer.particles[heavy], peer.particles[light]
        expected.append((peer.t, ids[heavy], ids.pop(light)))
        share = b.m / (a.m + b.m)
        a.xyz = (1 - share) * np.array(a.xyz) + share * np.array(b.xyz)
        a.vxyz = (1 - share) * np.array(a.vxyz) + share * np.array(b.vxyz)
        a.m, a.r = a.m + b.m, np.cbrt(a.r**3 + b.r**3)
        return 1 if light == collision.p1 else 2

    peer.integrator, peer.dt = "leapfrog", 2e-5
    peer.collision, peer.collision_resolve = "direct", merge
    peer.integrate(20)
    before, mass = simulation.diagnostics(), simulation.particles().mass.sum()
    simulation.run_until(20)
    events, after = simulation.events(), simulation.diagnostics()
    times, kept, lost = zip(*expected, strict=True)
    assert len(times) >= 2
    assert (tuple(events["id"]), tuple(events["other_id"])) == (kept, lost)
    assert set(events["event"]) == {"merge"}
    assert events["time"] == pytest.approx(times, abs=1e-3)
    assert list(simulation.particles().id) == ids
    assert simulation.particles().mass.sum() == pytest.approx(mass, rel=1e-15)

    assert after["energy_removed"] > 1e-3 * abs(before["energy"])
    assert after["energy"] + after["energy_removed"] == pytest.approx(before["energy"], rel=1e-3)
    change = max(abs(after[f"momentum_{axis}"] - before[f"momentum_{axis}"]) for axis in "xyz")
    assert change <= 1e-16


def head_on(integrator, collisions, **keys):
    """They close at 2,000, and touch when they have come 1.998 of their 2 apart."""
    bodies = [
        {"mass": m, "position": [x, 0, 0], "velocity": [-1000 * x, 0, 0], "body_radius": 1e-3}
        for m, x in [(3e-9, -1), (1e-9, 1)]
    ]
    return motes.Simulation(scene(bodies, 0.0137, integrator, collisions=collisions, **keys))


@pytest.mark.parametrize("integrator", [*ACCURATE, "leapfrog"])
def test_fast_bodies_bounce_or_stop_where_they_touch(integrator):
    simulation = head_on(integrator, "bounce", restitution=0.5)
    simulation.run_until(0.05)
    assert simulation.events()["time"] == pytest.approx([0.999e-3], rel=1e-6)
    assert simulation.particles().velocity[:, 0] == pytest.approx([250, 1250], rel=1e-6)

    simulation = head_on(integrator, "stop")
    simulation.run_until(0.05)
    assert simulation.has_stopped
    assert list(simulation.events()["event"]) == ["stop"]
    assert simulation.time == pytest.approx(0.999e-3, rel=1e-6)
    assert simulation.particles().position[:, 0] == pytest.approx([-1e-3, 1e-3], abs=1e-6)


@pytest.mark.parametrize("integrator", [*ACCURATE, "leapfrog"])
def test_an_escaper_is_removed_with_its_energy(integrator):
    runaway = {"mass": 1e-5, "position": [0, 0, 3], "velocity": [0, 0.1, 2]}
    simulation = motes.Simulation(scene([*GIANTS, runaway], 0.002, integrator, escape_radius=20))
    peer, before = twin(simulation), simulation.diagnostics()
    simulation.run_until(15)
    events, after = simulation.events(), simulation.diagnostics()
    assert (list(events["event"]), list(events["id"])) == (["escape"], [4])
    peer.integrate(events["time"][0])
    assert peer.particles[4] ** peer.particles[0] == pytest.approx(20, abs=0.02)
    assert list(simulation.particles().id) == [0, 1, 2, 3]
    assert after["energy"] + after["energy_removed"] == pytest.approx(before["energy"], rel=1e-5)


@pytest.mark.parametrize("integrator", [*ACCURATE, "leapfrog"])
def test_a_run_with_mergers_resumes_exactly_however_it_is_grouped(integrator):
    whole, parts = (crowded(integrator, 0.01, "merge") for _ in range(2))
    whole.step(200)
    for _ in range(70):
        parts.step()
    parts.save("half.motes")
    parts = motes.Simulation.load("half.motes")
    parts.step(130)
    assert np.array_equal(parts.particles().position, whole.particles().position)
    assert parts.diagnostics() == whole.diagnostics()
    assert len(whole.events()["time"]) >= 2


@pytest.mark.parametrize("about", ["body", "jacobi"])
def test_elements_go_in_and_come_out_as_rebounds(about):
    angles = {"inclination": 20, "node": 40, "periapsis": 60, "mean_anomaly": 80}
    orbits = [(0.1, 1, 0.3), (0.05, 4, 0.1), (0.01, -9, 1.5)]
    bodies = [{"mass": 1}] + [planet(*orbit, about=about, **angles) for orbit in orbits]
    ours = motes.Simulation(scene(bodies, 0.01, "hermite", elements=about)).particles()
    peer, (inc, node, periapsis, anomaly) = rebound.Simulation(), np.radians(list(angles.values()))
    peer.add(m=1)
    for m, a, e in orbits:
        primary = peer.particles[0] if about == "body" else None
        peer.add(m=m, a=a, e=e, inc=inc, Omega=node, omega=periapsis, M=anomaly, primary=primary)
    theirs = np.array([p.xyz for p in peer.particles])
    assert ours.position - ours.position[0] == pytest.approx(theirs, abs=1e-12)
    assert ours["semi_major_axis"][1:] == pytest.approx([1, 4, -9])
    for name, angle in angles.items():
        assert ours[name][1:] == pytest.approx([angle] * 3)


def pair_of_giants(axis, eccentricity):
    return [{"mass": 1}, planet(1e-3, 1, 0.05), planet(3e-4, axis, eccentricity, mean_anomaly=100)]


def two_planet_map():
    key = "nbody.bodies.2.orbit."
    vary = [
        {"key": key + "semi_major_axis", "from": 1.35, "to": 2.4, "count": 7},
        {"key": key + "eccentricity", "from": 0, "to": 0.45, "count": 3},
    ]
    return scene(pair_of_giants(2, 0), 0.1) | {"ensemble": {"megno": True, "vary": vary}}


def test_an_ensemble_finds_the_chaos_that_rebound_finds():
    simulation = motes.Simulation(two_planet_map())
    simulation.run_until(6000)
    rows = simulation.ensemble()
    axes, eccentricities = list(rows.values())[1:3]
    assert list(rows)[3:] == ["time", "outcome", "energy_error", "megno"]
    assert axes == pytest.approx(np.repeat(np.linspace(1.35, 2.4, 7), 3))
    expected = []
    for axis, eccentricity in zip(axes, eccentricities, strict=True):
        peer = twin(motes.Simulation(scene(pair_of_giants(axis, eccentricity), 0.1)))
        peer.move_to_com()
        peer.integrator, peer.dt = "whfast", 0.05
        peer.init_megno(seed=1)
        peer.integrate(6000)
        expected.append(peer.megno())
    is_regular = np.abs(np.array(expected) - 2) < 0.1
    assert 5 < is_regular.sum() < 16
    assert rows["megno"][is_regular] == pytest.approx(2, abs=0.15)
    assert np.abs(rows["energy_error"][is_regular]).max() < 1e-4
    assert np.sum(rows["megno"][~is_regular] < 2.1) <= 1


def test_a_belt_that_has_only_a_files_bodies_to_orbit_is_warned_of():
    np.savetxt("sun.csv", [[1, 0, 0, 0]], delimiter=",", header="mass,x,y,z", comments="")
    bodies = [{"file": "sun.csv"}, {"model": "belt", "count": 3}]
    with pytest.warns(motes.MotesWarning, match="nbody.bodies.1 has nothing to orbit"):
        motes.Simulation(scene(bodies, 0.01, "hermite"))


def two_members(key, values):
    """Two copies of a planet's year. The scene leaves out `key`, in which they differ."""
    vary = [{"key": key, "from": values[0], "to": values[1], "count": 2}]
    keys = scene(
        [{"mass": 1}, planet(1e-6, 1, 0.3, inclination=20)], 0.01, "auto", units="au-yr-msun"
    )
    return keys, keys | {"ensemble": {"vary": vary}}


@pytest.mark.parametrize(
    ("key", "values"),
    [
        ("nbody.bodies.1.beta", [0, 0.1]),
        ("nbody.bodies.1.migration_time", [100, 5]),
        ("nbody.bodies.1.eccentricity_damping_time", [100, 1]),
        ("nbody.bodies.1.inclination_damping_time", [100, 1]),
        ("nbody.softening", [0, 0.2]),
    ],
)
def test_a_key_that_only_the_ensemble_gives_acts_as_in_a_single_run(key, values):
    single, ensemble = two_members(key, values)
    together = motes.Simulation(ensemble)
    together.run_until(0.8)
    found = together.particles().position.reshape(2, 2, 3)
    assert np.abs(found[0] - found[1]).max() > 0.02
    for member, value in zip(found, values, strict=True):
        alone = motes.Simulation(single, set={key: value, "nbody.integrator": "hermite"})
        alone.run_until(0.8)
        assert member == pytest.approx(alone.particles().position, abs=2e-3)


def test_an_ensemble_varies_the_escape_radius_and_refuses_keys_that_it_cannot_follow():
    simulation = motes.Simulation(two_members("nbody.escape_radius", [1, 5])[1])
    simulation.run_until(1)
    assert list(simulation.ensemble()["outcome"]) == ["escape", "survived"]
    for key, why in [("nbody.bodies.1.softening", "one Plummer"), ("nbody.box", "in a box")]:
        with pytest.raises(motes.InputError, match=why):
            motes.Simulation(two_members(key, [0, 0.5])[1])


def test_members_stop_by_themselves_and_resume_exactly():
    def falling():
        bodies = [{"mass": 1, "body_radius": 0.1}, {"mass": 1e-9, "position": [1, 0, 0]}]
        vary = [{"key": "nbody.bodies.1.velocity.1", "from": 0, "to": 2, "count": 3}]
        keys = scene(bodies, 0.01, "hermite", collisions="stop", escape_radius=10)
        return motes.Simulation(keys | {"ensemble": {"megno": True, "vary": vary}})

    whole, parts = falling(), falling()
    whole.step(100)
    parts.step(30)
    parts.save("part.motes")
    parts = motes.Simulation.load("part.motes")
    parts.step(70)
    rows = whole.ensemble()
    assert list(rows["outcome"]) == ["collision", "survived", "escape"]
    fall = (np.sqrt(0.1 * 0.9) + np.arccos(np.sqrt(0.1))) / np.sqrt(2)
    anomaly = np.arccosh((1 + 10 / 0.5) / 3)
    flight = (3 * np.sinh(anomaly) - anomaly) * 0.5**1.5
    assert rows["time"][:2] == pytest.approx([fall, 10], abs=1e-4)
    assert rows["time"][2] == pytest.approx(flight, abs=0.01)
    for name, column in parts.ensemble().items():
        assert np.array_equal(column, rows[name])


def test_a_satellite_that_plunges_at_a_point_planet_keeps_its_energy():
    """The Sun's tide takes it within a millionth of an AU of the planet, thousands of times."""
    moon = {"mass": 0, "position": [5.12821548, 0.06982903, -0.00177973]}
    bodies = [
        {"mass": 1},
        planet(9.5479e-4, 5.2),
        moon | {"velocity": [-0.0769101, 2.81492195, -0.00978004]},
    ]
    simulation = motes.Simulation(scene(bodies, 0.1, units="au-yr-msun"))

    def binding():
        now = simulation.particles()
        offset, velocity = now.position[2] - now.position[1], now.velocity[2] - now.velocity[1]
        return G * 9.5479e-4 / np.linalg.norm(offset) - velocity @ velocity / 2

    before = binding()
    simulation.run_until(300)
    assert binding() == pytest.approx(before, rel=0.1)
