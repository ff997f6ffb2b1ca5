"""The one life of a run, for every way of running: start or resume, store trials, finish."""

import contextlib
import logging
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Self

from rackinsert_ros.error_text import storable
from rackinsert_ros.errors import InputError, RackInsertError
from rackinsert_ros.frames import TrialRecord
from rackinsert_ros.replay.stills import Renderer
from rackinsert_ros.report.run_report import write_report
from rackinsert_ros.runs.folder.lock import lock_folder
from rackinsert_ros.runs.folder.model_files import model_files
from rackinsert_ros.runs.folder.reader import REPORT, Run
from rackinsert_ros.runs.folder.seal import SEALED_SEED, seal_seed
from rackinsert_ros.runs.folder.writer import RunWriter, create_run
from rackinsert_ros.runs.inputs.ledger import INPUTS, INPUTS_TIME, Input, Ledger, inputs_of
from rackinsert_ros.runs.inputs.scene import SceneGuard
from rackinsert_ros.runs.interrupts import uninterrupted
from rackinsert_ros.runs.progress import Progress
from rackinsert_ros.runs.resume import check_can_resume
from rackinsert_ros.runs.settings import RunSettings
from rackinsert_ros.runs.terminal_text import failure_lines, fault_line, summary_lines
from rackinsert_ros.runs.workers.pool import (
    Fingerprint,
    check_same_controller,
    check_same_libraries,
)
from rackinsert_ros.scoring.evaluator import TrialResult


