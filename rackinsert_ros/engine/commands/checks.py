"""Checks what a controller returned, and finds its kind."""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np

from rackinsert_ros.contract import Command, Task
from rackinsert_ros.engine.commands.clamped_impedance import ClampedImpedance
from rackinsert_ros.engine.commands.impedance import Impedance
from rackinsert_ros.engine.commands.joint_positions import JointPositions
from rackinsert_ros.engine.commands.joint_velocities import JointVelocities
from rackinsert_ros.engine.commands.kind import CommandKind
from rackinsert_ros.engine.commands.tcp_pose import TcpPose
from rackinsert_ros.engine.commands.tcp_twist import TcpTwist
from rackinsert_ros.engine.commands.values import ControllerError, as_array

__all__ = ["FINAL_STAGES", "KINDS", "STAGE_PATTERN", "ControllerError", "checked", "kind_of"]

KINDS: list[type[CommandKind]] = [
    ClampedImpedance,
    Impedance,
    TcpPose,
    JointPositions,
    TcpTwist,
    JointVelocities,
]
"""A command is of the first kind that applies."""
STAGE_PATTERN = "[A-Za-z][A-Za-z0-9_]{0,31}"
FINAL_STAGES = ("SUCCESS", "FAIL")
MAX_LOG_NAMES = 64  # in one trial
_MAX_LOG_VALUES = _MAX_LOG_NAME_LENGTH = 64
_STAGE = re.compile(STAGE_PATTERN)


def kind_of(command: Command) -> type[CommandKind]:
    """Of a command that has been checked."""
    return next(kind for kind in KINDS if kind.applies(command))


def checked(command: object, task: Task) -> Command:
    """A copy of a command for `task`'s arm, in arrays of floats. Raises `ControllerError`."""
    if not isinstance(command, Command):
        raise ControllerError(f"act() returned {type(command).__name__}; return a Command")
    stage = command.stage
    if stage is not None and not (isinstance(stage, str) and _STAGE.fullmatch(stage)):
        raise ControllerError(
            f"stage {stage!r:.60} must be a letter and up to 31 letters, digits or underscores"
        )
    if stage is not None:
        stage = str.__str__(stage)  # the text alone: a member of an enum prints as something else
    targets = command.joint_positions, command.tcp_pose, command.joint_velocities, command.tcp_twist
    if sum(target is not None for target in targets) != 1:
        raise ControllerError(
            "a Command needs either joint_positions or tcp_pose, and not both; "
            "joint_velocities or tcp_twist may stand in their place"
        )
    gripper = command.gripper
    if not (gripper is None or isinstance(gripper, bool | np.bool_)):
        raise ControllerError(f"gripper must be True, False or None, not {gripper!r:.60}")
    log = None if command.log is None else _checked_log(command.log)
    return Command(stage=stage, log=log, gripper=gripper, **kind_of(command).check(command, task))


def _checked_log(log: object) -> dict[str, Any]:
    if not isinstance(log, Mapping):
        raise ControllerError(f"log is {type(log).__name__}; give a dict of numbers by name")
    values: dict[str, Any] = {}
    for name, given in log.items():
        is_text = isinstance(name, str) and name.isprintable()
        if not (is_text and 0 < len(name) <= _MAX_LOG_NAME_LENGTH):
            raise ControllerError(
                f"log: {name!r:.80} must be text of 1 to {_MAX_LOG_NAME_LENGTH} characters"
            )
        wanted = f"a number, or a flat list of 1 to {_MAX_LOG_VALUES}"
        value = as_array(f"log[{name!r}]", given, wanted)
        if value.ndim > 1 or not 0 < value.size <= _MAX_LOG_VALUES:
            raise ControllerError(f"log[{name!r}] must be {wanted}, not of shape {value.shape}")
        values[str.__str__(name)] = value
    return values
