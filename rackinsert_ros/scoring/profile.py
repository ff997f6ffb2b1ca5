"""A scoring profile: every number in the rules that a user may change."""

from pathlib import Path

from pydantic import NonNegativeFloat, PositiveFloat

from rackinsert_ros.config import Config, load_extended


class Ramp(Config):
    """All the points up to `best`, none from `worst` on, and linear between.

    With `best` over `worst` it is a step at `best`, as in RackInsert-C.
    """

    points: NonNegativeFloat
    best: float
    worst: float

    def at(self, value: float) -> float:
        if value <= self.best:
            return self.points
        if value >= self.worst:
            return 0.0
        return self.points * (self.worst - value) / (self.worst - self.best)


class ForcePenalty(Config):
    points: NonNegativeFloat
    sustained: NonNegativeFloat
    duration: NonNegativeFloat
    peak: NonNegativeFloat | None


class Graded(Config):
    """The rack's points, which have no plateau: gentler and faster are always better."""

    inserted: NonNegativeFloat
    partial: NonNegativeFloat
    proximity: NonNegativeFloat
    time: NonNegativeFloat
    half_time: PositiveFloat
    axial_force: NonNegativeFloat
    side_load: NonNegativeFloat


class Profile(Config):
    """A rule set to None is off."""

    lateral_tolerance: NonNegativeFloat
    depth_tolerance: NonNegativeFloat
    duration: Ramp
    jerk: Ramp
    path: Ramp
    retry_penalty: NonNegativeFloat
    retry_distance: PositiveFloat
    measure_jerk: bool
    partial_depth: NonNegativeFloat
    overshoot_tolerance: NonNegativeFloat | None
    angle_tolerance_deg: NonNegativeFloat | None
    wrong_port_penalty: NonNegativeFloat | None
    force_penalty: ForcePenalty
    contact_penalty: NonNegativeFloat
    faults_score_zero: bool
    damage_penalty: NonNegativeFloat = 50.0
    false_claim_penalty: NonNegativeFloat = 10.0
    graded: Graded | None = None  # for trials on the rack, in place of the ramps and force_penalty


def load_profile(name: str | Path) -> Profile:
    """A shipped profile by name, or a YAML file."""
    return load_extended(Profile, name, "scoring")
