"""Walls against hydrostatics and Newton's laws. Errors are relative."""

import numpy as np

from .common import Figures, G, box, disc, record, slope, start


def wall_force(spacing: float = 0.01, face: float = 0.3) -> Figures:
    pond = start(
        spacing,
        box(0, 0, 0.4, 0.3),
        fluid=[{"box": box(0, 0, face, 0.2)}],
        obstacle=[{"name": "wall", "box": box(face, 0, 0.4, 0.3)}],
        gauge=[
            {"name": "F", "force": "wall"},
            {"name": "M", "moment": "wall", "about": [face, 0, 0]},
        ],
    )
    read = record(pond, 1, 2, 0.01)
    force = 1000 * G * 0.2**2 / 2
    return {
        "force": read["F_x"].mean() / force - 1,
        "moment": read["M_y"].mean() / (force * 0.2 / 3) - 1,
    }


def slide(spacing: float = 0.01) -> Figures:
    tilt = {"rotation": [0, 10, 0], "position": [0, 0, 0.6]}
    sheet = start(
        spacing,
        box(0, 0, 3, 0.8),
        fluid=[{"box": box(0.6, 0, 1, 0.1)} | tilt],
        obstacle=[{"box": box(-1, -1, 4, 0)} | tilt],
    )
    sheet.run_until(0.6)
    angle = np.radians(10)
    speed = sheet.particles().velocity.mean(0) @ [np.cos(angle), 0, -np.sin(angle)]
    return {"speed": speed / (G * np.sin(angle) * 0.6) - 1}


def still_water(solid: str = "beach", spacing: float = 0.01, until: float = 6) -> Figures:
    """The greatest speed over the last second, as a part of √(g d), and the change of level in spacings."""
    length, obstacle = {
        "beach": (2.2, slope(0.3, 0.125)),
        "box": (0.6, {"box": box(0.253, 0, 0.417, 0.126)}),
        "pier": (0.6, {"box": box(0.2545, 0.033, 0.417, 0.3)}),
        "disc": (0.6, disc(0.303, 0.172, 0.07)),
    }[solid]
    pond = start(
        spacing,
        box(0, 0, length, 0.3),
        fluid=[{"box": box(0, 0, length, 0.2)}],
        obstacle=[obstacle],
        gauge=[{"name": "h", "height": [0.1, 0, 0]}],
    )
    speeds, levels = [], []
    for time in np.linspace(until - 1, until, 11):
        pond.run_until(time)
        speeds.append(np.linalg.norm(pond.particles().velocity, axis=1).max())
        levels.append(pond.gauges()["h"])
    return {"speed": max(speeds) / np.sqrt(G * 0.2), "level": (np.mean(levels) - 0.2) / spacing}


def momentum(spacing: float = 0.01) -> Figures:
    """A slug of water hits a free block, which is gauged, and goes on to a gauged wall."""
    scene = start(
        spacing,
        box(0, 0, 1.5, 3),
        substeps=1,
        gravity=[0, 0, 0],
        fluid=[{"box": box(0.2, 1.38, 0.5, 1.6), "velocity": [2, 0, 0]}],
        obstacle=[
            {"name": "block", "box": box(0.55, 1.45, 0.65, 1.6), "mass": 12, "contact": False},
            {"name": "wall"} | disc(0.9, 1.3, 0.15),
        ],
        gauge=[
            {"name": "B", "force": "block"},
            {"name": "W", "force": "wall"},
            {"name": "R", "pose": "block"},
        ],
    )

    def of_water() -> float:
        water = scene.particles()
        return float(water.mass @ water.velocity[:, 0])

    first, rows = of_water(), [{"time": 0} | scene.gauges()]
    while scene.time < 0.3:
        scene.step()
        rows.append({"time": scene.time} | scene.gauges())
    times, block, wall, place = (
        np.array([row[key] for row in rows]) for key in ("time", "B_x", "W_x", "R_x")
    )
    of_block = 12 * (place[-1] - place[-21]) / (times[-1] - times[-21])
    by_block, by_wall = (force[1:] @ np.diff(times) for force in (block, wall))
    return {
        "total": (of_water() + of_block + by_wall) / first - 1,
        "block": by_block / of_block - 1,
    }
