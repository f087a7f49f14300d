"""Errors, warnings and notes. Their messages are the command line's."""

import logging
import warnings


class Error(Exception):
    """Anything that goes wrong in Motes."""


class InputError(Error, ValueError):
    """A bad argument, scene or input file, or a size past a limit."""


class DeviceError(Error, RuntimeError):
    """The OpenCL device, its driver or OpenGL failed or is missing."""


class OutputError(Error, OSError):
    """A result could not be written."""


class DivergedError(Error, ArithmeticError):
    """The simulation blew up."""


class MotesWarning(UserWarning):
    """The results may be wrong. The message says why, and what to set."""


def tell(notes: list[str], doubts: list[str]) -> None:
    for note in notes:
        # Python shows nothing below this level unless it is asked to.
        logging.getLogger("motes").warning("note: %s", note)
    for doubt in doubts:
        warnings.warn(doubt, MotesWarning, stacklevel=2)
