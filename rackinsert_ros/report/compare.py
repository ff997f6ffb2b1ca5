"""Compares runs in pairs, trial by trial, on the seeds that they share."""

import functools
import hashlib
import itertools
import math
import os
import shlex
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from scipy import stats

from rackinsert_ros.config import flattened
from rackinsert_ros.diagnosis.goals import tally_steps
from rackinsert_ros.errors import InputError
from rackinsert_ros.pose import Array
from rackinsert_ros.report.charts import histogram
from rackinsert_ros.report.force_depth import Overlay, overlays
from rackinsert_ros.report.pages import caveats, write_page
from rackinsert_ros.report.power import trials_for_insertions, trials_for_scores
from rackinsert_ros.runs.folder.reader import Run
from rackinsert_ros.runs.settings import MAX_TRIALS
from rackinsert_ros.runs.terminal_text import as_typed
from rackinsert_ros.scoring.evaluator import TrialResult
from rackinsert_ros.scoring.summary import is_damaged

LEVEL = 0.05
MIN_SCORES = 10  # scores cluster by outcome, and a t-test on fewer would mislead
_SETTINGS_NAMED = 4
_SEEDS_LISTED = 15
_TINY = 1e-9
_RATES: dict[str, Callable[[TrialResult], bool]] = {  # whether each counts a trial
    "success": lambda trial: trial["outcome"] == "inserted",
    "damage": is_damaged,
}


@dataclass(frozen=True)
class Difference:
    """Of a mean over the shared seeds: the second run's less the first's."""

    first: float
    second: float
    p: float | None = None
    untested: str = ""  # why there is no p
    interval: tuple[float, float] | None = None
    more_trials: int | None = (
        None  # for each run, if it is not significant and more would settle it
    )

    @property
    def significant(self) -> bool:
        return self.p is not None and self.p < LEVEL


@dataclass(frozen=True)
class Pair:
    first: str
    second: str
    trials: list[tuple[TrialResult, TrialResult]]
    differing: dict[str, tuple[Any, Any]]  # the settings, other than the controller's
    # If a seed is shared: `success`, `score`, and `damage` if both runs show it.
    differences: dict[str, Difference]

    @property
    def is_real_and_simulated(self) -> bool:
        """Then no seed is shared: on hardware a seed draws nothing."""
        return "hardware" in self.differing

    @property
    def gains(self) -> Array:
        return np.array([b["total"] - a["total"] for a, b in self.trials])

    def outcomes(self, measure: str) -> list[tuple[bool, bool]]:
        """For each seed, whether each run's trial counts as a `success`, or as `damage`."""
        counts = _RATES[measure]
        return [(counts(a), counts(b)) for a, b in self.trials]

    def by_one(self, measure: str) -> tuple[int, int]:
        """On how many seeds only the first run had that outcome, and only the second."""
        outcomes = self.outcomes(measure)
        return outcomes.count((True, False)), outcomes.count((False, True))

    def _better(self, measure: str) -> str:
        difference = self.differences[measure]
        has_risen = difference.second > difference.first
        more_is_better = measure != "damage"
        return self.second if has_risen == more_is_better else self.first

    def verdict(self, measure: str) -> str:
        difference = self.differences[measure]
        if difference.p is None:
            return f"not tested: {difference.untested}"
        p = p_text(difference.p)
        if not difference.significant:
            return f"no significant difference ({p}){self._to_settle(difference)}"
        return f"{self._better(measure)} is significantly better ({p})"

    def standing(self, run: str, measure: str) -> str:
        """`verdict` in short, as seen from one of the two runs."""
        difference = self.differences[measure]
        if difference.p is None:
            return "not tested"
        if difference.significant:
            return "better" if self._better(measure) == run else "worse"
        if more := difference.more_trials:
            return f"about {more:,} more {'trial' if more == 1 else 'trials'} to tell"
        return "no difference seen"

    def _to_settle(self, difference: Difference) -> str:
        if more := difference.more_trials:
            return f"; about {more:,} more {'trial' if more == 1 else 'trials'} would settle it"
        if abs(difference.second - difference.first) > _TINY:
            return f"; not even {MAX_TRIALS:,} trials would settle it"
        return "; run more trials to tell" if len(self.trials) < MIN_SCORES else ""

    def warnings(self) -> list[str]:
        if self.is_real_and_simulated:
            return [
                f"of {self.first} and {self.second}, one is of hardware and one is simulated, "
                "so their trials are not paired or tested"
            ]
        found = []
        if self.differing:
            found.append(_settings_warning(f"{self.first} and {self.second}", self.differing))
        if not self.trials:
            found.append(
                f"{self.first} and {self.second} share no seed; run both with the same --seed"
            )
        return found


