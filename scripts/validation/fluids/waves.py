"""Wavemakers, a beach, and tanks that slosh."""

from pathlib import Path
from typing import Any

import numpy as np
from motes import Simulation
from scipy import signal

from ..results import Plot, Result, reference, simulated
from ..series import Values, record, table
from .scenes import G, box, pitching, slope, start


def wavenumber(period: float, depth: float) -> float:
    k = deep = (2 * np.pi / period) ** 2 / G
    for _ in range(100):
        k = np.sqrt(k * deep / np.tanh(k * depth))
    return float(k)


def regular(length: float = 8, until: float = 24, spacing: float = 0.02, **paddle: Any) -> Result:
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
    figures = {
        "height": 2 * onward / 0.06 - 1,
        "lost a metre": number.imag,
        "reflected": back / onward,
        "mean level": levels.mean() / 0.4 - 1,
    }
    curves = [
        simulated(places, 2000 * np.abs(harmonic), "Motes, both ways together", points=True),
        simulated(places, 2000 * onward * np.exp(-number.imag * (places - 1)), "The onward wave"),
        reference(places[[0, -1]], 60, "Asked for"),
    ]
    return Result(figures, [Plot("Regular waves", "x (m)", "wave height (mm)", curves)])


def absorbed(kind: str = "piston") -> Result:
    """A wall sends every wave back. The onward wave keeps its height only if the paddle absorbs them."""
    result = regular(5.3, 30, kind=kind, damping=0, absorption=True)
    result.plots[0].title = f"A wall, and a {kind} that absorbs"
    return result


def jonswap(frequencies: Values, height: float, period: float) -> Values:
    """The spectral density of Hasselmann et al. (1973), with a peak enhancement of 3.3."""
    ratio = frequencies * period
    peak = np.exp(-(((ratio - 1) / np.where(ratio < 1, 0.07, 0.09)) ** 2) / 2)
    shape = ratio**-5 * np.exp(-1.25 * ratio**-4) * 3.3**peak
    return np.array(shape * (height / 4) ** 2 / np.trapezoid(shape, frequencies))


def irregular(until: float = 153.6) -> Result:
    """The error in a JONSWAP sea's significant height, over all of its record."""
    paddle = {"waves": "jonswap", "wave_height": 0.06, "period": 1.2}
    gauge = [{"name": "h", "height": [1, 0, 0]}]
    flume = start(
        0.02, box(0, 0, 4, 0.6), fluid=[{"box": box(0, 0, 4, 0.4)}], paddle=paddle, gauge=gauge
    )
    level = record(flume, 3, 3 + until, 0.1)["h"]
    frequencies, density = signal.welch(level, fs=10, nperseg=min(256, len(level)))
    shown, band = frequencies < 2.5, np.linspace(0.3, 2.5, 111)
    curves = [
        simulated(frequencies[shown], 1e6 * density[shown]),
        reference(band, 1e6 * jonswap(band, 0.06, 1.2), "JONSWAP"),
    ]
    plot = Plot("An irregular sea", "frequency (Hz)", "spectral density (mm²/Hz)", curves)
    return Result({"height": 4 * level.std() / 0.06 - 1}, [plot])


def focused() -> Result:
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
    figures = {
        "crest": (read["h"].max() - 0.4) / 0.03 - 1,
        "seconds late": read["time"][read["h"].argmax()] - 7,
    }
    curves = [
        simulated(read["time"], 1000 * (read["h"] - 0.4)),
        reference(7, 30, "The crest by linear theory", points=True),
    ]
    return Result(figures, [Plot("A focused group", "time (s)", "elevation (mm)", curves)])


