"""Brings the content of an earlier format's `results.json` up to today's."""

from pathlib import Path
from typing import Any

from rackinsert_ros.config import merged, read_yaml
from rackinsert_ros.errors import InputError
from rackinsert_ros.runs.folder.formats import FORMAT_VERSION
from rackinsert_ros.scoring.evaluator import goals_of_one_insertion
from rackinsert_ros.scoring.measurements import loads_over_limits
from rackinsert_ros.scoring.summary import count_mishaps
from rackinsert_ros.world.suite import Suite

_BENCHMARK_VERSION = 1  # of both formats, whose releases gave a seed the same trial and score

# The keys that format 1 lacks of format 2, with the values that say what its runs did. A robot
# config's later keys are left to their defaults, since they only guard hardware.
_LACKED_BY_1: dict[str, Any] = {
    "setup": {
        "suite": {
            "cell": "board",
            "scoring": "default",
            "cameras": None,
            "noise": dict.fromkeys(
                ("force_bias", "torque_bias", "force_drift", "torque_drift"), 0.0
            ),
        },
        "ground_truth": False,
    },
    "profile": {"graded": None},
    "suite_changes": {},
    "sealed": False,
    "python_objects": [],
}
# Format 2 stored these for the board too, where they did nothing.
_RACK_ONLY = ("arm", "panel", "cable", "grip", "latency", "clearance_scale", "appearance")
_LACKED_BY_CONNECTORS = {"prongs": [0.0], "link_up_time": 0.5, "protrusion": 0.002}
_IDEAL_ARM: dict[str, Any] = {
    "drive": "torque",
    "joint_friction": [0.0, 0.0],
    "servo_stiffness": [1.0, 1.0],
    "protective_stop_force": None,
}
_TIER_TERMS = [
    "insertion",
    "duration",
    "jerk",
    "path",
    "retries",
    "force_penalty",
    "contact_penalty",
]
_GRADED_TERMS = ["progress", "gentleness", "seating_time", "capped_contact_penalty"]


def migrate_results(results: dict[str, Any]) -> None:
    """Add the keys that an earlier format lacks. What it stored stays as it is."""
    for trial in results["trials"]:
        migrate_trial(trial)
    if results["format_version"] == FORMAT_VERSION:
        return
    if results["format_version"] == 1:
        results["settings"] = merged(_LACKED_BY_1, results["settings"])
    results["benchmark_version"] = _BENCHMARK_VERSION
    results["summary"] = results["summary"] | count_mishaps(results["trials"])


def migrated_settings(results: dict[str, Any]) -> dict[str, Any]:
    """The `settings` of what `migrate_results` left, in the shape that today's format has.

    Raises:
        InputError: they lack a key that their format has.
    """
    stored: dict[str, Any] = results["settings"]
    if results["format_version"] == FORMAT_VERSION:
        return stored
    try:
        suite = stored["setup"]["suite"]
        profile = _profile(stored["profile"], suite["cell"])
        setup = stored["setup"] | {"suite": _suite(suite)}
    except (KeyError, TypeError) as error:
        raise InputError(f"settings: {error} is missing or wrong") from error
    return stored | {"setup": setup, "profile": profile}


def migrate_trial(trial: dict[str, Any]) -> None:
    """Add the keys to a trial's result that earlier formats lack."""
    is_false_claim = trial["last_stage"] == "SUCCESS" and trial["outcome"] != "inserted"
    trial.setdefault("false_claim", is_false_claim)
    trial.setdefault("goals", goals_of_one_insertion(trial["port"], trial["outcome"]))
    trial.setdefault("warnings", [])
    trial.setdefault("damage_penalty", 0.0)
    trial.setdefault("false_claim_penalty", 0.0)


def migrate_overloads(results: dict[str, Any], suite: Suite) -> None:
    """Add `overloaded` to the trials that have loads without it, and count those as damage."""
    lacking = [
        trial for trial in results["trials"] if "axial_force" in trial and "overloaded" not in trial
    ]
    if not lacking:
        return
    limits = {connector.name: connector.limits for connector in suite.connectors}
    of_own_scene = suite.connectors[0].limits  # whose trials name no connector of the suite
    for trial in lacking:
        over = loads_over_limits(trial, limits.get(trial["connector"], of_own_scene))
        trial["overloaded"] = bool(over)
    results["summary"] = results["summary"] | count_mishaps(results["trials"])


def migrated_dataset_keywords(keywords: dict[str, Any], version: int | None) -> dict[str, Any]:
    """Those of an exported dataset. One of format 2 names no `version`.

    Its suite's file has every key of that time, so the keys are given in place of the file.

    Raises:
        InputError: that file is corrupt.
    """
    if version is not None or "suite" not in keywords:
        return keywords
    path = Path(keywords["suite"])
    try:
        return keywords | {"suite": "nominal", "set": _suite(read_yaml(path))}
    except (KeyError, TypeError) as error:
        raise InputError(f"{path}: {error} is missing or wrong; export the run again") from error


def _profile(stored: dict[str, Any], cell: str) -> dict[str, Any]:
    """Which rules applied followed from the cell: on the rack the angle's never did."""
    profile = stored | {"damage_penalty": 0.0, "false_claim_penalty": 0.0, "terms": _TIER_TERMS}
    if cell == "rack":
        profile["angle_tolerance_deg"] = None
    if cell == "rack" and stored["graded"]:
        profile["terms"] = _GRADED_TERMS
    else:
        profile["graded"] = None
    return profile


def _suite(stored: dict[str, Any]) -> dict[str, Any]:
    """A cell's parts were code then. Today's files have the same shapes, to show a trial in."""
    cell = _cell(stored["cell"]) | _IDEAL_ARM
    if stored["cell"] == "rack":
        connectors = [_LACKED_BY_CONNECTORS | each for each in stored["connectors"]]
        cable = stored["cable"] and stored["cable"] | {"kind": "taut"}
        return cell | stored | {"connectors": connectors, "cable": cable}
    by_name = {each["name"]: each for each in cell["fixture"]["connectors"]}
    suite = cell | {key: value for key, value in stored.items() if key not in _RACK_ONLY}
    suite["connectors"] = [by_name[name] for name in stored["connectors"]]
    if stored["scene"] is None:
        suite["home"] = stored["home"] or cell["home"]
    else:
        suite["arm"] = None
        suite["cable"] = None
        suite["joint_friction"] = [1.0, 1.0]  # whatever the scene gave its joints
    return suite


def _cell(name: str) -> dict[str, Any]:
    return Suite(cell=name).model_dump(mode="json")
