"""Orbits of a few bodies, against an ephemeris, REBOUND's integrator IAS15, and general relativity."""

from pathlib import Path

import numpy as np
from motes import Simulation

from .results import Curve, Plot, Result, reference, simulated
from .series import Values, sample, table

# The Sun's GM, in AU³ a year².
SOLAR_GM = 39.476926421373
FIGURE_EIGHT_PERIOD = 6.32591398
EARTH = 3


def positions(path: Path) -> Values:
    rows = table(path)
    return np.column_stack([rows[axis] for axis in "xyz"])


def misses(simulation: Simulation, exact: Values) -> Values:
    """How far each body is from where it should be."""
    return np.array(np.linalg.norm(simulation.particles().position - exact, axis=1))


def plot_of_planets(title: str, exact: Values, errors: dict[str, Values]) -> Plot:
    distances = np.linalg.norm(exact[1:] - exact[0], axis=1)
    curves = [simulated(distances, each[1:], label, points=True) for label, each in errors.items()]
    labels = "distance from the Sun (AU)", "error in position (AU)"
    return Plot(title, *labels, curves, log_x=True, log_y=True)


def ephemeris(data: Path) -> Result:
    """The largest errors in AU after 50 years. One point cannot stand for the Earth and the Moon."""
    exact = positions(data / "gravity/solar_system_j2050_de421.csv")

    def errors(relativity: bool) -> Values:
        keys = {"nbody.units": "au-yr-msun", "nbody.relativity": relativity}
        planets = Simulation(data / "gravity/solar_system_j2000.csv", set=keys)
        planets.run_until(50)
        return misses(planets, exact)

    newtonian, relativistic = errors(False), errors(True)
    figures = {
        "newtonian": newtonian.max(),
        "relativistic, but for the Earth": np.delete(relativistic, EARTH).max(),
    }
    both = {"Motes, Newtonian": newtonian, "With relativity": relativistic}
    return Result(
        figures, [plot_of_planets("The planets in 2050, against JPL's DE421", exact, both)]
    )


def century(data: Path) -> Result:
    exact = positions(data / "gravity/solar_system_j2100_newtonian.csv")
    planets = Simulation("solar-system")
    planets.run_until(100)
    errors = misses(planets, exact)
    plot = plot_of_planets("The planets in 2100, against IAS15", exact, {"Motes": errors})
    return Result({"position": errors.max()}, [plot])


def perihelion() -> Result:
    """The advance of Mercury's perihelion, in seconds of arc a century."""
    mass, axis = 1.66e-7, 0.387099
    orbit = {"semi_major_axis": axis, "eccentricity": 0.205631, "periapsis": 30}
    nbody = {
        "units": "au-yr-msun",
        "softening": 0,
        "integrator": "wisdom-holman",
        "relativity": True,
        "elements": "body",
        "bodies": [{"mass": 1}, {"mass": mass, "orbit": orbit}],
    }
    mercury = Simulation({"time": {"dt": 0.002, "substeps": 1000}, "nbody": nbody})
    # After whole orbits, the osculating elements have the same periodic part.
    times = np.arange(0, 4151, 415) * 2 * np.pi * np.sqrt(axis**3 / (SOLAR_GM * (1 + mass)))
    read = sample(mercury, times, lambda it: {"angle": it.particles()["periapsis"][1]})
    advance = (read["angle"] - 30) * 3600
    curves = [
        simulated(times, advance, points=True),
        reference(times, 0.4298 * times, "General relativity"),
    ]
    plot = Plot("Mercury's perihelion", "time (years)", "advance (seconds of arc)", curves)
    return Result({"advance": 100 * advance[-1] / times[-1]}, [plot])


def paths(simulation: Simulation, times: Values) -> list[Curve]:
    places = sample(simulation, times, lambda it: {"at": it.particles().position})["at"]
    return [
        simulated(places[:, k, 0], places[:, k, 1], f"Motes, body {k + 1}")
        for k in range(places.shape[1])
    ]


def three_bodies(title: str, bodies: Simulation, times: Values, end: Path, credit: str) -> Result:
    """The largest error in position at the last of the times, and the paths over all of them."""
    exact = positions(end)
    curves = [*paths(bodies, times), reference(exact[:, 0], exact[:, 1], credit, points=True)]
    plot = Plot(title, "x", "y", curves, to_scale=True)
    return Result({"position": misses(bodies, exact).max()}, [plot])


def burrau(data: Path) -> Result:
    bodies, end = Simulation(data / "gravity/burrau_t0.csv"), data / "gravity/burrau_t15.csv"
    return three_bodies("Burrau's problem", bodies, np.linspace(0, 15, 751), end, "IAS15 at t = 15")


def figure_eight(data: Path) -> Result:
    """Ten periods. In a third of one the three bodies draw the whole figure, so only that is shown."""
    return three_bodies(
        "The figure-eight, after ten periods",
        Simulation(data / "gravity/figure8_t0.csv"),
        np.linspace(10 - 1 / 3, 10, 41) * FIGURE_EIGHT_PERIOD,
        data / "gravity/figure8_10periods.csv",
        "IAS15 at the end",
    )


def figure_eight_by_leapfrog(data: Path) -> Result:
    """One period of 1,000 sub-intervals in single precision."""
    start = data / "gravity/figure8_t0.csv"
    keys = {
        "nbody.softening": 0,
        "nbody.integrator": "leapfrog",
        "nbody.precision": "single",
        "time.dt": FIGURE_EIGHT_PERIOD / 1000,
    }
    times = np.arange(670, 1001, 10) * FIGURE_EIGHT_PERIOD / 1000
    title = "The figure-eight, one period by leapfrog"
    return three_bodies(title, Simulation(start, set=keys), times, start, "The start")
