"""What the cases share."""

import importlib
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

G = 9.81
Keys = dict[str, Any]
Figures = dict[str, float]
Values = NDArray[np.float64]


def box(x0: float, z0: float, x1: float, z1: float) -> Keys:
    return {"min": [x0, 0, z0], "max": [x1, 0, z1]}


def disc(x: float, z: float, radius: float) -> Keys:
    return {"cylinder": {"start": [x, -1, z], "end": [x, 1, z], "radius": radius}}


def slope(x: float, gradient: float) -> Keys:
    """A beach that rises from the floor at `x`."""
    angle = -float(np.degrees(np.arctan(gradient)))
    return {"box": box(0, -2, 50, 0), "rotation": [0, angle, 0], "position": [x, 0, 0]}


def start(spacing: float, tank: Keys, substeps: int = 50, **keys: Any) -> Any:
    """A 2-D simulation, unless the keys say otherwise."""
    sph = {"dimensions": 2, "spacing": spacing, "tank": tank} | keys
    return importlib.import_module("motes").Simulation({"time": {"substeps": substeps}, "sph": sph})


def record(simulation: Any, first: float, last: float, period: float) -> dict[str, Values]:
    """The gauges' columns and the `time`, read with this period."""
    rows = []
    for time in np.arange(first, last, period):
        simulation.run_until(time)
        rows.append({"time": time} | simulation.gauges())
    return {name: np.array([row[name] for row in rows]) for name in rows[0]}


def table(path: Path) -> NDArray[Any]:
    return np.genfromtxt(path, delimiter=",", names=True, dtype=None, encoding="utf-8")


def rms(values: Values) -> float:
    return float(np.sqrt(np.mean(values**2)))


def rising_zeros(times: Values, values: Values) -> Values:
    before = np.flatnonzero((values[:-1] < 0) & (values[1:] >= 0))
    part = values[before] / (values[before] - values[before + 1])
    return np.array(times[before] + part * (times[before + 1] - times[before]))
