"""Surface tension and thick liquids, against theory. Errors are relative."""

import numpy as np

from .common import Figures, G, Keys, box, rising_zeros, start

TENSION = 0.072


def drop(dimensions: int = 2, across: int = 20) -> Figures:
    """Rayleigh's period and Laplace's pressure, for a drop with this many spacings in its radius."""
    tank = {"min": [-0.002] * 3, "max": [0.002] * 3}
    keys: Keys = {
        "dimensions": dimensions,
        "gravity": [0, 0, 0],
        "surface_tension": TENSION,
        "viscosity": 1e-6,
    }
    ball = {"sphere": {"center": [0, 0, 0], "radius": 0.001}}
    water = start(
        0.001 / across, tank, fluid=[ball], gauge=[{"name": "P", "pressure": [0, 0, 0]}], **keys
    )
    first = water.particles()
    volume = first.mass.sum() / 1000
    radius = np.sqrt(volume / np.pi) if dimensions == 2 else np.cbrt(0.75 * volume / np.pi)
    frequency = np.sqrt((6 if dimensions == 2 else 8) * TENSION / (1000 * radius**3))
    laplace = (dimensions - 1) * TENSION / radius
    strain = np.array([-1, 0, 1] if dimensions == 2 else [-0.5, -0.5, 1])
    water.set_particles(velocity=0.08 * frequency * strain * first.position)
    times, shapes, pressures = np.linspace(0, 2.3, 139)[1:] * 2 * np.pi / frequency, [], []
    for time in times:
        water.run_until(time)
        shapes.append(water.particles().position.var(0) @ strain)
        pressures.append(water.gauges()["P"])
    period = rising_zeros(times, np.array(shapes))[1] / 2
    return {
        "period": period * frequency / (2 * np.pi) - 1,
        "pressure": np.mean(pressures[-120:]) / laplace - 1,
    }


def sessile(angle: float = 60, across: int = 16) -> Figures:
    """The error in degrees of the contact angle, from the height of the centroid of a circular cap."""
    keys: Keys = {
        "gravity": [0, 0, 0],
        "surface_tension": TENSION,
        "contact_angle": angle,
        "viscosity": 1e-4,
    }
    ball = {"sphere": {"center": [0, 0, 0], "radius": 0.001}}
    water = start(
        0.001 / across, box(-0.004, 0, 0.004, 0.003), fluid=[ball], walls="no-slip", **keys
    )
    water.run_until(0.15)
    last, angles = water.particles(), np.radians(np.arange(5, 180))
    areas = angles - np.sin(angles) * np.cos(angles)
    heights = (2 * np.sin(angles) ** 3 / (3 * areas) - np.cos(angles)) / np.sqrt(areas)
    found = last.position[:, 2].mean() / np.sqrt(last.mass.sum() / 1000)
    return {"angle": float(np.degrees(np.interp(found, heights, angles))) - angle}


def honey(viscosity: float = 0.1, deep: int = 20) -> Figures:
    """Nusselt's film on a slope of 30°, and how many times longer the step is than an explicit one."""
    keys: Keys = {
        "periodic": [True, False, False],
        "walls": "no-slip",
        "viscosity": viscosity,
        "sound_speed": 6,
    }
    spacing = 0.02 / deep
    film = start(
        spacing,
        box(0, 0, 0.03, 0.03),
        fluid=[{"box": box(0, 0, 0.03, 0.02)}],
        gravity=[G / 2, 0, -G * np.sqrt(0.75)],
        **keys,
    )
    film.run_until(4 * 0.02**2 / viscosity + 0.05)
    mean = G / 2 * 0.02**2 / (3 * viscosity)
    film.step()
    return {
        "speed": film.particles().velocity[:, 0].mean() / mean - 1,
        "step": film.diagnostics()["dt"] / (0.04 * (2 * spacing) ** 2 / viscosity),
    }
