"""The summary of a run's trials."""

import math
from collections.abc import Sequence
from statistics import NormalDist
from typing import Any

from rackinsert_ros.scoring.evaluator import TrialResult


def wilson_interval(successes: float, trials: int) -> list[float]:
    """The 95% Wilson score interval of a rate."""
    z = NormalDist().inv_cdf(0.975)
    centre = successes + z * z / 2
    spread = z * math.sqrt(successes * (trials - successes) / trials + z * z / 4)
    return [
        (centre - spread) / (trials + z * z) if successes else 0.0,
        (centre + spread) / (trials + z * z) if successes < trials else 1.0,
    ]


def is_damaged(trial: TrialResult) -> bool:
    """Whether a trial counts as damage, in every summary, report and pass mark.

    Hardware senses no damage, so there an overloaded trial counts, whatever its outcome.
    """
    return trial["outcome"] == "damaged" or bool(trial.get("overloaded"))


def went_well(trial: TrialResult) -> bool:
    """Whether it inserted without damage. Any other trial is worth a look."""
    return trial["outcome"] == "inserted" and not is_damaged(trial)


def count_mishaps(trials: Sequence[TrialResult]) -> dict[str, int]:
    """How many of `trials` broke a connector, and how many claimed `SUCCESS` falsely."""
    return {
        "damaged": sum(map(is_damaged, trials)),
        "false_claims": sum(trial["false_claim"] for trial in trials),
    }


def summarise(trials: Sequence[TrialResult], varies: bool, wall_seconds: float) -> dict[str, Any]:
    """Trials that do not vary are one trial repeated, so they get no interval."""
    count = len(trials)
    inserted = sum(trial["outcome"] == "inserted" for trial in trials)
    total = math.fsum(trial["total"] for trial in trials)
    return {
        "trials": count,
        "completed_trials": sum(trial["completed"] for trial in trials),
        "inserted": inserted,
        "success_rate": inserted / count if count else None,
        "success_ci95": wilson_interval(inserted, count) if count and varies else None,
        **count_mishaps(trials),
        "total_score": total,
        "mean_score": total / count if count else None,
        "sim_seconds": math.fsum(trial["duration"] for trial in trials),
        "wall_seconds": wall_seconds,
    }


def shows_damage(trials: Sequence[TrialResult], is_hardware: bool) -> bool:
    """Whether damage would be known. On hardware that takes the loads from a wrist sensor."""
    return not is_hardware or any("axial_force" in trial for trial in trials)
