"""Finds the collision shapes that reach below an arm's foot whatever its joints do."""

import math

import mujoco
import numpy as np

_POSTURES = 200
_GRAZE = 0.0005  # m above the table, within which a shape may touch it by rounding


def geoms_in_the_table(arm: mujoco.MjSpec, joints: list[int]) -> set[int]:
    """The geoms that overlap the table's plane in each of many random postures.

    A capsule round a first link often does. The real link does not, so that is no collision.

    Args:
        arm: An arm on the plane z = 0. Its solid geoms have `contype` 1 and `conaffinity` 0.
        joints: The ids of its joints up to the flange.

    Returns:
        Indices into `arm.geoms`.
    """
    spec = arm.copy()
    # As the last body, it leaves the arm's geoms their ids.
    table = spec.worldbody.add_body().add_geom(
        type=mujoco.mjtGeom.mjGEOM_PLANE,
        pos=(0, 0, _GRAZE),
        size=(0, 0, 1),
        contype=0,
        conaffinity=1,
    )
    model = spec.compile()
    model.opt.disableflags = 0
    data = mujoco.MjData(model)
    is_limited = model.jnt_limited[joints, np.newaxis]
    low, high = np.where(is_limited, model.jnt_range[joints], (-math.pi, math.pi)).T

    rng = np.random.default_rng(0)
    overlapping = set(range(model.ngeom)) - {table.id}
    for _ in range(_POSTURES):
        data.qpos[model.jnt_qposadr[joints]] = rng.uniform(low, high)
        mujoco.mj_kinematics(model, data)
        mujoco.mj_collision(model, data)
        overlapping &= set(data.contact.geom.ravel().tolist())
    return overlapping
