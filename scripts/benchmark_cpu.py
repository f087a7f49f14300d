"""The parts of benchmark.py that time Motes and a peer on the CPU, one after the other."""

import importlib
import json
import os
import shutil
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np
import numpy.typing as npt

Table = npt.NDArray[np.float64]
SOFTENING = 0.01


def motes(binary: Path, *args: str) -> str:
    command = [str(binary), *args]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def plummer(count: int, *more: str) -> list[str]:
    return [
        "plummer",
        "-n",
        str(count),
        "--set",
        f"nbody.softening={SOFTENING}",
        "--device",
        "cpu",
        *more,
    ]


def initial_state(binary: Path, scene: list[str]) -> Table:
    """Columns: id, position, velocity, mass, acceleration."""
    with tempfile.TemporaryDirectory() as folder:
        motes(binary, "run", *scene, "--steps", "0", "--format", "npz", "-o", folder)
        with np.load(Path(folder, "final.npz")) as arrays:
            return np.column_stack([arrays[name] for name in arrays.files[:11]])


def rebound_with(bodies: Table) -> Any:
    simulation = importlib.import_module("rebound").Simulation()
    simulation.integrator = "leapfrog"
    simulation.softening = SOFTENING
    simulation.dt = 1e-9
    for _, x, y, z, vx, vy, vz, mass in bodies[:, :8]:
        simulation.add(m=mass, x=x, y=y, z=z, vx=vx, vy=vy, vz=vz)
    return simulation


def best_step_seconds(simulation: Any) -> float:
    times = []
    for _ in range(3):
        start = time.perf_counter()
        simulation.steps(1)
        times.append(time.perf_counter() - start)
    return min(times)


def cpu_direct(binary: Path) -> None:
    count = 32_768
    scene = plummer(count, "--set", "nbody.solver=direct")
    ours = json.loads(motes(binary, "bench", *scene, "--json"))["interactions_per_second"]
    theirs = count**2 / best_step_seconds(rebound_with(initial_state(binary, scene)))
    print(
        f"direct, N = {count}: Motes {ours / 1e9:.2f} and REBOUND "
        f"{theirs / 1e9:.3f} billion interactions a second; ratio {ours / theirs:.1f}"
    )


def median_error(found: Table, exact: Table) -> float:
    return float(np.median(np.linalg.norm(found - exact, axis=1) / np.linalg.norm(exact, axis=1)))


def cpu_tree(binary: Path) -> None:
    """REBOUND's opening angle is narrowed until its median error is below Motes'."""
    scene = plummer(100_000, "--set", "nbody.solver=tree")
    bodies = initial_state(binary, scene)
    sample = range(0, len(bodies), 100)
    offsets = (bodies[:, 1:4] - bodies[k, 1:4] for k in sample)
    exact = np.array(
        [(bodies[:, 7] * ((d * d).sum(1) + SOFTENING**2) ** -1.5) @ d for d in offsets]
    )
    our_error = median_error(bodies[sample, 8:11], exact)
    case = json.loads(motes(binary, "bench", *scene, "--json"))
    ours = case["seconds"] / case["sub_intervals"]
    print(f"tree, N = {len(bodies)}: Motes {ours:.3f} s, median error {our_error:.1e}")
    for angle in (0.5, 0.4, 0.3, 0.25, 0.2):
        simulation = rebound_with(bodies)
        simulation.root_size = 4 * np.abs(bodies[:, 1:4]).max()
        simulation.gravity = "tree"
        simulation.opening_angle2 = angle**2
        theirs = best_step_seconds(simulation)
        particles = [simulation.particles[k] for k in sample]
        error = median_error(np.array([(p.ax, p.ay, p.az) for p in particles]), exact)
        print(f"  REBOUND at {angle}: {theirs:.2f} s, error {error:.1e}; ratio {theirs / ours:.0f}")
        if error < our_error:
            break


def cost(binary: Path, *args: str) -> tuple[float, int]:
    """A command's seconds, and its peak memory in bytes on Linux."""
    start = time.perf_counter()
    process = subprocess.Popen([binary, *args], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        raise RuntimeError(f"motes {' '.join(args)} failed")
    return time.perf_counter() - start, 1024 * usage.ru_maxrss


def loading(binary: Path) -> None:
    """`motes check` loads a table and surveys its bodies; it is timed whole, start-up included.

    The two sizes take turns, so that a slow spell of the machine cannot favour one.
    """
    with tempfile.TemporaryDirectory() as folder:
        header, rows = "mass,x,y,z,vx,vy,vz\n", Path(folder, "rows")
        generator = np.random.default_rng(1)
        with rows.open("w") as out:
            for _ in range(100):
                np.savetxt(out, generator.random((10_000, 7)), "%.17g", ",")
        paths = {millions: Path(folder, f"{millions}.csv") for millions in (1, 10)}
        for millions, path in paths.items():
            with path.open("w") as out:
                out.write(header)
                for _ in range(millions):
                    with rows.open() as block:
                        shutil.copyfileobj(block, out)
        os.sync()
        rounds = [[cost(binary, "check", str(path)) for path in paths.values()] for _ in range(7)]
        for (millions, path), costs in zip(paths.items(), zip(*rounds, strict=True), strict=True):
            seconds, peak = sorted(costs)[len(costs) // 2]
            start = time.perf_counter()
            numbers = np.loadtxt(path, delimiter=",", skiprows=1).nbytes
            print(
                f"{millions} million rows: Motes {seconds:.2f} s and {peak / numbers:.2f} "
                f"times the numbers' memory; numpy.loadtxt {time.perf_counter() - start:.2f} s"
            )


PARTS = [cpu_direct, cpu_tree, loading]
