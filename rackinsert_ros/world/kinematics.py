"""Forward and inverse kinematics of the arm in any scene."""

import functools
import math
from collections.abc import Sequence

import mujoco
import numpy as np
from numpy.typing import ArrayLike

from rackinsert_ros.pose import Array, Pose
from rackinsert_ros.vectors import Quaternion, clip, float_view, subtract, turn_between
from rackinsert_ros.world.board.draws import draw_trial
from rackinsert_ros.world.simulation import Simulation
from rackinsert_ros.world.suite import Suite

_MAX_ITERATIONS = 60
_LAST_STEP = 3e-4  # m or rad: Newton's step from an error this small leaves about 1e-7
_MAX_ERROR = 0.2  # that one step tries to remove


class Kinematics:
    """Between six joint positions and the pose, in `world`, of a point held at `grasp`."""

    def __init__(self, scene: Simulation, grasp: Pose) -> None:
        self._model, parts = _bare_arm(scene, grasp), scene.parts
        self._data = mujoco.MjData(self._model)
        self._order = [self._model.joint(str(joint)).id for joint in parts.joints]
        self._low, self._high = parts.ctrl_range.T.tolist()
        tcp = self._data.body("tcp")
        self._tcp, self._position, self._quaternion = tcp.id, tcp.xpos, tcp.xquat
        self._jacobian, self._normal = np.empty((2, 6, 6))
        self._linear, self._angular = self._jacobian[:3], self._jacobian[3:]
        self._error, self._gradient, self._step = np.empty((3, 6))
        self._qpos, self._errors = float_view(self._data.qpos), float_view(self._error)
        self._diagonal = float_view(self._normal.reshape(-1))[::7]

    @classmethod
    def ur5e(cls, grasp: Pose) -> "Kinematics":
        """For the built-in cell's arm. Pass `Task.grasp`."""
        return cls(_nominal_cell(), grasp)

    def forward(self, joint_positions: ArrayLike) -> Pose:
        turn = self._move(np.asarray(joint_positions, dtype=float).tolist())
        return Pose(self._position.tolist(), turn)

    def inverse(self, pose: Pose, near: ArrayLike) -> Array:
        """The solution that damped least squares finds from `near`, within the joints' range.

        For a pose out of reach it is the closest found; compare `forward` of it to tell.
        """
        joints = np.asarray(near, dtype=float).tolist()
        position, quaternion = pose.position.tolist(), pose.quaternion.tolist()
        for _ in range(_MAX_ITERATIONS):
            turn = turn_between(self._move(joints), quaternion)
            error: Sequence[float] = subtract(position, self._position.tolist()) + turn
            size = math.hypot(*error)
            if size > _MAX_ERROR:
                error, size = [each * _MAX_ERROR / size for each in error], _MAX_ERROR
            step = self._solve(error, damping=0.1 * size * size + 1e-9)
            moved = [self._qpos[index] + step[index] for index in self._order]
            joints = clip(moved, self._low, self._high)
            if size < _LAST_STEP:
                break
        return np.array(joints)

    def _move(self, joint_positions: Sequence[float]) -> Quaternion:
        """Gives the point's quaternion, and leaves its position in `_position`."""
        for index, value in zip(self._order, joint_positions, strict=True):
            self._qpos[index] = value
        mujoco.mj_kinematics(self._model, self._data)
        w, x, y, z = self._quaternion.tolist()
        return x, y, z, w

    def _solve(self, error: Sequence[float], damping: float) -> list[float]:
        """The change in `_qpos`, as of the last `_move`, that moves the point by `error`."""
        mujoco.mj_comPos(self._model, self._data)
        mujoco.mj_jacBody(self._model, self._data, self._linear, self._angular, self._tcp)
        mujoco.mju_mulMatTMat(self._normal, self._jacobian, self._jacobian)
        for index, value in enumerate(error):
            self._errors[index] = value
            self._diagonal[index] += damping
        mujoco.mju_cholFactor(self._normal, 0)
        mujoco.mju_mulMatTVec(self._gradient, self._jacobian, self._error)
        mujoco.mju_cholSolve(self._step, self._normal, self._gradient)
        return self._step.tolist()


def _bare_arm(scene: Simulation, grasp: Pose) -> mujoco.MjModel:
    """The arm's joints, named by their ids, and a body `tcp`. It is far quicker than the scene."""
    model, data, parts = scene.model, scene.data, scene.parts
    spec = mujoco.MjSpec()
    spec.compiler.degree = False
    spec.compiler.boundmass = spec.compiler.boundinertia = 1
    spec.memory = 1 << 16
    last = spec.worldbody
    for joint in sorted(parts.joints):  # a parent's joints come before its children's
        if model.jnt_bodyid[joint] in parts.carriers:
            link = last = last.add_body()
        else:
            link = spec.worldbody.add_body()
        link.add_joint(
            name=str(joint),
            type=mujoco.mjtJoint(model.jnt_type[joint]),
            pos=data.xanchor[joint],
            axis=data.xaxis[joint],
            ref=data.qpos[model.jnt_qposadr[joint]],
        )
    tcp = scene.site_pose(parts.wrist) @ grasp
    last.add_body(name="tcp", pos=tcp.position, quat=np.roll(tcp.quaternion, 1))
    return spec.compile()


@functools.cache
def _nominal_cell() -> Simulation:
    return Simulation(Suite(), draw_trial(Suite(), 0))
