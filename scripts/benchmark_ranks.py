"""The parts of benchmark.py for runs that are divided among MPI ranks.

They need Open MPI, and `--motes` must name a build that has the `mpi` feature.
"""

import json
import os
import subprocess
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

SCENES = {
    "tree": "plummer --set nbody.solver=tree --set nbody.softening=0.001",
    "sph": "dam-break",
}
ONE_THREAD = {"POCL_MAX_PTHREAD_COUNT": "1", "RAYON_NUM_THREADS": "1"}


def bench(binary: Path, ranks: int, arguments: str, variables: dict[str, str]) -> Any:
    launcher = f"mpirun --oversubscribe --bind-to none -n {ranks}".split()
    variables = variables | {"HWLOC_COMPONENTS": "-opencl"}  # As in scripts/run.
    command = [*launcher, str(binary), "bench", *arguments.split(), "--json"]
    done = subprocess.run(command, check=True, stdout=subprocess.PIPE, env=os.environ | variables)
    return json.loads(done.stdout)


def describe(case: Any) -> str:
    intervals, ranks = case["sub_intervals"], case.get("ranks", 1)
    words = f"{1e3 * case['seconds'] / intervals:.1f} ms, {case['device_bytes'] / 2**20:.1f} MiB"
    if ranks > 1:
        words += f", {case['bytes_exchanged'] / intervals / ranks / 1e6:.3f} MB sent by each"
        words += f", {case['seconds_waited'] / case['seconds']:.0%} waiting"
        words += f", an imbalance of {case['imbalance']:.3f}"
    return words


def two_ranks(binary: Path) -> None:
    """One rank and two take turns, so that a slow spell of the machine cannot favour either."""
    for name, size in (("tree", "-n 1M --steps 3"), ("sph", "-n 1M --steps 8")):
        line = f"{SCENES[name]} {size} --substeps 1 --warmup 1 --device cpu"
        rounds = [[bench(binary, ranks, line, ONE_THREAD) for ranks in (1, 2)] for _ in range(3)]
        one, two = sorted(rounds, key=lambda pair: pair[0]["seconds"] / pair[1]["seconds"])[1]
        print(f"{name}: {one['seconds'] / two['seconds']:.2f} times as fast")
        print(f"  1 rank: {describe(one)}\n  2 ranks: {describe(two)}")
        half = partial(bench, binary, 1, line.replace("-n 1M", "-n 500k"), ONE_THREAD)
        with ThreadPoolExecutor() as pool:
            for run in [pool.submit(half), pool.submit(half)]:
                print(f"  a separate half: {describe(run.result())}")


def weak_scaling(binary: Path) -> None:
    """Work and memory are counted, so the ranks may outnumber the cores. The water wants a GPU."""
    for name, share, flags in (
        ("tree", 2500, "--steps 2 --device cpu"),
        ("sph", 4000, "--steps 4"),
    ):
        for ranks in (1, 16):
            line = f"{SCENES[name]} -n {ranks * share}k {flags} --substeps 1 --warmup 0"
            case = bench(binary, ranks, line, ONE_THREAD)
            work = f"work {max(case['work']):.3g}, " if ranks > 1 else ""
            print(f"{name}, {ranks} ranks: {work}{describe(case)}")


def shared_gpu(binary: Path) -> None:
    for name, size in (("tree", "-n 40M --steps 20"), ("sph", "-n 10M --steps 200")):
        for ranks in (1, 4):
            case = bench(binary, ranks, f"{SCENES[name]} {size} --substeps 1 --device gpu", {})
            print(f"{name}, {ranks} ranks: {describe(case)}")


PARTS = [two_ranks, weak_scaling, shared_gpu]
