"""Keeps, with a dataset, the `RackInsert-v1` that its observations and actions belong to."""

import json
from pathlib import Path
from typing import Any

from rackinsert_ros.config import user_path
from rackinsert_ros.control.policy.options import PolicyOptions
from rackinsert_ros.errors import InputError, one_line
from rackinsert_ros.runs.folder.formats import FORMAT_VERSION
from rackinsert_ros.runs.folder.migrations.results import migrated_dataset_keywords
from rackinsert_ros.runs.folder.reader import Run
from rackinsert_ros.scoring.evaluator import TrialResult

_FILE = "meta/rackinsert.json"
_SETTINGS_FILES = ("suite", "robot", "scoring")
_TRIAL_KEYS = ("index", "seed", "connector", "outcome", "total", "reconstruction")


def write_environment(
    dataset: Path, run: Run, options: PolicyOptions, trials: list[TrialResult]
) -> None:
    """`trials` are those of the episodes, in order."""
    setup = run.setup
    keywords = options.model_dump(mode="json", include={"action_repeat", "impedance", "cameras"})
    keywords["latency"] = setup.latency
    settings = setup.suite, setup.robot, run.settings.profile
    for name, content in zip(_SETTINGS_FILES, settings, strict=True):
        if content:
            keywords[name] = f"meta/rackinsert_{name}.yaml"
            write_json(dataset / keywords[name], content.model_dump(mode="json"))
    description = {
        "format_version": FORMAT_VERSION,  # of the settings files
        "keywords": keywords,
        "controller": run.settings.controller,
        "ground_truth": setup.ground_truth,
        "episodes": [{key: trial[key] for key in _TRIAL_KEYS} for trial in trials],
    }
    write_json(dataset / _FILE, description)


def write_json(path: Path, content: object) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(content, indent=2) + "\n", encoding="utf-8")


def dataset_keywords(dataset: str | Path) -> dict[str, Any]:
    """The keywords of the `RackInsert-v1` whose observations and actions a dataset has.

    Args:
        dataset: a folder that `rackinsert export --format lerobot` wrote.

    Raises:
        InputError: it is no such folder, or its description is corrupt.
    """
    folder = user_path(dataset)
    try:  # not as a settings file, since it grows with the episodes beyond the size of one
        description = json.loads((folder / _FILE).read_bytes())
    except (FileNotFoundError, NotADirectoryError):
        description = None
    except (OSError, ValueError) as error:
        raise InputError(
            f"cannot read {folder / _FILE}: {one_line(error)}; export the run again"
        ) from error
    keywords = description.get("keywords") if isinstance(description, dict) else None
    if not isinstance(keywords, dict):
        raise InputError(
            f"{folder} has no {_FILE} with keywords; name a folder that rackinsert export wrote"
        )
    files = {
        name: str(folder / str(keywords[name])) for name in _SETTINGS_FILES if name in keywords
    }
    return migrated_dataset_keywords(keywords | files, description.get("format_version"))
