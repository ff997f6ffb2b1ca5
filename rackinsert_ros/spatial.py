"""Twists, wrenches and pose errors: six values each, the linear ones first."""

import numpy as np

from rackinsert_ros.pose import Array, Pose
from rackinsert_ros.vectors import subtract, turn_between


def both_axes(rotation: Array) -> Array:
    """The 6 x 6 matrix that turns the linear and the angular values by `rotation`."""
    matrix = np.zeros((6, 6))
    matrix[:3, :3] = matrix[3:, 3:] = rotation
    return matrix


def pose_error(target: Pose, pose: Pose) -> Array:
    """The shift and the rotation vector from `pose` to `target`, in the frame that both are in."""
    shift = subtract(target.position.tolist(), pose.position.tolist())
    return np.array(shift + turn_between(pose.quaternion.tolist(), target.quaternion.tolist()))


def jacobian_at(jacobian: Array, lever: Array) -> Array:
    """The Jacobian of the point that is `lever` from that of `jacobian`, on the same body."""
    x, y, z = lever.tolist()
    moved = jacobian.copy()
    moved[:3] += np.dot(((0, z, -y), (-z, 0, x), (y, -x, 0)), jacobian[3:])
    return moved
