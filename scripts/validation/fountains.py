"""A fountain's flight and its number of particles, against their closed forms."""

import numpy as np
from motes import Simulation

from .results import Plot, Result, reference, simulated
from .series import Values, sample


def flight() -> Result:
    """The largest error in metres in the positions of a jet's drops under drag, for each time step."""
    drag, gravity, velocity = 0.7, np.array([0, 0, -9.81]), np.array([6, 0, 8])
    jet = {"direction": velocity / 10, "speed": 10, "spread": 0, "count": 50}

    def exact(ages: Values) -> Values:
        reach = (1 - np.exp(-drag * ages)) / drag
        return np.array(np.outer(ages, gravity / drag) + np.outer(reach, velocity - gravity / drag))

    figures, curves = {}, []
    for dt, shown in ((0.3, slice(0, None, 2)), (0.001, slice(1, None, 2))):
        fountain = Simulation({"time": {"dt": dt}, "fountain": {"drag": drag, "emitter": [jet]}})
        fountain.run_until(2.5)
        drops = fountain.particles()
        figures[f"dt {dt}"] = np.linalg.norm(drops.position - exact(drops["age"]), axis=1).max()
        label = f"Motes, steps of {dt} s"
        curves.append(simulated(drops["x"][shown], drops["z"][shown], label, points=True))
    x, _, z = exact(np.linspace(0, 2)).T
    curves.append(reference(x, z, "The closed form"))
    return Result(figures, [Plot("Flight under drag", "x (m)", "z (m)", curves, to_scale=True)])


def filling() -> Result:
    """The largest relative error in the number alive, for each time step."""
    stream = {"count": 60_000, "lifetime": 2, "lifetime_variation": 0.5, "prewarm": False}

    def exact(times: Values) -> Values:
        """Births are steady and lifetimes are uniform from 1 to 3, so this integrates the survival."""
        times = np.minimum(times, 3)
        return np.array(30_000 * (times - np.maximum(times - 1, 0) ** 2 / 4))

    figures, curves = {}, []
    for k, dt in enumerate((0.1, 0.013, 0.002)):
        fountain = Simulation({"time": {"dt": dt}, "fountain": {"emitter": [stream]}})
        times = np.arange(0.2, 3.6, 0.45) + 0.15 * k
        alive = sample(fountain, times, Simulation.diagnostics)["alive"]
        figures[f"dt {dt}"] = np.abs(alive / exact(times) - 1).max()
        curves.append(simulated(times, alive, f"Motes, steps of {dt} s", points=True))
    times = np.linspace(0, 3.7)
    curves.append(reference(times, exact(times), "Theory"))
    return Result(figures, [Plot("A fountain that fills", "time (s)", "particles alive", curves)])
