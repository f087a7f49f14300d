"""The tree's forces against a direct sum, and a Plummer sphere's equilibrium under them."""

import motes
import numpy as np
from motes import Simulation

from .results import Plot, Result, reference, simulated
from .series import Values, sample


def tree_errors(count: int = 100_000) -> Result:
    """The relative errors in the accelerations of 1,000 bodies of a Plummer sphere."""
    bodies, softening = Simulation("plummer", count).particles(), 0.001
    targets = np.random.default_rng(1).choice(count, 1000, replace=False)

    def direct_sum(target: int) -> Values:
        offsets = bodies.position - bodies.position[target]
        return np.array(bodies.mass * ((offsets**2).sum(1) + softening**2) ** -1.5 @ offsets)

    exact, accuracies = np.array([direct_sum(it) for it in targets]), [2e-5, 2e-4, 2e-3]
    figures, medians, tails = {}, [], []
    for accuracy in accuracies:
        found = motes.accelerations(
            bodies.position, bodies.mass, softening=softening, solver="tree", accuracy=accuracy
        )
        errors = np.linalg.norm(found[targets] - exact, axis=1) / np.linalg.norm(exact, axis=1)
        medians.append(np.median(errors))
        tails.append(np.quantile(errors, 0.99))
        figures[f"median at {accuracy:.0e}"] = float(medians[-1])
        figures[f"99% at {accuracy:.0e}"] = float(tails[-1])
    curves = [
        simulated(accuracies, medians, "Motes, median", points=True),
        simulated(accuracies, tails, "99th percentile", points=True),
        reference(accuracies, accuracies, "Asked for"),
    ]
    title = "The tree against a direct sum"
    plot = Plot(title, "accuracy", "relative error", curves, log_x=True, log_y=True)
    return Result(figures, [plot])


def plummer(count: int = 100_000, crossings: float = 10) -> Result:
    """The largest relative changes in the half-mass radius and in the energy."""
    cluster = Simulation("plummer", count, set={"nbody.solver": "tree"})
    # In Hénon's units a crossing takes √8, and the scale radius is 3π/16.
    times = np.linspace(0, crossings * np.sqrt(8), 101)
    read, crossed = sample(cluster, times, Simulation.diagnostics), times / np.sqrt(8)
    changes = {name: read[name] / read[name][0] - 1 for name in ("r50", "energy")}
    radii = []
    for percent in (10, 50, 90):
        exact = 3 * np.pi / 16 / np.sqrt((percent / 100) ** (-2 / 3) - 1)
        label = f"Motes, {percent}% of the mass"
        radii.append(simulated(crossed, read[f"r{percent}"] / exact, label))
    radii.append(reference([0, crossings], 1, "Plummer"))
    energy = [simulated(crossed, changes["energy"]), reference([0, crossings], 0, "Conserved")]
    plots = [
        Plot("A Plummer sphere's radii", "crossing times", "radius / its exact value", radii),
        Plot("A Plummer sphere's energy", "crossing times", "relative change", energy),
    ]
    return Result({name: np.abs(change).max() for name, change in changes.items()}, plots)
