"""Drives the arm's joints by torque, in place of their position servos."""

from collections.abc import Sequence

import mujoco
import numpy as np

from rackinsert_ros.pose import Array
from rackinsert_ros.vectors import float_view
from rackinsert_ros.world.simulation import Simulation

_STATE = (
    int(mujoco.mjtState.mjSTATE_TIME)
    | int(mujoco.mjtState.mjSTATE_QPOS)
    | int(mujoco.mjtState.mjSTATE_QVEL)
)


class TorqueDrive:
    """Making one turns the servos off, until `release`."""

    def __init__(self, simulation: Simulation) -> None:
        self._model, self._data = model, data = simulation.model, simulation.data
        self._parts = parts = simulation.parts
        self._gains = model.actuator_gainprm[parts.actuators]
        self._biases = model.actuator_biasprm[parts.actuators]
        model.actuator_gainprm[parts.actuators] = 0
        model.actuator_biasprm[parts.actuators] = 0
        self._drives = list(zip(parts.dofs.tolist(), *_torque_limits(simulation), strict=True))
        self._qpos, self._ctrl = float_view(data.qpos), float_view(data.ctrl)
        self._applied = float_view(data.qfrc_applied)
        self._addresses, self._controls = parts.qpos.tolist(), parts.ctrl.tolist()
        # The law is a matrix, which multiplies MuJoCo's time, qpos and qvel, and a last entry of 1.
        self._inputs = np.ones(2 + model.nq + model.nv)
        self._state = self._inputs[:-1]
        self._law = np.zeros((len(parts.dofs), len(self._inputs)))
        columns = np.concatenate((1 + parts.qpos, 1 + model.nq + parts.dofs, (0, -1)))
        self._from_inputs = np.eye(len(self._inputs))[columns]

    def positions(self) -> list[float]:
        """The joints' true positions, which a drive's own control loop has."""
        return [self._qpos[address] for address in self._addresses]

    def inertia(self) -> Array:
        """The arm's part of the mass matrix."""
        matrix = np.empty((self._model.nv, self._model.nv))
        mujoco.mj_fullM(self._model, self._data, matrix)
        return matrix.take(self._parts.dofs, 0).take(self._parts.dofs, 1)

    def set_law(self, law: Array) -> None:
        """From now on the torques are `law @ (*positions, *velocities, time, 1)`."""
        law.dot(self._from_inputs, self._law)

    def apply(self) -> None:
        """Set the torques for the next physics step."""
        mujoco.mj_getState(self._model, self._data, self._state, _STATE)
        applied, torques = self._applied, self._law.dot(self._inputs).tolist()
        for torque, (dof, low, high) in zip(torques, self._drives):  # noqa: B905
            applied[dof] = low if torque < low else high if torque > high else torque

    def follow_with_set_points(self) -> None:
        """Keep the idle servos' set points at the joints, so that they take over with no jolt."""
        for control, position in zip(self._controls, self.positions(), strict=True):
            self._ctrl[control] = position

    def release(self) -> None:
        """Turn the servos on again."""
        self._data.qfrc_applied[self._parts.dofs] = 0
        self._model.actuator_gainprm[self._parts.actuators] = self._gains
        self._model.actuator_biasprm[self._parts.actuators] = self._biases


def _torque_limits(simulation: Simulation) -> tuple[Sequence[float], Sequence[float]]:
    """The tighter of each actuator's force range and its joint's."""
    model, parts = simulation.model, simulation.parts
    unlimited = (-np.inf, np.inf)
    of_actuators = np.where(
        model.actuator_forcelimited[parts.actuators, np.newaxis],
        model.actuator_forcerange[parts.actuators],
        unlimited,
    )
    of_joints = np.where(
        model.jnt_actfrclimited[parts.joints, np.newaxis],
        model.jnt_actfrcrange[parts.joints],
        unlimited,
    )
    low = np.maximum(of_actuators[:, 0], of_joints[:, 0])
    high = np.minimum(of_actuators[:, 1], of_joints[:, 1])
    return low.tolist(), high.tolist()
