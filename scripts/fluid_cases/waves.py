"""Wavemakers and a rolling tank."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from .common import Figures, G, box, record, slope, start, table


def wavenumber(period: float, depth: float) -> float:
    k = deep = (2 * np.pi / period) ** 2 / G
    for _ in range(100):
        k = np.sqrt(k * deep / np.tanh(k * depth))
    return float(k)


def regular(length: float = 8, until: float = 24, spacing: float = 0.02, **paddle: Any) -> Figures:
    """Fits a wave that decays, and one that comes back, to the levels over the last five periods."""
    places, k = np.arange(1, length - 2.1, 0.1), wavenumber(1.2, 0.4)
    flume = start(
        spacing,
        box(0, 0, length, 0.6),
        fluid=[{"box": box(0, 0, length, 0.4)}],
        paddle={"wave_height": 0.06, "period": 1.2} | paddle,
        gauge=[{"name": f"h{n}", "height": [x, 0, 0]} for n, x in enumerate(places)],
    )
    read = record(flume, until - 6, until - 0.01, 0.06)
    levels = np.array([read[f"h{n}"] for n in range(len(places))])
    harmonic = 2 * levels @ np.exp(2j * np.pi * read["time"] / 1.2) / len(read["time"])

    def fit(number: complex) -> tuple[float, complex, Any]:
        both = np.exp(1j * number * np.outer(places - places[0], [1, -1]))
        amplitudes, misfit, *_ = np.linalg.lstsq(both, harmonic)
        return float(misfit[0]), number, np.abs(amplitudes)

    trials = (
        k * part + 1j * loss
        for part in np.arange(0.95, 1.05, 0.001)
        for loss in np.arange(-0.01, 0.06, 5e-4)
    )
    _, number, (onward, back) = min((fit(trial) for trial in trials), key=lambda it: it[0])
    return {
        "height": 2 * onward / 0.06 - 1,
        "lost a metre": number.imag,
        "reflected": back / onward,
        "mean level": levels.mean() / 0.4 - 1,
    }


def absorbed(kind: str = "piston") -> Figures:
    """A wall sends every wave back. The onward wave keeps its height only if the paddle absorbs them."""
    return regular(5.3, 30, kind=kind, damping=0, absorption=True)


def irregular(until: float = 153.6) -> Figures:
    """The error in a JONSWAP sea's significant height, over all of its record."""
    paddle = {"waves": "jonswap", "wave_height": 0.06, "period": 1.2}
    gauge = [{"name": "h", "height": [1, 0, 0]}]
    flume = start(
        0.02, box(0, 0, 4, 0.6), fluid=[{"box": box(0, 0, 4, 0.4)}], paddle=paddle, gauge=gauge
    )
    return {"height": 4 * record(flume, 3, 3 + until, 0.1)["h"].std() / 0.06 - 1}


def focused() -> Figures:
    paddle = {
        "waves": "focused",
        "wave_height": 0.06,
        "period": 1.2,
        "focus": {"distance": 2, "time": 7},
    }
    gauge = [{"name": "h", "height": [2, 0, 0]}]
    flume = start(
        0.02, box(0, 0, 5, 0.6), fluid=[{"box": box(0, 0, 5, 0.4)}], paddle=paddle, gauge=gauge
    )
    read = record(flume, 5, 9, 0.01)
    return {
        "crest": (read["h"].max() - 0.4) / 0.03 - 1,
        "seconds late": read["time"][read["h"].argmax()] - 7,
    }


def run_up(data: Path, height: float = 0.28, deep: int = 40) -> Figures:
    """A solitary wave on Synolakis's beach, against a power law through his waves that broke."""
    rows = table(data / "synolakis1987_runup.csv")
    rows = rows[rows["H_over_d"] > 0.055]
    law = np.polyfit(np.log(rows["H_over_d"]), np.log(rows["R_over_d"]), 1)
    depth, toe, end = 0.2, 2.5, 2.5 + 19.85 * 0.4
    flume = start(
        depth / deep,
        box(0, 0, end, 0.45),
        fluid=[{"box": box(0, 0, toe + 19.85 * depth, depth)}],
        obstacle=[slope(toe, 1 / 19.85)],
        # Manning's n of 0.01, for a smooth flume, gives this at a depth of 2 cm.
        wall_friction=0.004,
        paddle={"waves": "solitary", "wave_height": height * depth},
        gauge=[
            {"name": "R", "run_up": {"from": [toe, 0, 0], "to": [end, 0, 0.4]}},
            {"name": "h", "height": [1.5, 0, 0]},
        ],
    )
    read = record(flume, 0, 10, 0.02)
    return {
        "height": (read["h"].max() / depth - 1) / height - 1,
        "run-up": (read["R"].max() / depth - 1) / np.exp(np.polyval(law, np.log(height))) - 1,
    }


def rolling_tank(data: Path, spacing: float = 0.003) -> Figures:
    """SPHERIC test 10: how many seconds late each of the four impacts passes 1 kPa."""
    roll, measured = table(data / "spheric10_roll.csv"), table(data / "spheric10_pressure.csv")
    with TemporaryDirectory() as folder:
        path = Path(folder) / "roll.csv"
        np.savetxt(
            path,
            np.c_[roll["t_s"], -roll["angle_deg"]],
            delimiter=",",
            header="time,pitch",
            comments="",
        )
        tank = start(
            spacing,
            box(-0.45, 0, 0.45, 0.508),
            lid=True,
            sound_speed=25,
            fluid=[{"box": box(-0.45, 0, 0.45, 0.093)}],
            motion={"file": str(path), "pivot": [0, 0, 0]},
            gauge=[{"name": "P", "pressure": [-0.45, 0, 0.093]}],
        )
    read = record(tank, 2, 8, 0.002)

    def impacts(times: Any, pressures: Any) -> Any:
        high = times[pressures > 1000]
        return high[np.diff(high, prepend=0) > 0.8][:4]

    late = impacts(read["time"], read["P"]) - impacts(measured["t_s"], measured["p_Pa"])
    return {f"impact {k + 1}": seconds for k, seconds in enumerate(late)}
