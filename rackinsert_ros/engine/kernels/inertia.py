"""What an impedance needs of the arm's inertia: its default damping, and its null space's."""

import math

import numpy as np

from rackinsert_ros.engine.kernels import native
from rackinsert_ros.engine.kernels.compiler import Record, kernel
from rackinsert_ros.engine.kernels.native import SPAN, integers, matrix
from rackinsert_ros.engine.kernels.state import State
from rackinsert_ros.pose import Array
from rackinsert_ros.world.simulation import Simulation

_MIN_FREQUENCY = 2.0  # rad/s; an axis with less stiffness is damped as if it had this much
_DAMPING_STEP = 0.004  # s; at finer time steps the default damping is as at this one
_NULL_SPACE_DECAY = 10.0  # 1/s
_MIN_MOBILITY = 0.01  # 1/kg or 1/(kg m^2); near a singularity the tip has none

INERTIA = np.dtype(
    [
        ("whole", SPAN),  # the scene's mass matrix
        ("of_joints", SPAN),  # the arm's part of it
        ("joint_mobility", SPAN),  # its inverse
        ("of_tip", SPAN),  # along the tip's axes
        ("tip_mobility", SPAN),  # its inverse
        ("null_space_damping", SPAN),  # zero for an arm of six joints or fewer
        ("joint_scratch", SPAN),
        ("tip_scratch", SPAN),
    ]
)


def prepare(state: State, simulation: Simulation) -> None:
    """Fill in an `INERTIA`."""
    count = len(simulation.parts.joints)
    state.set(whole=np.zeros((simulation.model.nv, simulation.model.nv)))
    for name in ("of_joints", "joint_mobility", "null_space_damping", "joint_scratch"):
        state.set(**{name: np.zeros((count, count))})
    for name in ("of_tip", "tip_mobility", "tip_scratch"):
        state.set(**{name: np.zeros((6, 6))})


@kernel
def update_inertia(inertia: Record, physics: Record, jacobian: Array) -> None:
    """As of the last step. `jacobian` is along the tip's axes."""
    dofs = integers(physics.arm_dofs)
    count = len(dofs)
    native.mass_matrix(physics.handle, inertia.whole)
    whole = matrix(inertia.whole)
    of_joints = matrix(inertia.of_joints)
    joint_scratch = matrix(inertia.joint_scratch)
    for row in range(count):
        for column in range(count):
            of_joints[row, column] = whole[dofs[row], dofs[column]]
            joint_scratch[row, column] = of_joints[row, column]
    native.invert(inertia.joint_scratch, inertia.joint_mobility)

    if count > 6:
        _update_null_space_damping(inertia, jacobian)
    _tip_mobility(inertia, jacobian, _MIN_MOBILITY, inertia.tip_mobility)
    _tip_mobility(inertia, jacobian, _MIN_MOBILITY, inertia.tip_scratch)
    native.invert(inertia.tip_scratch, inertia.of_tip)


@kernel
def _tip_mobility(inertia: Record, jacobian: Array, least: float, result: Record) -> None:
    """J inverse(M) J', with `least` added along its diagonal."""
    joint_mobility = matrix(inertia.joint_mobility)
    mobility = matrix(result)
    for row in range(6):
        for column in range(6):
            total = least if row == column else 0.0
            for i in range(len(joint_mobility)):
                for j in range(len(joint_mobility)):
                    total += jacobian[row, i] * joint_mobility[i, j] * jacobian[column, j]
            mobility[row, column] = total


@kernel
def _update_null_space_damping(inertia: Record, jacobian: Array) -> None:
    """In proportion to the part of the inertia that does not move the tip: M - J' M_tip J."""
    _tip_mobility(inertia, jacobian, 0.0, inertia.tip_scratch)
    native.invert(inertia.tip_scratch, inertia.of_tip)
    of_tip = matrix(inertia.of_tip)
    of_joints = matrix(inertia.of_joints)
    damping = matrix(inertia.null_space_damping)
    for row in range(len(of_joints)):
        for column in range(len(of_joints)):
            total = of_joints[row, column]
            for i in range(6):
                for j in range(6):
                    total -= jacobian[i, row] * of_tip[i, j] * jacobian[j, column]
            damping[row, column] = _NULL_SPACE_DECAY * total


@kernel
def default_damping(
    stiffness: float, axis: int, mass: Record, mobility: Record, timestep: float
) -> float:
    """Critical, but never so strong that all the axes together overshoot within one step.

    Args:
        stiffness: along `axis`.
        axis: a joint, or one of the tip's axes.
        mass: the span `of_joints` or `of_tip`.
        mobility: the span of its inverse.
        timestep: in s.
    """
    with_others_held = matrix(mass)[axis, axis]
    with_others_free = 1 / matrix(mobility)[axis, axis]
    frequency = max(math.sqrt(stiffness / with_others_held), _MIN_FREQUENCY)
    strongest = 1.8 * with_others_free / (mass.rows * max(timestep, _DAMPING_STEP))
    return min(2 * with_others_held * frequency, strongest)
