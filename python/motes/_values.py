"""Turning Python's values into those of a scene file."""

import json
import os
from collections.abc import Mapping
from typing import Any

from ._errors import InputError
from ._native import knows_unit


def split_unit(value: Any) -> tuple[Any, str | None]:
    """The numbers of an astropy quantity or column, and their unit as Motes spells it."""
    if not hasattr(getattr(value, "unit", None), "physical_type"):
        return value, None
    quantity = getattr(value, "quantity", value)
    for plain in ("", "deg"):
        if quantity.unit.is_equivalent(plain):
            return quantity.to_value(plain), None
    # A unit that both know keeps its name, since their solar masses differ in the tenth digit.
    if knows_unit(str(quantity.unit)):
        return quantity.value, str(quantity.unit)
    in_si = quantity.decompose()
    powers = zip(in_si.unit.bases, in_si.unit.powers, strict=True)
    return in_si.value, " ".join(f"{base}^{power}" for base, power in powers)


def _plain(value: Any, unit: str | None = None) -> Any:
    value, own_unit = split_unit(value)
    unit = own_unit or unit
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {str(key): _plain(item) for key, item in value.items() if item is not None}
    if isinstance(value, list | tuple):
        return [_plain(item, unit) for item in value]
    if isinstance(value, os.PathLike):
        return os.fsdecode(value)
    if isinstance(value, str | int | float):
        return f"{value!r} {unit}" if unit else value
    raise InputError(f"a scene cannot hold {value!r}")


def as_json(value: Any) -> str:
    plain = _plain(value)
    try:
        return json.dumps(plain, allow_nan=False)
    except ValueError:
        raise InputError(f"{value!r} has a number that is not finite") from None
