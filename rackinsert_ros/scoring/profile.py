"""A scoring profile: every number in the rules that a user may change."""

from pathlib import Path
from typing import Any, Literal, Self, get_args

from pydantic import NonNegativeFloat, PositiveFloat, model_validator

from rackinsert_ros.config import Config, load_extended

TierTerm = Literal[
    "insertion", "duration", "jerk", "path", "retries", "force_penalty", "contact_penalty"
]
GradedTerm = Literal["progress", "gentleness", "seating_time", "capped_contact_penalty"]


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
    """The points of the terms that have no plateau: gentler and faster are always better."""

    inserted: NonNegativeFloat
    partial: NonNegativeFloat
    proximity: NonNegativeFloat
    time: NonNegativeFloat
    half_time: PositiveFloat
    axial_force: NonNegativeFloat
    side_load: NonNegativeFloat


class Profile(Config):
    """A rule set to None is off."""

    terms: tuple[TierTerm | GradedTerm, ...]  # which count, in this order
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
    graded: Graded | None = None

    @model_validator(mode="before")
    @classmethod
    def _default_terms(cls, given: Any) -> Any:
        if not isinstance(given, dict) or "terms" in given:
            return given
        return given | {"terms": get_args(GradedTerm if given.get("graded") else TierTerm)}

    @model_validator(mode="after")
    def _terms_have_their_points(self) -> Self:
        if len(set(self.terms)) < len(self.terms):
            raise ValueError("terms: one is listed twice; remove it")
        if {"contact_penalty", "capped_contact_penalty"} <= set(self.terms):
            raise ValueError("terms: both contact penalties are listed; remove one")
        uses_graded = bool(set(self.terms) & set(get_args(GradedTerm)))
        if uses_graded and self.graded is None:
            raise ValueError("graded: the terms need it; give it, or start from the profile rack")
        if self.graded is not None and not uses_graded:
            raise ValueError(
                "graded: none of the terms uses it; start from the profile rack, or write null"
            )
        return self


def load_profile(name: str | Path) -> Profile:
    """A shipped profile by name, or a YAML file."""
    return load_extended(Profile, name, "scoring")
