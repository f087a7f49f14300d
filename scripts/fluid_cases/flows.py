"""Flows from an inlet to an outlet. Errors are relative."""

import numpy as np

from .common import Figures, Keys, box, disc, record, rising_zeros, start


def channel(spacing: float = 0.02, until: float = 30) -> Figures:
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
    return {
        "inflow": inflow / (0.1 * until / 2) - 1,
        "outflow": outflow / inflow - 1,
        "discharge": read["Q"].mean() / 0.1 - 1,
        "level": read["h"].mean() / 0.2 - 1,
    }


def drag(spacing: float = 0.005) -> Figures:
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
    return {"drag": record(flow, 14, 20, 0.02)["F_x"].mean() / (0.2**2 * 0.1 / 2) / 5.5795 - 1}


def strouhal(across: int = 16, width: float = 30) -> Figures:
    """A cylinder at Re = 100, for which Williamson's fit to his measurements gives 0.1643."""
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
    return {"strouhal": 1 / np.diff(rising_zeros(read["time"], read["v_z"])).mean() / 0.1643 - 1}
