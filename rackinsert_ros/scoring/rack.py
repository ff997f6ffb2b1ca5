"""The rack's measures and points. The latch says whether a plug is seated, not the geometry."""

import math
from dataclasses import dataclass

import numpy as np

from rackinsert_ros.frames import TrialRecord
from rackinsert_ros.scoring.geometry import Geometry
from rackinsert_ros.scoring.profile import Graded, Profile
from rackinsert_ros.scoring.tiers import VALID_POINTS, Measurements, Seating, Tiers

_SIDE_LOAD_RANGE = 100  # from a load that hardly counts to the one that breaks


@dataclass(frozen=True)
class RackMeasures:
    """The loads are peaks, between the plug and the panel."""

    seated_time: float | None  # from which the plug stayed seated
    axial_force: float
    side_force: float
    bending_moment: float
    slip: float
    slip_angle: float


def measure_rack(record: TrialRecord) -> RackMeasures:
    effects = record.history.group("effects")
    first_seated = np.flatnonzero(effects["seated"] == 0)[-1] + 1
    is_seated = bool(effects["seated"][-1])
    return RackMeasures(
        seated_time=float(record.history.time[first_seated]) if is_seated else None,
        axial_force=float(effects["axial_force"].max()),
        side_force=float(effects["side_force"].max()),
        bending_moment=float(effects["bending_moment"].max()),
        slip=float(effects["slip"][-1]),
        slip_angle=float(effects["slip_angle"][-1]),
    )


def rack_seating(record: TrialRecord, port: Geometry, profile: Profile) -> Seating:
    effects = record.history.group("effects")
    if effects["seated"][-1]:
        return "inserted"
    if effects["seated_elsewhere"][-1]:
        return "wrong_port"
    in_opening = port.lateral_error < min(record.info.task.plug_size or (0,)) / 2
    in_depth = profile.partial_depth < port.axial_depth < 1.1 * port.socket_depth
    return "partial" if in_opening and in_depth else "missed"


def graded_score(
    measured: Measurements,
    rack: RackMeasures,
    limits: dict[str, float],
    points: Graded,
    contact_penalty: float,
) -> Tiers:
    """For a trial that ended in neither a fault nor damage."""
    tier3 = _progress_points(measured, points)
    headroom = limits["damage_force"] - limits["mating_force"]
    axial = min((limits["damage_force"] - rack.axial_force) / headroom, 1.0)
    side_load = max(
        rack.side_force / limits["side_force_limit"], rack.bending_moment / limits["bending_limit"]
    )
    side = 1 - math.log(1 + (_SIDE_LOAD_RANGE - 1) * side_load, _SIDE_LOAD_RANGE)
    tier2 = points.axial_force * axial + points.side_load * side
    if rack.seated_time is None:  # gentleness counts only as far as the plug got
        tier2 *= tier3 / points.inserted if points.inserted else 0.0
    else:
        tier2 += points.time / (1 + (rack.seated_time / points.half_time) ** 2)
    penalty = 0.0 - min(contact_penalty * measured.off_limits, tier2 + tier3)
    tier2 += penalty
    return Tiers(0.0, penalty, VALID_POINTS, tier2, tier3, VALID_POINTS + tier2 + tier3)


def _progress_points(measured: Measurements, points: Graded) -> float:
    port = measured.geometry
    if measured.seating == "inserted":
        return points.inserted
    if measured.seating == "wrong_port":
        return 0.0
    if measured.seating == "partial":
        share = min(port.axial_depth / port.socket_depth, 1.0)
        return points.proximity + (points.partial - points.proximity) * share
    return points.proximity * max(0.0, 1 - 2 * port.plug_port_distance / measured.initial_distance)
