"""The one life of a run, for every way of running: start or resume, store trials, finish."""

import contextlib
from collections.abc import Callable
from pathlib import Path
from typing import Self

import filelock

from rackinsert_ros.errors import InputError, RackInsertError
from rackinsert_ros.frames import TrialRecord
from rackinsert_ros.report.run_report import write_report
from rackinsert_ros.runs.folder.reader import Run
from rackinsert_ros.runs.folder.writer import RunWriter, create_run
from rackinsert_ros.runs.interrupts import uninterrupted
from rackinsert_ros.runs.progress import Progress
from rackinsert_ros.runs.settings import RunSettings
from rackinsert_ros.runs.terminal_text import fault_line, summary_lines
from rackinsert_ros.scoring.evaluator import TrialResult

_LOCK = ".lock"


class OpenRun(RunWriter):
    """A run folder that this process alone adds trials to, until its `with` block ends.

    However the block ends, the stored trials are kept. No signal cuts a write short.

    Raises:
        InputError: `path` holds no run, or another process is writing it.
    """

    def __init__(self, path: Path, progress: Progress | None = None) -> None:
        self._progress = progress or Progress()
        self._lock = filelock.FileLock(path / _LOCK, blocking=False, thread_local=False)
        try:
            self._lock.acquire()
        except filelock.Timeout:
            raise InputError(f"{path} is still being written; let that run end first") from None
        super().__init__(path)
        self._unsaved = False

    @classmethod
    def start(
        cls, settings: RunSettings, out: str | Path | None, progress: Progress | None = None
    ) -> Self:
        """Create a run in the folder `out`, or in a new one under `runs/`."""
        with uninterrupted():
            return cls(create_run(settings, out), progress)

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

    def store(
        self,
        record: TrialRecord,
        result: TrialResult,
        wall_seconds: float,
        write_more: Callable[[Path], None] | None = None,
    ) -> None:
        """Write a trial, as `RunWriter.add` does, and show its score."""
        with uninterrupted():
            self._unsaved = True
            self.add(record, result, wall_seconds, write_more)
            self._progress.show(result)

    def finish(self, finished: bool | None = None) -> Run:
        """Write the results and the report, and show the summary.

        `finished` is what the results will say; by default, whether every trial is there.
        """
        self._progress.stop()
        with uninterrupted():
            self.save(finished=self.complete if finished is None else finished)
            self._unsaved = False
            stored = Run(self.path)
            write_report(stored)
        self._progress.print(*summary_lines(self.path, self.results, self.trials))
        return stored


def raise_on_fault(trials: list[TrialResult]) -> None:
    """A command fails if one of its trials ended in a fault."""
    if fault := fault_line(trials):
        raise RackInsertError(fault)
