"""The parts of benchmark.py that time whole renders of flame genomes by Motes and by flam3."""

import os
import subprocess
import tempfile
import time
from pathlib import Path

SEEDS = range(1, 6)


def genome(folder: Path, seed: int, width: int, height: int, quality: int) -> Path:
    """One of the random genomes that tests/test_flames.py compares."""
    template, file = folder / "template.flam3", folder / f"{seed}.flam3"
    template.write_text(f'<flame size="{width} {height}" quality="{quality}"/>')
    settings = {"template": template, "seed": seed, "isaac_seed": seed, "nthreads": 1}
    file.write_bytes(flam3("flam3-genome", settings))
    return file


def flam3(tool: str, settings: dict[str, object]) -> bytes:
    environment = os.environ | {key: str(value) for key, value in settings.items()}
    return subprocess.run(tool, env=environment, check=True, capture_output=True).stdout


def flam3_seconds(file: Path, threads: int) -> float:
    start = time.perf_counter()
    flam3("flam3-render", {"in": file, "out": file.with_suffix(".png"), "nthreads": threads})
    return time.perf_counter() - start


def motes_seconds(binary: Path, file: Path, device: str) -> tuple[float, float]:
    """The first render of a genome, which builds its kernels, and the second."""
    command = [binary, "render", file, "--device", device, "-o", file.with_suffix(".png")]
    spans = []
    for _ in range(2):
        start = time.perf_counter()
        subprocess.run([str(word) for word in command], check=True, capture_output=True)
        spans.append(time.perf_counter() - start)
    return spans[0], spans[1]


def cpu_flames(binary: Path) -> None:
    """Both programs use every core."""
    with tempfile.TemporaryDirectory() as folder:
        for seed in SEEDS:
            file = genome(Path(folder), seed, 640, 480, 500)
            first, second = motes_seconds(binary, file, "cpu")
            theirs = flam3_seconds(file, os.cpu_count() or 1)
            print(f"genome {seed}: Motes {first:.1f} s, then {second:.1f} s; flam3 {theirs:.1f} s")


def flames(binary: Path) -> None:
    """flam3 has one core, so its time is extrapolated from two renders of lower quality."""
    size, quality, lower = (1920, 1080), 5000, (10, 60)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        first, second = motes_seconds(binary, genome(folder, 1, *size, quality), "gpu")
        print(f"quality {quality}: Motes {first:.2f} s, then {second:.2f} s", flush=True)
        low, high = (flam3_seconds(genome(folder, 1, *size, each), 1) for each in lower)
    theirs = low + (high - low) * (quality - lower[0]) / (lower[1] - lower[0])
    print(f"  flam3 {low:.1f} and {high:.1f} s at qualities {lower}, so {theirs:.0f} s")
