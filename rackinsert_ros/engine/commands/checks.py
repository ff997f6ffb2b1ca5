"""Checks what a controller returned."""

import math
import re

import numpy as np

from rackinsert_ros.contract import Command, Pose
from rackinsert_ros.pose import Array

STAGE_PATTERN = "[A-Za-z][A-Za-z0-9_]{0,31}"
FINAL_STAGES = ("SUCCESS", "FAIL")
_STAGE = re.compile(STAGE_PATTERN)
_FAR = 1e6  # m or rad; larger values overflow in the kinematics


class ControllerError(Exception):
    """A fault of the controller, which ends its trial. The text is kept in the results."""


def checked(command: object) -> Command:
    """The same command, with a float array of shape (6,) if it gives joint positions."""
    if not isinstance(command, Command):
        raise ControllerError(f"act() returned {type(command).__name__}; return a Command")
    stage, pose = command.stage, command.tcp_pose
    if stage is not None and not (isinstance(stage, str) and _STAGE.fullmatch(stage)):
        raise ControllerError(
            f"stage {stage!r:.60} must be a letter and up to 31 letters, digits or underscores"
        )
    if stage is not None:
        stage = str.__str__(stage)  # the text alone: a member of an enum prints as something else
    if (command.joint_positions is None) == (pose is None):
        raise ControllerError("a Command needs either joint_positions or tcp_pose, and not both")
    if pose is None:
        try:
            joints = np.array(command.joint_positions, dtype=float)
        except (TypeError, ValueError, OverflowError) as error:
            raise ControllerError(f"joint_positions must be 6 numbers: {error}") from error
        _length("joint_positions", joints, 6)
        return Command(joints, stage=stage)
    if not isinstance(pose, Pose):
        raise ControllerError(f"tcp_pose is {type(pose).__name__}; give a Pose")
    _length("tcp_pose.position", pose.position, 3)
    norm = _length("tcp_pose.quaternion", pose.quaternion, 4)
    if abs(norm - 1) > 0.01:
        raise ControllerError(f"tcp_pose.quaternion has length {norm:.3g}; give a unit quaternion")
    return Command(None, pose, stage)


def _length(name: str, vector: Array, size: int) -> float:
    if vector.shape != (size,):
        raise ControllerError(f"{name} must have shape ({size},), not {vector.shape}")
    if not (length := math.hypot(*vector.tolist())) < _FAR:
        raise ControllerError(f"{name} must be finite and under {_FAR:g}, not {vector.tolist()}")
    return length
