"""Bodies that float and fall, against Archimedes and experiments."""

from pathlib import Path

import numpy as np

from ..results import Plot, Result, reference, simulated
from ..series import Values, record, rising_zeros, rms, table
from .scenes import box, pitching, slope, start

POSE = [{"name": "R", "pose": "body"}]


def draught(density: float = 500, spacing: float = 0.01, until: float = 6) -> Result:
    """A box starts two spacings too high. Its error is in spacings, from the level that it raises."""
    bottom = 0.3 - 0.1 * density / 1000 + 2 * spacing
    raft = {"name": "body", "box": box(0.35, bottom, 0.65, bottom + 0.1), "density": density}
    pond = start(
        spacing, box(0, 0, 1, 0.5), fluid=[{"box": box(0, 0, 1, 0.3)}], obstacle=[raft], gauge=POSE
    )
    level = (pond.particles().mass.sum() + 0.03 * density) / 1000
    read = record(pond, until - 3, until, 0.02)
    depth, exact = level - (read["R_z"] - 0.05), 0.1 * density / 1000
    curves = [
        simulated(read["time"], depth / spacing),
        reference([until - 3, until], exact / spacing, "Archimedes"),
    ]
    plot = Plot(f"A box of {density:g} kg/m³", "time (s)", "draught (spacings)", curves)
    return Result({"draught": (depth.mean() - exact) / spacing}, [plot])


def compare_motions(
    title: str,
    times: Values,
    ours: dict[str, Values],
    credit: str,
    measured: dict[str, tuple[Values, Values]],
) -> Result:
    """The RMS error and a plot of each quantity, whose name ends in `_m` or `_deg`."""
    result = Result({}, [])
    for name, values in ours.items():
        (quantity, unit), (their_times, theirs) = name.split("_"), measured[name]
        scale, unit = (1000, "mm") if unit == "m" else (1, "degrees")
        result.figures[quantity] = scale * rms(np.interp(their_times, times, values) - theirs)
        shown = (times >= their_times.min()) & (times <= their_times.max())
        curves = [
            simulated(times[shown], scale * values[shown]),
            reference(their_times, scale * theirs, credit, points=True),
        ]
        result.plots.append(Plot(title, "time (s)", f"{quantity} ({unit})", curves))
    return result


def ren(data: Path, spacing: float = 0.005) -> Result:
    """RMS errors in millimetres and degrees, after 2.5 s."""
    rows = table(data / "fluids/ren2015_floating_box.csv")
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
    ours = {"surge_m": read["R_x"] - 2, "heave_m": read["R_z"] - 0.4, "roll_deg": read["R_pitch"]}
    measured = {name: (rows["t_s"], rows[name]) for name in ours}
    result = compare_motions("Ren's box", read["time"], ours, "Ren et al. (2015)", measured)
    roll = np.interp(rows["t_s"], read["time"], ours["roll_deg"])
    result.figures["mean roll"] = (roll - rows["roll_deg"]).mean()
    return result


def hadzic(data: Path, spacing: float = 0.002) -> Result:
    """RMS errors in millimetres and degrees."""
    flap, rows = (
        table(data / "fluids/hadzic2005_flap.csv"),
        table(data / "fluids/hadzic2005_floating_box.csv"),
    )
    with pitching(flap["t_s"], -flap["angle_deg"]) as motion:
        flume = start(
            spacing,
            box(-0.3, 0, 8.5, 0.7),
            # These two are as in DualSPHysics's example.
            smoothing=1.7,
            artificial_viscosity=0.01,
            walls="no-slip",
            fluid=[{"box": box(0, 0, 8.2, 0.4)}],
            obstacle=[
                slope(4, 0.1),
                {"box": box(-0.04, -0.04, 0, 0.65), "motion": motion},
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
    parts = {name: rows[rows["quantity"] == name] for name in ours}
    measured = {name: (part["t_s"], part["value"]) for name, part in parts.items()}
    return compare_motions("Hadžić's box", read["time"], ours, "Hadžić et al. (2005)", measured)


def sphere(data: Path, drop: int = 90, spacing: float = 0.015) -> Result:
    """Kramer's sphere. Its period is twice its first stay below rest, and its decay is from its first three peaks."""
    rows = table(data / "fluids/kramer2021_sphere_decay.csv")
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
    their_period, their_decay = row["first_period_s"], row["decay_rate_per_s"]
    cosine = height * np.exp(-their_decay * times) * np.cos(2 * np.pi * times / their_period)
    curves = [
        simulated(times, 1000 * heave),
        reference(times, 1000 * cosine, "The period and decay of Kramer et al. (2021)"),
    ]
    return Result(
        {"period": period / their_period - 1, "decay": decay / their_decay - 1},
        [Plot(f"A sphere dropped from {drop} mm", "time (s)", "heave (mm)", curves)],
    )


def wedge(data: Path, mass: float = 94, spacing: float = 0.005) -> Result:
    """Yettou's wedge: the RMS error in its speed, in metres a second."""
    rows = table(data / "fluids/yettou2006_wedge_entry.csv")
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
    times, speeds = 1000 * read["time"], -np.gradient(read["R_z"], read["time"])
    curves = [
        simulated(times, speeds),
        reference(rows["t_ms"], rows["speed_m_s"], "Yettou et al. (2006)", points=True),
    ]
    return Result(
        {"speed": rms(np.interp(rows["t_ms"], times, speeds) - rows["speed_m_s"])},
        [Plot(f"A wedge of {mass:g} kg a metre", "time (ms)", "speed (m/s)", curves)],
    )
