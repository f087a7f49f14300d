"""Recording series from a simulation, reading measured ones, and reducing them."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import numpy as np
from motes import Simulation
from numpy.typing import NDArray

Keys = dict[str, Any]
Values = NDArray[np.float64]


def sample(
    simulation: Simulation, times: Iterable[float], measure: Callable[[Simulation], Keys]
) -> dict[str, Values]:
    """Runs to each time in turn, and gives the `time` and what was measured as columns."""
    rows = []
    for time in times:
        simulation.run_until(time)
        rows.append({"time": time} | measure(simulation))
    return {name: np.array([row[name] for row in rows]) for name in rows[0]}


def record(simulation: Simulation, first: float, last: float, period: float) -> dict[str, Values]:
    """The gauges' columns and the `time`, read with this period."""
    return sample(simulation, np.arange(first, last, period), Simulation.gauges)


def table(path: Path) -> NDArray[Any]:
    return np.genfromtxt(path, delimiter=",", names=True, dtype=None, encoding="utf-8")


def rms(values: Values) -> float:
    return float(np.sqrt(np.mean(values**2)))


def rising_zeros(times: Values, values: Values) -> Values:
    before = np.flatnonzero((values[:-1] < 0) & (values[1:] >= 0))
    part = values[before] / (values[before] - values[before + 1])
    return np.array(times[before] + part * (times[before + 1] - times[before]))
