"""A run's figures for each connector."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any

import numpy as np

from rackinsert_ros.scoring.evaluator import TrialResult
from rackinsert_ros.scoring.summary import summarise

_LOADS = ("axial_force", "side_force", "bending_moment")


@dataclass(frozen=True)
class Figures:
    summary: dict[str, Any]
    seated_time: float | None  # s, the median of the inserted trials
    loads: list[tuple[float, float]]  # the median and 95th percentile of each load


def by_connector(trials: list[TrialResult], varies: bool) -> dict[str, Figures]:
    groups = defaultdict(list)
    for trial in trials:
        groups[trial["connector"]].append(trial)
    return {name: figures(groups[name], varies) for name in sorted(groups)}


def figures(trials: list[TrialResult], varies: bool) -> Figures:
    """Of one trial or more. `varies` says whether the suite's seeds give different trials."""
    inserted = [trial for trial in trials if trial["outcome"] == "inserted"]
    times = [trial["seated_time"] for trial in inserted if "seated_time" in trial]
    loads = [[trial[name] for trial in trials] for name in _LOADS if name in trials[0]]
    return Figures(
        summary=summarise(trials, varies, 0.0),
        seated_time=float(np.median(times)) if times else None,
        loads=[(float(np.median(each)), float(np.percentile(each, 95))) for each in loads],
    )
