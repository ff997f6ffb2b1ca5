"""Results as plain lines for a terminal, the same from every command and node."""

import os
import shlex
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from rackinsert_ros.config import flattened
from rackinsert_ros.diagnosis.goals import first_undone, is_job, label_of, tally_steps
from rackinsert_ros.diagnosis.kinds import count_labels
from rackinsert_ros.error_text import printable
from rackinsert_ros.frames import FAULTS
from rackinsert_ros.runs.assignments import as_yaml
from rackinsert_ros.runs.folder.reader import REPORT, Run
from rackinsert_ros.runs.folder.seal import SEALED_SEED
from rackinsert_ros.runs.settings import GUESSABLE_SEEDS, TELEOP, RunOptions
from rackinsert_ros.scoring.evaluator import TrialResult
from rackinsert_ros.scoring.summary import is_damaged, shows_damage, went_well

ESTIMATED = (
    "on hardware the score is estimated from kinematics and the wrist sensor; "
    "check the plug yourself"
)
GROUND_TRUTH = "the controller was given the ground truth, which no real cell knows"
BY_PERSON = (
    "a person drove these trials, and was shown the ground truth; "
    "they are demonstrations, and no seed repeats them"
)
AFTER_THE_DEMO = (
    "",
    "That was the easiest suite, and an open-loop script. To see the rest:",
    "  rackinsert run --suite contact --controller tactile    # a plug found by touch",
    "  rackinsert run --suite patch --controller technician   # the whole cabling job",
    "  ros2 launch rackinsert_ros benchmark.launch.py rviz:=true   # needs an installed ROS 2",
)
DRIVER_EVENTS = "driver_events"  # the key in the result of a trial under `interface:=ur`
IMPORTED = "imported"  # the key in the results of a run that was made from a bag
_DEMO_KEYS = ("suite", "controller", "trials", "robot")
_FAILURES_SHOWN = 3
_MAX_CAUSE_LENGTH = 500


def outcome_text(trial: TrialResult) -> str:
    """With the reason, if it counts as damage although its outcome is another."""
    if is_damaged(trial) and trial["outcome"] != "damaged":
        return f"{trial['outcome']} (overloaded)"
    return str(trial["outcome"])


def trial_line(trial: TrialResult, with_seed: bool = True) -> str:
    seed = f" (seed {trial['seed']})" if with_seed else ""
    done = [goal["done"] for goal in trial["goals"]]
    goals = f" ({sum(done)} of {len(done)} goals)" if len(done) > 1 else ""
    return (
        f"trial {trial['index']}{seed}: {outcome_text(trial)}{goals}, "
        f"tiers {trial['tier1']:.0f} + {trial['tier2']:.2f} + {trial['tier3']:.2f}, "
        f"total {trial['total']:.2f}, {trial['duration']:.2f} s, peak {trial['peak_force']:.1f} N"
    )


def _outcome(trial: TrialResult) -> str:
    """Of a job that was not done, with the first goal that was not."""
    if not is_job(trial) or (index := first_undone(trial)) is None:
        return outcome_text(trial)
    return f"{trial['outcome']}, first undone: {printable(label_of(trial['goals'][index]))}"


def goal_lines(trials: list[TrialResult]) -> list[str]:
    """How often each step of a job was done. Other trials have no such line."""
    steps = [f"{step} {each.done}/{each.asked}" for step, each in tally_steps(trials).items()]
    if not steps:
        return []
    return [f"goals done: {', '.join(steps)}"]


def fault_line(trials: list[TrialResult]) -> str | None:
    """Why the run counts as failed, if a trial ended in a fault."""
    faults = [trial for trial in trials if trial["outcome"] in FAULTS]
    if not faults:
        return None
    first = faults[0]
    lines = (first["error"] or "").strip().splitlines() or ["no cause given"]
    cause = printable(lines[-1][:_MAX_CAUSE_LENGTH])
    more = f" (and {len(faults) - 1} more)" if len(faults) > 1 else ""
    return f"trial {first['index']}{more} ended in {first['outcome']}: {cause}"


def forced_line(trials: list[TrialResult]) -> str | None:
    """Ramming can raise a success rate, and a real port may break sooner than ours."""
    forces = [t["peak_force"] for t in trials if t["outcome"] == "inserted" and t["force_penalty"]]
    if not forces:
        return None
    return (
        f"{len(forces)} of the insertions drew the force penalty, with up to {max(forces):.0f} N; "
        "a real port might have broken"
    )


def jump_line(trials: list[TrialResult]) -> str | None:
    """The first of the evaluator's warnings, and how many more trials have one."""
    warned = [trial for trial in trials if trial["warnings"]]
    if not warned:
        return None
    more = f" (and {len(warned) - 1} more)" if len(warned) > 1 else ""
    return (
        f"in trial {warned[0]['index']}{more}, {' and '.join(warned[0]['warnings'])}, "
        "as if something other than the physics had moved it"
    )


def driver_lines(trials: list[TrialResult]) -> list[str]:
    """A line for each kind of thing that the UR driver's interface ignored, refused or stopped."""
    by_kind: dict[str, list[tuple[int, dict[str, Any]]]] = {}
    for trial in trials:
        for entry in trial.get(DRIVER_EVENTS, ()):
            by_kind.setdefault(entry["event"], []).append((trial["index"], entry))
    lines = []
    for kind, found in by_kind.items():
        count = sum(entry["count"] for _, entry in found)
        index, first = found[0]
        lines.append(
            f"{kind} x {count}, in {len(found)} of {len(trials)} trials. "
            f"First in trial {index} at {first['time']:.2f} s: {printable(first['message'])}"
        )
    return lines


