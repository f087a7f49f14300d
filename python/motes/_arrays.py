"""Turning anything like an array into one that the native module can read, and pictures."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._errors import InputError
from ._native import png
from ._values import split_unit


def _array(name: str, given: Any, kinds: str, wanted: str) -> NDArray[Any]:
    if np.ma.is_masked(given):
        raise InputError(f"`{name}` has masked values; fill them, or leave out their rows")
    try:
        array = np.asarray(given)
    except (TypeError, ValueError) as error:
        raise InputError(f"`{name}` is not an array of numbers: {error}") from None
    if array.dtype.kind not in kinds and array.size > 0:
        raise InputError(f"`{name}` must hold {wanted}, not {array.dtype}")
    return array


def reals(
    name: str, given: Any, rows: int | None, is_vector: bool
) -> tuple[NDArray[np.float64], str | None]:
    """The numbers, and what 1 among them stands for if they have a unit."""
    numbers, unit = (given, None) if np.ma.is_masked(given) else split_unit(given)
    array = _array(name, numbers, "fiu", "real numbers")
    element = (3,) if is_vector else ()
    if array.shape == element:
        array = np.broadcast_to(array, (1 if rows is None else rows, *element))
    if array.shape[1:] != element or not array.shape or rows not in (None, len(array)):
        wanted = f"({'N' if rows is None else rows},{' 3' * is_vector})"
        advice = "; transpose it" if is_vector and array.shape[:1] == (3,) else ""
        raise InputError(f"`{name}` has the shape {array.shape}, and should be {wanted}{advice}")
    return np.require(array, np.float64, ["C", "A", "E"]), unit and f"1 {unit}"


def ids(name: str, given: Any) -> NDArray[np.uint64]:
    array = _array(name, given, "iu", "whole numbers")
    if array.ndim > 1 or np.any(array < 0):
        raise InputError(f"`{name}` must be a list of whole numbers of 0 or more")
    return np.require(np.atleast_1d(array), np.uint64, ["C", "A", "E"])


class Picture(np.ndarray[Any, np.dtype[np.uint8]]):
    """An array of pixels, which a notebook shows as a picture."""

    def _repr_png_(self) -> bytes | None:
        is_picture = self.dtype == np.uint8 and self.shape[2:] in [(3,), (4,)] and self.size > 0
        return png(self.shape[1], self.shape[0], self.tobytes()) if is_picture else None

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        """What is computed from a picture is a plain array or a number."""
        return np.asarray(array)[()]
