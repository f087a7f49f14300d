"""The parts of benchmark.py for planets and star clusters, which need the Python package."""

import importlib
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import tomllib
from numpy.typing import NDArray

SCENES = Path(__file__).resolve().parent.parent / "scenes"
G = 39.476926421373
Keys = dict[str, Any]


def timed(work: Callable[[float], object], end: float) -> float:
    start = time.perf_counter()
    work(end)
    return time.perf_counter() - start


def warm(keys: Keys | str, **options: Any) -> Any:
    """A new simulation, whose kernels have been built by another."""
    motes = importlib.import_module("motes")
    motes.Simulation(keys, **options).step()
    return motes.Simulation(keys, **options)


def planets(bodies: list[Keys], dt: float) -> Keys:
    nbody = {"units": "au-yr-msun", "integrator": "wisdom-holman", "bodies": bodies}
    return {"time": {"dt": dt}, "nbody": nbody | {"softening": 0}}


def twin(bodies: Any, integrator: str, dt: float, rows: slice = slice(None)) -> Any:
    peer = importlib.import_module("rebound").Simulation()
    peer.G, peer.integrator, peer.dt = G, integrator, dt
    for x, v, m in zip(
        bodies.position[rows], bodies.velocity[rows], bodies.mass[rows], strict=True
    ):
        peer.add(m=m, x=x[0], y=x[1], z=x[2], vx=v[0], vy=v[1], vz=v[2])
    peer.move_to_com()
    return peer


def outer_planets(_binary: Path) -> None:
    bodies = tomllib.loads((SCENES / "solar-system.toml").read_text())["nbody"]["bodies"]
    simulation = warm(planets(bodies[:1] + bodies[5:], 40 / 365.25))
    peer, energy = twin(simulation.particles(), "whfast", 40 / 365.25), simulation.diagnostics()
    taken = timed(simulation.run_until, 1e5)
    error = simulation.diagnostics()["energy"] / energy["energy"] - 1
    print(f"outer planets, Motes: {taken:.3g} s; energy {error:.1e}")
    peer.integrator.corrector, peer.integrator.safe_mode = 11, 0
    start, taken = peer.energy(), timed(peer.integrate, 1e5)
    print(f"  WHFast with correctors: {taken:.3g} s; energy {peer.energy() / start - 1:.1e}")


def jupiter_crossers(count: int) -> Keys:
    belt = {"model": "belt", "count": count, "inner_radius": 4.2, "radius": 6.2}
    jupiter = {"mass": 9.5479e-4, "orbit": {"semi_major_axis": 5.2}}
    return planets([{"mass": 1}, belt | {"eccentricity": 0.3, "inclination": 5}, jupiter], 0.1)


def jacobi_errors(before: Any, position: NDArray[Any], velocity: NDArray[Any]) -> str:
    """The Sun is the first row, and Jupiter the last."""
    masses = before.mass[[0, -1]]

    def constants(x: NDArray[Any], v: NDArray[Any]) -> NDArray[Any]:
        x, v = (each - masses @ each[[0, -1]] / masses.sum() for each in (x, v))
        depth = (G * masses / np.linalg.norm(x[1:-1, None] - x[[0, -1]], axis=2)).sum(1)
        spin = np.sqrt(G * masses.sum() / 5.2**3) * np.cross(x, v)[1:-1, 2]
        return np.array(2 * depth + 2 * spin - (v[1:-1] ** 2).sum(1))

    errors = np.abs(constants(position, velocity) / constants(before.position, before.velocity) - 1)
    return "Jacobi median {:.1e}, 99% {:.1e}, worst {:.1e}".format(
        *np.quantile(errors, [0.5, 0.99, 1])
    )


def tracers_of(count: int) -> Any:
    simulation = warm(jupiter_crossers(count))
    before, taken = simulation.particles(), timed(simulation.run_until, 1000)
    after = simulation.particles()
    errors = jacobi_errors(before, after.position, after.velocity)
    print(f"{count} tracers, Motes: {taken:.3g} s; {errors}")
    return before


