"""Dam breaks, against experiments."""

from pathlib import Path

import numpy as np
from motes import Simulation

from ..results import Plot, Result, reference, simulated
from ..series import record, rms, sample, table
from .scenes import TEST_SCENES, G


def column(data: Path) -> Result:
    """The relative errors in the front's position, at Martin and Moyce's first five points."""
    width, rows = 0.05715, table(data / "fluids/martin_moyce_1952_n2_2_a2p25in.csv")
    water = Simulation(TEST_SCENES / "column.toml")
    read = sample(water, np.linspace(0, 0.26, 53), lambda it: {"x": it.particles()["x"].max()})
    # Their gate delays the start by about 0.2, and the front is half a spacing beyond its particle.
    times, fronts = read["time"] * np.sqrt(2 * G / width) + 0.2, read["x"] / width + 1 / 60
    rows = rows[rows["T"] <= times[-1]]
    errors = np.interp(rows["T"], times, fronts) / rows["Z"] - 1
    curves = [
        simulated(times, fronts, "Motes, delayed by 0.2"),
        reference(rows["T"], rows["Z"], "Martin and Moyce (1952)", points=True),
    ]
    return Result(
        {f"point {k + 1}": error for k, error in enumerate(errors[:5])},
        [Plot("A collapsing column", "T = t √(2g / a)", "front / a", curves)],
    )


def spheric2(data: Path, spacing: float = 0.01, until: float = 6) -> Result:
    """MARIN's dam break: the RMS errors of two heights in metres, and how late P1 passes 2 kPa."""
    heights = table(data / "fluids/spheric2_heights.csv")
    pressures = table(data / "fluids/spheric2_pressures.csv")
    tank = Simulation("spheric2", set={"sph.spacing": spacing})
    read = record(tank, 0, until + 0.001, 0.005)
    times, last = read["time"], tank.diagnostics()
    figures = {
        gauge: rms(np.interp(heights["t_s"], times, read[gauge]) - heights[f"{gauge}_m"])
        for gauge in ("H4", "H2")
    }
    figures["seconds late"] = times[(read["P1"] > 2000).argmax()] - 0.395
    figures |= {name: last[name] for name in ("leaked", "spilled")}
    plots = []
    for gauge in ("H4", "H2", "P1", "P3"):
        rows, name, scale, label = {
            "H": (heights, f"{gauge}_m", 1, "height (m)"),
            "P": (pressures, f"{gauge}_Pa", 1000, "pressure (kPa)"),
        }[gauge[0]]
        curves = [
            simulated(times, read[gauge] / scale),
            reference(rows["t_s"], rows[name] / scale, "Kleefsman et al. (2005)"),
        ]
        plots.append(Plot(f"SPHERIC test 2, gauge {gauge}", "time (s)", label, curves))
    return Result(figures, plots)
