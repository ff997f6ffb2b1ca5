"""Writes a run folder. `results.json` is valid at every moment, and lists only whole trials."""

import bisect
import contextlib
import itertools
import json
import platform
import shutil
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import mujoco
import numpy as np

from rackinsert_ros import __version__
from rackinsert_ros.config import user_path
from rackinsert_ros.errors import InputError, RackInsertError
from rackinsert_ros.frames import TrialRecord
from rackinsert_ros.runs.folder import reader
from rackinsert_ros.runs.folder.archive import load_record, save_record
from rackinsert_ros.runs.folder.scene_copy import copy_scene
from rackinsert_ros.runs.folder.trace import write_trace
from rackinsert_ros.runs.settings import RunSettings
from rackinsert_ros.scoring.evaluator import TrialResult
from rackinsert_ros.scoring.summary import summarise

SAMPLED_FAILURES = 20
# `results.json` is rewritten after each trial, until that takes longer than this many seconds.
# From then on it is rewritten once in `_PATIENCE` times as long as it takes.
_QUICK, _PATIENCE = 0.1, 20


def check_free(out: str | Path) -> Path:
    """The absolute path of a folder that holds no run."""
    path = user_path(out)
    if any((path / name).exists() for name in (reader.RESULTS, reader.REPORT, "trials", "scene")):
        raise InputError(f"{path} already holds a run; choose another output folder")
    return path


def create_run(settings: RunSettings, out: str | Path | None = None) -> Path:
    """Start a run folder, by default a new one under `runs/`. Raises before it harms anything."""
    try:
        path = check_free(out) if out else _new_folder()
        (path / "trials").mkdir(parents=True)  # which only one of two runs at once can do
    except OSError as error:
        raise InputError(
            f"cannot create {error.filename}: {error.strerror}; choose another output folder"
        ) from error
    results: dict[str, Any] = {
        "format_version": reader.FORMAT_VERSION,
        "finished": False,
        "settings": settings.model_dump(mode="json"),
        "versions": library_versions(),
        "estimated_from_kinematics": settings.setup.hardware,
        "ground_truth_subscribers": [],
        "compute_time": {"ticks": 0, "total": 0.0, "max": 0.0},
        "summary": summarise([], settings.setup.varies, 0.0),
    }
    with _writing(path), _removed_on_failure(path / "trials", path / "scene"):
        if scene := settings.setup.suite.user_model:
            results["scene_copy"] = copy_scene(scene, path / "scene").relative_to(path).as_posix()
        _replace_results(path, results, [])
    return path


def library_versions() -> dict[str, str]:
    return {
        "rackinsert": __version__,
        "mujoco": mujoco.__version__,
        "numpy": np.__version__,
        "python": platform.python_version(),
        "platform": f"{platform.system()} {platform.machine()}",
    }


