"""Checks the values in a command."""

import math
from typing import Any

import numpy as np

from rackinsert_ros.errors import one_line
from rackinsert_ros.pose import Array, Pose

_FAR = 1e6  # m or rad; larger values overflow in the kinematics


class ControllerError(Exception):
    """A fault of the controller, which ends its trial. The text is kept in the results."""


def as_array(name: str, given: Any, wanted: str | int) -> Array:
    """A new array of floats. For the error, `wanted` says what it must be, or how many numbers."""
    try:
        return np.array(given, float)
    except Exception as error:  # a tensor, for one, raises whatever its library likes
        if isinstance(wanted, int):
            wanted = f"{wanted} numbers"
        raise ControllerError(f"{name} must be {wanted}: {one_line(error):.300}") from error


def vector(name: str, given: Any, size: int) -> Array:
    """A new array of `size` finite floats. Raises `ControllerError` otherwise."""
    values = as_array(name, given, size)
    _finite_numbers(name, values, size)
    return values


def non_negative(name: str, given: Any, size: int) -> Array:
    """As `vector`, with no value below 0."""
    values = as_array(name, given, size)
    if min(_finite_numbers(name, values, size)) < 0:
        raise ControllerError(f"{name} must not be negative: {values.tolist()}")
    return values


def unit_pose(name: str, given: Any) -> Pose:
    """A copy of a finite pose with a unit quaternion. Raises `ControllerError` otherwise."""
    if not isinstance(given, Pose):
        raise ControllerError(f"{name} is {type(given).__name__}; give a Pose")
    pose = Pose(given.position, given.quaternion)
    _finite_numbers(f"{name}.position", pose.position, 3)
    length = math.hypot(*_finite_numbers(f"{name}.quaternion", pose.quaternion, 4))
    if abs(length - 1) > 0.01:
        raise ControllerError(f"{name}.quaternion has length {length:.3g}; give a unit quaternion")
    return pose


def _finite_numbers(name: str, values: Array, size: int) -> list[float]:
    if values.shape != (size,):
        raise ControllerError(f"{name} must have shape ({size},), not {values.shape}")
    numbers = values.tolist()
    # The norm is far quicker to check, and nearly always settles it.
    if not (math.hypot(*numbers) < _FAR or all(abs(number) < _FAR for number in numbers)):
        raise ControllerError(f"{name} must be finite and under {_FAR:g}, not {numbers}")
    return numbers


def gain_matrix(name: str, given: Any) -> Array:
    """A 6 x 6 matrix, row by row, as a run folder keeps it. Six values are its diagonal."""
    wanted = "6 numbers, or a 6 x 6 matrix"
    values = as_array(name, given, wanted)
    if values.shape not in ((6,), (36,), (6, 6)):
        raise ControllerError(f"{name} must be {wanted}, not of shape {values.shape}")
    if values.size == 6:
        values = np.diag(values)
    rows = vector(name, values.ravel(), 36)
    diagonal = rows[::7]
    if diagonal.min() < -1e-9:  # which allows for rounding in a matrix that was rotated
        raise ControllerError(f"{name} must not be negative on its diagonal: {diagonal.tolist()}")
    return rows
