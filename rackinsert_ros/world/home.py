"""Checks the posture that an arm's trials start from."""

import math
from collections.abc import Iterable

import mujoco

from rackinsert_ros.errors import InputError
from rackinsert_ros.world.scene_parts import is_hinge, joint_label, joint_range

_MAX_ANGLE = 2 * math.pi + 0.02  # rad; a whole turn, even if it is written as 6.3
_MAX_TRAVEL = 10.0  # m
_ROUNDING = 1e-3  # rad or m, by which a position that is typed may pass its joint's limit


def check_home(
    model: mujoco.MjModel,
    joints: Iterable[int],
    home: Iterable[float],
    source: str,
    spread: float = 0.0,
) -> None:
    """Refuse a posture that is in degrees or millimetres, or that the joints cannot take.

    Args:
        model: The model that has the joints.
        joints: The ids of the arm's hinges and slides.
        home: A position for each, in rad or m.
        source: Where the user can change it, for the message.
        spread: By how much a trial's start may differ from `home`, in rad or m.

    Raises:
        InputError: With the joint and the cause.
    """
    positions = dict(zip(joints, home, strict=True))
    for joint, position in positions.items():
        found = f"{source} has {position:g} for {joint_label(model, joint)}"
        if is_hinge(model, joint) and abs(position) > _MAX_ANGLE:
            raise InputError(
                f"{found}, which is over a whole turn; give radians, not degrees "
                f"({position:g} degrees is {math.radians(position):.4g})"
            )
        if abs(position) > _MAX_TRAVEL:
            raise InputError(f"{found}, which slides; give metres, not millimetres")

    for joint, position in positions.items():
        low, high = joint_range(model, joint)
        found = f"{source} has {position:g} for {joint_label(model, joint)}"
        units = "radians, not degrees" if is_hinge(model, joint) else "metres, not millimetres"
        room = min(position - low, high - position) + _ROUNDING
        if room < 0:
            raise InputError(
                f"{found}, outside its range of {low:.4g} to {high:.4g}; "
                f"give a home within it, in {units}"
            )
        if room < spread:
            raise InputError(
                f"{found}, and layout.start_joints of {spread:g} takes it outside its range of "
                f"{low:.4g} to {high:.4g}; lower that, or move home"
            )
