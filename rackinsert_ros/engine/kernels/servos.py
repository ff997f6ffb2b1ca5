"""Moves the position servos' set points evenly through a tick."""

import numpy as np

from rackinsert_ros.engine.kernels.compiler import Record, kernel
from rackinsert_ros.engine.kernels.native import floats, integers
from rackinsert_ros.world.suite import MAX_JOINTS

SERVOS = np.dtype([("start", float, MAX_JOINTS), ("end", float, MAX_JOINTS)])


@kernel
def begin_ramp(servos: Record, physics: Record) -> None:
    """From the last tick's set points to those that have been put into MuJoCo's `ctrl` since."""
    ctrl = floats(physics.ctrl)
    controls = integers(physics.arm_ctrl)
    for joint in range(len(controls)):
        servos.start[joint] = servos.end[joint]
        servos.end[joint] = ctrl[controls[joint]]


@kernel
def move_set_points(servos: Record, physics: Record, share: float) -> None:
    """To `share` of the way along the ramp."""
    ctrl = floats(physics.ctrl)
    controls = integers(physics.arm_ctrl)
    for joint in range(len(controls)):
        change = servos.end[joint] - servos.start[joint]
        ctrl[controls[joint]] = servos.end[joint] - (1 - share) * change


@kernel
def follow_joints(servos: Record, physics: Record) -> None:
    """Put idle servos' set points at the joints, so that they take over from there."""
    ctrl = floats(physics.ctrl)
    qpos = floats(physics.qpos)
    controls = integers(physics.arm_ctrl)
    places = integers(physics.arm_qpos)
    for joint in range(len(controls)):
        servos.end[joint] = qpos[places[joint]]
        ctrl[controls[joint]] = servos.end[joint]
