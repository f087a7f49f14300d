"""The parts from which the fluids' cases build their scenes."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from motes import Simulation

from ..series import Keys, Values

G = 9.81
# The Rust tests run these scenes too.
TEST_SCENES = Path(__file__).resolve().parents[3] / "tests/scenes"


def box(x0: float, z0: float, x1: float, z1: float) -> Keys:
    return {"min": [x0, 0, z0], "max": [x1, 0, z1]}


def disc(x: float, z: float, radius: float) -> Keys:
    return {"cylinder": {"start": [x, -1, z], "end": [x, 1, z], "radius": radius}}


def slope(x: float, gradient: float) -> Keys:
    """A beach that rises from the floor at `x`."""
    angle = -float(np.degrees(np.arctan(gradient)))
    return {"box": box(0, -2, 50, 0), "rotation": [0, angle, 0], "position": [x, 0, 0]}


@contextmanager
def pitching(times: Values, degrees: Values) -> Iterator[Keys]:
    """A `motion` through these angles about the origin. Its table lasts until the block ends."""
    with TemporaryDirectory() as folder:
        path = Path(folder) / "pitch.csv"
        np.savetxt(path, np.c_[times, degrees], delimiter=",", header="time,pitch", comments="")
        yield {"file": str(path), "pivot": [0, 0, 0]}


def start(spacing: float, tank: Keys, substeps: int = 50, **keys: Any) -> Simulation:
    """A 2-D simulation, unless the keys say otherwise."""
    sph = {"dimensions": 2, "spacing": spacing, "tank": tank} | keys
    return Simulation({"time": {"substeps": substeps}, "sph": sph})
