"""Finds where the arm starts. It is given the estimate alone, so it cannot give the truth away."""

import math
from collections.abc import Iterator, Sequence

import mujoco
import numpy as np

from rackinsert_ros.pose import Array, Pose
from rackinsert_ros.world.kinematics import Kinematics, describe_arm
from rackinsert_ros.world.parts import FIXTURE, PLUG, ROBOT, Parts

_GUESSES = 60
_SOLVED = 1e-5  # m and rad
_LIMIT_MARGIN = 0.15  # rad, that leaves a controller room to search
_MAX_ELBOW_DROP = 0.05  # m, of any later joint below the shoulder
_MIN_SINGULAR_VALUE = 0.08  # of the Jacobian


def find_start(
    model: mujoco.MjModel, parts: Parts, grasp: Pose, home: Sequence[float], path: Sequence[Pose]
) -> Array | None:
    """Joint positions for the tip's first pose in `path`, from which it can reach the others.

    All keep clear of joint limits and singularities. None if the arm has no such posture.
    """
    data = mujoco.MjData(model)
    for start in reaching_postures(model, data, parts, grasp, home, path):
        data.qpos[parts.qpos] = start
        mujoco.mj_kinematics(model, data)
        mujoco.mj_collision(model, data)
        pairs = np.sort(parts.roles[data.contact.geom]).tolist()
        if [ROBOT, FIXTURE] not in pairs and [PLUG, FIXTURE] not in pairs:
            return start
    return None


def reaching_postures(
    model: mujoco.MjModel,
    data: mujoco.MjData,
    parts: Parts,
    grasp: Pose,
    home: Sequence[float],
    path: Sequence[Pose],
) -> Iterator[Array]:
    """The candidates for `find_start`, whatever they touch. Each has its elbow up."""
    mujoco.mj_kinematics(model, data)
    kinematics = Kinematics(describe_arm(model, data, parts), grasp)
    low, high = parts.joint_range.T
    for guess in _guesses(home, low, high):
        postures = []
        for pose in path:
            guess = kinematics.inverse(pose, near=guess)
            error = pose.inverse() @ kinematics.forward(guess)
            if (
                math.hypot(*error.position, *error.rotation_vector) > _SOLVED
                or np.minimum(guess - low, high - guess).min() < _LIMIT_MARGIN
                or np.linalg.svd(kinematics.jacobian(guess))[1].min() < _MIN_SINGULAR_VALUE
            ):
                break
            postures.append(guess)
        else:
            data.qpos[parts.qpos] = postures[0]
            mujoco.mj_kinematics(model, data)
            heights = data.xanchor[parts.joints, 2]
            if heights[2:].min() > heights[1] - _MAX_ELBOW_DROP:
                yield postures[0]


def _guesses(home: Sequence[float], low: Array, high: Array) -> Iterator[Array]:
    """`home`, and then postures ever further from it. They are the same for every trial."""
    rng = np.random.default_rng(0)
    for count in range(_GUESSES):
        spread = min(count / 10, 1) * math.pi
        yield np.clip(home + rng.uniform(-spread, spread, len(home)), low, high)