class OpenRun(RunWriter):
    """A run folder that this process alone adds trials to, until its `with` block ends.

    However the block ends, the stored trials are kept. No signal cuts a write short.

    Raises:
        InputError: `path` holds no run, or another process is writing it.
    """

    def __init__(self, path: Path, progress: Progress | None = None) -> None:
        self._progress = progress or Progress()
        self._lock = lock_folder(path)
        super().__init__(path)
        if not self.trials:
            self.results.pop(INPUTS, None)
            self.results.pop(INPUTS_TIME, None)
        self.ledger = Ledger(inputs_of(self.results.get(INPUTS, {})))
        self.ledger.since = self.results.get(INPUTS_TIME)
        self._scene_guard: SceneGuard | None = None
        self._unsaved = False

    @classmethod
    def start(
        cls, settings: RunSettings, out: str | Path | None, progress: Progress | None = None
    ) -> Self:
        """Create a run in the folder `out`, or in a new one under `runs/`."""
        with uninterrupted():
            run = cls(create_run(settings, out), progress)
            run._guard_scene()
            return run

    @classmethod
    def resume(cls, stored: Run, trials: int, progress: Progress | None = None) -> Self:
        """Go on with a run, until it has at least `trials`. Corrupt trials count as missing.

        Raises:
            InputError: the run is of another benchmark version, or is being written.
        """
        check_can_resume(stored)
        run = cls(stored.path, progress)
        run.set_trial_count(max(trials, run.settings.trials))
        if "scene_copy" not in run.results and run.missing():
            run._guard_scene()
        if run.problems:
            _warn(f"{'; '.join(run.problems)}; running those again")
        return run

    def _guard_scene(self) -> None:
        """For trials that read the user's own scene, and not the run's copy of it."""
        model = model_files(self.settings.setup.suite)
        if model is None:
            return
        self._scene_guard = SceneGuard(model.sources)
        if "scene_copy" not in self.results:  # so that resuming needs the same files
            self.use_inputs(self._scene_guard.inputs)

    def __enter__(self) -> Self:
        self._progress.start(self.settings, self.trials)
        return self

    def __exit__(self, *_: object) -> None:
        self._progress.stop()
        # Only an error leaves trials unsaved, and it names the cause better than a second would.
        with uninterrupted(), contextlib.suppress(RackInsertError):
            if self._unsaved:
                self.save(finished=self.complete)
        self._lock.release()

    @property
    def complete(self) -> bool:
        return len(self.trials) == self.settings.trials

    def missing(self) -> list[int]:
        """The indices of the trials that are still to run."""
        done = {trial["index"] for trial in self.trials}
        return [index for index in range(self.settings.trials) if index not in done]

    def withhold_seed(self) -> None:
        """Take a sealed run's seed out of its folder, if it is there. The report goes too."""
        if not self.settings.sealed or SEALED_SEED in self.results:
            return
        token = seal_seed(self.settings.seed)
        with uninterrupted():
            (self.path / REPORT).unlink(missing_ok=True)
            self.results[SEALED_SEED] = token
            self.save(self.complete)

    def reveal_seed(self, pictures: bool = True) -> None:
        """Write a withheld seed into the results and the report, if every trial is there."""
        if self.complete and SEALED_SEED in self.results:
            with uninterrupted():
                del self.results[SEALED_SEED]
                self.save(finished=True)
                write_report(self.as_run(), pictures=pictures)

    @contextlib.contextmanager
    def withholding_seed(self, stored: Run) -> Iterator[None]:
        """For the block that adds to the run `stored`. If that is refused, the seed comes back."""
        self.withhold_seed()
        try:
            yield
        except InputError:
            if not stored.withholds_seed and len(self.trials) == stored.settings.trials:
                self.set_trial_count(stored.settings.trials)
                self.reveal_seed()
            raise

    def use_inputs(self, inputs: Iterable[Input]) -> None:
        """Note the files and objects that the controller had for the trial to be stored next.

        Raises:
            InputError: one differs from that of the stored trials.
        """
        self.record_inputs(self.ledger.add(inputs))

    def use_code(self, fingerprint: Fingerprint) -> None:
        """Note the versions of the code that the next trials run with.

        Raises:
            InputError: the controller or a library differs from that of the stored trials.
                RackInsert's own release may, which `first_versions` then records.
        """
        versions = self.results["versions"]
        if self.trials:
            check_same_controller(versions, fingerprint, self.settings.controller)
            check_same_libraries(versions | {"rackinsert": fingerprint["rackinsert"]}, fingerprint)
            if versions["rackinsert"] != fingerprint["rackinsert"]:
                self.results.setdefault("first_versions", dict(versions))
        versions.update(fingerprint)
        with uninterrupted():
            self.save()

    def store(
        self,
        record: TrialRecord,
        result: TrialResult,
        wall_seconds: float,
        write_more: Callable[[Path], None] | None = None,
    ) -> None:
        """Write a trial, as `RunWriter.add` does, and show its score.

        Raises:
            RackInsertError: it cannot be written, or the scene's files have changed.
        """
        if self._scene_guard:
            self._scene_guard.check()
        if result["error"]:
            result = result | {"error": storable(result["error"])}
            record = replace(record, ending=replace(record.ending, message=result["error"]))
        with uninterrupted():
            self._unsaved = True
            self.ledger.begin(self.results.setdefault(INPUTS_TIME, time.time()))
            self.add(record, result, wall_seconds, write_more)
            self._progress.show(result)

    def finish(
        self,
        cleanly: bool = True,
        reveal_seed: bool = True,
        pictures: bool = True,
        renderer: Renderer | None = None,
    ) -> Run:
        """Write the results and the report, and show the summary.

        The results say `finished` if every trial is there, and the run ended `cleanly`.
        They then show a sealed run's seed, unless other runs on it follow: not `reveal_seed`.
        Without `pictures` the report renders none, and nor does that of a run that was cut short.
        A `renderer` that was started with the run spares the report the wait for one.
        """
        self._progress.stop()
        with uninterrupted():
            finished = cleanly and self.complete
            if finished and reveal_seed and self.results.pop(SEALED_SEED, None):
                self.is_finished_on_disk = False
            if not (finished and self.is_finished_on_disk):
                self.save(finished)
            self._unsaved = False
            stored = self.as_run()
            write_report(stored, pictures=pictures and self.complete, renderer=renderer)
        self._progress.print(
            *summary_lines(self.path, self.results, self.trials, failure_lines(stored))
        )
        return stored


def _warn(text: str) -> None:
    logging.getLogger(__name__).warning("warning: %s", text)


def raise_on_fault(trials: list[TrialResult]) -> None:
    """A command fails if one of its trials ended in a fault."""
    if fault := fault_line(trials):
        raise RackInsertError(fault)
