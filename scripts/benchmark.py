#!/usr/bin/env python3
"""Reruns the figures in docs/benchmarks.md, with the peers that are installed.

Needs numpy and a release build of Motes. The peers are installed with
`pip install . h5py rebound pysplishsplash pytreegrav 'jzfmm[cuda13]'`, and the bare launch of a kernel needs
`pip install pyopencl`. A part whose package is missing says so. The flames need flam3-utils.
"""

import argparse
import importlib
import json
import os
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import benchmark_cosmology
import benchmark_cpu
import benchmark_flames
import benchmark_orbits
import benchmark_python
import benchmark_ranks
import benchmark_sph
import numpy as np
from benchmark_python import seconds

ROOT = Path(__file__).parent.parent
TREE = "plummer --set nbody.solver=tree --set nbody.softening=0.001"


def motes(binary: Path, arguments: str) -> str:
    command = [str(binary), *arguments.split()]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def bench(binary: Path, arguments: str) -> list[dict[str, Any]]:
    cases = [json.loads(line) for line in motes(binary, f"bench {arguments} --json").splitlines()]
    print(f"motes bench {arguments}")
    for case in cases:
        figures = [
            f"{case['particles']:,} on {case['device']}",
            f"{case['sub_intervals']} sub-intervals in {case['seconds']:.4g} s",
            f"{1e3 * case['seconds'] / case['sub_intervals']:.4g} ms each",
            f"{case['particle_updates_per_second'] / 1e6:.0f} M updates/s",
            f"{case['device_bytes'] / 2**20:.0f} MiB",
            f"start-up {case['startup_seconds']:.2g} s",
        ]
        if "interactions_per_second" in case:
            figures.append(f"{case['interactions_per_second'] / 1e9:.0f} G interactions/s")
        if "force_error" in case:
            figures.append("errors {median:.1e}, {p99:.1e}".format(**case["force_error"]))
        print("  " + "; ".join(figures))
    return cases


def direct(binary: Path) -> None:
    bench(binary, "plummer --set nbody.solver=direct -n 16384,65536,262144,1048576")
    bench(binary, "plummer --set nbody.solver=direct --set nbody.precision=double -n 262144")


def arrangements(count: int) -> dict[str, benchmark_cpu.Table]:
    """Bodies along a line, in a square sheet, and in 400 Plummer spheres within a cube."""
    random = np.random.default_rng(1)
    even, direction = random.random((count, 3)), random.normal(size=(count, 3))
    share = (0.99 * random.random((count, 1))) ** (2 / 3)
    radius = 0.003 * np.sqrt(share / (1 - share)) / np.linalg.norm(direction, axis=1, keepdims=True)
    return {
        "line": even[:, :1] * [0.6, 0.64, 0.48],
        "sheet": even * [1, 1, 0],
        "clumps": random.random((400, 3))[random.integers(400, size=count)] + direction * radius,
    }


def tree(binary: Path) -> None:
    bench(binary, f"{TREE} -n 1M,10M")
    bench(binary, f"{TREE} -n 10M --set nbody.accuracy=4e-6")
    bench(binary, "galaxy -n 10M")
    with tempfile.TemporaryDirectory() as folder:
        for name, position in arrangements(4_000_000).items():
            table = np.zeros((len(position), 7))
            table[:, 0], table[:, 1:4] = 1 / len(position), position
            np.save(file := Path(folder, f"{name}.npy"), table)
            bench(binary, f"{file} --dt 1e-7 --steps 5")


def whole_run(binary: Path) -> None:
    scene = "plummer -n 10M --steps 200"
    bench(binary, scene)
    with tempfile.TemporaryDirectory() as folder:
        start = time.perf_counter()
        motes(binary, f"run {scene} -o {folder} --format npz")
        print(f"  the whole process, with its files: {time.perf_counter() - start:.3g} s")


def jzfmm_on(bodies: benchmark_cpu.Table) -> None:
    jax, peer, data = map(importlib.import_module, ("jax", "jzfmm", "jztree.data"))
    position, mass = (jax.numpy.asarray(part, "float32") for part in (bodies[:, 1:4], bodies[:, 7]))
    config = peer.FMMConfig(kernel=peer.PlummerKernel(softening=0.001))
    forces = jax.jit(lambda part: peer.fmm.fast_multipole_method(part, config).force())
    particles = data.PosMass(pos=position, mass=mass)
    taken = seconds(lambda: forces(particles).block_until_ready(), 9)
    sample = np.random.default_rng(1).choice(len(bodies), 1024, replace=False)
    with jax.enable_x64():
        pull = jax.jit(lambda x, m, p: (m * (((x - p) ** 2).sum(1) + 1e-6) ** -1.5) @ (x - p))
        x, m = (jax.numpy.asarray(part) for part in (bodies[:, 1:4], bodies[:, 7]))
        exact = np.array([pull(x, m, bodies[k, 1:4]) for k in sample])
    misses = np.asarray(forces(particles))[sample] - exact
    errors = np.linalg.norm(misses, axis=1) / np.linalg.norm(exact, axis=1)
    middle, tail = np.quantile(errors, [0.5, 0.99])
    print(f"jzfmm, {len(bodies):,}: {1e3 * taken:.3g} ms; errors {middle:.1e}, {tail:.1e}")


