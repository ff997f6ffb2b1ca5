"""Checks the values in a command."""

from typing import Any

import numpy as np

from rackinsert_ros.errors import one_line
from rackinsert_ros.pose import Array

_FAR = 1e6  # m or rad; larger values overflow in the kinematics


class ControllerError(Exception):
    """A fault of the controller, which ends its trial. The text is kept in the results."""


def as_array(name: str, given: Any, wanted: str) -> Array:
    """A new array of floats. `wanted` says what `name` must be, for the error."""
    try:
        return np.array(given, dtype=float)
    except Exception as error:  # a tensor, for one, raises whatever its library likes
        raise ControllerError(f"{name} must be {wanted}: {one_line(error):.300}") from error


def vector(name: str, given: Any, size: int) -> Array:
    """A new array of `size` finite floats. Raises `ControllerError` otherwise."""
    values = as_array(name, given, f"{size} numbers")
    if values.shape != (size,):
        raise ControllerError(f"{name} must have shape ({size},), not {values.shape}")
    if not all(abs(value) < _FAR for value in values.tolist()):
        raise ControllerError(f"{name} must be finite and under {_FAR:g}, not {values.tolist()}")
    return values
