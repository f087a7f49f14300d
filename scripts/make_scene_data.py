#!/usr/bin/env python3
"""Makes the data files that built-in scenes read, from formulas. Needs numpy and Pillow.

The third such file, still-life.jpg, is a picture of the `path-tracer` scene.
"""

from pathlib import Path

import numpy as np
from PIL import Image

SCENES = Path(__file__).parent.parent / "scenes"
FRAMES = 32


def depth_frame(phase: float) -> Image.Image:
    """What a pinhole camera at the origin sees of a floor, a wall and three balls, in millimetres."""
    across, up = np.meshgrid(np.arange(160) - 79.5, 59.5 - np.arange(120))
    rays = np.stack([across / 176, np.ones_like(up), up / 176], axis=-1)
    depth = np.minimum(3.0, np.where(up < 0, -0.6 / rays[..., 2], np.inf))
    turn = 2 * np.pi * phase
    balls = [
        ([0.0, 2.2, -0.25], 0.35),
        ([0.62 * np.cos(turn), 2.2 + 0.62 * np.sin(turn), -0.42], 0.18),
        ([-0.6, 1.9, -0.46 + 2.8 * phase * (1 - phase)], 0.14),
    ]
    for centre, radius in balls:
        a, b = (rays**2).sum(axis=-1), rays @ centre
        square = b**2 - a * (np.dot(centre, centre) - radius**2)
        depth = np.where(square > 0, np.minimum(depth, (b - np.sqrt(abs(square))) / a), depth)
    return Image.fromarray(np.round(1000 * depth).astype(np.uint16))


def save_vortex_ring(path: Path) -> None:
    """A swirling ring whose stream function is a Gaussian round its core, so it has no divergence."""
    sides = [(np.arange(cells) + 0.5) / cells * 2 - 1 for cells in (32, 20, 32)]
    y, z, x = np.meshgrid(sides[0], 0.6 * sides[1], sides[2], indexing="ij")
    r = np.hypot(x, y)
    core = np.exp(-((r - 0.5) ** 2 + z**2) / 0.08)
    outwards, upwards, round_it = 25 * z * r * core, (2 - 25 * r * (r - 0.5)) * core, 5 * r * core
    field = [(outwards * x - round_it * y) / r, (outwards * y + round_it * x) / r, upwards]
    np.save(path, (0.35 * np.stack(field, axis=-1)).astype(np.float32))


def main() -> None:
    (SCENES / "depth").mkdir(exist_ok=True)
    for frame in range(FRAMES):
        depth_frame(frame / FRAMES).save(SCENES / f"depth/depth-{frame:02}.png", optimize=True)
    save_vortex_ring(SCENES / "vortex-ring.npy")


if __name__ == "__main__":
    main()
