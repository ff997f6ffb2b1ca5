"""`results.json`, and `pending.jsonl`, which holds the trials that came after its last writing.

Writing all results after each trial would take time and bytes by the square of their number.

`results.json` lists only trials whose files are on the disk. A pending trial's may not be yet, so
its line has their checksums, and after a power cut it counts only if they still match.
"""

import json
import zlib
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from rackinsert_ros.config import merged, validate
from rackinsert_ros.errors import InputError, one_line
from rackinsert_ros.runs.folder.files import replacing, writing
from rackinsert_ros.runs.folder.formats import FORMAT_VERSION, READABLE_VERSIONS, read_settings
from rackinsert_ros.runs.folder.migrations.results import (
    migrate_overloads,
    migrate_results,
    migrate_trial,
    migrated_settings,
)
from rackinsert_ros.runs.folder.results_schema import PendingTrial, StoredResults, StoredTrial
from rackinsert_ros.runs.folder.seal import SEALED_SEED, open_seal, with_seed
from rackinsert_ros.runs.settings import RunSettings
from rackinsert_ros.scoring.evaluator import TrialResult
from rackinsert_ros.scoring.summary import summarise

RESULTS = "results.json"
PENDING = "pending.jsonl"


def write_results(folder: Path, results: dict[str, Any], trials: list[TrialResult]) -> None:
    """`results` is all but the trials. Each of those takes a line.

    If the results have a `SEALED_SEED`, no seed is written.
    """
    stored: Iterable[TrialResult] = trials
    if SEALED_SEED in results:
        results = with_seed(results, None)
        stored = map(_without_seed, trials)
    head = json.dumps(results, indent=2).removesuffix("\n}")
    with (
        replacing(folder / RESULTS) as draft,
        draft.open("w", buffering=2**18, encoding="utf-8") as file,
    ):
        file.write(f'{head},\n  "trials": [')
        lines = enumerate(json.dumps(trial, default=dict) for trial in stored)
        file.writelines(f"{',' * (place > 0)}\n    {line}" for place, line in lines)
        file.write("\n  ]\n}\n")
    with writing(folder / PENDING):
        (folder / PENDING).unlink(missing_ok=True)


def append_pending(
    folder: Path, trial: TrialResult, files: Iterable[Path], changes: dict[str, Any]
) -> None:
    """`files` are the trial's. `changes` brings the other keys of the results up to date."""
    if SEALED_SEED in changes:
        trial = _without_seed(trial)
    with writing(folder / PENDING), (folder / PENDING).open("a", encoding="utf-8") as journal:
        checksums = {file.relative_to(folder).as_posix(): _checksum(file) for file in files}
        entry = {"trial": trial, "changes": changes, "checksums": checksums}
        journal.write(json.dumps(entry) + "\n")


def _without_seed(trial: TrialResult) -> TrialResult:
    return {**trial, "seed": None}


def _checksum(file: Path) -> int:
    return zlib.crc32(file.read_bytes())


def _are_whole(folder: Path, checksums: dict[str, int]) -> bool:
    try:
        return all(_checksum(folder / name) == stored for name, stored in checksums.items())
    except OSError:
        return False


def read_results(folder: Path) -> tuple[dict[str, Any], RunSettings]:
    """The results, with the pending trials among them, and their settings.

    Seeds that a sealed run withholds are filled in, or else are None for want of the key.
    """
    path = folder / RESULTS
    pending = _pending_lines(folder / PENDING)  # first, as a run may go on to move them
    results = _read_json(path)
    try:
        validate(StoredResults, results)
        for place, trial in enumerate(results["trials"]):
            validate(StoredTrial, trial, f"trials.{place}")
        if (count := len(results["trials"])) != results["summary"]["trials"]:
            raise InputError(f"it lists {count} trials, and its summary counts another number")
        migrate_results(results)
        if "benchmark_version" not in results:
            raise InputError("benchmark_version: missing")
        settings = _settings_of(results)
        if pending:
            path = folder / PENDING
            results = _with_pending(folder, results, pending, settings.setup.varies)
            settings = _settings_of(results)
        migrate_overloads(results, settings.setup.suite)
        if SEALED_SEED in results:
            return _unsealed(results, settings)
    except (ValueError, RecursionError) as error:
        cause = str(error).partition(";")[0]
        raise InputError(f"{path} is corrupt ({cause}); copy the run again") from error
    return results, settings


def _settings_of(results: dict[str, Any]) -> RunSettings:
    if SEALED_SEED in results:
        results = with_seed(results, 0)  # `_unsealed` replaces it
    return read_settings(migrated_settings(results))


def _unsealed(results: dict[str, Any], settings: RunSettings) -> tuple[dict[str, Any], RunSettings]:
    seed = open_seal(results[SEALED_SEED])
    if seed is not None:
        for trial in results["trials"]:
            trial["seed"] = seed + trial["index"]
    return with_seed(results, seed), settings.model_copy(update={"seed": seed})


def _pending_lines(path: Path) -> list[bytes]:
    """Without a last line that was cut short, or one with the zeros that a power cut leaves."""
    try:
        lines = path.read_bytes().split(b"\n")[:-1]
    except (FileNotFoundError, NotADirectoryError):
        return []
    return [line for line in lines if b"\0" not in line]


def _with_pending(
    folder: Path, results: dict[str, Any], lines: list[bytes], varies: bool
) -> dict[str, Any]:
    trials = results["trials"]
    listed = {trial["index"] for trial in trials}
    for line in lines:
        entry = json.loads(line)
        validate(PendingTrial, entry)
        is_new = entry["trial"]["index"] not in listed
        if is_new and _are_whole(folder, entry.get("checksums", {})):
            migrate_trial(entry["trial"])
            trials.append(entry["trial"])
            results = merged(results, entry["changes"])
    trials.sort(key=lambda trial: trial["index"])
    return results | {"summary": summarise(trials, varies, results["summary"]["wall_seconds"])}


def _read_json(path: Path) -> dict[str, Any]:
    try:
        results = json.loads(path.read_bytes())
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}; name a run folder") from error
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is corrupt ({one_line(error)}); copy the run again") from error
    if isinstance(results, dict) and results.get("format_version", 1) not in READABLE_VERSIONS:
        raise InputError(
            f"{path} has format version {results['format_version']!r}, and this release reads "
            f"up to {FORMAT_VERSION}; upgrade RackInsert"
        )
    needed = {"format_version", "settings", "trials", "summary"}
    if not isinstance(results, dict) or not needed <= results.keys():
        raise InputError(f"{path} is not the results of a RackInsert run; name a run folder")
    return results
