"""Between ROS 2's geometry messages, and poses and arrays."""

from typing import Any

import numpy as np
from builtin_interfaces import msg as builtin_interfaces
from geometry_msgs import msg as geometry
from std_msgs.msg import Header

from rackinsert_ros.control.aic.clock import SECOND
from rackinsert_ros.pose import Array, Pose

Message = Any


def header(nanoseconds: int, frame: str = "") -> Message:
    sec, nanosec = divmod(nanoseconds, SECOND)
    return Header(stamp=builtin_interfaces.Time(sec=sec, nanosec=nanosec), frame_id=frame)


def pose_message(pose: Pose) -> Message:
    position = _filled(geometry.Point, pose.position)
    return geometry.Pose(
        position=position, orientation=_filled(geometry.Quaternion, pose.quaternion)
    )


def transform_message(pose: Pose) -> Message:
    shift = _filled(geometry.Vector3, pose.position)
    return geometry.Transform(
        translation=shift, rotation=_filled(geometry.Quaternion, pose.quaternion)
    )


def twist_message(twist: Array) -> Message:
    linear, angular = (_filled(geometry.Vector3, each) for each in twist.reshape(2, 3))
    return geometry.Twist(linear=linear, angular=angular)


def wrench_message(stamp: Message, wrench: Array) -> Message:
    force, torque = (_filled(geometry.Vector3, each) for each in wrench.reshape(2, 3))
    return geometry.WrenchStamped(header=stamp, wrench=geometry.Wrench(force=force, torque=torque))


def _filled(kind: type, values: Array) -> Message:
    return kind(**dict(zip("xyzw", values.tolist(), strict=False)))


def numbers(*vectors: Message) -> Array:
    """The x, y and z of each, in one array."""
    return np.array([value for each in vectors for value in (each.x, each.y, each.z)], dtype=float)
