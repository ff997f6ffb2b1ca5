"""Whether a run is worse than a stored one, by the paired tests of a comparison."""

from dataclasses import replace

from rackinsert_ros.checking.marks import finding
from rackinsert_ros.checking.verdict import Finding
from rackinsert_ros.checking.wholeness import flaw_of
from rackinsert_ros.errors import InputError
from rackinsert_ros.report.compare import LEVEL, Comparison, Difference, Pair, p_text
from rackinsert_ros.report.pages import percent
from rackinsert_ros.runs.folder.reader import Run
from rackinsert_ros.runs.terminal_text import as_typed
from rackinsert_ros.scoring.evaluator import TrialResult

_TITLES = {"success": "inserted", "damage": "damaged", "score": "mean score"}
MARKS = {measure: f"no-worse-than/{measure}" for measure in _TITLES}
_LEAST_FALL = 0.1  # points. Another machine's rounding can shift every score by less
_FEWEST_SEEDS = 6  # on which McNemar's test can reach 5%
_KEYS_SHOWN = 4
# Settings that differ between a stored run and today's without making a seed another trial.
_HARMLESS = ("versions.", "unattended", "ground_truth", "suite.view.")


def no_worse_than(run: Run, stored: Run, tests: int = 1) -> tuple[list[Finding], list[str]]:
    """A finding for each of `MARKS`, and warnings. `run` is whole.

    Args:
        run: the one to check.
        stored: the one that it must not be worse than.
        tests: how many pairs of runs are checked together, which share the 5% level.

    Raises:
        InputError: `stored` is not whole, or the two did not meet the same trials.
    """
    if stored.path == run.path:
        same = [Finding(mark, "pass", "it is the stored run") for mark in MARKS.values()]
        return same, ["--no-worse-than names the run itself, so it cannot fail"]
    if flaw := flaw_of(stored):
        raise InputError(f"--no-worse-than {as_typed(stored.path)}: {flaw}")
    (pair,) = Comparison([stored, run]).pairs
    warnings = _check_conditions(pair, run, stored) + _check_seeds(pair, run, stored)
    level = LEVEL / tests
    success = _tested(pair, "success", run, level)
    score = _tested(pair, "score", run, level)
    without_loads = [each for each in (run, stored) if not each.shows_damage]
    if without_loads:
        cause = f"{as_typed(without_loads[0].path)} is of hardware and has no loads on the plug"
        damage = Finding(MARKS["damage"], "pass", f"not compared, as {cause}")
        warnings.append(f"{cause}, so --no-worse-than cannot see a rise in damage")
    else:
        damage = _tested(pair, "damage", run, level)
    return [success, damage, score], warnings


def _check_conditions(pair: Pair, run: Run, stored: Run) -> list[str]:
    names = f"{as_typed(run.path)} and {as_typed(stored.path)}"
    if pair.is_real_and_simulated:
        raise InputError(
            f"of {names}, one is of hardware and one is simulated, so their trials cannot be "
            "paired; compare them with rackinsert report"
        )
    harmless: tuple[str, ...] = _HARMLESS
    if run.settings.setup.hardware:  # where the port is measured again, and devices are renamed
        harmless += ("robot.",)
    deciding = [key for key in pair.differing if not key.startswith(harmless)]
    if deciding:
        raise InputError(
            f"{names} differ in {_listed(deciding)}, so a seed is not the same trial in both; "
            "run the stored run's controller again, with today's settings"
        )
    if pair.differing:
        return [f"the stored run differs in {_listed(list(pair.differing))}"]
    return []


def _listed(keys: list[str]) -> str:
    more = len(keys) - _KEYS_SHOWN
    return ", ".join(keys[:_KEYS_SHOWN]) + (f" and {more} more" if more > 0 else "")


def _check_seeds(pair: Pair, run: Run, stored: Run) -> list[str]:
    """One of the runs may have more trials than the other."""
    shared = len(pair.trials)
    if shared < min(len(run.trials), len(stored.trials)):
        flags = f"--seed {stored.settings.seed} --trials {len(stored.trials)}"
        if stored.settings.sealed:  # whose seed stays out of a CI's log
            flags = "--sealed, and the --seed and --trials in its report"
        raise InputError(
            f"{as_typed(run.path)} and {as_typed(stored.path)} share {shared:,} seeds, so their "
            f"trials cannot be paired; run on the stored run's seeds, with {flags}"
        )
    if shared < max(len(run.trials), len(stored.trials)):
        return [
            f"the run has {len(run.trials):,} trials and the stored run {len(stored.trials):,}, "
            f"so only {shared:,} are paired"
        ]
    return []


def _tested(pair: Pair, measure: str, run: Run, level: float) -> Finding:
    difference = pair.differences[measure]
    shown = "{:.2f}".format if measure == "score" else percent
    text = f"{_TITLES[measure]} {shown(difference.first)} -> {shown(difference.second)}"
    if difference.p is not None:
        text += f" (shared seeds: {len(pair.trials):,}; {p_text(difference.p)})"

    fall = difference.first - difference.second
    if measure == "damage":
        fall = -fall
    looks_worse = fall > (_LEAST_FALL if measure == "score" else 0)
    is_exact = not run.settings.setup.varies  # there is one trial, and so no chance
    is_significant = difference.p is not None and difference.p < level
    is_worse = looks_worse and (is_exact or is_significant)
    doubt = ""
    if not is_exact and not is_worse:
        doubt = _doubt(difference, looks_worse, len(pair.trials))
    result = finding(MARKS[measure], not is_worse, text, doubt, run, _lost(pair, measure))
    return replace(result, text=f"{text}, which is worse") if is_worse else result


def _doubt(difference: Difference, looks_worse: bool, seeds: int) -> str:
    if difference.p is None:
        return f"not tested, as {difference.untested}"
    if seeds < _FEWEST_SEEDS:
        return f"with under {_FEWEST_SEEDS} seeds, no change is significant"
    if not looks_worse:
        return ""
    if more := difference.more_trials:
        return f"it looks worse; about {more:,} more trials in each run would settle it"
    return "it looks worse, by no more than chance"


def _lost(pair: Pair, measure: str) -> list[TrialResult]:
    """The run's trials that are worse by `measure` than the stored run's."""
    if measure == "score":
        by_gain = sorted(zip(pair.gains, pair.trials, strict=True), key=lambda each: each[0])
        return [now for gain, (_, now) in by_gain if gain < 0]
    worse = (True, False) if measure == "success" else (False, True)
    outcomes = zip(pair.trials, pair.outcomes(measure), strict=True)
    return [now for (_, now), both in outcomes if both == worse]
