"""What a case returns, and the file that keeps the results of a group of cases."""

import json
import os
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike


@dataclass
class Curve:
    label: str
    x: list[float]
    y: list[float]
    is_reference: bool
    as_points: bool


@dataclass
class Plot:
    title: str
    x_label: str
    y_label: str
    curves: list[Curve]
    log_x: bool = False
    log_y: bool = False
    to_scale: bool = False


@dataclass
class Result:
    figures: dict[str, float]
    plots: list[Plot]


def _coordinates(x: ArrayLike, y: ArrayLike) -> tuple[list[float], list[float]]:
    """One number stands for all the points. Six digits are more than a plot can show."""
    xs, ys = ([float(f"{it:.6g}") for it in row.flat] for row in np.broadcast_arrays(x, y))
    return xs, ys


def simulated(x: ArrayLike, y: ArrayLike, label: str = "Motes", points: bool = False) -> Curve:
    return Curve(label, *_coordinates(x, y), is_reference=False, as_points=points)


def reference(x: ArrayLike, y: ArrayLike, label: str, points: bool = False) -> Curve:
    """An experiment, a theory or another code. The label gives its credit."""
    return Curve(label, *_coordinates(x, y), is_reference=True, as_points=points)


def load(path: Path) -> dict[str, Result]:
    """The results by the names of their cases. There are none if there is no file."""

    def plot(keys: dict[str, Any]) -> Plot:
        return Plot(curves=[Curve(**curve) for curve in keys.pop("curves")], **keys)

    saved = json.loads(path.read_text()) if path.exists() else {}
    return {
        case: Result(result["figures"], [plot(keys) for keys in result["plots"]])
        for case, result in saved.items()
    }


def save(path: Path, results: dict[str, Result]) -> None:
    """Replaces the file whole, so that a run that is stopped leaves the last one readable."""
    path.parent.mkdir(parents=True, exist_ok=True)
    unfinished = path.with_suffix(f".{os.getpid()}.part")
    plain = {case: asdict(result) for case, result in results.items()}
    unfinished.write_text(json.dumps(plain, default=float))
    unfinished.replace(path)
