"""The parts of benchmark.py for galaxies and cosmological boxes."""

import importlib
import itertools
import json
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np

HERNQUIST = """[nbody]
softening = 0.001
softening_kernel = "spline"
bodies = [{ model = "hernquist", count = 1000000 }]
"""


def reported(binary: Path, arguments: str) -> Any:
    command = [str(binary), *arguments.split(), "--json"]
    return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)


def nonlinear_power() -> Any:
    """HMcode's, as a function of k, for the universe of `cosmic-web`."""
    camb = importlib.import_module("camb")
    keys: dict[str, Any] = {
        "H0": 68,
        "ombh2": 0.049 * 0.68**2,
        "omch2": 0.261 * 0.68**2,
        "mnu": 0,
        "ns": 0.965,
    }
    keys |= {"redshifts": [0], "kmax": 50, "WantCls": False}
    amplitude = (
        2e-9 * (0.81 / camb.get_results(camb.set_params(As=2e-9, **keys)).get_sigma8_0()) ** 2
    )
    results = camb.get_results(camb.set_params(As=amplitude, NonLinear="NonLinear_pk", **keys))
    linear, whole = (results.get_matter_power_interpolator(nonlinear=it) for it in (False, True))
    return (lambda k: linear.P(0, k)), (lambda k: whole.P(0, k))


def watson_counts(linear: Any, edges: Any, volume: float) -> Any:
    """The friends-of-friends halos between these masses, by Watson et al. (MNRAS 433, 2013)."""
    density, k = 0.31 * 27.7537, np.geomspace(1e-4, 40, 4000)
    counts = []
    for low, high in itertools.pairwise(edges):
        mass = np.geomspace(low, high, 30)
        x = np.outer((3 * mass / (4 * np.pi * density)) ** (1 / 3), k)
        window = 3 * (np.sin(x) - x * np.cos(x)) / x**3
        sigma = np.sqrt(np.trapezoid(k**2 * linear(k) * window**2, k) / (2 * np.pi**2))
        part = 0.282 * ((1.406 / sigma) ** 2.163 + 1) * np.exp(-1.21 / sigma**2)
        counts.append(volume * density * np.trapezoid(part / mass, -np.log(sigma)))
    return np.array(counts)


def box(binary: Path, side: int) -> None:
    """A body for each cubic Mpc/h, with fixed amplitudes from CAMB's linear spectrum."""
    linear, whole = nonlinear_power()
    with tempfile.TemporaryDirectory() as folder:
        k = np.geomspace(1e-4, 40, 1000)
        np.savetxt(f"{folder}/linear.txt", np.column_stack([k, linear(k)]))
        keys = f"--set nbody.box={side} --set nbody.cosmology.fixed_amplitudes=true --dt 0.01"
        keys += f" --set nbody.cosmology.power_spectrum={folder}/linear.txt"
        start = time.perf_counter()
        reported(
            binary, f"run cosmic-web -n {side**3} {keys} --until 1 --format hdf5 -o {folder}/run"
        )
        print(f"{side}³ bodies to z = 0, whole process: {time.perf_counter() - start:.3g} s")
        power, halos = (
            np.genfromtxt(f"{folder}/run/final.{name}.csv", delimiter=",", names=True)
            for name in ("power", "halos")
        )
        power = power[(power["k"] >= 0.1) & (power["k"] <= 1)]
        print("  power over HMcode's:", np.round(power["power"] / whole(power["k"]), 3))
        edges = 100 * 0.31 * 27.7537 * 2.0 ** np.arange(7)
        found, expected = (
            np.histogram(halos["mass"], edges)[0],
            watson_counts(linear, edges, side**3),
        )
        print("  halos:", found, "over Watson's fit:", np.round(found / expected, 3))
        flags = "--set nbody.steps=shared --dt 0.0001 --steps 3 --warmup 1"
        case = reported(binary, f"bench {folder}/run/final.hdf5 {flags}")
        rate, memory = case["particle_updates_per_second"] / 1e6, case["device_bytes"] / side**3
        print(f"  clustered forces: {rate:.3g} M bodies/s, {memory:.0f} bytes a body")
        print("  errors {median:.1e}, {p99:.1e}".format(**case["force_error"]))


def cosmic_box(binary: Path) -> None:
    box(binary, 256)


def cpu_cosmic_box(binary: Path) -> None:
    box(binary, 128)


def individual_steps(binary: Path) -> None:
    own = "--dt 0.512 --set nbody.steps=individual --set nbody.step_accuracy="
    with tempfile.TemporaryDirectory() as folder:
        scene = Path(folder, "hernquist.toml")
        scene.write_text(HERNQUIST)
        for flags in ("--dt 0.032", "--dt 0.016", "--dt 0.008", own + "0.4", own + "0.1"):
            summary = reported(binary, f"run {scene} --until 0.512 {flags}")
            print(f"{flags}: {summary['seconds']:.3g} s, energy {summary['energy_drift']:.1e}")


ON_CPU = [cpu_cosmic_box, individual_steps]
ON_GPU = [cosmic_box, individual_steps]
