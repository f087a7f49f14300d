"""Gravity in a periodic box by Ewald's sum, in double precision."""

from collections.abc import Callable, Iterable, Iterator

import numpy as np
from scipy import integrate, special

from .series import Values


def nearest(offset: Values, side: float) -> Values:
    """The offset to the nearest periodic image."""
    return offset - side * np.round(offset / side)


def spline_pull(r: Values, softening: float | Values) -> Values:
    """The mass within r of Monaghan and Lattanzio's kernel, over r cubed."""
    u = np.linspace(0, 1, 20_001)
    density = np.where(u < 0.5, 1 - 6 * u**2 + 6 * u**3, 2 * (1 - u) ** 3)
    within = integrate.cumulative_simpson(32 * u**2 * density, x=u, initial=0)
    return np.array(np.interp(r / (2.8 * softening), u, within) / r**3)


def ewald(
    position: Values,
    mass: Values,
    side: float,
    targets: Iterable[int],
    pull: Callable[[Values], Values],
) -> Iterator[Values]:
    """Each target's acceleration for G = 1. `pull` is what softening makes of 1 / r³."""
    alpha, waves = 8.5 / side, np.arange(-11, 12)
    x, y, z = (np.exp(-2j * np.pi * np.outer(each, waves) / side) for each in position.T)
    k = np.array(np.meshgrid(waves, waves, waves, indexing="ij")) * 2 * np.pi / side
    k2 = np.where(k.any(0), (k**2).sum(0), np.inf)
    modes = np.array([(y * (mass * row)[:, None]).T @ z for row in x.T])
    modes *= 4 * np.pi / side**3 * np.exp(-k2 / (4 * alpha**2)) / k2
    for i in targets:
        here = modes * np.einsum("a,b,c->abc", x[i], y[i], z[i]).conj()
        d = np.delete(nearest(position - position[i], side), i, axis=0)
        r = np.linalg.norm(d, axis=1)
        smooth = special.gammainc(1.5, (alpha * r) ** 2) / r**3
        yield (np.delete(mass, i) * (pull(r) - smooth)) @ d - (k * here.imag).sum((1, 2, 3))
