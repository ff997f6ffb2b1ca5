"""The pass marks, and whether a run's own figures meet them."""

import math
from collections.abc import Callable, Sequence
from decimal import Decimal, InvalidOperation
from typing import Annotated

import numpy as np
from pydantic import BeforeValidator, Field
from scipy import stats

from rackinsert_ros.checking.verdict import Finding
from rackinsert_ros.config import Config
from rackinsert_ros.errors import InputError
from rackinsert_ros.report.compare import LEVEL, MIN_SCORES
from rackinsert_ros.report.pages import percent
from rackinsert_ros.report.power import fewest_trials
from rackinsert_ros.runs.folder.reader import Run
from rackinsert_ros.runs.terminal_text import as_typed, outcome_text
from rackinsert_ros.scoring.evaluator import TrialResult
from rackinsert_ros.scoring.summary import is_damaged, wilson_interval

_TRIALS_LISTED = 5


def _share(given: object) -> object:
    """From `0.95` or `95%`. A bare `95` is refused, since a bare `1` could not be told from 1%."""
    if given is None or isinstance(given, bool):
        return given
    text = str(given).strip()
    try:
        number = Decimal(text.removesuffix("%"))
    except InvalidOperation:
        number = Decimal("nan")
    share = float(number / 100 if text.endswith("%") else number)
    if 1 < share <= 100 and not text.endswith("%"):
        raise ValueError(f"{text} is no share from 0 to 1; write {share / 100:g} or {text}%")
    if not 0 <= share <= 1:
        raise ValueError(f"{text!r} is no share from 0 to 1; write it as 0.95 or 95%")
    return share


Share = Annotated[float | None, BeforeValidator(_share)]


class Marks(Config):
    min_success: Share = Field(None, description="the lowest success rate, as 0.95 or 95%%")
    max_damage: Share = Field(
        None, description="the largest share of trials that break the connector"
    )
    min_score: float | None = Field(None, description="the lowest mean score, in points")

    @property
    def names(self) -> list[str]:
        """Of those that are given, as their flags spell them."""
        return [name.replace("_", "-") for name, value in self if value is not None]


def apply_marks(run: Run, marks: Marks) -> list[Finding]:
    """A finding for each mark that is given. `run` is whole.

    Raises:
        InputError: there is a mark for damage, and the run has no sign of that.
    """
    findings = []
    if marks.min_success is not None:
        findings.append(_success(run, marks.min_success))
    if marks.max_damage is not None:
        findings.append(_damage(run, marks.max_damage))
    if marks.min_score is not None:
        findings.append(_score(run, marks.min_score))
    return findings


def _success(run: Run, least: float) -> Finding:
    failed = [trial for trial in run.trials if trial["outcome"] != "inserted"]
    count = len(run.trials) - len(failed)
    holds = count / len(run.trials) >= least
    text = f"inserted {_of_all(count, run)}, and the mark is at least {100 * least:g}%"
    return finding("min-success", holds, text, _rate_doubt(run, count, least), run, failed)


def _damage(run: Run, most: float) -> Finding:
    if not run.shows_damage:
        raise InputError(
            f"{as_typed(run.path)} is of hardware and has no loads on the plug, so nothing in it "
            "shows damage; leave out --max-damage"
        )
    damaged = [trial for trial in run.trials if is_damaged(trial)]
    holds = len(damaged) / len(run.trials) <= most
    verb = "over the connector's limits in" if run.settings.setup.hardware else "damaged"
    text = f"{verb} {_of_all(len(damaged), run)}, and the mark is at most {100 * most:g}%"
    return finding("max-damage", holds, text, _rate_doubt(run, len(damaged), most), run, damaged)


def _score(run: Run, least: float) -> Finding:
    scores = np.array([trial["total"] for trial in run.trials])
    mean = math.fsum(scores) / len(scores)
    shown = f"{mean:.2f}"
    if (float(shown) >= least) != (mean >= least):  # rounded, it would belie the verdict
        shown = str(mean)
    text = f"the mean score is {shown}, and the mark is at least {least:.12g}"
    lowest = sorted(run.trials, key=lambda trial: trial["total"])
    below = [trial for trial in lowest if trial["total"] < least]
    return finding("min-score", mean >= least, text, _score_doubt(run, scores, least), run, below)


def finding(
    mark: str, holds: bool, text: str, doubt: str, run: Run, to_blame: Sequence[TrialResult]
) -> Finding:
    """If the mark does not hold, it lists the first trials of `run` that are `to_blame`."""
    if holds:
        return Finding(mark, "pass", text, doubt)
    details = [
        f"rackinsert replay {as_typed(run.path)} --trial {trial['index']}"
        f"  # {outcome_text(trial)}, {trial['total']:.2f} points"
        for trial in to_blame[:_TRIALS_LISTED]
    ]
    if len(to_blame) > _TRIALS_LISTED:
        details.append(f"and {len(to_blame) - _TRIALS_LISTED:,} more")
    return Finding(mark, "fail", text, doubt, tuple(details))


def _of_all(count: int, run: Run) -> str:
    return f"{count:,} of {len(run.trials):,} ({percent(count / len(run.trials))})"


def _rate_doubt(run: Run, count: int, mark: float) -> str:
    """Empty if the rate's whole interval is on one side of the mark."""
    trials = len(run.trials)
    rate = count / trials
    low, high = wilson_interval(count, trials)
    is_any_rate_enough = mark in (0, 1) and rate != mark  # one trial has settled it
    if not run.settings.setup.varies or is_any_rate_enough or not low <= mark <= high:
        return ""

    def would_tell(more: int) -> bool:
        low, high = wilson_interval(rate * more, more)
        return not low <= mark <= high

    interval = f"the 95% interval, {percent(low)} to {percent(high)}, includes the mark"
    return interval + _remedy(trials, would_tell)


def _score_doubt(run: Run, scores: np.ndarray, mark: float) -> str:
    if not run.settings.setup.varies:
        return ""
    if len(scores) < MIN_SCORES:
        return f"a mean score's interval takes {MIN_SCORES} trials"
    mean = scores.mean()
    deviation = scores.std(ddof=1)

    def margin(trials: int) -> float:
        return float(stats.t.isf(LEVEL / 2, trials - 1) * deviation / math.sqrt(trials))

    half = margin(len(scores))
    if abs(mean - mark) > half or not half:
        return ""
    interval = f"the 95% interval, {mean - half:.2f} to {mean + half:.2f}, includes the mark"
    return interval + _remedy(len(scores), lambda trials: abs(mean - mark) > margin(trials))


def _remedy(trials: int, would_tell: Callable[[int], bool]) -> str:
    needed = fewest_trials(would_tell)
    if needed is None:
        return ""
    return f"; with the same figure, about {max(needed, trials + 1):,} trials would tell"
