"""Moves a wrench from the frame that a ROS message names to the flange, `tool0`."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike

from rackinsert_ros.errors import InputError
from rackinsert_ros.pose import Array
from rackinsert_ros.robot.config import PoseConfig

_FLANGE = "tool0"
# Universal Robots' driver publishes at the TCP that is active on the pendant. The driver's
# `tf_prefix` may stand before either name.
_ACTIVE_TCP = "tool0_controller"


class WrenchFrames:
    """`poses` are those of the frames in `tool0`. No other frame is taken on trust."""

    def __init__(self, poses: Mapping[str, PoseConfig] | None, topic: str) -> None:
        self._poses = {name: pose.to_pose() for name, pose in (poses or {}).items()}
        self._topic = topic

    def at_flange(self, wrench: ArrayLike, frame: str) -> Array:
        """The force and the torque about the flange, along its axes.

        Raises:
            InputError: Where `frame` is, is not known.
        """
        if frame in self._poses:
            pose = self._poses[frame]
            force, torque = np.reshape(wrench, (2, 3)) @ pose.rotation.T
            return np.concatenate((force, torque + np.cross(pose.position, force)))
        if frame.endswith(_FLANGE):
            return np.array(wrench, float)
        problem = (
            f"{self._topic} is in the frame {frame!r}, not {_FLANGE}; add that frame's pose in "
            f"{_FLANGE} to the device's interface, as wrench_frames: "
            f"{{{frame!r}: {{position: [X, Y, Z], quaternion: [X, Y, Z, W]}}}}"
        )
        if frame.endswith(_ACTIVE_TCP):
            problem += ", which is the TCP that is active on the pendant"
        raise InputError(problem)