class Comparison:
    """Raises `InputError` for runs of different benchmark versions."""

    def __init__(self, runs: Sequence[Run]) -> None:
        _check_one_benchmark(runs)
        names = _short_names([run.path for run in runs])
        self.runs = dict(zip(names, runs, strict=True))
        self.pairs = [self._pair(*each) for each in itertools.combinations(self.runs, 2)]
        tested = [pair for pair in self.pairs if pair.trials]
        for measure in (*_RATES, "score"):
            _adjust([pair.differences for pair in tested if measure in pair.differences], measure)
        for pair in tested:
            _add_trials_needed(pair, LEVEL / len(tested))

    @property
    def has_one_profile(self) -> bool:
        """Whether the runs' scores mean the same."""
        first, *others = (run.settings.profile for run in self.runs.values())
        return all(profile == first for profile in others)

    @functools.cached_property
    def overlays(self) -> list[Overlay]:
        """Force against depth, if one of the runs is of hardware with a wrist sensor."""
        return overlays(self.runs)

    def ranking(self) -> list[tuple[str, Pair | None]]:
        """The runs from best to worst, each with its pair with the next.

        The mean score decides, since it weighs an insertion against a broken plug. Where the
        scores are by different rules, the share of insertions less that of broken plugs does.
        """

        def figures(name: str) -> tuple[float, ...]:
            summary = self.runs[name].summary
            if not summary["trials"]:
                return (-math.inf,)
            net_rate = (summary["inserted"] - summary["damaged"]) / summary["trials"]
            if self.has_one_profile:
                return summary["mean_score"], net_rate
            return (net_rate,)

        names = sorted(self.runs, key=figures, reverse=True)
        pairs = {frozenset((pair.first, pair.second)): pair for pair in self.pairs}
        neighbours = [pairs[frozenset(both)] for both in itertools.pairwise(names)]
        return list(zip(names, [*neighbours, None], strict=True))

    def _pair(self, first: str, second: str) -> Pair:
        runs = self.runs[first], self.runs[second]
        by_seed = {trial["seed"]: trial for trial in runs[1].trials}
        trials = [
            (each, by_seed[each["seed"]]) for each in runs[0].trials if each["seed"] in by_seed
        ]
        if runs[0].settings.setup.hardware != runs[1].settings.setup.hardware:
            trials = []
        a, b = map(_conditions, runs)
        differing = {key: (a.get(key), b.get(key)) for key in a | b if a.get(key) != b.get(key)}
        pair = Pair(first, second, trials, differing, {})
        if trials:
            varies = any(run.settings.setup.varies for run in runs)
            same_rules = runs[0].settings.profile == runs[1].settings.profile
            pair.differences.update(_differences(pair, varies, same_rules))
            if not all(run.shows_damage for run in runs):
                del pair.differences["damage"]
        return pair

    def warnings(self) -> list[str]:
        of_runs = [f"{name}: {text}" for name, run in self.runs.items() for text in caveats(run)]
        alike = [pair for pair in self.pairs if not pair.is_real_and_simulated]
        differing = [pair.differing for pair in alike if pair.differing]
        if len(differing) < 2:
            return of_runs + [text for pair in self.pairs for text in pair.warnings()]
        keys = dict.fromkeys(itertools.chain(*differing))
        others = [text for pair in alike for text in replace(pair, differing={}).warnings()]
        others += [
            text for pair in self.pairs if pair.is_real_and_simulated for text in pair.warnings()
        ]
        return [*of_runs, _settings_warning("the runs", keys), *others]

    def write(self, path: Path) -> Path:
        return write_page(
            path,
            "comparison.html.j2",
            comparison=self,
            problems=[
                f"{name}: {text}" for name, run in self.runs.items() for text in run.problems
            ],
            steps={name: tally_steps(run.trials) for name, run in self.runs.items()},
            as_typed=as_typed,
            histogram=histogram,
            furthest_apart=_furthest_apart,
        )


def p_text(p: float) -> str:
    """A p-value, as a verdict gives it."""
    return "p < 0.001" if p < 0.001 else f"p = {p:.3f}"


def _check_one_benchmark(runs: Sequence[Run]) -> None:
    oldest = min(runs, key=lambda run: run.results["benchmark_version"])
    newest = max(runs, key=lambda run: run.results["benchmark_version"])
    old = oldest.results["benchmark_version"]
    new = newest.results["benchmark_version"]
    if old != new:
        raise InputError(
            f"{as_typed(oldest.path)} is of benchmark version {old} and {as_typed(newest.path)} of "
            f"{new}, in which a seed gives another trial; run the first one's controller again"
        )


