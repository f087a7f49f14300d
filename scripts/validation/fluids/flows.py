"""Flows along channels and past cylinders. Errors are relative."""

from pathlib import Path

import numpy as np
from motes import Simulation

from ..results import Plot, Result, reference, simulated
from ..series import Keys, record, rising_zeros, table
from .scenes import TEST_SCENES, box, disc, start


def poiseuille() -> Result:
    """The largest error in the velocity between two plates, over the peak speed."""
    flow = Simulation(TEST_SCENES / "poiseuille.toml")
    flow.run_until(10)
    water = flow.particles()
    z = np.sort(water["z"])
    error = np.abs(water["vx"] - 5 * water["z"] * (0.1 - water["z"])).max() / 0.0125
    curves = [
        simulated(1000 * water["z"], 1000 * water["vx"], points=True),
        reference(1000 * z, 5000 * z * (0.1 - z), "Poiseuille"),
    ]
    plot = Plot("Flow between plates", "height (mm)", "speed (mm/s)", curves)
    return Result({"speed": error}, [plot])


def channel(spacing: float = 0.02, until: float = 30) -> Result:
    """An open channel. The outflow and the discharge are the means over the second half."""
    flume = start(
        spacing,
        box(0, 0, 1.5, 0.3),
        fluid=[{"box": box(0, 0, 1.5, 0.2), "velocity": [0.5, 0, 0]}],
        inlet=[{"face": "x-min", "velocity": [0.5, 0, 0], "depth": 0.2}],
        outlet=[{"face": "x-max", "depth": 0.2}],
        gauge=[
            {"name": "Q", "discharge": box(0.75, 0, 0.75, 0.3)},
            {"name": "h", "level": [0.75, 0, 0]},
        ],
    )
    flume.run_until(until / 2)
    before, read = flume.diagnostics(), record(flume, until / 2, until, 0.05)
    flume.run_until(until)
    inflow, outflow = (flume.diagnostics()[name] - before[name] for name in ("inflow", "outflow"))
    figures = {
        "inflow": inflow / (0.1 * until / 2) - 1,
        "outflow": outflow / inflow - 1,
        "discharge": read["Q"].mean() / 0.1 - 1,
        "level": read["h"].mean() / 0.2 - 1,
    }
    curves = [simulated(read["time"], read["Q"]), reference([until / 2, until], 0.1, "The inflow")]
    return Result(figures, [Plot("An open channel", "time (s)", "discharge (m²/s)", curves)])


def drag(spacing: float = 0.005) -> Result:
    """Schäfer and Turek's case 2D-1, whose drag coefficient is 5.5795."""
    tank = box(0, 0, 2.2, 0.41)
    keys: Keys = {
        "lid": True,
        "walls": "no-slip",
        "gravity": [0, 0, 0],
        "density": 1,
        "viscosity": 1e-3,
    }
    flow = start(
        spacing,
        tank,
        fluid=[{"box": tank}],
        inlet=[{"face": "x-min", "velocity": [0.2, 0, 0], "profile": "parabolic", "ease": 1.5}],
        outlet=[{"face": "x-max"}],
        obstacle=[{"name": "cylinder"} | disc(0.2, 0.2, 0.05)],
        gauge=[{"name": "F", "force": "cylinder"}],
        **keys,
    )
    read = record(flow, 14, 20, 0.02)
    coefficient = read["F_x"] / (0.2**2 * 0.1 / 2)
    curves = [
        simulated(read["time"], coefficient),
        reference([14, 20], 5.5795, "Schäfer and Turek (1996)"),
    ]
    plot = Plot("A cylinder in a channel, Re = 20", "time (s)", "drag coefficient", curves)
    return Result({"drag": coefficient.mean() / 5.5795 - 1}, [plot])


def strouhal(data: Path, across: int = 16, width: float = 30) -> Result:
    """A cylinder at Re = 100, for which Williamson's fit for parallel shedding gives 0.1643."""
    rows = table(data / "fluids/williamson1989_strouhal.csv")
    tank = box(-10, -width / 2, 16, width / 2)
    keys: Keys = {
        "periodic": [False, False, True],
        "walls": "no-slip",
        "gravity": [0, 0, 0],
        "viscosity": 0.01,
    }
    # One swing starts the shedding early.
    nudge = {"amplitude": [0, 0, 0.3], "period": 6, "duration": 6}
    flow = start(
        1 / across,
        tank,
        fluid=[{"box": tank, "velocity": [1, 0, 0]}],
        inlet=[{"face": "x-min", "velocity": [1, 0, 0]}],
        outlet=[{"face": "x-max"}],
        obstacle=[{"name": "cylinder", "motion": nudge} | disc(0, 0, 0.5)],
        gauge=[{"name": "v", "velocity": [2, 0, 0]}],
        **keys,
    )
    read = record(flow, 35, 70, 0.2)
    number = 1 / np.diff(rising_zeros(read["time"], read["v_z"])).mean()
    reynolds = np.linspace(49, 178)
    fit = -3.3265 / reynolds + 0.1816 + 1.6e-4 * reynolds
    curves = [
        simulated(100, number, points=True),
        reference(reynolds, fit, "Williamson (1989), fit for parallel shedding"),
        reference(rows["Re"], rows["St"], "His measurements", points=True),
    ]
    plot = Plot("Vortices behind a cylinder", "Reynolds number", "Strouhal number", curves)
    return Result({"strouhal": number / 0.1643 - 1}, [plot])
