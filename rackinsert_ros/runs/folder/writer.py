"""Writes a run folder. It is valid at every moment, and lists only whole trials."""

import bisect
import collections
import contextlib
import itertools
import json
import logging
import math
import platform
import shutil
import time
import typing
import uuid
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import mujoco
import numpy as np

from rackinsert_ros import __version__
from rackinsert_ros.config import user_path
from rackinsert_ros.errors import InputError
from rackinsert_ros.frames import BENCHMARK_VERSION, TrialRecord
from rackinsert_ros.runs.folder import reader
from rackinsert_ros.runs.folder.archive import save_record
from rackinsert_ros.runs.folder.files import writing
from rackinsert_ros.runs.folder.formats import FORMAT_VERSION
from rackinsert_ros.runs.folder.lock import LOCK, lock_folder
from rackinsert_ros.runs.folder.model_files import ModelFiles, model_files
from rackinsert_ros.runs.folder.packed import PackedValues
from rackinsert_ros.runs.folder.results_file import PENDING, append_pending, write_results
from rackinsert_ros.runs.folder.scene_copy import copy_scene
from rackinsert_ros.runs.folder.seal import SEALED_SEED, seal_seed
from rackinsert_ros.runs.folder.syncing import SYNC_PERIOD, SyncBatch, sync_together, tree
from rackinsert_ros.runs.folder.trace import write_trace
from rackinsert_ros.runs.inputs.ledger import INPUTS, Input, StoredInputs, as_stored
from rackinsert_ros.runs.settings import RunSettings
from rackinsert_ros.scoring.evaluator import TrialResult
from rackinsert_ros.scoring.summary import summarise

SAMPLED = 20  # failures, and as many penalised insertions
# `results.json` is written again once the pending trials are this share of all. Each entry is then
# written about 16 times, however long the run. As that waits for the disk, it is also never done
# twice in a `SYNC_PERIOD`.
_PENDING_SHARE = 1 / 16


def check_free(out: str | Path) -> Path:
    """The absolute path of a folder that holds no run, and no other file that a run would replace.

    What a run left that was killed before it had its `results.json` does not count.
    """
    path = user_path(out)
    if (path / reader.RESULTS).exists():
        raise InputError(f"{path} already holds a run; resume it, or choose another output folder")
    names = [reader.REPORT, PENDING]
    if not awaits_first_trial(path):
        names += ["trials", "scene"]
    elif not (path / LOCK).exists():
        names += ["scene"]
    for name in names:
        if (path / name).exists():
            raise InputError(f"{path} already holds {name}; choose another output folder")
    return path


def awaits_first_trial(path: Path) -> bool:
    """Whether a run was begun in this folder, and has stored nothing of any trial."""
    trials = path / "trials"
    return trials.is_dir() and not any(trials.iterdir())


def create_run(settings: RunSettings, out: str | Path | None = None) -> Path:
    """Start a run folder, by default a new one under `runs/`. Raises before it harms anything.

    A sealed run withholds its seed from the start.
    """
    results = _first_results(settings)
    try:
        path = check_free(out) if out else new_folder()
        old_parent = next(parent for parent in path.parents if parent.exists())
        path.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(
            f"cannot create {error.filename}: {error.strerror}; choose another output folder"
        ) from error
    lock = lock_folder(path)
    try:
        check_free(path)  # another run may have been quicker
        _write_start(path, settings, results, old_parent)
    finally:
        lock.release()
        if not (path / "trials").exists():  # the start failed, and has removed all else
            (path / LOCK).unlink(missing_ok=True)
    return path


def _first_results(settings: RunSettings) -> dict[str, Any]:
    seal = {SEALED_SEED: seal_seed(settings.seed)} if settings.sealed else {}
    return {
        "format_version": FORMAT_VERSION,
        "benchmark_version": BENCHMARK_VERSION,
        "id": uuid.uuid4().hex,
        "finished": False,
        "settings": settings.model_dump(mode="json"),
        "versions": library_versions(),
        "estimated_from_kinematics": settings.setup.hardware,
        "ground_truth_subscribers": [],
        "compute_time": {"ticks": 0, "total": 0.0, "max": 0.0},
        "summary": summarise([], settings.setup.varies, 0.0),
        **seal,
    }