def jzfmm(binary: Path) -> None:
    """One force evaluation on Motes' own bodies."""
    os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"
    importlib.import_module("jzfmm")
    for count in ("1M", "10M"):
        jzfmm_on(benchmark_cpu.initial_state(binary, [*TREE.split(), "-n", count]))


def sph(binary: Path) -> None:
    bench(binary, "spheric2 --until 1")
    bench(binary, "spheric2 -n 30M --steps 1 --warmup 1")
    bench(binary, "dam-break-2d -n 11000 --steps 100")


def flocks(binary: Path) -> None:
    for case in bench(binary, "flock -n 1M,10M --steps 200"):
        for steps in (0, 200):
            summary = motes(binary, f"run flock -n {case['particles']} --steps {steps}")
            print(f"  {case['particles']:,} after {steps}: {summary.split()[-1]} neighbours")


def fountain(binary: Path) -> None:
    bench(binary, "fountain -n 64M --substeps 1")


def custom(binary: Path) -> None:
    """The lorenz scene, and its kernel launched with nothing round it."""
    (case,) = bench(binary, "lorenz -n 10M --steps 1000")
    cl = importlib.import_module("pyopencl")
    devices = (device for platform in cl.get_platforms() for device in platform.get_devices())
    queue = cl.CommandQueue(cl.Context([next(d for d in devices if d.name == case["device"])]))
    program = cl.Program(queue.context, (ROOT / "scenes/lorenz.cl").read_text())
    program.build(["-cl-std=CL1.2", "-cl-denorms-are-zero", "-I", str(ROOT / "cl")])
    count, launches, move = case["particles"], case["sub_intervals"], program.move
    buffers = [cl.Buffer(queue.context, cl.mem_flags.READ_WRITE, 16 * count) for _ in range(2)]
    program.start(queue, (count,), None, buffers[0], np.uint32(1))
    move.set_args(*buffers, *np.array([0.002, 10, 28, 8 / 3], "float32"))

    def launch(group: tuple[int] | None) -> None:
        for _ in range(launches):
            cl.enqueue_nd_range_kernel(queue, move, (count,), group)
        queue.finish()

    bare = [seconds(lambda: launch(None), 3), seconds(lambda: launch((128,)), 3)]
    print(
        "  bare: {:.4g} ms each; {:.4g} in groups of 128".format(*1e3 * np.array(bare) / launches)
    )


def viewer(binary: Path) -> None:
    """The pace is lifted, so that it cannot be what limits the frame rate."""
    unpaced = "--substeps 1 --set view.pace=1000"
    for scene in (
        f"fountain -n 1k {unpaced}",
        f"fountain -n 150M {unpaced}",
        f"galaxy -n 1M {unpaced}",
        f"galaxy -n 1M {unpaced} --set nbody.steps=shared --set nbody.bodies.2.softening=0.05",
        "dam-break -n 250k",
        "line-plot --set custom.grid=[50000,2000] --set view.pace=1000",
    ):
        print(motes(binary, f"view {scene} --size 1920x1080 --interop shared --frames 600"), end="")


def software_viewer(binary: Path) -> None:
    for scene in json.loads(motes(binary, "scenes --json")):
        if scene["name"] != "spheric2":
            print(motes(binary, f"view {scene['name']} --frames 200").splitlines()[0])


def main() -> None:
    on_gpu: list[Callable[[Path], None]]
    on_cpu: list[Callable[[Path], None]]
    on_gpu = [direct, tree, whole_run, jzfmm, sph, flocks, fountain, custom, viewer]
    on_gpu += [benchmark_flames.flames, benchmark_python.accelerations]
    on_cpu = [*benchmark_cpu.PARTS, benchmark_sph.cpu_sph, benchmark_flames.cpu_flames]
    on_cpu += [software_viewer, benchmark_python.pytreegrav, benchmark_python.step_overhead]
    on_cpu += [benchmark_python.hdf5, *benchmark_orbits.ON_CPU, *benchmark_cosmology.ON_CPU]
    on_gpu += benchmark_orbits.ON_GPU + benchmark_cosmology.ON_GPU
    parts = {part.__name__: [part] for part in on_gpu + on_cpu + benchmark_ranks.PARTS}
    parts |= {"gpu": on_gpu, "cpu": on_cpu}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="+", choices=parts)
    parser.add_argument("--motes", type=Path, default=ROOT / "target/release/motes")
    args = parser.parse_args()
    for part in (part for name in args.parts for part in parts[name]):
        try:
            part(args.motes)
        except ModuleNotFoundError as missing:
            print(f"{part.__name__}: not measured, since {missing.name} is not installed")


if __name__ == "__main__":
    main()
