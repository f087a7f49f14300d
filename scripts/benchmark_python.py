"""The parts of benchmark.py that time the Python package, which must be installed."""

import importlib
import os
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median

import numpy as np
from numpy.typing import NDArray

Reals = NDArray[np.float64]
SOFTENING = 0.001


def seconds(work: Callable[[], object], times: int) -> float:
    """The median, after one call to warm up."""
    work()
    spans = []
    for _ in range(times):
        start = time.perf_counter()
        work()
        spans.append(time.perf_counter() - start)
    return median(spans)


def plummer(count: int) -> tuple[Reals, Reals]:
    bodies = importlib.import_module("motes").Simulation("plummer", count).particles()
    return bodies.position, bodies.mass


def median_error(position: Reals, mass: Reals, found: Reals, softening: float, rows: int) -> float:
    errors = []
    for row in range(rows):
        offsets = position - position[row]
        squares = np.einsum("ij,ij->i", offsets, offsets) + softening**2
        squares[row] = np.inf
        exact = mass / (squares * np.sqrt(squares)) @ offsets
        errors.append(np.linalg.norm(found[row] - exact) / np.linalg.norm(exact))
    return float(np.median(errors))


def accelerations(_binary: Path) -> None:
    motes, (position, mass) = importlib.import_module("motes"), plummer(10_000_000)
    for softening in (SOFTENING, 0.0):
        work = partial(motes.accelerations, position, mass, softening=softening)
        taken, error = seconds(work, 5), median_error(position, mass, work(), softening, 16)
        print(f"accelerations, 10M, softening {softening}: {taken:.3g} s; median error {error:.1e}")


def pytreegrav(_binary: Path) -> None:
    """Neither has softening, since their kernels differ. Both use every core."""
    motes, peer = map(importlib.import_module, ("motes", "pytreegrav"))
    position, mass = plummer(100_000)
    cases = {"Motes": partial(motes.accelerations, position, mass)}
    for theta, quadrupole in [(0.25, False), (0.4, True), (0.5, True), (0.6, True)]:
        cases[f"pytreegrav, theta {theta}, quadrupole {quadrupole}"] = partial(
            peer.Accel, position, mass, theta=theta, quadrupole=quadrupole, parallel=True
        )
    for name, work in cases.items():
        taken, error = seconds(work, 5), median_error(position, mass, work(), 0.0, 1000)
        print(f"{name}: {taken:.3g} s; median error {error:.1e}")


def step_overhead(_binary: Path) -> None:
    """Single steps each wait for the device, which steps that are taken together do not."""
    simulation = importlib.import_module("motes").Simulation(
        "figure-eight", set={"time.substeps": 1}
    )
    calls = 2000
    singly = seconds(lambda: [simulation.step() for _ in range(calls)], 7) / calls
    together = seconds(lambda: simulation.step(calls), 7) / calls
    print(f"a step: {1e6 * singly:.1f} µs singly, and {1e6 * together:.1f} µs among many")


def hdf5(_binary: Path) -> None:
    """Motes' time includes reading the bodies from the device, and waiting for the disk."""
    motes, h5py = map(importlib.import_module, ("motes", "h5py"))
    simulation = motes.Simulation("plummer", 10_000_000, set={"nbody.accuracy": 0.01})
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "bodies.hdf5")
        reading = seconds(simulation.particles, 3)
        ours = seconds(lambda: simulation.export(path), 5)
        with h5py.File(path) as file:
            arrays = {name: dataset[:] for name, dataset in file["PartType1"].items()}

        def write(is_synced: bool) -> None:
            with h5py.File(path, "w") as file:
                for name, array in arrays.items():
                    file[f"PartType1/{name}"] = array
            with path.open() as written:
                if is_synced:
                    os.fsync(written.fileno())

        synced, cached = (seconds(partial(write, is_synced), 5) for is_synced in (True, False))
    print(f"HDF5, 10M: Motes {ours:.2f} s, of which {reading:.2f} s is reading from the device")
    print(f"  h5py {synced:.2f} s, or {cached:.2f} s without waiting for the disk")
