"""Scores a stored run from its trials' scoring inputs, without simulating."""

from collections.abc import Iterable
from typing import Any

from rackinsert_ros.runs.folder.reader import Run
from rackinsert_ros.scoring.evaluator import TrialResult, evaluate
from rackinsert_ros.scoring.profile import load_profile
from rackinsert_ros.scoring.summary import summarise


def rescore(run: Run, trials: Iterable[TrialResult], scoring: str | None = None) -> dict[str, Any]:
    """What `results.json` would hold for `trials`, by the profile `scoring` or the run's own."""
    profile, settings = run.settings.profile, run.results["settings"]
    if scoring is not None:
        profile = load_profile(scoring)
        settings = settings | {"scoring": scoring, "profile": profile.model_dump(mode="json")}
    scored = [trial | evaluate(run.record(trial["index"]), profile) for trial in trials]
    summary = summarise(scored, run.settings.setup.varies, run.results["summary"]["wall_seconds"])
    return run.results | {"settings": settings, "summary": summary, "trials": scored}
