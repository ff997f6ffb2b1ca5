"""Measures a port's opening in a user's scene, which does not say how wide it is."""

import copy

import mujoco
import numpy as np

from rackinsert_ros.frames import Port
from rackinsert_ros.world.scene_parts import FIXTURE, Parts, colliding_geoms

_DIRECTIONS = 32
_DEPTHS = (0.1, 0.3, 0.5, 0.7, 0.9)  # shares of the port's depth
_NO_WALL = 1e3  # m


def measure_opening(
    scene: mujoco.MjModel, data: mujoco.MjData, parts: Parts, port: Port
) -> list[list[float]]:
    """From the port's axis to its walls, as vectors in the frame of the mouth's site.

    They go evenly round the axis, and each is the longest at any depth.
    """
    model = copy.copy(scene)
    is_wall = colliding_geoms(model) & (parts.roles[:-1] == FIXTURE)
    model.geom_rgba[:, 3] = is_wall  # rays pass through what is invisible
    model.geom_matid[:] = -1
    axis = port.bottom - port.mouth.position
    turn = np.empty(4)
    mujoco.mju_quatZ2Vec(turn, axis)
    starts = [port.mouth.position + share * axis for share in _DEPTHS]
    vectors = []
    for angle in np.linspace(0, 2 * np.pi, _DIRECTIONS, endpoint=False):
        direction = np.empty(3)
        mujoco.mju_rotVecQuat(direction, np.array((np.cos(angle), np.sin(angle), 0)), turn)
        distance = max(
            mujoco.mj_ray(model, data, start, direction, None, True, -1, None) for start in starts
        )
        reach = direction * (distance if distance > 0 else _NO_WALL)
        vectors.append((reach @ port.mouth.rotation).tolist())
    return vectors
