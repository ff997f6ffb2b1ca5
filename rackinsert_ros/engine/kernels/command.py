"""What the arm is to do in a tick, as kernels read it."""

import numpy as np

from rackinsert_ros.world.suite import MAX_JOINTS

# The kinds of tick.
SKIP = 0  # the trial has ended
START = 1  # the effects take hold, and no time passes
OBSERVE = 2  # real devices have moved the model, so there is no physics to run
SERVO = 3  # the position servos follow their set points
TIP_SPRING = 4
JOINT_SPRING = 5

MAX_GAINS = max(MAX_JOINTS, 6 * 6)

COMMAND = np.dtype(
    [
        ("kind", np.intp),
        ("is_velocity", np.intp),
        ("target", float, MAX_JOINTS),  # a pose as seven numbers, a twist, or one for each joint
        ("stiffness", float, MAX_GAINS),  # a value for each axis; or with a limit, a 6 x 6 matrix
        ("has_damping", np.intp),
        ("damping", float, MAX_GAINS),  # likewise
        ("wrench", float, 6),
        ("has_limit", np.intp),
        ("wrench_limit", float, 6),
        ("compliance_center", float, 3),
    ]
)
