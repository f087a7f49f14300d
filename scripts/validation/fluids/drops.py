"""Surface tension and thick liquids, against theory. Errors are relative."""

import numpy as np

from ..results import Plot, Result, reference, simulated
from ..series import Keys, rising_zeros
from .scenes import G, box, start

TENSION = 0.072


def drop(dimensions: int = 2, across: int = 20) -> Result:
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
    figures = {
        "period": period * frequency / (2 * np.pi) - 1,
        "pressure": np.mean(pressures[-120:]) / laplace - 1,
    }
    curves = [
        simulated(1000 * times, np.array(shapes) / max(shapes)),
        reference(1000 * times, np.sin(frequency * times), "Rayleigh's period"),
    ]
    title = f"An oscillating drop in {dimensions}-D"
    return Result(figures, [Plot(title, "time (ms)", "elongation / its greatest", curves)])


def sessile(angle: float = 60, across: int = 16) -> Result:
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
    area, wanted = last.mass.sum() / 1000, np.radians(angle)
    found = np.interp(last["z"].mean() / np.sqrt(area), heights, angles)
    radius = 1000 * np.sqrt(area / np.interp(wanted, angles, areas))
    arc = np.linspace(-wanted, wanted)
    curves = [
        simulated(1000 * (last["x"] - last["x"].mean()), 1000 * last["z"], points=True),
        reference(radius * np.sin(arc), radius * (np.cos(arc) - np.cos(wanted)), "A circular cap"),
    ]
    plot = Plot(f"A drop on a wall at {angle:g}°", "x (mm)", "z (mm)", curves, to_scale=True)
    return Result({"angle": np.degrees(found) - angle}, [plot])


def honey(viscosity: float = 0.1, deep: int = 20) -> Result:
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
    last, part = film.particles(), np.linspace(0, 1)
    figures = {
        "speed": last["vx"].mean() / mean - 1,
        "step": film.diagnostics()["dt"] / (0.04 * (2 * spacing) ** 2 / viscosity),
    }
    curves = [
        simulated(1000 * last["z"], 1000 * last["vx"], points=True),
        reference(20 * part, 1500 * mean * part * (2 - part), "Nusselt"),
    ]
    return Result(figures, [Plot("A film of honey", "height (mm)", "speed (mm/s)", curves)])
