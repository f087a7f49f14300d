"""The part of benchmark.py that times one dam break in Motes and in SPlisHSPlasH, on the CPU."""

import importlib
import itertools
import json
import tempfile
import time
from pathlib import Path

from benchmark_cpu import motes

# SPlisHSPlasH's kernel always reaches two spacings, which is a smoothing of 1 in Motes.
SPACING = 0.0125
TANK = (1.6, 0.6, 0.8)
WATER = (0.5, 0.6, 0.55)
DT = 1e-4
STEPS = 400

SCENE = f"""
time = {{ dt = {DT}, substeps = 10 }}
[sph]
spacing = {SPACING}
smoothing = 1.0
sound_speed = 30
tank = {{ min = [0, 0, 0], max = {list(TANK)} }}
lid = true
fluid = [{{ box = {{ min = [0, 0, 0], max = {list(WATER)} }} }}]
"""


def tank_mesh() -> str:
    """The walls, half a spacing outside the tank, as an OBJ file."""
    corners = itertools.product(*((-SPACING / 2, side + SPACING / 2) for side in TANK))
    quads = ((1, 2, 4, 3), (5, 7, 8, 6), (1, 5, 6, 2), (3, 4, 8, 7), (1, 3, 7, 5), (2, 6, 8, 4))
    lines = [f"v {x} {y} {z}" for x, y, z in corners]
    lines += [f"f {a} {b} {c}\nf {a} {c} {d}" for a, b, c, d in quads]
    return "\n".join(lines) + "\n"


def peer_scene(mesh: Path) -> str:
    """WCSPH with Wendland's kernel, Tait's equation, boundary particles and a fixed step."""
    settings = {
        "particleRadius": SPACING / 2,
        "simulationMethod": 0,
        "boundaryHandlingMethod": 0,
        "kernel": 1,
        "gradKernel": 1,
        "gravitation": [0, 0, -9.81],
        "cflMethod": 0,
        "timeStepSize": DT,
        "stopAt": STEPS * DT,
        "WCSPH": {"stiffness": 1000 * 30**2 / 7, "exponent": 7},
    }
    # Its blocks lose half a spacing at each face.
    block = {"start": [-SPACING / 2] * 3, "end": [side + SPACING / 2 for side in WATER]}
    walls = {"geometryFile": str(mesh), "isDynamic": False, "isWall": True, "samplingMode": 1}
    return json.dumps({"Configuration": settings, "FluidBlocks": [block], "RigidBodies": [walls]})


def cpu_sph(binary: Path) -> None:
    """Both use every core."""
    peer = importlib.import_module("pysplishsplash")
    with tempfile.TemporaryDirectory() as name:
        ours, theirs, mesh = (Path(name, file) for file in ("dam.toml", "dam.json", "tank.obj"))
        ours.write_text(SCENE)
        mesh.write_text(tank_mesh())
        theirs.write_text(peer_scene(mesh))
        flags = f"--device cpu --steps {STEPS // 10} --json".split()
        case = json.loads(motes(binary, "bench", str(ours), *flags))

        simulator = peer.Exec.SimulatorBase()
        simulator.init(sceneFile=str(theirs), useGui=False, outputDir=name)
        ends: list[float] = []
        simulator.setTimeStepCB(lambda: ends.append(time.perf_counter()))
        simulator.initSimulation()
        count = peer.Simulation.getCurrent().getFluidModel(0).numActiveParticles()
        simulator.runSimulation()
    print(
        f"dam break: Motes {1e3 * case['seconds'] / case['sub_intervals']:.1f} ms a step for "
        f"{case['particles']} particles; SPlisHSPlasH "
        f"{1e3 * (ends[-1] - ends[0]) / (len(ends) - 1):.1f} ms for {count}"
    )
