"""Bodies that float and fall, against Archimedes and experiments."""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from .common import Figures, box, record, rising_zeros, rms, slope, start, table

POSE = [{"name": "R", "pose": "body"}]


def draught(density: float = 500, spacing: float = 0.01, until: float = 6) -> Figures:
    """A box starts two spacings too high. Its error is in spacings, from the level that it raises."""
    bottom = 0.3 - 0.1 * density / 1000 + 2 * spacing
    raft = {"name": "body", "box": box(0.35, bottom, 0.65, bottom + 0.1), "density": density}
    pond = start(
        spacing, box(0, 0, 1, 0.5), fluid=[{"box": box(0, 0, 1, 0.3)}], obstacle=[raft], gauge=POSE
    )
    level = (pond.particles().mass.sum() + 0.03 * density) / 1000
    read = record(pond, until - 3, until, 0.02)
    return {"draught": (level - (read["R_z"].mean() - 0.05) - 0.1 * density / 1000) / spacing}


def ren(data: Path, spacing: float = 0.005) -> Figures:
    """RMS errors in millimetres and degrees, after 2.5 s."""
    rows = table(data / "ren2015_floating_box.csv")
    rows = rows[rows["t_s"] > 2.5]
    flume = start(
        spacing,
        box(0.205, 0, 7.5, 0.7),
        fluid=[{"box": box(0.205, 0, 7.5, 0.4)}],
        paddle={"waves": "second-order", "wave_height": 0.1, "period": 1.2, "damping": 2.5},
        obstacle=[
            slope(5, 1.8 / 7),
            {"name": "body", "box": box(1.85, 0.3, 2.15, 0.5), "density": 500},
        ],
        gauge=POSE,
    )
    read = record(flume, 0, rows["t_s"][-1] + 0.02, 0.02)
    surge, heave, roll = (
        np.interp(rows["t_s"], read["time"], read[f"R_{way}"]) for way in ("x", "z", "pitch")
    )
    return {
        "surge": 1000 * rms(surge - 2 - rows["surge_m"]),
        "heave": 1000 * rms(heave - 0.4 - rows["heave_m"]),
        "roll": rms(roll - rows["roll_deg"]),
        "mean roll": (roll - rows["roll_deg"]).mean(),
    }


def hadzic(data: Path, spacing: float = 0.002) -> Figures:
    """RMS errors in millimetres and degrees."""
    flap, rows = table(data / "hadzic2005_flap.csv"), table(data / "hadzic2005_floating_box.csv")
    with TemporaryDirectory() as folder:
        path = Path(folder) / "flap.csv"
        np.savetxt(
            path,
            np.c_[flap["t_s"], -flap["angle_deg"]],
            delimiter=",",
            header="time,pitch",
            comments="",
        )
        flume = start(
            spacing,
            box(-0.3, 0, 8.5, 0.7),
            # These are as in DualSPHysics's example.
            artificial_viscosity=0.01,
            walls="no-slip",
            fluid=[{"box": box(0, 0, 8.2, 0.4)}],
            obstacle=[
                slope(4, 0.1),
                {
                    "box": box(-0.04, -0.04, 0, 0.65),
                    "motion": {"file": str(path), "pivot": [0, 0, 0]},
                },
                {"name": "body", "box": box(2.06, 0.37, 2.16, 0.42), "density": 680},
            ],
            gauge=[
                *POSE,
                {"name": "a", "level": [1.16, 0, 0]},
                {"name": "b", "level": [2.66, 0, 0]},
            ],
        )
    read = record(flume, 3, rows["t_s"].max() + 0.01, 0.01)
    ours = {
        "probe1_m": read["a"] - 0.4,
        "probe2_m": read["b"] - 0.4,
        "heave_m": read["R_z"] - 0.395,
        "sway_m": read["R_x"] - 2.11,
        "roll_deg": -read["R_pitch"],
    }
    figures = {}
    for name, values in ours.items():
        own, (label, unit) = rows[rows["quantity"] == name], name.split("_")
        figures[label] = rms(np.interp(own["t_s"], read["time"], values) - own["value"]) * (
            1000 if unit == "m" else 1
        )
    return figures


def sphere(data: Path, drop: int = 90, spacing: float = 0.015) -> Figures:
    """Kramer's sphere. Its period is twice its first stay below rest, and its decay is from its first three peaks."""
    rows = table(data / "kramer2021_sphere_decay.csv")
    row = rows[rows["drop_nominal_mm"] == drop][0]
    height, tank = (
        row["drop_measured_mm"] / 1000,
        {"min": [-1.05, -1.05, -0.9], "max": [1.05, 1.05, 0.15]},
    )
    ball = {"sphere": {"center": [0, 0, height], "radius": 0.15}, "mass": 7.056, "free": ["z"]}
    pond = start(
        spacing,
        tank,
        dimensions=3,
        artificial_viscosity=0.001,
        fluid=[{"box": tank | {"max": [1.05, 1.05, 0]}}],
        obstacle=[{"name": "body"} | ball],
        gauge=POSE,
    )
    read = record(pond, 0, 1.3, 0.005)
    times, heave = read["time"], read["R_z"]
    period = 2 * (rising_zeros(times, heave)[0] - rising_zeros(times, -heave)[0])
    peaks = [np.abs(heave * (np.abs(times - near) < 0.15)).argmax() for near in (0.4, 0.8, 1.18)]
    decay = -np.polyfit(times[peaks], np.log(np.abs(heave[peaks])), 1)[0]
    return {
        "period": period / row["first_period_s"] - 1,
        "decay": decay / row["decay_rate_per_s"] - 1,
    }


def wedge(data: Path, mass: float = 94, spacing: float = 0.005) -> Figures:
    """Yettou's wedge: the RMS error in its speed, in metres a second."""
    rows = table(data / "yettou2006_wedge_entry.csv")
    rows = rows[rows["source"] == "experiment"]
    body = {"name": "body", "mesh": "builtin:wedge.obj", "position": [0, 0, 1.1], "mass": mass}
    pond = start(
        spacing,
        box(-1.25, 0, 1.25, 2),
        fluid=[{"box": box(-1.25, 0, 1.25, 1.1)}],
        obstacle=[body | {"free": ["z"], "velocity": [0, 0, -5.05]}],
        gauge=POSE,
    )
    read = record(pond, 0, 0.0415, 0.0005)
    speed = np.interp(rows["t_ms"] / 1000, read["time"], -np.gradient(read["R_z"], read["time"]))
    return {"speed": rms(speed - rows["speed_m_s"])}