def tracers(_binary: Path) -> None:
    before = tracers_of(1000)
    order = [0, 1001, *range(1, 1001)]
    moved = {name: getattr(before, name)[order] for name in ("position", "velocity", "mass")}
    peer = twin(type("Bodies", (), moved), "mercurius", 0.1)
    peer.N_active = 2
    taken, back = timed(peer.integrate, 1000), np.argsort(order)
    after = np.array([[p.xyz, p.vxyz] for p in peer.particles])[back]
    print(f"  MERCURIUS: {taken:.3g} s; {jacobi_errors(before, after[:, 0], after[:, 1])}")


def many_tracers(_binary: Path) -> None:
    tracers_of(1_000_000)


def megno_map(_binary: Path) -> None:
    simulation, end = warm("stability-map"), 5000
    start, taken = simulation.particles(), timed(simulation.run_until, end)
    rows = simulation.ensemble()
    print(f"MEGNO map, Motes: {taken:.3g} s; {len(rows['member']) / taken:.0f} members a second")
    rebound, agreed, taken = importlib.import_module("rebound"), [], 0.0
    for member in np.random.default_rng(1).choice(rows["member"], 300):
        peer = twin(start, "whfast", 0.4, slice(3 * member, 3 * member + 3))
        peer.exit_max_distance = 100
        peer.init_megno(seed=1)
        began = time.perf_counter()
        try:
            peer.integrate(end, exact_finish_time=0)
            is_regular = peer.megno() < 2.5
        except rebound.Escape:
            is_regular = False
        taken += time.perf_counter() - began
        survived = rows["outcome"][member] == "survived"
        agreed.append(is_regular == (survived and rows["megno"][member] < 2.5))
    print(f"  WHFast: {len(agreed) / taken:.0f} members a second; {np.mean(agreed):.1%} agree")


def cluster(count: int, seed: int = 1, **keys: Any) -> Keys:
    stars = {"model": "plummer", "count": count, "radius": 3 * np.pi / 16, **keys}
    nbody = {"softening": 0, "steps": "individual", "bodies": [stars]}
    return {"seed": seed, "time": {"dt": 0.125, "substeps": 1}, "nbody": nbody}


def time_cluster(name: str, keys: Keys, end: float) -> None:
    simulation = warm(keys)
    energy, taken = simulation.diagnostics()["energy"], timed(simulation.run_until, end)
    change = simulation.diagnostics()["energy"] - energy
    print(f"{name}: {taken:.3g} s; energy changed by {change / 0.25:.1e} of the cluster's")


def stars(_binary: Path) -> None:
    time_cluster("16,384 stars", cluster(16_384), 1)


def binaries(_binary: Path) -> None:
    time_cluster("1,000 single stars", cluster(1000), 4)
    hard = {"binary_fraction": 25 / 975, "binary_separation": [1e-5, 1e-3]}
    time_cluster("1,000 stars with 25 binaries", cluster(1000, 1, **hard), 4)


def core_collapse(_binary: Path) -> None:
    """The collapse is when the mean radius of the ten deepest stars, over 5 time units, is least."""
    for seed in range(1, 4):
        simulation, cores = warm(cluster(1000, seed)), []
        start, began = simulation.diagnostics(), time.perf_counter()
        relaxation = 0.138 * 1000 * start["r50"] ** 1.5 / np.log(0.11 * 1000)
        for end in range(1, round(22 * relaxation)):
            simulation.run_until(end)
            position = simulation.particles().position
            distances = np.linalg.norm(position[:, None] - position, axis=2)
            cores.append(np.sort(np.partition(distances, 10)[:, 10])[:10].mean())
        collapse = (np.convolve(cores, np.ones(5), "valid").argmin() + 3) / relaxation
        error = simulation.diagnostics()["energy"] / start["energy"] - 1
        taken = time.perf_counter() - began
        print(
            f"seed {seed}: collapse at {collapse:.1f} relaxation times; energy {error:.1e}; {taken:.0f} s"
        )


ON_GPU = [many_tracers, megno_map, stars]
ON_CPU = [outer_planets, tracers, megno_map, binaries, core_collapse]
