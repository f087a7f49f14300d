#!/usr/bin/env python3
"""Renders the README's pictures from the built-in scenes. Needs Pillow, and wants a GPU."""

import argparse
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from PIL import Image

BANNER = "galaxy -n 500k --until 8 --set view.sparkle=0.7"
GALLERY = [
    "galaxy-collision -n 1M --until 340",
    "dam-break -n 600k --until 0.62",
    "murmuration --until 200",
    "fountain -n 20M",
    "fireworks --until 3",
    "tornado -n 4M --until 4",
    "milling --until 100",
    "lorenz --until 2.2",
    "flame",
    "wind-tunnel --until 12000",
    "fdtd --until 800",
    "figure-eight --until 5",
    "path-tracer --steps 512",
    "smoke -n 4M",
    "streamlines",
    "network",
    "depth-cloud",
    "line-plot",
    "filter",
    "pier -n 400k --until 0.5",
    "tidal-tails --until 1500",
]


def render(motes: Path, scene: str, size: tuple[int, int]) -> Image.Image:
    with tempfile.TemporaryDirectory() as folder:
        picture = Path(folder, "picture.png")
        flags = f"render {scene} --set view.legend=false --size 1920x1080 -o"
        subprocess.run([motes, *flags.split(), picture], check=True, stdout=subprocess.DEVNULL)
        return Image.open(picture).resize(size, Image.Resampling.LANCZOS)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--motes", type=Path, default=Path("target/release/motes"))
    parser.add_argument("--images", type=Path, default=Path("docs/images"))
    args = parser.parse_args()
    width, height = 640, 360
    sheet = Image.new("RGB", (3 * width, len(GALLERY) // 3 * height))
    with ThreadPoolExecutor() as pool:
        banner = pool.submit(render, args.motes, BANNER, (1600, 900))
        tiles = pool.map(lambda scene: render(args.motes, scene, (width, height)), GALLERY)
        for index, tile in enumerate(tiles):
            sheet.paste(tile, (index % 3 * width, index // 3 * height))
    banner.result().save(args.images / "galaxy.jpg", quality=88)
    sheet.save(args.images / "gallery.jpg", quality=90)


if __name__ == "__main__":
    main()
