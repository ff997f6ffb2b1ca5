"""The worker of systems without POSIX process groups, such as Windows."""

import threading

from rackinsert_ros.control.runner import drive
from rackinsert_ros.engine.trial import Trial
from rackinsert_ros.errors import InputError
from rackinsert_ros.frames import FrameLog
from rackinsert_ros.runs.folder.writer import library_versions
from rackinsert_ros.runs.policy_keywords import RUNNING
from rackinsert_ros.runs.settings import RunSettings
from rackinsert_ros.runs.workers.loading import ControllerSource
from rackinsert_ros.runs.workers.pool import Fingerprint, Finished, StoppedError
from rackinsert_ros.scoring.evaluator import evaluate


class InProcessWorker:
    """Runs trials in the calling process, so a controller that hangs or crashes takes it along."""

    def __init__(
        self, settings: RunSettings, source: ControllerSource, stop: threading.Event
    ) -> None:
        if settings.sealed or settings.setup.hardware:
            raise InputError("--sealed and --hardware need Linux or macOS; on Windows, use WSL")
        self._settings, self._source, self._stop = settings, source, stop

    def start(self) -> Fingerprint:
        self._watch = self._source.watch_files()
        self._factory, digest = self._source.load()
        self._loaded = self._watch.take()
        return library_versions() | {"controller": digest}

    def run(self, index: int) -> Finished:
        RUNNING.set(self._settings)
        with self._watch.paused():
            trial = Trial(self._settings.setup, self._settings.seed + index, index)
        log = FrameLog(trial.info)
        for frame in drive(trial, self._factory):
            if self._stop.is_set():
                raise StoppedError
            log.add(frame)
        record = log.record()
        inputs = self._loaded + self._watch.take(after_trial=True)
        return Finished(record, evaluate(record, self._settings.profile), inputs)

    def close(self) -> None:
        self._watch.stop()
