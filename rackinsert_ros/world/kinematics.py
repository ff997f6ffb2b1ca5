"""Forward and inverse kinematics of the arm in any scene."""

import functools
import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import mujoco
import numpy as np
from numpy.typing import ArrayLike

from rackinsert_ros.contract import Task
from rackinsert_ros.pose import Array, Pose
from rackinsert_ros.vectors import Quaternion, clip, float_view, subtract, turn_between
from rackinsert_ros.world.parts.arm import arm_model
from rackinsert_ros.world.parts.arm_file import shipped_arm

_MAX_ITERATIONS = 60
_LAST_STEP = 3e-4  # m or rad: Newton's step from an error this small leaves about 1e-7
_MAX_ERROR = 0.2  # that one step tries to remove


class BareArm(NamedTuple):
    """A MuJoCo model of the joints alone, for the engine's kernels."""

    model: mujoco.MjModel
    data: mujoco.MjData
    order: list[int]  # where each of the task's joints is in `qpos`
    tip: int  # a body


class Kinematics:
    """Between an arm's joint positions and the pose, in `world`, of the plug's nominal tip."""

    def __init__(self, arm: Mapping[str, Any], grasp: Pose) -> None:
        """Use `of` or `ur5e`. `arm` is from `describe_arm`, and `grasp` is the tip in `tool0`."""
        self._model, joints = _bare_arm(arm, grasp), arm["joints"]
        count = len(joints)
        self._data = mujoco.MjData(self._model)
        self._order = [self._model.joint(str(joint["id"])).id for joint in joints]
        self._low = [-math.inf if each["low"] is None else each["low"] for each in joints]
        self._high = [math.inf if each["high"] is None else each["high"] for each in joints]
        tcp = self._data.body("tcp")
        self._tcp, self._position, self._quaternion = tcp.id, tcp.xpos, tcp.xquat
        self._jacobian, self._normal = np.empty((6, count)), np.empty((count, count))
        self._linear, self._angular = self._jacobian[:3], self._jacobian[3:]
        self.bare_arm = BareArm(self._model, self._data, self._order, tcp.id)
        self._error = np.empty(6)
        self._gradient, self._step = np.empty((2, count))
        self._qpos, self._errors = float_view(self._data.qpos), float_view(self._error)
        self._diagonal = float_view(self._normal.reshape(-1))[:: count + 1]

    @classmethod
    def of(cls, task: Task) -> "Kinematics":
        """For the arm of any task. Raises `ValueError` for a task that was made without one."""
        if not task.arm:
            raise ValueError("this Task does not describe its arm; use Kinematics.ur5e(task.grasp)")
        return cls(task.arm, task.grasp)

    @classmethod
    def ur5e(cls, grasp: Pose) -> "Kinematics":
        """For a UR5e at the origin of `world`. Pass `Task.grasp`."""
        return cls(_ur5e(), grasp)

    @property
    def joint_range(self) -> tuple[Array, Array]:
        """The lowest and the highest positions that a command may ask for. Some may be infinite."""
        return np.array(self._low), np.array(self._high)

    def jacobian(self, joint_positions: ArrayLike) -> Array:
        """The 6 x n matrix from joint velocities to the tip's twist, as in `Command.tcp_twist`."""
        self._move(np.asarray(joint_positions, dtype=float).tolist())
        self._update_jacobian()
        return self._jacobian[:, self._order]

    def forward(self, joint_positions: ArrayLike) -> Pose:
        """The tip's pose. The positions are in rad or m, in the order of `Task.joint_names`."""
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

    def _update_jacobian(self) -> None:
        mujoco.mj_comPos(self._model, self._data)
        mujoco.mj_jacBody(self._model, self._data, self._linear, self._angular, self._tcp)

    def _solve(self, error: Sequence[float], damping: float) -> list[float]:
        """The change in `_qpos`, as of the last `_move`, that moves the point by `error`."""
        self._update_jacobian()
        mujoco.mju_mulMatTMat(self._normal, self._jacobian, self._jacobian)
        for index, value in enumerate(error):
            self._errors[index] = value
        for index in self._order:
            self._diagonal[index] += damping
        mujoco.mju_cholFactor(self._normal, 0)
        mujoco.mju_mulMatTVec(self._gradient, self._jacobian, self._error)
        mujoco.mju_cholSolve(self._step, self._normal, self._gradient)
        return self._step.tolist()


def _bare_arm(arm: Mapping[str, Any], grasp: Pose) -> mujoco.MjModel:
    """The arm's joints, named by their ids, and a body `tcp`. It is far quicker than the scene."""
    spec = mujoco.MjSpec()
    spec.compiler.degree = False
    spec.compiler.boundmass = spec.compiler.boundinertia = 1
    spec.memory = 1 << 16
    last = spec.worldbody
    # A parent's joints come before its children's.
    for joint in sorted(arm["joints"], key=lambda each: each["id"]):
        if joint["moves_wrist"]:
            link = last = last.add_body()
        else:
            link = spec.worldbody.add_body()
        link.add_joint(
            name=str(joint["id"]),
            type=mujoco.mjtJoint(joint["type"]),
            pos=joint["anchor"],
            axis=joint["axis"],
            ref=joint["position"],
        )
    tcp = Pose(**arm["wrist"]) @ grasp
    last.add_body(name="tcp", pos=tcp.position, quat=np.roll(tcp.quaternion, 1))
    return spec.compile()


@functools.cache
def _ur5e() -> dict[str, Any]:
    return arm_model(shipped_arm("ur5e")).geometry
