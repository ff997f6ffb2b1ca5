"""Reads a run folder. docs/runs.md gives the format."""

import json
from pathlib import Path
from typing import Any

from rackinsert_ros.config import user_path, validate
from rackinsert_ros.engine.setup import TrialSetup
from rackinsert_ros.errors import InputError, one_line
from rackinsert_ros.frames import TrialRecord
from rackinsert_ros.runs.folder.archive import load_record
from rackinsert_ros.runs.folder.results_schema import StoredResults, StoredTrial
from rackinsert_ros.runs.settings import RunSettings
from rackinsert_ros.scoring.evaluator import TrialResult

FORMAT_VERSION = 1
RUNS = Path("runs")
RESULTS = "results.json"
REPORT = "report.html"
ARCHIVE, TRACE, SCENE, BAG = "frames.npz", "trace.csv", "scene.xml", "bag"


def trial_folder(run: Path, index: int) -> Path:
    return run / "trials" / f"{index:04d}"


class Run:
    """A stored run, finished or not. With no path, the newest under `runs/`."""

    def __init__(self, path: str | Path | None = None) -> None:
        path = user_path(path or _newest())
        self.path = path.parent if path.name in (RESULTS, REPORT) else path
        if path.parent.name == "trials" and (path / ARCHIVE).exists():
            raise InputError(f"{path} is one trial; name its run, {path.parents[1]}")
        self.results = _read_results(self.path / RESULTS)
        self.settings = validate(RunSettings, self.results["settings"], self.path / RESULTS)
        self.trials: list[TrialResult] = self.results["trials"]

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

    def is_recorded(self, index: int) -> bool:
        return (trial_folder(self.path, index) / TRACE).is_file()

    def record(self, index: int) -> TrialRecord:
        """`history.qpos` and `info.scene_xml` are there only if the trial was recorded."""
        folder = trial_folder(self.path, index)
        if not (folder / ARCHIVE).exists():
            self.trial(index)
        scene = folder / SCENE
        text = scene.read_bytes().decode(errors="replace") if scene.exists() else ""
        record = load_record(folder / ARCHIVE, text)
        if record.info.index != index:
            raise InputError(f"{folder / ARCHIVE} is another trial's; copy the run again")
        return record


def _newest() -> Path:
    found = list(RUNS.glob(f"*/{RESULTS}"))
    if not found:
        raise InputError(f"there is no run under {RUNS}/; name a run folder")
    return max(found, key=lambda path: path.stat().st_mtime_ns)


def _read_results(path: Path) -> dict[str, Any]:
    try:
        results = json.loads(path.read_bytes())
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}; name a run folder") from error
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is damaged ({one_line(error)}); copy the run again") from error
    needed = {"format_version", "settings", "trials", "summary"}
    if isinstance(results, dict) and results.get("format_version", 1) != FORMAT_VERSION:
        raise InputError(
            f"{path} has format version {results['format_version']!r}, and this release reads "
            f"{FORMAT_VERSION}; upgrade RackInsert"
        )
    if not isinstance(results, dict) or not needed <= results.keys():
        raise InputError(f"{path} is not the results of a RackInsert run; name a run folder")
    _check_shape(results, path)
    return results


def _check_shape(results: dict[str, Any], path: Path) -> None:
    try:
        validate(StoredResults, results)
        for place, trial in enumerate(results["trials"]):
            validate(StoredTrial, trial, f"trials.{place}")
        if (count := len(results["trials"])) != results["summary"]["trials"]:
            raise InputError(f"it lists {count} trials, and its summary counts another number")
    except InputError as error:
        cause = str(error).partition(";")[0]
        raise InputError(f"{path} is damaged ({cause}); copy the run again") from error
