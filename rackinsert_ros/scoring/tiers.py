"""The rules: from a trial's measurements to its points."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from rackinsert_ros.scoring.geometry import Geometry
from rackinsert_ros.scoring.profile import Profile

Seating = Literal["inserted", "partial", "missed", "wrong_port"]

VALID_POINTS = 1.0
INSERTED_POINTS = 75.0
PARTIAL_POINTS = 38.0
PARTIAL_DEPTH_POINTS = 12.0
PROXIMITY_POINTS = 25.0


@dataclass(frozen=True)
class Measurements:
    geometry: Geometry  # at the end
    initial_distance: float
    duration: float
    path_length: float
    average_jerk: float
    retries: int
    other_ports: Sequence[Geometry] = ()
    peak_force: float = 0.0
    forceful_time: float = 0.0  # spent over the profile's sustained force
    off_limits: bool = False
    fault: bool = False
    seating: Seating | None = None  # where more than the final geometry decides it


@dataclass(frozen=True)
class Tiers:
    force_penalty: float = 0.0
    contact_penalty: float = 0.0
    tier1: float = 0.0
    tier2: float = 0.0
    tier3: float = 0.0
    total: float = 0.0
    damage_penalty: float = 0.0
    false_claim_penalty: float = 0.0


def damage_score(profile: Profile) -> Tiers:
    """A broken connector earns nothing, however far it got, and costs the profile's penalty."""
    penalty = 0.0 - profile.damage_penalty
    return Tiers(damage_penalty=penalty, tier2=penalty, total=penalty)


def with_false_claim(points: Tiers, profile: Profile) -> Tiers:
    """`points`, less the cost of saying `SUCCESS` with the plug not inserted."""
    penalty = 0.0 - profile.false_claim_penalty
    return replace(
        points,
        false_claim_penalty=penalty,
        tier2=points.tier2 + penalty,
        total=points.total + penalty,
    )


def seating(measured: Measurements, profile: Profile) -> Seating:
    if measured.seating:
        return measured.seating
    target = seating_in(measured.geometry, profile)
    if target == "missed" and any(
        seating_in(port, profile) == "inserted" for port in measured.other_ports
    ):
        return "wrong_port"
    return target


def seating_in(port: Geometry, profile: Profile) -> Seating:
    overshoot, angle = profile.overshoot_tolerance, profile.angle_tolerance_deg
    if (
        port.lateral_error > profile.lateral_tolerance
        or (overshoot is not None and port.axial_depth > port.socket_depth + overshoot)
        or (angle is not None and port.angle is not None and port.angle > math.radians(angle))
    ):
        return "missed"
    if port.axial_depth >= port.socket_depth - profile.depth_tolerance:
        return "inserted"
    return "partial" if port.axial_depth > profile.partial_depth else "missed"


def score(measured: Measurements, profile: Profile) -> Tiers:
    if measured.fault and profile.faults_score_zero:
        return Tiers()
    limits = profile.force_penalty
    has_peaked = limits.peak is not None and measured.peak_force > limits.peak
    forceful = has_peaked or measured.forceful_time > limits.duration
    force_penalty = 0.0 - limits.points * forceful
    contact_penalty = 0.0 - profile.contact_penalty * measured.off_limits
    tier3 = _tier3(measured, profile)
    tier2 = (_performance(measured, profile) if tier3 > 0 else 0.0) + force_penalty
    tier2 += contact_penalty
    total = VALID_POINTS + tier2 + tier3
    return Tiers(force_penalty, contact_penalty, VALID_POINTS, tier2, tier3, total)


def _tier3(measured: Measurements, profile: Profile) -> float:
    port, seated = measured.geometry, seating(measured, profile)
    if seated == "inserted":
        return INSERTED_POINTS
    if seated == "partial":
        return PARTIAL_POINTS + PARTIAL_DEPTH_POINTS * port.axial_depth / port.socket_depth
    if seated == "wrong_port" and profile.wrong_port_penalty is not None:
        return 0.0 - profile.wrong_port_penalty
    reach = measured.initial_distance / 2 if measured.initial_distance > 0 else port.socket_depth
    return PROXIMITY_POINTS * max(0.0, 1 - port.plug_port_distance / reach)


def _performance(measured: Measurements, profile: Profile) -> float:
    distance = measured.initial_distance
    shortest = distance if distance > 0 else measured.geometry.socket_depth
    return (
        profile.duration.at(measured.duration)
        + profile.jerk.at(measured.average_jerk)
        + profile.path.at(measured.path_length - shortest)
        - profile.retry_penalty * measured.retries
    )