def _write_start(
    path: Path, settings: RunSettings, results: dict[str, Any], old_parent: Path
) -> None:
    """`results.json` comes last. `old_parent` is the nearest folder above that was there before."""
    with writing(path), _removed_on_failure(path / "scene", path / "trials"):
        (path / "trials").mkdir(exist_ok=True)
        shutil.rmtree(path / "scene", ignore_errors=True)  # what a killed start left of it
        if model := model_files(settings.setup.suite):
            results |= _scene_copy(model, path)
        # A folder's name is in the folder above it. `new_folder` may have made `runs/` too.
        above = [each for each in path.parents if each.is_relative_to(old_parent.parent)]
        # The folder may hold the user's own files too, which are not ours to open.
        sync_together([*above, path, path / LOCK, path / "trials", *tree(path / "scene")])
        write_results(path, results, [])


def _scene_copy(model: ModelFiles, run: Path) -> dict[str, str]:
    try:
        copy = copy_scene(model.main, run / "scene", model.contents)
        return {"scene_copy": copy.relative_to(run).as_posix()}
    except InputError as error:
        shutil.rmtree(run / "scene")
        logging.getLogger(__name__).warning(
            "warning: the run has no copy of the scene, so keep %s to replay it. The copy %s",
            model.main,
            str(error).removesuffix("; mend the file"),
        )
        return {}


def library_versions() -> dict[str, str]:
    return {
        "rackinsert": __version__,
        "mujoco": mujoco.__version__,
        "numpy": np.__version__,
        "python": platform.python_version(),
        "platform": f"{platform.system()} {platform.machine()}",
    }


