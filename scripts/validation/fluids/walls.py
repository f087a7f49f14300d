"""Walls against hydrostatics and Newton's laws. Errors are relative."""

import numpy as np
from motes import Simulation

from ..results import Plot, Result, reference, simulated
from ..series import record, sample
from .scenes import TEST_SCENES, G, box, disc, slope, start


def hydrostatic(deep: int = 30) -> Result:
    """Water round a block, after 5 s. The pressure's error is the largest, over that at the bottom."""
    pond = Simulation(TEST_SCENES / "still-water.toml", set={"sph.spacing": 0.6 / deep})
    pond.run_until(5)
    water = pond.particles()
    depth, head = 0.6 - water["z"], water["pressure"] / (1000 * G)
    figures = {
        "pressure": np.abs(head - depth).max() / 0.6,
        "buoyancy": pond.gauges()["F_z"] / (40 * G) - 1,
        "lost": pond.diagnostics()["lost"],
    }
    curves = [simulated(depth, head, points=True), reference([0, 0.6], [0, 0.6], "Hydrostatics")]
    title = f"Still water, {deep} spacings deep"
    return Result(figures, [Plot(title, "depth (m)", "pressure head (m)", curves)])


def wall_force(spacing: float = 0.01, face: float = 0.3) -> Result:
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
    loads = {"force": read["F_x"] / force, "moment": read["M_y"] / (force * 0.2 / 3)}
    curves = [simulated(read["time"], load, f"Motes, {name}") for name, load in loads.items()]
    curves.append(reference([1, 2], 1, "Hydrostatics"))
    return Result(
        {name: load.mean() - 1 for name, load in loads.items()},
        [Plot("The load on a wall", "time (s)", "load / its hydrostatic value", curves)],
    )


def slide(spacing: float = 0.01) -> Result:
    tilt = {"rotation": [0, 10, 0], "position": [0, 0, 0.6]}
    sheet = start(
        spacing,
        box(0, 0, 3, 0.8),
        fluid=[{"box": box(0.6, 0, 1, 0.1)} | tilt],
        obstacle=[{"box": box(-1, -1, 4, 0)} | tilt],
    )
    times, angle = np.linspace(0, 0.6, 13), np.radians(10)
    read = sample(sheet, times, lambda it: {"velocity": it.particles().velocity.mean(0)})
    speed, exact = read["velocity"] @ [np.cos(angle), 0, -np.sin(angle)], G * np.sin(angle) * times
    curves = [simulated(times, speed, points=True), reference(times, exact, "g t sin 10°")]
    plot = Plot("A sheet that slides down a slope", "time (s)", "speed (m/s)", curves)
    return Result({"speed": speed[-1] / exact[-1] - 1}, [plot])


def still_water(solid: str = "beach", spacing: float = 0.01, until: float = 6) -> Result:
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
    read = sample(
        pond,
        np.linspace(until - 1, until, 11),
        lambda it: it.gauges() | {"speed": np.linalg.norm(it.particles().velocity, axis=1).max()},
    )
    speed = read["speed"] / np.sqrt(G * 0.2)
    curves = [simulated(read["time"], 100 * speed), reference([until - 1, until], 0, "Rest")]
    plot = Plot(f"Still water by a {solid}", "time (s)", "greatest speed (% of √(g d))", curves)
    return Result({"speed": speed.max(), "level": (read["h"].mean() - 0.2) / spacing}, [plot])


def momentum(spacing: float = 0.01) -> Result:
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

    first, rows = of_water(), [{"time": 0, "water": of_water()} | scene.gauges()]
    while scene.time < 0.3:
        scene.step()
        rows.append({"time": scene.time, "water": of_water()} | scene.gauges())
    times, water, block, wall, place = (
        np.array([row[key] for row in rows]) for key in ("time", "water", "B_x", "W_x", "R_x")
    )
    of_block = 12 * (place[-1] - place[-21]) / (times[-1] - times[-21])
    by_block, by_wall = (np.cumsum(force[1:] * np.diff(times)) for force in (block, wall))
    figures = {
        "total": (water[-1] + of_block + by_wall[-1]) / first - 1,
        "block": by_block[-1] / of_block - 1,
    }
    curves = [
        simulated(times, water, "Motes, the water"),
        simulated(times[1:], water[1:] + by_block + by_wall, "With the gauges' impulses"),
        reference([0, times[-1]], first, "Conserved"),
    ]
    title = "Water hits a block and a wall"
    return Result(figures, [Plot(title, "time (s)", "momentum (kg/s)", curves)])
