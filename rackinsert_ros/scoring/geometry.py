"""Where the plug's tip is, relative to a port."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rackinsert_ros.pose import Array, Pose


@dataclass(frozen=True)
class Geometry:
    socket_depth: float
    axial_depth: float  # past the mouth; negative outside
    lateral_error: float
    plug_port_distance: float
    angle: float | None = None  # between plug and port, roll included, if the scene has one


def offsets(tip: Array, mouth: Array, bottom: Array) -> tuple[Array, Array, Array, Array]:
    """The first four fields of `Geometry`, for points of shape (3,) or (n, 3)."""
    offset = tip - mouth
    socket_depth = np.linalg.norm(bottom - mouth, axis=-1)
    axis = (bottom - mouth) / socket_depth[..., np.newaxis]
    axial = (offset * axis).sum(axis=-1)
    lateral = np.linalg.norm(offset - axial[..., np.newaxis] * axis, axis=-1)
    return socket_depth, axial, lateral, np.linalg.norm(offset, axis=-1)


def measure(tip: Pose, mouth: Pose, bottom: Array, oriented: bool) -> Geometry:
    depth, axial, lateral, distance = map(float, offsets(tip.position, mouth.position, bottom))
    angle = math.hypot(*(mouth.inverse() @ tip).rotation_vector) if oriented else None
    return Geometry(depth, axial, lateral, distance, angle)


def in_opening(tip: Pose, mouth: Pose, bottom: Array, opening: Sequence[Sequence[float]]) -> bool:
    """Whether the tip is within the walls, which `TrialInfo.opening` gives. True without any."""
    if not len(opening):
        return True
    walls = np.asarray(opening)
    reach = np.linalg.norm(walls, axis=1)
    axis = (bottom - mouth.position) @ mouth.rotation
    offset = (tip.position - mouth.position) @ mouth.rotation
    offset -= axis * (offset @ axis) / (axis @ axis)
    nearest_two = np.argsort(walls @ offset / reach)[-2:]
    return bool(np.linalg.norm(offset) <= reach[nearest_two].max())
