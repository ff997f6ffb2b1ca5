"""The cable, from an anchor to the plug's rear. It is taut, or else a rod that hangs.

A taut one is only a force and a moment. A rod swings and collides, and takes longer to simulate
than all the rest of a cell.
"""

import math
from dataclasses import dataclass

import mujoco
import numpy as np

from rackinsert_ros.pose import Array, Pose
from rackinsert_ros.world.draws import Draws
from rackinsert_ros.world.models import names_of
from rackinsert_ros.world.parts.settings import CableRanges

TAUT_SITES = ("cable/plug", "cable/anchor")
EXIT = (0.022, -0.014)  # m; where a taut cable leaves the fingers: sideways, and from the rear

ROD_SITES = ("cable/lead", "cable/end")  # on the plug, for the last two vertices
RADIUS = 0.002  # m, as in AIC
_VERTICES = 13
_LENGTH = 0.66  # m
_MASS_PER_METRE = 0.05  # kg, as in AIC
VERTEX_MASS = _LENGTH * _MASS_PER_METRE / _VERTICES
_SEGMENT = _LENGTH / (_VERTICES - 1)
_LEAVES_PLUG = np.array((0.94, 0.0, -0.34))  # out between the fingers, and under the palm


@dataclass(frozen=True, eq=False)
class Cable:
    """One trial's."""

    kind: str  # taut or rod
    pull: float  # N, of a taut one at the start
    stiffness: float  # N m^2, in bending
    side: int  # of the plug, along its x, on which the cable leaves: -1 or 1
    anchor: Array  # its far end, in `world`

    @property
    def youngs_modulus(self) -> float:
        """Of a solid rod with this bending stiffness, in Pa."""
        return self.stiffness / (math.pi * RADIUS**4 / 4)

    @property
    def lead(self) -> Array:
        """A rod's last vertex but one, in the frame of the plug's rear."""
        return _SEGMENT * _LEAVES_PLUG * (self.side, 1, 1)

    def rod_shape(self, plug_rear: Pose) -> Array:
        """The vertices of a rod at rest, from the anchor to the plug at this pose in `world`."""
        towards = (plug_rear.position - self.anchor) * (1, 1, 0)
        behind = self.anchor - _SEGMENT * towards / np.linalg.norm(towards)
        lead = (plug_rear @ Pose(self.lead)).position
        return _hanging(behind, self.anchor, lead, plug_rear.position)


def draw_cable(ranges: CableRanges, draws: Draws, anchor: Array, side: int) -> Cable:
    """`anchor` is in `world`, and `side` as in `Cable`."""
    pull = draws.between("cable_pull", *ranges.pull) if ranges.kind == "taut" else 0.0
    stiffness = draws.between("cable_stiffness", *ranges.stiffness)
    return Cable(ranges.kind, pull, stiffness, side, anchor)


def drape_rod(model: mujoco.MjModel, data: mujoco.MjData) -> None:
    """Let the scene's rod, if it has one of ours, hang from where the plug is in `data.qpos`."""
    sites = names_of(model, "site")
    if not sites.keys() >= set(ROD_SITES):
        return
    mujoco.mj_fwdKinematics(model, data)
    ends = data.site_xpos[[sites[name] for name in ROD_SITES]]
    shape = _hanging(*data.flexvert_xpos[:2], *ends)
    for body, point in zip(model.flex_vertbodyid[2:], shape[2:], strict=True):
        start = model.jnt_qposadr[model.body_jntadr[body]]
        data.qpos[start : start + 3] = point - model.body_pos[body]
    mujoco.mj_kinematics(model, data)


def _hanging(first: Array, start: Array, end: Array, last: Array) -> Array:
    """All vertices, given the first two and the last two. The curve between them sags."""
    t = np.linspace(0, 1, 65)[:, np.newaxis]
    taut = (
        (1 - t) ** 3 * start
        + 3 * (1 - t) ** 2 * t * (2 * start - first)
        + 3 * (1 - t) * t**2 * (2 * end - last)
        + t**3 * end
    )
    sags = np.linspace(0, _LENGTH / 2, 34)
    droop = 4 * t * (1 - t) * np.array((0, 0, -1.0))
    lengths = _distances(taut + sags[:, np.newaxis, np.newaxis] * droop)[:, -1]
    sag = np.interp(_LENGTH - 2 * _SEGMENT, np.maximum.accumulate(lengths), sags)
    curve = taut + sag * droop
    distances = _distances(curve)
    even = np.linspace(0, distances[-1], _VERTICES - 2)
    free = np.column_stack([np.interp(even, distances, axis) for axis in curve.T])
    return np.vstack((first, free, last))


def _distances(curves: Array) -> Array:
    """Arc length up to each point."""
    steps = np.diff(curves, axis=-2, prepend=curves[..., :1, :])
    return np.linalg.norm(steps, axis=-1).cumsum(axis=-1)
