"""Rigid transforms. They are on every tick's path, where SciPy's `Rotation` is too slow."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from rackinsert_ros.vectors import (
    add,
    conjugate,
    product,
    rotate,
    to_quaternion,
    to_rotation_vector,
)

Array = NDArray[np.float64]


@dataclass(frozen=True, slots=True, init=False, eq=False)
class Pose:
    """A position in metres and a unit quaternion in the order x, y, z, w, as in ROS and SciPy.

    `a @ b` is the pose `b`, given in the frame of `a`, expressed in the frame that `a` is given in.
    """

    position: Array
    quaternion: Array

    def __init__(
        self, position: ArrayLike = (0, 0, 0), quaternion: ArrayLike = (0, 0, 0, 1)
    ) -> None:
        object.__setattr__(self, "position", np.array(position, float))
        object.__setattr__(self, "quaternion", np.array(quaternion, float))

    @classmethod
    def from_rotation_vector(cls, position: ArrayLike, rotation: ArrayLike) -> "Pose":
        """`rotation` is an axis times an angle in radians."""
        return cls(position, to_quaternion(np.asarray(rotation, dtype=float).tolist()))

    @classmethod
    def from_numbers(cls, numbers: Array) -> "Pose":
        """From seven numbers, as run folders keep a pose: the position, then the quaternion."""
        return cls(numbers[:3], numbers[3:])

    def to_numbers(self) -> list[float]:
        """The inverse of `from_numbers`."""
        return self.position.tolist() + self.quaternion.tolist()

    @property
    def rotation_vector(self) -> Array:
        """The axis times the angle, which is at most pi."""
        return np.array(to_rotation_vector(self.quaternion.tolist()))

    @property
    def rotation(self) -> Array:
        """The 3x3 matrix whose columns are this frame's axes."""
        x, y, z, w = self.quaternion.tolist()
        return np.array(
            (
                (1 - 2 * (y * y + z * z), 2 * (x * y - z * w), 2 * (x * z + y * w)),
                (2 * (x * y + z * w), 1 - 2 * (x * x + z * z), 2 * (y * z - x * w)),
                (2 * (x * z - y * w), 2 * (y * z + x * w), 1 - 2 * (x * x + y * y)),
            )
        )

    def inverse(self) -> "Pose":
        """The pose of the outer frame in this one."""
        back = conjugate(self.quaternion.tolist())
        x, y, z = rotate(back, self.position.tolist())
        return Pose((-x, -y, -z), back)

    def __matmul__(self, other: "Pose") -> "Pose":
        turn = self.quaternion.tolist()
        position = add(self.position.tolist(), rotate(turn, other.position.tolist()))
        return Pose(position, product(turn, other.quaternion.tolist()))

    def to_dict(self) -> dict[str, list[float]]:
        """Plain lists, for JSON. `Pose(**pose.to_dict())` gives the pose back exactly."""
        return {"position": self.position.tolist(), "quaternion": self.quaternion.tolist()}
