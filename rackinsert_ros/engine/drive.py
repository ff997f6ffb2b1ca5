"""Hands a trial's commands to the kernels: as set points for the servos, or as an impedance."""

import functools
from collections import deque
from collections.abc import Callable

import numpy as np

from rackinsert_ros.contract import Command
from rackinsert_ros.engine.arm import ConfiguredArm
from rackinsert_ros.engine.commands.checks import ControllerError
from rackinsert_ros.engine.kernels.command import COMMAND, JOINT_SPRING, OBSERVE, SERVO, TIP_SPRING
from rackinsert_ros.engine.kernels.state import State
from rackinsert_ros.pose import Array, Pose
from rackinsert_ros.world.kinematics import Kinematics
from rackinsert_ros.world.simulation import Simulation


class Drive:
    """One trial's way from a checked command to its arm.

    Args:
        command: the trial's `COMMAND`.
        simulation: the trial's, at its start.
        kinematics: for its nominal tip.
        arm: gives its `ConfiguredArm`, which a trial under an impedance alone never needs.
        latency: ticks from a command to its effect. Until then the arm holds still.
        is_real: whether the arm is hardware, which takes only positions and moves by itself.
    """

    def __init__(
        self,
        command: State,
        simulation: Simulation,
        kinematics: Kinematics,
        arm: Callable[[], ConfiguredArm],
        latency: int,
        is_real: bool,
    ) -> None:
        self._fields = {name: command.view(name) for name in COMMAND.names or ()}
        self._simulation = simulation
        self._kinematics = kinematics
        self._get_arm = arm
        self._targets = simulation.set_points()  # the latest, before limits
        self._in_flight = deque([Command(self._targets)] * latency)
        self._idle_servos: tuple[Array, Array] | None = None  # their gains and biases
        self._is_real = is_real

    @functools.cached_property
    def _arm(self) -> ConfiguredArm:
        return self._get_arm()

    def send(self, request: Command) -> None:
        """Make the command that is due ready for the next tick.

        Raises:
            ControllerError: the arm cannot follow it.
            SafetyError: hardware has stopped.
        """
        self._in_flight.append(request)
        command = self._in_flight.popleft()
        if command.gripper is not None:
            self._simulation.set_gripper(closed=command.gripper)
        if command.stiffness is None:
            self._send_positions(command)
        else:
            self._send_impedance(command)

    def _send_positions(self, command: Command) -> None:
        if self._idle_servos:
            self._wake_servos()
        self._targets = self._joint_targets(command)
        self._arm.move(self._targets.tolist())
        self._fields["kind"][0] = OBSERVE if self._is_real else SERVO

    def _joint_targets(self, command: Command) -> Array:
        if command.joint_positions is not None:
            return np.asarray(command.joint_positions)
        if command.tcp_pose is not None:
            return self._kinematics.inverse(command.tcp_pose, near=self._targets)
        # A velocity moves the targets on as they were limited, so not beyond a joint's range.
        limited = self._simulation.set_points()
        period = self._simulation.scene.control_period
        if command.joint_velocities is not None:
            return limited + np.asarray(command.joint_velocities) * period
        shift, turn = np.reshape(np.asarray(command.tcp_twist), (2, 3)) * period
        tip = self._kinematics.forward(limited)
        turned = Pose.from_rotation_vector((0, 0, 0), turn) @ tip
        return self._kinematics.inverse(Pose(tip.position + shift, turned.quaternion), near=limited)

    def _send_impedance(self, command: Command) -> None:
        if self._is_real:
            raise ControllerError(
                "this hardware takes only positions, so it cannot follow a command with stiffness; "
                "leave that out, and yield to the wrench in the controller"
            )
        if not self._idle_servos:
            self._rest_servos()
        fields = self._fields
        is_cartesian = command.tcp_pose is not None or command.tcp_twist is not None
        is_velocity = command.tcp_twist is not None or command.joint_velocities is not None
        fields["kind"][0] = TIP_SPRING if is_cartesian else JOINT_SPRING
        fields["is_velocity"][0] = is_velocity
        fields["has_damping"][0] = command.damping is not None
        fields["has_limit"][0] = command.wrench_limit is not None
        if command.tcp_pose is not None:
            fields["target"][:3] = command.tcp_pose.position
            fields["target"][3:7] = command.tcp_pose.quaternion
        for target in (command.tcp_twist, command.joint_positions, command.joint_velocities):
            if target is not None:
                fields["target"][: np.size(target)] = target
        for name in ("stiffness", "damping", "wrench_limit"):
            values = getattr(command, name)
            if values is not None:
                fields[name][: len(values)] = values
        for name in ("wrench", "compliance_center"):
            values = getattr(command, name)
            fields[name][:] = 0.0 if values is None else values

    def _rest_servos(self) -> None:
        model = self._simulation.model
        servos = self._simulation.parts.actuators
        self._idle_servos = model.actuator_gainprm[servos], model.actuator_biasprm[servos]
        model.actuator_gainprm[servos] = 0
        model.actuator_biasprm[servos] = 0

    def _wake_servos(self) -> None:
        assert self._idle_servos is not None
        model = self._simulation.model
        servos = self._simulation.parts.actuators
        model.actuator_gainprm[servos], model.actuator_biasprm[servos] = self._idle_servos
        self._idle_servos = None
        self._targets = self._simulation.set_points()
        self._arm.robot.restart()
