"""Turns an action of `RackInsert-v0` into the arm's next joint targets."""

from typing import Literal

import numpy as np
from gymnasium.spaces import Box

from rackinsert_ros.engine.trial import Trial
from rackinsert_ros.pose import Array, Pose

ActionKind = Literal["cartesian", "joint", "joint_position"]

_TWIST_SIZE = 6

# What an action of 1 asks for.
LINEAR_SPEED = 0.1  # m/s
ANGULAR_SPEED = 0.5  # rad/s
JOINT_SPEED = 0.5  # rad/s


def action_space(kind: ActionKind, trial: Trial) -> Box:
    if kind == "joint_position":
        return Box(*trial.simulation.parts.ctrl_range.T, dtype=np.float64)
    size = len(trial.info.task.joint_names) if kind == "joint" else _TWIST_SIZE
    return Box(-1.0, 1.0, (size,), np.float32)


def next_targets(kind: ActionKind, trial: Trial, targets: Array, action: Array) -> Array:
    """A velocity moves the last `targets`, not the sensed joints, so zero holds the arm still."""
    task = trial.info.task
    if kind == "joint_position":
        targets = action
    elif kind == "joint":
        targets = targets + JOINT_SPEED * task.control_period * action.clip(-1, 1)
    else:
        linear, angular = action.clip(-1, 1).reshape(2, 3) @ task.socket_pose.rotation.T
        tip = trial.kinematics.forward(targets)
        turn = Pose.from_rotation_vector((0, 0, 0), ANGULAR_SPEED * task.control_period * angular)
        goal = Pose(
            tip.position + LINEAR_SPEED * task.control_period * linear, (turn @ tip).quaternion
        )
        targets = trial.kinematics.inverse(goal, near=targets)
    return targets.clip(*trial.simulation.parts.ctrl_range.T)