def import_lines(results: dict[str, Any]) -> list[str]:
    """What `rackinsert import` found amiss in the run's bag, if it had one."""
    return [printable(text) for text in results.get(IMPORTED, {}).get("warnings", ())]


def as_assignments(values: dict[str, Any]) -> str:
    """Nested values as `--set` takes them."""
    return " ".join(f"{key}={as_yaml(value)}" for key, value in flattened(values).items())


def knowledge_lines(results: dict[str, Any]) -> list[str]:
    """What the run did to show the truth to its controller, or to hide it."""
    settings = results["settings"]
    if settings["controller"] == TELEOP:
        return [BY_PERSON]
    if settings["setup"]["ground_truth"]:
        return [GROUND_TRUTH]
    if not settings["sealed"]:
        return []
    if SEALED_SEED in results:
        return ["sealed: the seed is withheld until every trial has run"]
    seed = settings["seed"]
    if seed < GUESSABLE_SEEDS:
        return [f"sealed, but a controller can guess a seed as small as {seed}; leave out --seed"]
    return [
        f"sealed: the controller was not given the seed; repeat the run with --sealed --seed {seed}"
    ]


def success_line(results: dict[str, Any], trials: list[TrialResult]) -> str:
    """Of a run with one trial or more."""
    summary = results["summary"]
    is_known = shows_damage(trials, results["settings"]["setup"]["hardware"])
    damaged = summary["damaged"] if is_known else "unknown"
    rate = f"inserted {summary['inserted']} of {summary['trials']} ({summary['success_rate']:.1%}"
    if interval := summary["success_ci95"]:
        rate += f", 95% interval {interval[0]:.1%} to {interval[1]:.1%}"
    return f"{rate}), mean score {summary['mean_score']:.2f}, damaged {damaged}"


def failure_lines(run: Run) -> list[str]:
    """What happened in the trials that failed, and what they have in common."""
    if not run.failures:
        return []
    counts = (f"{label} ({count})" for label, count in count_labels(run.failures.values()))
    lines = [f"failures: {', '.join(counts)}"]
    lines += [f"cause: {printable(str(cause))}" for cause in run.causes.found]
    if run.causes.tested and not run.causes.found:
        lines.append(f"cause: {run.causes.why_none}")
    return lines


def summary_lines(
    run: Path, results: dict[str, Any], trials: list[TrialResult], on_failures: Sequence[str] = ()
) -> list[str]:
    """The figures, any `failure_lines`, where the run is stored, and what to replay."""
    summary, folder = results["summary"], as_typed(run)
    if not trials:
        return ["no trial finished", f"results: {folder}"]
    lines = [success_line(results, trials), *goal_lines(trials), *on_failures]
    if summary["false_claims"]:
        lines.append(f"false claims of SUCCESS: {summary['false_claims']}")
    if changes := results["settings"]["suite_changes"]:
        lines.append(f"the suite was changed: {as_assignments(changes)}")
    if not summary["success_ci95"] and len(trials) > 1:
        lines.append("this suite draws nothing: these are one trial repeated, so no interval")
    verb = "imported" if IMPORTED in results else "simulated"
    timing = f"{summary['sim_seconds']:.1f} s {verb} in {summary['wall_seconds']:.1f} s"
    if (compute := results["compute_time"])["total"]:
        timing += (
            f"; the controller took {1e3 * compute['total'] / compute['ticks']:.2f} ms a tick, "
            f"at most {1e3 * compute['max']:.1f} ms"
        )
    lines.append(timing)
    lines += knowledge_lines(results)
    if results.get("estimated_from_kinematics"):
        lines.append(ESTIMATED)
    lines += [f"warning: {text}" for text in (forced_line(trials), jump_line(trials)) if text]
    lines += [f"warning: {text}" for text in driver_lines(trials) + import_lines(results)]
    if names := results["ground_truth_subscribers"]:
        lines.append(f"warning: the ground truth was read by {', '.join(names)}")
    lines.append(f"results: {folder}")
    if (run / REPORT).exists():
        lines.append(f"report:  {as_typed(run / REPORT)}")
    failures = [trial for trial in trials if not went_well(trial)]
    for trial in failures[:_FAILURES_SHOWN] or trials[:1]:
        command = f"rackinsert replay {folder} --trial {trial['index']}"
        lines.append(f"replay:  {command}  # {_outcome(trial)}")
    if _is_demo(results["settings"]):
        lines += AFTER_THE_DEMO
    return lines


def _is_demo(settings: dict[str, Any]) -> bool:
    """Whether it is the one trial that a run or a launch with no arguments gives."""
    is_default = all(settings[name] == RunOptions.model_fields[name].default for name in _DEMO_KEYS)
    return is_default and not settings["suite_changes"]


def as_typed(path: Path) -> str:
    """As a user would type it into a shell here."""
    inside = path.is_relative_to(Path.cwd())
    text = os.path.relpath(path) if inside else str(path)
    return shlex.quote(f"./{text}" if text.startswith("-") else text)
