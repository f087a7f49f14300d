#!/usr/bin/env python3
"""Runs the SPH validation cases, and gives the figures and plots of docs/methods/fluid-validation.md.

Needs numpy, matplotlib, a release build of Motes, its Python package, and a folder of the experiments'
data, as that page describes. Most of the cases want a GPU.
"""

import argparse
import subprocess
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import numpy.typing as npt
from fluid_cases import bodies, drops, flows, vortices, walls, waves
from fluid_cases.common import Figures

Table = npt.NDArray[Any]
SCENES = Path(__file__).parent.parent / "tests/scenes"
G = 9.81


def table(path: Path) -> Table:
    return np.genfromtxt(path, delimiter=",", names=True)


class Validation:
    def __init__(self, motes: Path, data: Path, plots: Path, scratch: Path) -> None:
        self.motes, self.data, self.plots, self.out = motes, data, plots, scratch

    def run(self, scene: str | Path, flags: str) -> None:
        command = [str(self.motes), "run", str(scene), "-o", str(self.out), "--force"]
        subprocess.run(command + flags.split(), check=True, stdout=subprocess.DEVNULL)

    def read(self, name: str) -> Table:
        return table(self.out / f"{name}.csv")

    def still(self) -> None:
        for spacing in (0.02, 0.04):
            self.run(SCENES / "still-water.toml", f"--until 5 --set sph.spacing={spacing}")
            water, lift = self.read("final"), self.read("gauges")["F_z"][-1]
            error = np.abs(water["pressure"] / (1000 * G) - (0.6 - water["z"])).max() / 0.6
            print(
                f"still water, {0.6 / spacing:.0f} deep: pressure off by {error:.2%}, buoyancy by "
                f"{lift / (40 * G) - 1:.2%}, {self.read('diagnostics')['lost'][-1]:.0f} lost"
            )

    def poiseuille(self) -> None:
        self.run(SCENES / "poiseuille.toml", "--until 10")
        water = self.read("final")
        error = np.abs(water["vx"] - 5 * water["z"] * (0.1 - water["z"])).max() / 0.0125
        print(f"Poiseuille: off by {error:.2%} of the peak")

    def column(self) -> None:
        width = 0.05715
        self.run(SCENES / "column.toml", "--until 0.26 --every 0.005")
        times = self.read("times")["time"] * np.sqrt(2 * G / width) + 0.2
        states = (self.read(f"snapshot-{k:06}") for k in range(len(times)))
        fronts = np.array([state["x"].max() / width + 1 / 60 for state in states])
        measured = table(self.data / "martin_moyce_1952_n2_2_a2p25in.csv")
        errors = np.interp(measured["T"][:5], times, fronts) / measured["Z"][:5] - 1
        print("Martin and Moyce's first five points:", ", ".join(f"{e:+.1%}" for e in errors))
        figure, axes = plt.subplots(figsize=(6, 3.5), layout="constrained")
        axes.plot(times, fronts, label="Motes, delayed by 0.2")
        axes.plot(measured["T"], measured["Z"], "ko", label="Martin and Moyce (1952)")
        axes.set(xlim=(0, 5), ylim=(0, 7), xlabel="T = t √(2g/a)", ylabel="front / a")
        axes.legend()
        figure.savefig(self.plots / "column.png")

    def sloshing(self) -> None:
        nudge = "--set sph.shake={amplitude=[0.005,0,0],period=1,duration=1}"
        self.run("sloshing", f"--until 11 --log-every 0.01 --set sph.spacing=0.01 {nudge}")
        gauge = self.read("gauges")[100:]
        trials = np.linspace(0.4, 1.2, 4001)
        swing = (gauge["left"] - gauge["left"].mean()) * np.hanning(len(gauge))
        found = trials[
            np.abs(np.exp(2j * np.pi * np.outer(trials, gauge["time"])) @ swing).argmax()
        ]
        theory = np.sqrt(G * np.pi * np.tanh(np.pi * 0.3)) / (2 * np.pi)
        print(f"sloshing: {found:.4f} Hz against {theory:.4f}, off by {found / theory - 1:+.1%}")

    def spheric(self) -> None:
        self.run("spheric2", "--until 6")
        gauges, last = self.read("gauges"), self.read("diagnostics")[-1]
        heights = table(self.data / "spheric2_heights.csv")
        pressures = table(self.data / "spheric2_pressures.csv")
        figure, panels = plt.subplots(2, 2, figsize=(9, 5), layout="constrained")
        for axes, name in zip(panels.flat, ("H4_m", "H2_m", "P1_Pa", "P3_Pa"), strict=True):
            gauge, unit = name.split("_")
            measured = heights if unit == "m" else pressures
            axes.plot(measured["t_s"], measured[name], "k", linewidth=1, label="MARIN")
            axes.plot(gauges["time"], gauges[gauge], linewidth=1, label="Motes")
            axes.set(xlabel="time (s)", ylabel=f"{gauge} ({unit})")
            if unit == "m":
                miss = np.interp(measured["t_s"], gauges["time"], gauges[gauge]) - measured[name]
                print(f"SPHERIC 2, {gauge}: RMS error {np.sqrt(np.mean(miss**2)):.3f} m")
        panels[0, 0].legend()
        figure.savefig(self.plots / "spheric2.png")
        impact = gauges["time"][(gauges["P1"] > 2000).argmax()]
        print(f"SPHERIC 2: P1 passes 2 kPa at {impact:.3f} s against 0.395")
        print(f"SPHERIC 2: {last['leaked']:.0f} leaked, {last['spilled']:.0f} spilled")


