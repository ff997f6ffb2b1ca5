"""`Command.stiffness`: a spring and a damper that pull the arm towards its target.

    torque = J' (K error + D velocity error + wrench) + null-space damping

It is evaluated before every physics step, within the arm's torque limits. Only the Jacobian J is
held, for up to 20 ms. That makes the law linear in MuJoCo's state: one matrix product a step.
"""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rackinsert_ros.contract import Command, Task
from rackinsert_ros.engine.commands.joint_positions import JointPositions
from rackinsert_ros.engine.commands.joint_velocities import JointVelocities
from rackinsert_ros.engine.commands.kind import CommandKind, Drive
from rackinsert_ros.engine.commands.tcp_pose import TcpPose
from rackinsert_ros.engine.commands.tcp_twist import TcpTwist, displaced
from rackinsert_ros.engine.commands.torque_drive import TorqueDrive
from rackinsert_ros.engine.commands.values import ControllerError, vector
from rackinsert_ros.pose import Array
from rackinsert_ros.vectors import conjugate, rotate, subtract, turn_between
from rackinsert_ros.world.simulation import Period

_TARGETS = (TcpPose, TcpTwist, JointPositions, JointVelocities)
_MAX_SPEED, _MAX_TURN_RATE = 1.0, math.pi  # m/s and rad/s, of the point that the spring pulls to
_JACOBIAN_HOLD = 0.02  # s
_INERTIA_HOLD = 0.1  # s
_MIN_FREQUENCY = 2.0  # rad/s; an axis with less stiffness is damped as if it had this much
_DAMPING_STEP = 0.004  # s; at finer time steps the default damping is as at this one
_NULL_SPACE_DECAY = 10.0  # 1/s
_MIN_MOBILITY = np.eye(6) / 100  # 1/kg or 1/(kg m^2); near a singularity the tip has none
_AT_REST = (0.0,) * 6

Numbers = Sequence[float]
# For each axis: the error now, how far the spring's end moves, and the velocity to damp towards.
Motion = tuple[Numbers, Numbers, Numbers]


