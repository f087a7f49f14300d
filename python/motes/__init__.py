"""A fast particle simulator: gravity, water, flocks, fountains and your own kernels.

>>> import motes
>>> sim = motes.Simulation("plummer", count=1000)
>>> sim.run_until(1.0)
>>> sim.particles().position.shape
(1000, 3)
"""

# Nothing here imports NumPy. It starts threads, which would take the `motes` command's signals.
from ._errors import DeviceError, DivergedError, Error, InputError, MotesWarning, OutputError
from ._native import (
    Run,
    Simulation,
    __version__,
    accelerations,
    devices,
    open_run,
    potentials,
    read,
)
from ._particles import Particles

__all__ = [
    "DeviceError",
    "DivergedError",
    "Error",
    "InputError",
    "MotesWarning",
    "OutputError",
    "Particles",
    "Run",
    "Simulation",
    "__version__",
    "accelerations",
    "devices",
    "open_run",
    "potentials",
    "read",
]
