"""Drives the arm's joints by torque, in place of their position servos."""

import mujoco
import numpy as np

from rackinsert_ros.pose import Array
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
        self._low, self._high = _torque_limits(simulation)
        self._qpos, self._applied = data.qpos, data.qfrc_applied
        # The law is a matrix, which multiplies MuJoCo's time, qpos and qvel, and a last entry of 1.
        self._inputs = np.ones(2 + model.nq + model.nv)
        self._state = self._inputs[:-1]
        self._law = np.zeros((len(parts.dofs), len(self._inputs)))
        self._position_columns = 1 + parts.qpos
        self._velocity_columns = 1 + model.nq + parts.dofs
        self._torques = np.zeros(len(parts.dofs))

    def positions(self) -> Array:
        """The joints' true positions, which a drive's own control loop has."""
        return self._qpos[self._parts.qpos]

    def inertia(self) -> Array:
        """The arm's part of the mass matrix."""
        matrix = np.empty((self._model.nv, self._model.nv))
        mujoco.mj_fullM(self._model, self._data, matrix)
        return matrix[np.ix_(self._parts.dofs, self._parts.dofs)]

    def set_law(self, torque: Array, rate: Array, stiffness: Array, damping: Array) -> None:
        """From now on: torque + rate * time - stiffness @ displacement - damping @ velocity."""
        law = self._law
        law[:, 0] = rate
        law[:, self._position_columns] = -stiffness
        law[:, self._velocity_columns] = -damping
        law[:, -1] = torque - rate * self._data.time + stiffness @ self.positions()

    def apply(self) -> None:
        """Set the torques for the next physics step."""
        torques = self._torques
        mujoco.mj_getState(self._model, self._data, self._state, _STATE)
        np.dot(self._law, self._inputs, out=torques)
        np.minimum(torques, self._high, out=torques)
        np.maximum(torques, self._low, out=torques)
        self._applied[self._parts.dofs] = torques

    def follow_with_set_points(self) -> None:
        """Keep the idle servos' set points at the joints, so that they take over with no jolt."""
        self._data.ctrl[self._parts.ctrl] = self.positions()

    def release(self) -> None:
        """Turn the servos on again."""
        self._applied[self._parts.dofs] = 0
        self._model.actuator_gainprm[self._parts.actuators] = self._gains
        self._model.actuator_biasprm[self._parts.actuators] = self._biases


def _torque_limits(simulation: Simulation) -> tuple[Array, Array]:
    """The tighter of each actuator's force range and its joint's."""
    model, parts = simulation.model, simulation.parts
    unlimited = (-np.inf, np.inf)
    outputs = model.actuator_outadr[parts.actuators]
    of_actuators = np.where(
        model.actuator_forcelimited[outputs, np.newaxis],
        model.actuator_forcerange[outputs],
        unlimited,
    )
    of_joints = np.where(
        model.jnt_actfrclimited[parts.joints, np.newaxis],
        model.jnt_actfrcrange[parts.joints],
        unlimited,
    )
    low = np.maximum(of_actuators[:, 0], of_joints[:, 0])
    high = np.minimum(of_actuators[:, 1], of_joints[:, 1])
    return low, high
