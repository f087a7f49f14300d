"""A copy of a set of particles."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray


@dataclass(eq=False, repr=False)
class Particles:
    """Particles at one time, in id order and in the scene's units.

    `particles["potential"]` gives any column of the output files by its name. Changing the arrays
    changes no simulation, until they are given to `Simulation.set_particles`.
    """

    time: float
    id: NDArray[np.uint32]
    """They count from 0 in input order, and never change."""
    position: NDArray[np.float64]
    """(N, 3), with z up."""
    velocity: NDArray[np.float64]
    """(N, 3)."""
    mass: NDArray[np.float64]
    columns: dict[str, NDArray[Any]]
    """The family's own quantities, such as "potential" or "pressure"."""
    arrays: dict[str, NDArray[np.float64]]
    """A custom scene's grids, and its other buffers that are not per particle."""

    def __len__(self) -> int:
        return len(self.id)

    def __getitem__(self, name: str) -> NDArray[Any]:
        names = ["x", "y", "z", "vx", "vy", "vz"]
        axes = dict(zip(names, [*self.position.T, *self.velocity.T], strict=True))
        known = axes | self.arrays | self.as_dict()
        if name not in known:
            raise KeyError(f"there is no column {name!r}. The choices are: {', '.join(known)}")
        return known[name]

    def as_dict(self) -> dict[str, NDArray[Any]]:
        """Every quantity that has a row for each particle, by name."""
        common = ["id", "position", "velocity", "mass"]
        return {name: getattr(self, name) for name in common} | self.columns

    def __repr__(self) -> str:
        names = ", ".join([*self.as_dict(), *self.arrays])
        return f"<{len(self):,} particles at time {self.time:g}, with {names}>"