def sloshing(spacing: float = 0.01) -> Result:
    """The error in the first natural frequency of a tank that has been nudged."""
    nudge = {"amplitude": [0.005, 0, 0], "period": 1, "duration": 1}
    tank = Simulation("sloshing", set={"sph.spacing": spacing, "sph.shake": nudge})
    read, trials = record(tank, 1, 11.005, 0.01), np.linspace(0.4, 1.2, 4001)
    swing = (read["left"] - read["left"].mean()) * np.hanning(len(read["left"]))
    spectrum = np.abs(np.exp(2j * np.pi * np.outer(trials, read["time"])) @ swing)
    exact = np.sqrt(G * np.pi * np.tanh(np.pi * 0.3)) / (2 * np.pi)
    curves = [
        simulated(trials[::20], spectrum[::20] / spectrum.max()),
        reference(exact, [0, 1], "Linear theory"),
    ]
    plot = Plot("Sloshing", "frequency (Hz)", "amplitude / its greatest", curves)
    return Result({"frequency": trials[spectrum.argmax()] / exact - 1}, [plot])


def run_up(data: Path, height: float = 0.28, deep: int = 40, friction: float = 0.004) -> Result:
    """A solitary wave on Synolakis's beach, against a power law through his waves that broke.

    The default friction is what Manning's n of 0.01, for a smooth flume, gives at a depth of 2 cm.
    """
    rows = table(data / "fluids/synolakis1987_runup.csv")
    rows = rows[rows["H_over_d"] > 0.055]
    law = np.polyfit(np.log(rows["H_over_d"]), np.log(rows["R_over_d"]), 1)
    depth, toe, end = 0.2, 2.5, 2.5 + 19.85 * 0.4
    flume = start(
        depth / deep,
        box(0, 0, end, 0.45),
        fluid=[{"box": box(0, 0, toe + 19.85 * depth, depth)}],
        obstacle=[slope(toe, 1 / 19.85)],
        wall_friction=friction,
        paddle={"waves": "solitary", "wave_height": height * depth},
        gauge=[
            {"name": "R", "run_up": {"from": [toe, 0, 0], "to": [end, 0, 0.4]}},
            {"name": "h", "height": [1.5, 0, 0]},
        ],
    )
    read = record(flume, 0, 10, 0.02)
    reached = read["R"].max() / depth - 1
    figures = {
        "height": (read["h"].max() / depth - 1) / height - 1,
        "run-up": reached / np.exp(np.polyval(law, np.log(height))) - 1,
    }
    curves = [
        simulated(height, reached, points=True),
        reference(rows["H_over_d"], rows["R_over_d"], "Synolakis (1987)", points=True),
    ]
    title = f"Run-up with a wall friction of {friction:g}"
    return Result(figures, [Plot(title, "wave height / depth", "run-up / depth", curves)])


def rolling_tank(data: Path, spacing: float = 0.003) -> Result:
    """SPHERIC test 10: how many seconds late each of the four impacts passes 1 kPa."""
    roll, measured = (
        table(data / "fluids/spheric10_roll.csv"),
        table(data / "fluids/spheric10_pressure.csv"),
    )
    with pitching(roll["t_s"], -roll["angle_deg"]) as motion:
        tank = start(
            spacing,
            box(-0.45, 0, 0.45, 0.508),
            lid=True,
            sound_speed=25,
            fluid=[{"box": box(-0.45, 0, 0.45, 0.093)}],
            motion=motion,
            gauge=[{"name": "P", "pressure": [-0.45, 0, 0.093]}],
        )
    read = record(tank, 2, 8, 0.002)

    def impacts(times: Any, pressures: Any) -> Any:
        high = times[pressures > 1000]
        return high[np.diff(high, prepend=0) > 0.8][:4]

    late = impacts(read["time"], read["P"]) - impacts(measured["t_s"], measured["p_Pa"])
    shown = measured[(measured["t_s"] >= 2) & (measured["t_s"] <= 8)]
    curves = [
        simulated(read["time"], read["P"] / 1000),
        reference(shown["t_s"], shown["p_Pa"] / 1000, "Souto-Iglesias and Botia-Vera"),
    ]
    return Result(
        {f"impact {k + 1}": seconds for k, seconds in enumerate(late)},
        [Plot("SPHERIC test 10, a rolling tank", "time (s)", "pressure (kPa)", curves)],
    )
