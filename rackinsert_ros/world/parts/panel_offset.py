"""Finds where the panel must stand for a user's arm, which may be larger or smaller than ours."""

import itertools
import math

from rackinsert_ros.pose import Pose
from rackinsert_ros.world.parts.placement import Placement, panel_pose
from rackinsert_ros.world.parts.settings import PanelRanges
from rackinsert_ros.world.start_pose import GUESSES, StartSearch

_OFFSETS = sorted(
    itertools.product((0.0, 0.1, -0.1, 0.2, -0.2), (0.0, 0.1, -0.1, 0.2, -0.2), (0.0, 0.1, 0.2)),
    key=lambda offset: math.hypot(*offset),
)
# The extremes of the shipped suites: a tilt, a shift of the panel, and the tip's depths.
_TILTS = (0.0, math.pi / 4, math.pi / 2)
_SHIFTS = ((-0.06, 0.0, -0.06), (0.06, 0.1, 0.06), (-0.06, 0.0, 0.06), (0.06, -0.1, -0.06))
_EXTREMES = list(itertools.product(_TILTS, _SHIFTS))
_DEPTHS = (-0.1, 0.02)
_QUICK_GUESSES = 12  # every miss tries them all, and a small arm has hundreds of misses


def fit_panel(search: StartSearch) -> Placement:
    """The smallest offset at which the arm of `search` reaches every extreme, or else the most."""
    placements = [Placement(offset, is_fitted=True) for offset in _OFFSETS]
    for placement in placements:
        if not _count_misses(search, placement, GUESSES, at_most=1):
            return placement

    best = placements[0]
    fewest_misses = len(_EXTREMES)
    for placement in placements:
        misses = _count_misses(search, placement, _QUICK_GUESSES, at_most=fewest_misses)
        if misses < fewest_misses:
            best = placement
            fewest_misses = misses
    return best


def _count_misses(search: StartSearch, placement: Placement, guesses: int, at_most: int) -> int:
    misses = 0
    for tilt, shift in _EXTREMES:
        if misses == at_most:
            break
        panel = placement.place(panel_pose(PanelRanges(), shift, tilt, yaw=0.0, roll=0.0), tilt)
        if not search.reaches([panel @ Pose((0, 0, depth)) for depth in _DEPTHS], guesses):
            misses += 1
    return misses
