"""Flows that fill their tank, against theory and other codes."""

from pathlib import Path
from typing import Any

import numpy as np

from .common import Figures, Keys, Values, box, disc, start, table


def taylor_green(across: int = 80) -> Figures:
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
    vortex.run_until(1)
    return {"energy": vortex.diagnostics()["kinetic"] / (250 * np.exp(-16 * np.pi**2 * 0.01)) - 1}


def largest_hole(simulation: Any, places: Values) -> float:
    """The farthest that any of these points is from a particle."""
    water = simulation.particles().position[:, ::2]
    parts = np.array_split(places, len(places) // 500 + 1)
    return max(float(np.linalg.norm(part[:, None] - water, axis=2).min(1).max()) for part in parts)


def wake(spacing: float = 0.01) -> Figures:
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
    return {"hole": largest_hole(flow, places) / spacing}


def cavity(data: Path, reynolds: int = 100, across: int = 200) -> Figures:
    """The largest errors along the centre lines, against Ghia, Ghia and Shin, over the lid's speed."""
    u, w = (table(data / f"ghia1982_{name}.csv")[1:-1] for name in "uw")
    gauges = [{"name": f"u{k}", "velocity": [0.5, 0, z]} for k, z in enumerate(u["z"])]
    gauges += [{"name": f"w{k}", "velocity": [x, 0, 0.5]} for k, x in enumerate(w["x"])]
    square = box(0, 0, 1, 1)
    keys: Keys = {"lid": True, "lid_velocity": [1, 0, 0], "walls": "no-slip", "gravity": [0, 0, 0]}
    flow = start(
        1 / across, square, fluid=[{"box": square}], viscosity=1 / reynolds, gauge=gauges, **keys
    )
    flow.run_until(12 if reynolds <= 100 else 70)
    read = flow.gauges()
    return {
        name: np.abs(
            [read[f"{name}{k}_{axis}"] for k in range(len(rows))] - rows[f"{name}_Re{reynolds}"]
        ).max()
        for name, axis, rows in (("u", "x", u), ("w", "z", w))
    }
