"""Vicsek's model, against a second implementation and against mean-field theory."""

import numpy as np
from motes import Simulation
from scipy import spatial

from .results import Plot, Result, reference, simulated
from .series import Keys, sample

NOISES = [0.5, 1, 2, 3, 4, 5]


def small_flock(keys: Keys) -> Simulation:
    """It has 400 boids in a box of side 10."""
    return Simulation("vicsek", 400, set=keys | {"time.substeps": 10})


def polarisation(flock: Simulation, until: int) -> float:
    """The mean after the first quarter of the time."""
    times = range(until // 4, until + 1, 10)
    return float(sample(flock, times, Simulation.diagnostics)["polarisation"].mean())


def polarisation_in_numpy(noise: float, seed: int, until: int) -> float:
    """The same for angular noise, from the rule of Vicsek et al. (Phys. Rev. Lett. 75, 1995)."""
    random = np.random.default_rng(seed)
    position, angle = random.uniform(0, 10, (400, 2)), random.uniform(0, 2 * np.pi, 400)
    heading, orders = np.array([np.cos(angle), np.sin(angle)]), []
    for _ in range(until):
        i, j = spatial.KDTree(position, boxsize=10).query_pairs(1, output_type="ndarray").T
        x, y = (it + np.bincount(i, it[j], 400) + np.bincount(j, it[i], 400) for it in heading)
        angle = np.arctan2(y, x) + random.uniform(-noise / 2, noise / 2, 400)
        heading = np.array([np.cos(angle), np.sin(angle)])
        position = (position + 0.03 * heading.T) % 10
        orders.append(np.linalg.norm(heading.mean(1)))
    return float(np.mean(orders[until // 4 :]))


def vicsek(seeds: int = 8, until: int = 4000) -> Result:
    """The polarisation at each angular noise, as the mean over the seeds."""
    orders = np.zeros((2, len(NOISES), seeds))
    for k, noise in enumerate(NOISES):
        for seed in range(1, seeds + 1):
            flock = small_flock({"boids.noise": noise, "seed": seed})
            orders[0, k, seed - 1] = polarisation(flock, until)
            orders[1, k, seed - 1] = polarisation_in_numpy(noise, seed, until)
    ours, theirs = orders.mean(2)
    figures = {f"Motes at {noise}": order for noise, order in zip(NOISES, ours, strict=True)}
    figures |= {f"NumPy at {noise}": order for noise, order in zip(NOISES, theirs, strict=True)}
    curves = [
        simulated(NOISES, ours, points=True),
        reference(NOISES, theirs, "The model in NumPy"),
    ]
    return Result(figures, [Plot("Angular noise", "noise (radians)", "polarisation", curves)])


def mean_field_order(noise: float) -> float:
    """The order p solves p = ⟨(p + η cos a) / |(p + η cos a, η sin a)|⟩ over the angle a."""
    order, angles = 1.0, np.linspace(0, 2 * np.pi, 1000, endpoint=False)
    for _ in range(50):
        order = np.cos(np.arctan2(noise * np.sin(angles), order + noise * np.cos(angles))).mean()
    return order


def vectorial_noise() -> Result:
    """The largest error in the polarisation, where every boid sees all the others."""

    def order(noise: float) -> float:
        keys = {"boids.noise_kind": "vectorial", "boids.noise": noise, "boids.radius": 20}
        flock = small_flock(keys)
        # Above a noise of 0.5 disorder is stable too, so the flock starts in order, as the theory does.
        flock.set_particles(velocity=[0.03, 0, 0])
        return polarisation(flock, 400)

    noises = [0.1, 0.2, 0.3, 0.4, 0.5, 0.6]
    ours = np.array([order(noise) for noise in noises])
    exact = np.array([mean_field_order(noise) for noise in noises])
    curves = [simulated(noises, ours, points=True), reference(noises, exact, "Mean-field theory")]
    plot = Plot("Vectorial noise", "noise", "polarisation", curves)
    return Result({"polarisation": np.abs(ours - exact).max()}, [plot])
