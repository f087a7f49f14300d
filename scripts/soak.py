#!/usr/bin/env python3
"""Watches Motes' memory through many scene switches and reloads, and through a long run.

Needs Linux, a display and xdotool. Device memory is read with nvidia-smi where there is one; on a
CPU device it is part of the host's.
"""

import argparse
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

SCENES = Path(__file__).parent.parent / "scenes"
RELOADED = ["galaxy", "dam-break", "flock", "fireworks", "lorenz", "wind-tunnel"]


def report(label: str, process: subprocess.Popen[str]) -> None:
    status = Path(f"/proc/{process.pid}/status").read_text()
    line = f"{label}: host {int(status.split('VmRSS:')[1].split()[0]) / 1024:.0f} MiB"
    if shutil.which("nvidia-smi"):
        query = ["nvidia-smi", "--query-gpu=memory.used", "--format=csv,noheader"]
        line += ", device " + subprocess.check_output(query, text=True).strip()
    print(line, flush=True)


def soak_viewer(motes: Path, folder: Path, changes: int) -> None:
    """Each save of the scene file switches to another family; each save of the kernel reloads it."""
    scene, kernel = folder / "soak.toml", folder / "lorenz.cl"
    source = (SCENES / "lorenz.cl").read_text()
    texts = [(SCENES / f"{name}.toml").read_text() for name in RELOADED]
    texts = [text.replace("builtin:lorenz.cl", "lorenz.cl") for text in texts]
    saves = [(scene, text) for text in texts]
    saves[5:5] = [(kernel, source.replace("0.5f", half)) for half in ("0.50f", ".5f")]
    kernel.write_text(source)
    scene.write_text(texts[-1])
    command = [str(motes), "view", str(scene), "-n", "5000", "--size", "640x400"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as viewer:
        try:
            search = ["xdotool", "search", "--sync", "--onlyvisible", "--pid", str(viewer.pid)]
            subprocess.run(search, check=True, stdout=subprocess.DEVNULL, timeout=120)
            for change in range(1, changes + 1):
                path, text = saves[(change - 1) % len(saves)]
                path.write_text(text)
                said = next(s for s in viewer.stderr or [] if "reloaded" in s or "error" in s)
                if "error" in said:
                    raise RuntimeError(said)
                if change % (25 * len(saves)) == 0 or change == 5 * len(saves):
                    report(f"after {change} changes", viewer)
        finally:
            viewer.terminate()


def soak_run(motes: Path, folder: Path, seconds: float) -> None:
    flags = "run sloshing -n 5000 --until 1e4 --every 0.5 --log-every 0.01 --checkpoint-every 2 -o"
    command = [str(motes), *flags.split(), str(folder / "out")]
    with subprocess.Popen(command, text=True) as run:
        try:
            for part in range(1, 6):
                time.sleep(seconds / 5)
                report(f"after {part * seconds / 5:.0f} s of a run", run)
        finally:
            run.kill()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--motes", type=Path, default=Path("target/release/motes"))
    parser.add_argument("--changes", type=int, default=1000)
    parser.add_argument("--seconds", type=float, default=600)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        if args.changes > 0:
            soak_viewer(args.motes, Path(folder), args.changes)
        if args.seconds > 0:
            soak_run(args.motes, Path(folder), args.seconds)


if __name__ == "__main__":
    main()
