"""Reads a run folder. docs/runs.md gives the format."""

import collections
import functools
import logging
from collections.abc import Collection
from pathlib import Path
from typing import Any, Self

from numpy.typing import NDArray

from rackinsert_ros.config import user_path
from rackinsert_ros.diagnosis.causes import Causes, find_causes
from rackinsert_ros.diagnosis.goals import is_job
from rackinsert_ros.diagnosis.job import diagnose_job
from rackinsert_ros.diagnosis.job_course import JobCourse
from rackinsert_ros.diagnosis.kinds import Diagnosis
from rackinsert_ros.diagnosis.physical import diagnose, diagnose_unreadable
from rackinsert_ros.diagnosis.plug_path import COLUMNS, PlugPath
from rackinsert_ros.engine.setup import TrialSetup
from rackinsert_ros.errors import InputError
from rackinsert_ros.frames import TrialRecord
from rackinsert_ros.runs.folder.archive import Identity, load_identity, load_record
from rackinsert_ros.runs.folder.formats import FORMAT_VERSION
from rackinsert_ros.runs.folder.lock import LOCK
from rackinsert_ros.runs.folder.migrations.trials import migrated_trial
from rackinsert_ros.runs.folder.results_file import PENDING, RESULTS, read_results
from rackinsert_ros.runs.folder.seal import SEALED_SEED, no_key_error
from rackinsert_ros.runs.folder.signals import signals_of
from rackinsert_ros.runs.folder.stored_trial import (
    StoredImages,
    StoredTrial,
    check_has_images,
    stored_scene,
)
from rackinsert_ros.runs.settings import RunSettings
from rackinsert_ros.scoring.evaluator import TrialResult
from rackinsert_ros.scoring.summary import shows_damage, summarise

RUNS = Path("runs")
REPORT = "report.html"
ARCHIVE, TRACE, SCENE, BAG = "frames.npz", "trace.csv", "scene.xml", "bag"
_DRAFTS = (f".{RESULTS}.part", f".{REPORT}.part")
_OWN_NAMES = (RESULTS, PENDING, REPORT, LOCK, "trials", "scene", *_DRAFTS)
_INDICES_SHOWN = 5


def trial_folder(run: Path, index: int) -> Path:
    return run / "trials" / f"{index:04d}"


def is_part_of_run(path: Path, new_run: Path | None = None) -> bool:
    """Whether a stored run, or one that is about to be made in `new_run`, needs this path.

    Both paths are absolute. Other files may lie in a run's folder.
    """
    if new_run and new_run.is_relative_to(path):
        return True
    for folder in path.parents:
        first_part = path.relative_to(folder).parts[0]
        if first_part not in _OWN_NAMES:
            continue
        has_begun = (folder / RESULTS).exists() and (folder / "trials").is_dir()
        if folder == new_run or has_begun or any(folder.glob(f"trials/*/{ARCHIVE}")):
            return True
    return False