class RunWriter:
    """Adds trials to a folder from `create_run`, after any that it already has.

    `results` holds the top-level keys other than `trials`; changes to it are saved with the rest.
    """

    def __init__(self, path: Path) -> None:
        stored = reader.Run(path)
        self.path, self.settings, self.trials = stored.path, stored.settings, stored.trials
        self.results = {key: value for key, value in stored.results.items() if key != "trials"}
        self._lines = [json.dumps(trial) for trial in self.trials]
        self._earlier_seconds = self._wall_seconds = self.results["summary"]["wall_seconds"]
        self._failures = [trial["index"] for trial in self.trials if trial["outcome"] != "inserted"]
        self._next_save = 0.0

    def add(
        self,
        record: TrialRecord,
        result: TrialResult,
        wall_seconds: float,
        write_more: Callable[[Path], None] | None = None,
    ) -> None:
        """Store a trial. `wall_seconds` runs from this writer's first tick to the trial's last.

        If the trial is one to record, `write_more` is given its folder, to add a bag.
        """
        failed = result["outcome"] != "inserted"
        rank = bisect.bisect(self._failures, result["index"])
        sampled = result["index"] == 0 or (failed and rank < SAMPLED_FAILURES)
        recorded = {"all": True, "none": False, "sample": sampled}[self.settings.record]
        self._write_trial(record, recorded, write_more)
        place = bisect.bisect(self.trials, result["index"], key=lambda trial: trial["index"])
        self.trials.insert(place, _with_shared_keys(result))
        self._lines.insert(place, json.dumps(result))
        if failed:
            self._failures.insert(rank, result["index"])
            if self.settings.record == "sample" and rank < SAMPLED_FAILURES < len(self._failures):
                self._unrecord(self._failures[SAMPLED_FAILURES])
        self._wall_seconds = self._earlier_seconds + wall_seconds
        seconds, compute = record.history.compute_time[1:], self.results["compute_time"]
        compute["ticks"] += len(seconds)
        compute["total"] += float(seconds.sum())
        compute["max"] = float(seconds.max(initial=compute["max"]))
        if time.monotonic() >= self._next_save:
            self.save()

    def _write_trial(
        self, record: TrialRecord, recorded: bool, write_more: Callable[[Path], None] | None
    ) -> None:
        folder = reader.trial_folder(self.path, record.info.index)
        shutil.rmtree(folder, ignore_errors=True)  # what an interrupted run left of it
        with _writing(folder), _removed_on_failure(folder):
            folder.mkdir()
            save_record(folder / reader.ARCHIVE, record, recorded)
            if recorded:
                write_trace(folder / reader.TRACE, record.history)
                (folder / reader.SCENE).write_bytes(record.info.scene_xml.encode())
                if write_more:
                    write_more(folder)

    def _unrecord(self, index: int) -> None:
        """An earlier failure ended later, and takes this one's place in the sample."""
        folder = reader.trial_folder(self.path, index)
        draft = folder / f".{reader.ARCHIVE}"
        with _writing(folder):
            (folder / reader.TRACE).unlink(missing_ok=True)
            (folder / reader.SCENE).unlink(missing_ok=True)
            save_record(draft, load_record(folder / reader.ARCHIVE), recorded=False)
            draft.replace(folder / reader.ARCHIVE)

    def save(self, finished: bool = False) -> None:
        """Write `results.json`. Call it last, also when the run is cut short."""
        start = time.monotonic()
        self.results["finished"] = finished
        self.results["summary"] = summarise(
            self.trials, self.settings.setup.varies, self._wall_seconds
        )
        with _writing(self.path / reader.RESULTS):
            _replace_results(self.path, self.results, self._lines)
        seconds = time.monotonic() - start
        self._next_save = start + _PATIENCE * seconds if seconds > _QUICK else 0.0


def _with_shared_keys(values: dict[str, Any]) -> dict[str, Any]:
    """A result from another process has its own copy of each key, which is half of its size."""
    return {
        sys.intern(key): _with_shared_keys(value) if isinstance(value, dict) else value
        for key, value in values.items()
    }


def _new_folder() -> Path:
    stamp = time.strftime("%Y%m%d-%H%M%S")
    reader.RUNS.mkdir(exist_ok=True)
    for count in itertools.count(1):
        path = user_path(reader.RUNS / (stamp if count == 1 else f"{stamp}-{count}"))
        with contextlib.suppress(FileExistsError):
            path.mkdir()
            break
    return path


def _replace_results(folder: Path, results: dict[str, Any], trial_lines: list[str]) -> None:
    """A trial takes one line, which is encoded once."""
    head = json.dumps(results, indent=2).removesuffix("\n}")
    draft = folder / f".{reader.RESULTS}.part"
    try:
        with draft.open("w", buffering=2**18, encoding="utf-8") as file:
            file.write(f'{head},\n  "trials": [')
            file.writelines(f"{',' * (i > 0)}\n    {line}" for i, line in enumerate(trial_lines))
            file.write("\n  ]\n}\n")
        draft.replace(folder / reader.RESULTS)
    finally:
        draft.unlink(missing_ok=True)


@contextlib.contextmanager
def _removed_on_failure(*folders: Path) -> Iterator[None]:
    try:
        yield
    except BaseException:
        for folder in folders:
            shutil.rmtree(folder, ignore_errors=True)
        raise


@contextlib.contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise RackInsertError(
            f"cannot write {path}: {error.strerror or error}; make room, or choose another folder"
        ) from error
