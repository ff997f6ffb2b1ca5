"""The one test of whether a plug is inserted."""

import math
from collections.abc import Sequence
from typing import Literal

from rackinsert_ros.scoring.geometry import Geometry
from rackinsert_ros.scoring.profile import Profile

Seating = Literal["inserted", "partial", "missed", "wrong_port"]


def seating_in(
    port: Geometry, profile: Profile, is_within_walls: bool = True, is_seated: bool | None = None
) -> Seating:
    """How the plug lies in one port.

    Args:
        port: where the tip is, relative to that port.
        profile: has the tolerances.
        is_within_walls: false if the tip is known to have gone past the opening, or through a wall.
        is_seated: what the connector's latch says. None if it has nothing that could say.
    """
    if not is_within_walls:
        return "missed"
    if is_seated:
        return "inserted"
    if not _is_aligned(port, profile):
        return "missed"
    is_deep_enough = port.axial_depth >= port.socket_depth - profile.depth_tolerance
    if is_deep_enough and is_seated is None:
        return "inserted"
    return "partial" if port.axial_depth > profile.partial_depth else "missed"


def is_in_another(ports: Sequence[Geometry], profile: Profile, is_seated: bool | None) -> bool:
    """Whether the plug is inserted in one of `ports`. `is_seated` is the latch's word on that."""
    return any(seating_in(port, profile, is_seated=is_seated) == "inserted" for port in ports)


def _is_aligned(port: Geometry, profile: Profile) -> bool:
    if port.lateral_error > profile.lateral_tolerance:
        return False
    overshoot = profile.overshoot_tolerance
    if overshoot is not None and port.axial_depth > port.socket_depth + overshoot:
        return False
    angle = profile.angle_tolerance_deg
    return angle is None or port.angle is None or port.angle <= math.radians(angle)
