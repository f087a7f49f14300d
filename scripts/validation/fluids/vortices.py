"""Flows that fill their tank, against theory and other codes."""

from pathlib import Path

import numpy as np
from motes import Simulation

from ..results import Plot, Result, reference, simulated
from ..series import Keys, Values, sample, table
from .scenes import box, disc, start


def taylor_green(across: int = 80) -> Result:
    """The error in the kinetic energy at t = 1, for Re = 100."""
    square = box(0, 0, 1, 1)
    keys: Keys = {
        "periodic": [True, False, True],
        "gravity": [0, 0, 0],
        "viscosity": 0.01,
        "sound_speed": 10,
    }
    vortex = start(1 / across, square, fluid=[{"box": square}], **keys)
    x, _, z = 2 * np.pi * vortex.particles().position.T
    velocity = np.stack([-np.cos(x) * np.sin(z), 0 * x, np.sin(x) * np.cos(z)], axis=1)
    vortex.set_particles(
        velocity=velocity, density=1000 * (1 - (np.cos(2 * x) + np.cos(2 * z)) / 400)
    )
    times = np.linspace(0, 1, 21)
    energy = sample(vortex, times, Simulation.diagnostics)["kinetic"]
    exact = 250 * np.exp(-16 * np.pi**2 * 0.01 * times)
    curves = [simulated(times, energy, points=True), reference(times, exact, "Taylor and Green")]
    plot = Plot("A decaying vortex, Re = 100", "time (s)", "kinetic energy (J/m)", curves)
    return Result({"energy": energy[-1] / exact[-1] - 1}, [plot])


def holes(simulation: Simulation, places: Values) -> Values:
    """How far each of these points is from a particle."""
    water = simulation.particles().position[:, ::2]
    parts = np.array_split(places, len(places) // 500 + 1)
    return np.concatenate([np.linalg.norm(part[:, None] - water, axis=2).min(1) for part in parts])


def wake(spacing: float = 0.01) -> Result:
    """The largest hole behind a cylinder, in spacings. That of a square lattice is 0.71."""
    tank = box(0, 0, 1.2, 0.5)
    keys: Keys = {
        "periodic": [True, False, True],
        "gravity": [0, 0, 0],
        "walls": "no-slip",
        "viscosity": 5e-4,
    }
    flow = start(
        spacing,
        tank,
        fluid=[{"box": tank, "velocity": [1, 0, 0]}],
        obstacle=[disc(0.3, 0.252, 0.05)],
        **keys,
    )
    flow.run_until(0.5)
    places = np.mgrid[0.2 : 0.9 : spacing / 2, 0.1 : 0.4 : spacing / 2].reshape(2, -1).T
    places = places[np.linalg.norm(places - [0.3, 0.252], axis=1) > 0.05 + spacing / 2]
    sizes, along = holes(flow, places) / spacing, np.unique(places[:, 0])
    curves = [
        simulated(along, [sizes[places[:, 0] == x].max() for x in along]),
        reference([0.2, 0.9], np.sqrt(0.5), "A square lattice"),
    ]
    plot = Plot("The wake of a cylinder at x = 0.3", "x (m)", "largest hole (spacings)", curves)
    return Result({"hole": sizes.max()}, [plot])


def cavity(data: Path, reynolds: int = 100, across: int = 200) -> Result:
    """The largest errors along the centre lines, against Ghia, Ghia and Shin, over the lid's speed."""
    u, w = (table(data / f"fluids/ghia1982_{name}.csv")[1:-1] for name in "uw")
    gauges = [{"name": f"u{k}", "velocity": [0.5, 0, z]} for k, z in enumerate(u["z"])]
    gauges += [{"name": f"w{k}", "velocity": [x, 0, 0.5]} for k, x in enumerate(w["x"])]
    square = box(0, 0, 1, 1)
    keys: Keys = {"lid": True, "lid_velocity": [1, 0, 0], "walls": "no-slip", "gravity": [0, 0, 0]}
    flow = start(
        1 / across, square, fluid=[{"box": square}], viscosity=1 / reynolds, gauge=gauges, **keys
    )
    flow.run_until(12 if reynolds <= 100 else 70)
    read = flow.gauges()
    figures, curves, places, theirs = {}, [], [], []
    for name, axis, along, rows in (("u", "x", "z", u), ("w", "z", "x", w)):
        speeds = np.array([read[f"{name}{k}_{axis}"] for k in range(len(rows))])
        figures[name] = np.abs(speeds - rows[f"{name}_Re{reynolds}"]).max()
        curves.append(simulated(rows[along], speeds, f"Motes, {name} against {along}"))
        places += list(rows[along])
        theirs += list(rows[f"{name}_Re{reynolds}"])
    curves.append(reference(places, theirs, "Ghia et al. (1982)", points=True))
    title = f"A lid-driven cavity, Re = {reynolds:,}"
    return Result(figures, [Plot(title, "place on a centre line", "velocity / the lid's", curves)])