class RunWriter:
    """Adds trials to a folder from `create_run`, after any sound ones that it already has.

    `results` holds the top-level keys other than `trials`; changes to it are saved with the rest.
    """

    def __init__(self, path: Path) -> None:
        stored = reader.Run(path, warn=False)
        self.path, self.settings = stored.path, stored.settings
        self.trials = [
            _packed(each) for each in stored.trials if each["index"] not in stored.corrupt
        ]
        self.results = {key: value for key, value in stored.results.items() if key != "trials"}
        self.problems = stored.problems
        self.is_finished_on_disk = bool(self.results.get("finished")) and not stored.corrupt
        self._earlier_seconds = self._wall_seconds = self.results["summary"]["wall_seconds"]
        self._indices_by_kind: dict[str | None, list[int]] = collections.defaultdict(list)
        for trial in self.trials:
            self._indices_by_kind[_sampled_kind(trial)].append(trial["index"])
        self._pending = len(self.trials)  # so that the first new trial writes the results whole
        self._saved_at = -math.inf
        self._new_inputs: StoredInputs = {}  # since the last trial
        self._unsynced = SyncBatch()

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
        kind = _sampled_kind(result)
        alike = self._indices_by_kind[kind]
        rank = bisect.bisect(alike, result["index"])
        chosen = kind is not None and rank < SAMPLED
        sampled = chosen or result["index"] == 0
        recorded = {"all": True, "none": False, "sample": sampled}[self.settings.record]
        written = self._write_trial(record, recorded, write_more)
        place = bisect.bisect(self.trials, result["index"], key=lambda trial: trial["index"])
        self.trials.insert(place, _packed(result))
        alike.insert(rank, result["index"])
        self._wall_seconds = self._earlier_seconds + wall_seconds
        seconds, compute = record.history.compute_time[1:], self.results["compute_time"]
        compute["ticks"] += len(seconds)
        compute["total"] += float(seconds.sum())
        compute["max"] = float(seconds.max(initial=compute["max"]))
        self._pending += 1
        self.is_finished_on_disk = False
        self._list_trial(result, written)
        self._new_inputs = {}
        if self.settings.record == "sample" and chosen and len(alike) > SAMPLED:
            self._unrecord(alike[SAMPLED])

    def _list_trial(self, result: TrialResult, written: list[Path]) -> None:
        """Add a trial to the results or the pending ones. `written` are its folder and files."""
        self._unsynced.add([*written, self.path / "trials"])
        many_pending = self._pending >= _PENDING_SHARE * len(self.trials)
        is_due = many_pending and time.monotonic() - self._saved_at >= SYNC_PERIOD
        # A real arm's trial cannot be run again, so it does not wait for a batch.
        if is_due or self.settings.setup.hardware:
            self.save()
            return
        append_pending(self.path, result, filter(Path.is_file, written), self._changes())
        self._unsynced.add([self.path / PENDING, self.path])

    def _changes(self) -> dict[str, Any]:
        """The keys of the results that can change from trial to trial."""
        return self.results | {
            "settings": {"trials": self.settings.trials},
            "versions": {},
            INPUTS: self._new_inputs,
            "summary": {"wall_seconds": self._wall_seconds},
        }

    def record_inputs(self, inputs: list[Input]) -> None:
        """Add to the controller's inputs in the results. They are written with the next trial."""
        self._new_inputs |= as_stored(inputs)
        self.results.setdefault(INPUTS, {}).update(as_stored(inputs))

    def set_trial_count(self, trials: int) -> None:
        """Change how many trials the run is to have."""
        self.settings = self.settings.model_copy(update={"trials": trials})
        self.results["settings"]["trials"] = trials

    def _write_trial(
        self, record: TrialRecord, recorded: bool, write_more: Callable[[Path], None] | None
    ) -> list[Path]:
        """Returns the trial's folder, and all that is in it."""
        folder = reader.trial_folder(self.path, record.info.index)
        shutil.rmtree(folder, ignore_errors=True)  # what an interrupted run left of it
        with writing(folder), _removed_on_failure(folder):
            folder.mkdir()
            has_own_scene = self.settings.setup.suite.scene is not None
            archive = folder / reader.ARCHIVE
            save_record(
                archive, record, self.results["id"], self.settings.sealed, not has_own_scene
            )
            if recorded:
                write_trace(folder / reader.TRACE, record.history)
                (folder / reader.SCENE).write_bytes(record.info.scene_xml.encode())
                if write_more:
                    write_more(folder)
            return tree(folder)

    def _unrecord(self, index: int) -> None:
        """An earlier trial of its kind ended later, and takes this one's place in the sample."""
        self.save()  # a pending trial's files must not change
        folder = reader.trial_folder(self.path, index)
        with writing(folder):
            (folder / reader.TRACE).unlink(missing_ok=True)
            (folder / reader.SCENE).unlink(missing_ok=True)

    def save(self, finished: bool = False) -> None:
        """Write `results.json`. Call it last, also when the run is cut short."""
        self.results["finished"] = finished
        self.results["summary"] = summarise(
            self.trials, self.settings.setup.varies, self._wall_seconds
        )
        with writing(self.path):
            self._unsynced.wait()
        write_results(self.path, self.results, self.trials)
        self._pending = 0
        self._saved_at = time.monotonic()
        self.is_finished_on_disk = finished

    def as_run(self) -> reader.Run:
        """The run as it was just saved. Its trials are this writer's own, which are no dicts."""
        results = json.loads(json.dumps(self.results)) | {"trials": self.trials}
        return reader.Run.of_sound_results(self.path, results, self.settings)


def _sampled_kind(trial: TrialResult) -> str | None:
    """`record: sample` keeps the first trials of each kind."""
    if trial["outcome"] != "inserted":
        return "failed"
    return "penalised" if trial["force_penalty"] or trial["contact_penalty"] else None


def _packed(trial: TrialResult) -> TrialResult:
    return typing.cast(TrialResult, PackedValues(trial))  # a stored trial is only ever read


def new_folder() -> Path:
    """An empty one under `runs/`, named by the time."""
    stamp = time.strftime("%Y%m%d-%H%M%S")
    reader.RUNS.mkdir(exist_ok=True)
    for count in itertools.count(1):
        path = user_path(reader.RUNS / (stamp if count == 1 else f"{stamp}-{count}"))
        with contextlib.suppress(FileExistsError):
            path.mkdir()
            break
    return path


@contextlib.contextmanager
def _removed_on_failure(*folders: Path) -> Iterator[None]:
    try:
        yield
    except BaseException:
        for folder in folders:
            shutil.rmtree(folder, ignore_errors=True)
        raise