class Impedance(CommandKind):
    @staticmethod
    def applies(command: Command) -> bool:
        return not (
            command.stiffness is None and command.damping is None and command.wrench is None
        )

    @staticmethod
    def check(command: Command, task: Task) -> dict[str, Any]:
        if command.stiffness is None:
            raise ControllerError("damping and wrench need a stiffness too, which may be zeros")
        target = next(kind for kind in _TARGETS if kind.applies(command))
        values = target.check(command, task)
        size = 6 if _is_cartesian(command) else len(task.joint_names)
        for name, given in (("stiffness", command.stiffness), ("damping", command.damping)):
            if given is not None:
                values[name] = vector(name, given, size)
                if min(values[name].tolist()) < 0:
                    raise ControllerError(f"{name} must not be negative: {values[name].tolist()}")
        if command.wrench is not None:
            values["wrench"] = vector("wrench", command.wrench, 6)
        return values

    def __init__(self, drive: Drive) -> None:
        super().__init__(drive)
        if drive.arm.takes_only_positions:
            raise ControllerError(
                "this hardware takes only positions, so it cannot follow a command with stiffness; "
                "leave that out, and yield to the wrench in the controller"
            )
        self._simulation = simulation = drive.simulation
        self._torques = TorqueDrive(simulation)
        self._timestep = simulation.model.opt.timestep
        self._jacobian_steps = max(1, round(_JACOBIAN_HOLD / self._timestep))
        self._inertia_due = -math.inf
        # Where the spring pulls to. Only the one that the last command used is set.
        self._pose: Numbers | None = None
        self._joints: Array | None = None
        self._joint_axes = np.eye(len(simulation.parts.dofs))

    def run(self, command: Command) -> Period:
        period = self._simulation.run_period(self._actuate(command))
        self._torques.follow_with_set_points()
        return period

    def release(self) -> None:
        self._torques.release()
        self.drive.targets = np.array(self._simulation.set_points())
        self.drive.arm.robot.restart()

    def _actuate(self, command: Command) -> Iterator[None]:
        apply = self._torques.apply
        for first in range(0, self._simulation.steps, self._jacobian_steps):
            steps_left = self._simulation.steps - first
            steps = min(self._jacobian_steps, steps_left)
            self._set_law(command, steps * self._timestep, steps / steps_left)
            for _ in range(steps):
                apply()
                yield

    def _set_law(self, command: Command, seconds: float, share: float) -> None:
        """For the next `seconds`, in which the spring's end goes `share` of the way to a target."""
        joints = self._torques.positions()
        tip, jacobian = self.drive.kinematics.linearise(joints)
        now = self._simulation.data.time
        if now >= self._inertia_due:
            self._update_inertia(jacobian)
        is_cartesian = _is_cartesian(command)
        if is_cartesian:
            axes, masses = jacobian, self._tip_masses
            motion = self._move_pose(command, tip, seconds, share)
        else:
            axes, masses = self._joint_axes, self._joint_masses
            motion = self._move_joints(command, np.array(joints), seconds, share)
        stiffnesses = np.asarray(command.stiffness).tolist()
        if command.damping is None:
            dampings = self._default_damping(stiffnesses, masses)
        else:
            dampings = np.asarray(command.damping).tolist()

        # The force along each axis, as factors of its position, its velocity, the time and 1.
        factors: list[float] = []
        for stiffness, damping, position, error, change, velocity in zip(
            stiffnesses, dampings, axes.dot(joints).tolist(), *motion, strict=True
        ):
            rate = stiffness * change / seconds
            constant = stiffness * (position + error) + damping * velocity - rate * now
            factors += -stiffness, -damping, rate, constant
        forces = np.array(factors).reshape(-1, 4)
        by_joint = (forces[:, :2, np.newaxis] * axes[:, np.newaxis]).reshape(len(axes), -1)
        law = axes.T.dot(np.concatenate((by_joint, forces[:, 2:]), 1))
        if command.wrench is not None:
            law[:, -1] += np.dot(command.wrench, jacobian)
        if is_cartesian and self._null_space_damping is not None:
            law[:, len(joints) : -2] -= self._null_space_damping
        self._torques.set_law(law)

    def _move_pose(self, command: Command, tip: Numbers, seconds: float, share: float) -> Motion:
        """Along the tip's axes."""
        start = self._pose or tip
        if command.tcp_pose is None:
            change = (np.asarray(command.tcp_twist) * seconds).tolist()
        else:
            change = [share * each for each in _difference(command.tcp_pose.to_numbers(), start)]
        excess = max(
            math.hypot(*change[:3]) / (_MAX_SPEED * seconds),
            math.hypot(*change[3:]) / (_MAX_TURN_RATE * seconds),
        )
        if excess > 1:
            change = [each / excess for each in change]
        self._pose, self._joints = displaced(start, change), None
        to_tip, error = conjugate(tip[3:]), _difference(start, tip)
        error = rotate(to_tip, error[:3]) + rotate(to_tip, error[3:])
        step = rotate(to_tip, change[:3]) + rotate(to_tip, change[3:])
        return error, step, _AT_REST if command.tcp_pose else [each / seconds for each in step]

    def _move_joints(self, command: Command, joints: Array, seconds: float, share: float) -> Motion:
        start = joints if self._joints is None else self._joints
        if command.joint_positions is None:
            change = np.asarray(command.joint_velocities) * seconds
        else:
            change = share * (np.asarray(command.joint_positions) - start)
        limit = self._simulation.scene.max_joint_speed * seconds
        end = np.clip(start + change.clip(-limit, limit), *self._simulation.parts.ctrl_range.T)
        self._pose, self._joints = None, end
        velocity = (end - start) / seconds * (command.joint_positions is None)
        return (start - joints).tolist(), (end - start).tolist(), velocity.tolist()

    def _update_inertia(self, jacobian: Array) -> None:
        """Each axis's mass with the others held and with them free; the null space's damping."""
        self._inertia_due = self._simulation.data.time + _INERTIA_HOLD
        inertia = self._torques.inertia()
        inverse = np.linalg.inv(inertia)
        mobility = jacobian.dot(inverse).dot(jacobian.T)
        bounded = mobility + _MIN_MOBILITY
        self._joint_masses = _masses(inertia, inverse)
        self._tip_masses = _masses(np.linalg.inv(bounded), bounded)
        self._null_space_damping: Array | None = None
        if len(inertia) > 6:
            moving_tip = jacobian.T @ np.linalg.pinv(mobility, hermitian=True) @ jacobian
            self._null_space_damping = _NULL_SPACE_DECAY * (inertia - moving_tip)

    def _default_damping(self, stiffnesses: Numbers, masses: tuple[Numbers, Numbers]) -> Numbers:
        """Critical, but never so strong that all the axes together overshoot within one step."""
        most = 1.8 / (len(stiffnesses) * max(self._timestep, _DAMPING_STEP))
        return [
            min(2 * held * max(math.sqrt(stiffness / held), _MIN_FREQUENCY), most * free)
            for stiffness, held, free in zip(stiffnesses, *masses, strict=True)
        ]


def _masses(inertia: NDArray[Any], inverse: NDArray[Any]) -> tuple[Numbers, Numbers]:
    return inertia.diagonal().tolist(), [1 / each for each in inverse.diagonal().tolist()]


def _is_cartesian(command: Command) -> bool:
    return command.tcp_pose is not None or command.tcp_twist is not None


def _difference(end: Numbers, start: Numbers) -> tuple[float, ...]:
    """The shift and the rotation vector from one pose to another, in `world`."""
    return subtract(end[:3], start[:3]) + turn_between(start[3:], end[3:])