def _short_names(paths: list[Path]) -> list[str]:
    """Each folder's own name, or if two share it, the part of its path that the others lack."""
    while len({path.name for path in paths}) == 1 and len(set(paths)) > 1:
        paths = [path.parent for path in paths]  # as for a sweep's runs at one value
    names = [path.name for path in paths]
    if len(set(names)) == len(names):
        return names
    common = os.path.commonpath(paths)
    return [shlex.quote(os.path.relpath(path, common)) for path in paths]


def _settings_warning(runs: str, differing: Iterable[str]) -> str:
    keys = list(differing)
    more = len(keys) - _SETTINGS_NAMED
    return (
        f"{runs} have different settings, so the controllers may not be the cause of a "
        f"difference: {', '.join(keys[:_SETTINGS_NAMED])}{f' and {more} more' if more > 0 else ''}"
    )


def _differences(pair: Pair, varies: bool, same_rules: bool) -> dict[str, Difference]:
    rates = {name: Difference(*np.mean(pair.outcomes(name), axis=0)) for name in _RATES}
    score = Difference(*np.mean([[t["total"] for t in both] for both in pair.trials], axis=0))
    if not varies:
        reason = "the suite draws nothing, so there is only one trial"
        untested = rates | {"score": score}
        return {name: replace(each, untested=reason) for name, each in untested.items()}
    tested = {name: _mcnemar_test(rate, *pair.by_one(name)) for name, rate in rates.items()}
    if same_rules:
        tested["score"] = _t_test(score, pair.gains)
    else:
        tested["score"] = replace(score, untested="the runs have different scoring profiles")
    return tested


def _mcnemar_test(rate: Difference, only_first: int, only_second: int) -> Difference:
    """Exact: if neither run is better, each has half of the seeds on which they differ."""
    differing = only_first + only_second
    p = stats.binomtest(only_first, differing).pvalue if differing else 1.0
    return replace(rate, p=float(p))


def _t_test(score: Difference, gains: Array) -> Difference:
    if len(gains) < MIN_SCORES:
        return replace(score, untested=f"it takes {MIN_SCORES} shared seeds")
    if np.ptp(gains) < _TINY:
        gain = float(gains.mean())
        return replace(score, p=float(abs(gain) < _TINY), interval=(gain, gain))
    test = stats.ttest_1samp(gains, 0)
    return replace(score, p=float(test.pvalue), interval=tuple(test.confidence_interval(1 - LEVEL)))


def _adjust(pairs: list[dict[str, Difference]], measure: str) -> None:
    """Holm's correction, so that comparing more runs gives no more false findings."""
    tested = [(p, each) for each in pairs if (p := each[measure].p) is not None]
    adjusted = 0.0
    for rank, (p, each) in enumerate(sorted(tested, key=lambda item: item[0])):
        adjusted = min(1.0, max(adjusted, (len(tested) - rank) * p))
        each[measure] = replace(each[measure], p=adjusted)


def _add_trials_needed(pair: Pair, level: float) -> None:
    """To each difference that was tested, and is not significant."""
    count, gains = len(pair.trials), pair.gains
    for measure, difference in pair.differences.items():
        is_equal = abs(difference.second - difference.first) <= _TINY
        if difference.p is None or difference.significant or is_equal:
            continue
        if measure in _RATES:
            only_first, only_second = pair.by_one(measure)
            needed = trials_for_insertions(only_first / count, only_second / count, level)
        else:
            needed = trials_for_scores(gains.mean(), gains.std(ddof=1), level)
        if needed:
            pair.differences[measure] = replace(difference, more_trials=max(needed - count, 1))


def _conditions(run: Run) -> dict[str, Any]:
    """All but the controller that decides a seed's score. A user's files count by their content."""
    setup = run.settings.setup
    if run.results.get("scene_copy"):
        files = sorted(path for path in (run.path / "scene").rglob("*") if path.is_file())
        digest = hashlib.sha256(b"".join(path.read_bytes() for path in files))
        suite = setup.suite.with_user_model(Path(f"sha256 {digest.hexdigest()[:12]}"))
        setup = setup.model_copy(update={"suite": suite})
    effects = [each.model_copy(update={"effect": each.class_name}) for each in setup.suite.effects]
    setup = setup.with_suite(setup.suite.model_copy(update={"effects": tuple(effects)}))
    versions = {name: run.results["versions"][name] for name in ("rackinsert", "mujoco")}
    others = {"scoring": run.settings.profile.model_dump(), "versions": versions}
    paths = {"suite": {"cell", "scoring"}}  # whose content is there too, wherever the files lay
    return flattened(setup.model_dump(mode="json", exclude=paths) | others)


def _furthest_apart(pair: Pair) -> list[tuple[TrialResult, TrialResult]]:
    gaps = np.abs(pair.gains)
    return [pair.trials[i] for i in np.argsort(-gaps, kind="stable")[:_SEEDS_LISTED] if gaps[i]]