class Run:
    """A stored run, finished or not. With no path, the newest under `runs/`.

    With `warn`, opening it logs its `problems`. An unfinished sealed run's seeds need the user's
    key. Without that, the run is refused if it `needs_seed`, and otherwise its seeds are None.

    Attributes:
        path: the folder.
        results: all of `results.json`.
        summary: its `summary`.
        trials: its `trials`, a dict for each, in order. `pandas.DataFrame` takes the list.
        failures: what happened in each failed trial, by index, as `diagnosis(index)` gives it for
            any trial. Each has a `kind`, a `text`, a job's `goal`, and a `first_contact`. That is
            None if the plug never touched, and otherwise has `time`, `x`, `y`, `offset`, `depth`,
            `tilt` and `roll`, in s, m and rad in the port's frame.
        causes: the sampled values that go with failure, as `found`, or else `why_none`. Each has a
            `name`, a `condition`, a corrected `p_value`, and counts of `failed` and `trials` both
            `inside` and `outside` the condition.

    `in_scene(index)` gives a trial with its MuJoCo model: `scene.model`, the states in
    `record.history.qpos`, and a `reconstruction` that is empty unless they had to be rebuilt.
    """

    def __init__(
        self, path: str | Path | None = None, warn: bool = True, needs_seed: bool = True
    ) -> None:
        path = user_path(path or _newest())
        self.path = path.parent if path.name in (RESULTS, REPORT) else path
        if path.parent.name == "trials" and (path / ARCHIVE).exists():
            raise InputError(f"{path} is one trial; name its run, {path.parents[1]}")
        self._hold(*read_results(self.path))
        self._repeated = self._leave_out_repeated()
        if needs_seed:
            self._require_seed()
        if warn and self.problems:
            logging.getLogger(__name__).warning(
                "warning: in %s, %s; copy the run again, or resume it to run those trials again",
                self.path,
                "; ".join(self.problems),
            )

    @classmethod
    def of_sound_results(cls, path: Path, results: dict[str, Any], settings: RunSettings) -> Self:
        """For a run's writer, which has checked or written every trial itself."""
        run = cls.__new__(cls)
        run.path, run.corrupt = path, {}
        run._hold(results, settings)
        return run

    def _hold(self, results: dict[str, Any], settings: RunSettings) -> None:
        self.results, self.settings = results, settings
        self.summary: dict[str, Any] = results["summary"]
        self.trials: list[TrialResult] = results["trials"]

    def _leave_out_repeated(self) -> set[int]:
        """A trial that is listed twice counts in no figure. Returns the indices of those."""
        counts = collections.Counter(trial["index"] for trial in self.trials)
        repeated = {index for index, count in counts.items() if count > 1}
        if repeated:
            single = [trial for trial in self.trials if trial["index"] not in repeated]
            summary = summarise(single, self.settings.setup.varies, self.summary["wall_seconds"])
            self._hold(self.results | {"summary": summary, "trials": single}, self.settings)
        return repeated

    def _require_seed(self) -> None:
        if self.results["settings"]["seed"] is None:
            raise no_key_error(self.path)

    @property
    def withholds_seed(self) -> bool:
        """Whether the run is sealed and unfinished, so that no file in it may show a seed."""
        return SEALED_SEED in self.results

    def __repr__(self) -> str:
        inserted = f"inserted {self.summary['inserted']} of {len(self.trials)}"
        damaged = self.summary["damaged"] if self.shows_damage else "unknown"
        return f"<Run {self.path}: {inserted}, damaged {damaged}>"

    @property
    def setup(self) -> TrialSetup:
        """The run's setup, with a user's scene taken from the run's own copy."""
        setup = self.settings.setup
        if copy := self.results.get("scene_copy"):
            suite = setup.suite.with_user_model(self.path / copy)
            return setup.model_copy(update={"suite": suite})
        return setup

    def trial(self, index: int) -> TrialResult:
        for trial in self.trials:
            if trial["index"] == index:
                return trial
        if not self.trials:
            raise InputError(f"{self.path} has no finished trial; run it again")
        first, last = self.trials[0]["index"], self.trials[-1]["index"]
        raise InputError(f"{self.path} has no trial {index}; choose one from {first} to {last}")

    def signals(self, index: int) -> dict[str, NDArray]:
        """The arrays of trial `index` by name, with a row for each tick. docs/runs.md lists them.

        Row k holds observation k, and the command and log that answered it. Nothing answers the
        last observation, so those are NaN in the last row.

        Raises:
            InputError: the run has no such trial, or its file is corrupt.
        """
        return signals_of(self.record(self.trial(index)["index"]).history)

    def images(self, index: int) -> StoredImages:
        """The images of trial `index`, made again. `.at(k).images` are those of observation k.

        Their `reconstruction` is empty if they are the images that the controller saw.

        Raises:
            InputError: the run has no such trial, or it had no simulated cameras.
        """
        self._require_seed()
        check_has_images(self.setup, self.trial(index)["index"])
        return StoredImages(self.setup, self.in_scene(index))

    def in_scene(self, index: int) -> StoredTrial:
        """Trial `index` with its compiled scene, to show it in.

        Raises:
            InputError: the run has no such trial, or its files are corrupt.
        """
        record = self.record(self.trial(index)["index"])
        if self.results["format_version"] < FORMAT_VERSION:
            return migrated_trial(self.setup, record, trial_folder(self.path, index) / SCENE)
        return StoredTrial(record, stored_scene(self.setup.suite, record.info))

    def diagnosis(self, index: int) -> Diagnosis:
        """What happened physically in trial `index`, and how the plug first met the fixture.

        Raises:
            InputError: the run has no such trial, or its file is corrupt.
        """
        return self._diagnose(self.trial(index))

    @functools.cached_property
    def failures(self) -> dict[int, Diagnosis]:
        """The `diagnosis` of each trial that did not insert, by its index."""
        found = {}
        for trial in self.trials:
            if trial["outcome"] == "inserted":
                continue
            try:
                found[trial["index"]] = self._diagnose(trial)
            except InputError:  # which `problems` reports
                found[trial["index"]] = diagnose_unreadable(trial)
        return found

    def _diagnose(self, trial: TrialResult) -> Diagnosis:
        if is_job(trial):
            stored = self.in_scene(trial["index"])
            course = JobCourse(stored.record, stored.scene)
            return diagnose_job(course, trial, self.settings.profile.depth_tolerance)
        record = self.record(trial["index"], COLUMNS)
        path = PlugPath(record, estimated=bool(self.results.get("estimated_from_kinematics")))
        return diagnose(path, trial, self.settings.profile.depth_tolerance)

    @functools.cached_property
    def causes(self) -> Causes:
        """The drawn values that go with failure by more than chance would."""
        suite = self.settings.setup.suite
        layout = suite.panel.layout
        if suite.variants and "panel.layout" in suite.variants.parts:
            layout = None  # its ports are not those of every trial
        return find_causes(self.trials, layout, suite.variants)

    def is_recorded(self, index: int) -> bool:
        return (trial_folder(self.path, index) / TRACE).is_file()

    def record(self, index: int, only: Collection[str] | None = None) -> TrialRecord:
        """Trial `index`, or `only` some of its columns. Raises `InputError` if it is corrupt."""
        folder = trial_folder(self.path, index)
        if not (folder / ARCHIVE).exists():
            self.trial(index)
        if not self._is_trial(load_identity(folder / ARCHIVE), index):
            raise InputError(
                f"{folder / ARCHIVE} is another trial's; copy the run again, or resume it"
            )
        return load_record(folder / ARCHIVE, self._seed_of(index), only)

    def _seed_of(self, index: int) -> int | None:
        first: int | None = self.results["settings"]["seed"]
        return None if first is None else first + index

    def _is_trial(self, stored: Identity, index: int) -> bool:
        same_seed = stored.seed in (None, self._seed_of(index))
        return same_seed and stored.run_id == self.results.get("id") and stored.trial == index

    @functools.cached_property
    def corrupt(self) -> dict[int, str]:
        """What is wrong with each trial that cannot be trusted, by index."""
        found = dict.fromkeys(self._repeated, "listed more than once")
        listed = found.keys() | {trial["index"] for trial in self.trials}
        for trial in self.trials:
            if flaw := self._flaw(trial):
                found[trial["index"]] = flaw
        if self.results.get("finished"):
            absent = (index for index in range(self.settings.trials) if index not in listed)
            found |= dict.fromkeys(absent, "missing")
        return found

    def _flaw(self, trial: TrialResult) -> str | None:
        index = trial["index"]
        if trial["seed"] != self._seed_of(index) or not 0 <= index < self.settings.trials:
            return "from another run"
        try:
            stored = load_identity(trial_folder(self.path, index) / ARCHIVE)
        except InputError:
            return f"without a readable {ARCHIVE}"
        return None if self._is_trial(stored, index) else f"stored with another trial's {ARCHIVE}"

    @property
    def shows_damage(self) -> bool:
        """It is false for a run of hardware that has no loads on the plug."""
        return shows_damage(self.trials, self.settings.setup.hardware)

    @property
    def problems(self) -> list[str]:
        """`corrupt` in words, a phrase for each kind of flaw."""
        by_flaw = collections.defaultdict(list)
        for index, flaw in sorted(self.corrupt.items()):
            by_flaw[flaw].append(index)
        return [f"{_trials_are(indices)} {flaw}" for flaw, indices in by_flaw.items()]


def _trials_are(indices: list[int]) -> str:
    shown = ", ".join(map(str, indices[:_INDICES_SHOWN]))
    if len(indices) > _INDICES_SHOWN:
        shown += f" and {len(indices) - _INDICES_SHOWN} more"
    return f"trial {shown} is" if len(indices) == 1 else f"trials {shown} are"


def _newest() -> Path:
    found = list(RUNS.glob(f"*/{RESULTS}"))
    if not found:
        raise InputError(f"there is no run under {RUNS}/; name a run folder")
    return max(found, key=lambda path: path.stat().st_mtime_ns)
