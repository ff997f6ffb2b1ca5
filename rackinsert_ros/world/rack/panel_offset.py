"""Finds where the panel must stand for a user's arm, which may be larger or smaller than ours."""

import itertools
import math
from collections.abc import Sequence

import mujoco

from rackinsert_ros.pose import Pose
from rackinsert_ros.world.parts import Parts
from rackinsert_ros.world.rack.draws import NO_OFFSET, Offset, moved, panel_pose
from rackinsert_ros.world.rack.settings import PanelRanges
from rackinsert_ros.world.rack.start_pose import reaching_postures

_OFFSETS = sorted(
    itertools.product((0.0, 0.1, -0.1, 0.2, -0.2), (0.0, 0.1, -0.1, 0.2, -0.2), (0.0, 0.1, 0.2)),
    key=lambda offset: math.hypot(*offset),
)
# The extremes of the shipped suites: a tilt, a shift of the panel, and the tip's depths.
_TILTS = (0.0, math.pi / 4, math.pi / 2)
_SHIFTS = ((-0.06, 0.0, -0.06), (0.06, 0.1, 0.06), (-0.06, 0.0, 0.06), (0.06, -0.1, -0.06))
_DEPTHS = (-0.1, 0.02)


def fit_panel(model: mujoco.MjModel, parts: Parts, grasp: Pose, home: Sequence[float]) -> Offset:
    """The smallest offset at which the arm reaches every extreme; no offset if there is none."""
    data = mujoco.MjData(model)
    extremes = [
        panel_pose(PanelRanges(), shift, tilt, yaw=0.0, roll=0.0)
        for tilt, shift in itertools.product(_TILTS, _SHIFTS)
    ]

    def reaches(panel: Pose) -> bool:
        path = [panel @ Pose((0, 0, depth)) for depth in _DEPTHS]
        return next(reaching_postures(model, data, parts, grasp, home, path), None) is not None

    for offset in _OFFSETS:
        if all(reaches(moved(panel, offset)) for panel in extremes):
            return offset
    return NO_OFFSET
