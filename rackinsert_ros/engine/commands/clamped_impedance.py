"""`Command.wrench_limit`: an impedance that saturates, as that of AIC's controller does.

    torque = J' clamp(K error - D velocity + wrench)

The spring pulls to the target itself, with no speed limit, since the clamp and the damper give
one. The law is evaluated before every physics step, with J and the gains held for up to 20 ms.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

from rackinsert_ros.contract import Command, Task
from rackinsert_ros.engine.commands.impedance import Impedance
from rackinsert_ros.engine.commands.kind import Drive
from rackinsert_ros.engine.commands.tcp_pose import TcpPose
from rackinsert_ros.engine.commands.values import ControllerError, as_array, vector
from rackinsert_ros.pose import Array, Pose
from rackinsert_ros.spatial import both_axes, jacobian_at, pose_error


class ClampedImpedance(Impedance):
    @staticmethod
    def applies(command: Command) -> bool:
        return command.wrench_limit is not None or command.compliance_center is not None

    @staticmethod
    def check(command: Command, task: Task) -> dict[str, Any]:
        for name in ("wrench_limit", "tcp_pose", "stiffness", "damping"):
            if getattr(command, name) is None:
                raise ControllerError(f"an impedance with a limit or a centre needs {name} too")
        values = TcpPose.check(command, task)
        values["stiffness"] = _matrix("stiffness", command.stiffness)
        values["damping"] = _matrix("damping", command.damping)
        values["wrench_limit"] = limit = vector("wrench_limit", command.wrench_limit, 6)
        if limit.min() < 0:
            raise ControllerError(f"wrench_limit must not be negative: {limit.tolist()}")
        for name, size in (("wrench", 6), ("compliance_center", 3)):
            if getattr(command, name) is not None:
                values[name] = vector(name, getattr(command, name), size)
        return values

    def __init__(self, drive: Drive) -> None:
        super().__init__(drive)
        self._dofs = drive.simulation.parts.dofs
        self._velocities = drive.simulation.data.qvel
        self._constant_law = np.zeros((len(self._dofs), 2 * len(self._dofs) + 2))

    def _actuate(self, command: Command) -> Iterator[None]:
        highest = np.asarray(command.wrench_limit)
        lowest = -highest
        for step in range(self._simulation.steps):
            joints = self._torques.positions()
            if step % self._jacobian_steps == 0:
                jacobian, law = self._linear_law(command, np.array(joints))
            wrench = law.dot([*joints, *self._velocities[self._dofs].tolist(), 1.0])
            clamped = np.minimum(np.maximum(wrench, lowest), highest)
            self._constant_law[:, -1] = clamped.dot(jacobian)
            self._torques.set_law(self._constant_law)
            self._torques.apply()
            yield

    def _linear_law(self, command: Command, joints: Array) -> tuple[Array, Array]:
        """The centre's Jacobian, and the matrix from (*positions, *velocities, 1) to the wrench."""
        assert command.tcp_pose is not None
        tip = self.drive.kinematics.forward(joints)
        offset = Pose() if command.compliance_center is None else Pose(command.compliance_center)
        centre = tip @ offset
        jacobian = jacobian_at(
            self.drive.kinematics.jacobian(joints), centre.position - tip.position
        )
        to_world = both_axes(tip.rotation)
        stiffness = to_world @ np.asarray(command.stiffness).reshape(6, 6) @ to_world.T
        damping = to_world @ np.asarray(command.damping).reshape(6, 6) @ to_world.T
        constant = stiffness @ (pose_error(command.tcp_pose @ offset, centre) + jacobian @ joints)
        if command.wrench is not None:
            constant += to_world @ np.asarray(command.wrench)
        return jacobian, np.column_stack((-stiffness @ jacobian, -damping @ jacobian, constant))


def _matrix(name: str, given: Any) -> Array:
    """Row by row, as a run folder keeps it. Six values are its diagonal."""
    wanted = "6 numbers, or a 6 x 6 matrix"
    values = as_array(name, given, wanted)
    if values.shape not in ((6,), (36,), (6, 6)):
        raise ControllerError(f"{name} must be {wanted}, not of shape {values.shape}")
    rows = vector(name, np.diag(values).ravel() if values.size == 6 else values.ravel(), 36)
    if rows[::7].min() < -1e-9:  # which allows for rounding in a matrix that was rotated
        raise ControllerError(f"{name} must not be negative on its diagonal: {rows[::7].tolist()}")
    return rows