def python_cases(data: Path) -> dict[str, list[Callable[[], Figures]]]:
    solids = ("beach", "box", "pier", "disc")
    return {
        "walls": [
            walls.wall_force,
            walls.slide,
            *(partial(walls.still_water, it) for it in solids),
            walls.momentum,
        ],
        "vortices": [
            vortices.taylor_green,
            vortices.wake,
            *(partial(vortices.cavity, data, it) for it in (100, 1000)),
        ],
        "flows": [flows.channel, flows.drag, flows.strouhal],
        "waves": [
            waves.regular,
            waves.absorbed,
            partial(waves.absorbed, "flap"),
            waves.irregular,
            waves.focused,
        ],
        "shores": [partial(waves.run_up, data), partial(waves.rolling_tank, data)],
        "floating": [
            bodies.draught,
            partial(bodies.draught, 50),
            partial(bodies.ren, data),
            partial(bodies.hadzic, data),
        ],
        "falling": [
            *(partial(bodies.sphere, data, it) for it in (30, 90, 150)),
            *(partial(bodies.wedge, data, it) for it in (94, 78.3)),
        ],
        "drops": [
            drops.drop,
            partial(drops.drop, 3),
            drops.sessile,
            partial(drops.sessile, 120),
            drops.honey,
        ],
    }


def report(case: Callable[[], Figures]) -> None:
    whole = partial(case)
    given = ", ".join(str(it) for it in whole.args if not isinstance(it, Path))
    figures = ", ".join(f"{name} {value:.3g}" for name, value in case().items())
    print(f"{whole.func.__name__}({given}): {figures}", flush=True)


def main() -> None:
    cases = ["still", "poiseuille", "column", "sloshing", "spheric", *python_cases(Path())]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of the experiments' data")
    parser.add_argument("--cases", nargs="+", choices=cases, default=cases)
    parser.add_argument("--motes", type=Path, default=Path("target/release/motes"))
    parser.add_argument("--plots", type=Path, default=Path("docs/images"))
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        validation = Validation(args.motes, args.data, args.plots, Path(scratch))
        for case in args.cases:
            if hasattr(validation, case):
                getattr(validation, case)()
            for each in python_cases(args.data).get(case, []):
                report(each)


if __name__ == "__main__":
    main()
