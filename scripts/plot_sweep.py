"""Plots Vicsek's order against noise from the sweep in docs/how-to/flocks.md, and prints the means.

Usage: plot_sweep.py SWEEP_FOLDER PICTURE.png
"""

import csv
import sys
from collections import defaultdict
from pathlib import Path
from statistics import fmean, stdev

import tomllib
from matplotlib.figure import Figure


def order_by_noise(sweep: Path) -> dict[float, list[float]]:
    """Each run's mean polarisation after its first quarter, grouped by its noise."""
    orders = defaultdict(list)
    for scene in sweep.glob("*/scene.toml"):
        noise = tomllib.loads(scene.read_text())["boids"]["noise"]
        with (scene.parent / "diagnostics.csv").open() as log:
            rows = list(csv.DictReader(log))
        settled = [row for row in rows if float(row["time"]) >= float(rows[-1]["time"]) / 4]
        orders[noise].append(fmean(float(row["polarisation"]) for row in settled))
    return dict(sorted(orders.items()))


def main(sweep: Path, picture: Path) -> None:
    orders = order_by_noise(sweep)
    means = [fmean(runs) for runs in orders.values()]
    spreads = [stdev(runs) if len(runs) > 1 else 0.0 for runs in orders.values()]
    for noise, mean, spread in zip(orders, means, spreads, strict=True):
        print(f"noise {noise}: polarisation {mean:.3f}, deviation between seeds {spread:.3f}")
    figure = Figure(figsize=(6, 3.6), layout="constrained")
    axes = figure.subplots()
    axes.errorbar(list(orders), means, spreads, marker="o", capsize=3)
    axes.set(xlabel="noise η (radians)", ylabel="polarisation", ylim=(0, 1.02))
    figure.savefig(picture, dpi=110)


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(Path(sys.argv[1]), Path(sys.argv[2]))
