"""The process that a controller runs in. It answers each request of its `Supervisor` once.

The first request is the settings and the controller's source, and its answer the fingerprint and
the inputs that were loaded. Each later one is a trial's index, and its answer that trial.
Any answer may be a `RackInsertError` instead.
"""

import contextlib
import gc
from collections.abc import Iterator
from multiprocessing.connection import Connection

from rackinsert_ros.contract import Command
from rackinsert_ros.control.host import SHIPPED
from rackinsert_ros.control.runner import drive, drive_by
from rackinsert_ros.engine.effect_classes import load_effect
from rackinsert_ros.engine.hardware_session import HardwareSession
from rackinsert_ros.engine.ticker import Ticker
from rackinsert_ros.engine.trial import Trial
from rackinsert_ros.frames import Frame, FrameLog, TrialRecord
from rackinsert_ros.runs.folder.writer import library_versions
from rackinsert_ros.runs.policy_keywords import RUNNING
from rackinsert_ros.runs.workers import process
from rackinsert_ros.runs.workers.journal import Journal
from rackinsert_ros.runs.workers.pool import Finished
from rackinsert_ros.runs.workers.sealed import SealedController
from rackinsert_ros.scoring.evaluator import evaluate


class _JournaledTrial(Trial):
    journal: Journal

    def step(self, command: Command, compute_time: float = 0.0) -> Frame:
        self.journal.leave_controller()
        frame = super().step(command, compute_time)
        if not frame.ending:
            self.journal.add(frame)
        return frame

    def run_ahead(self) -> None:
        self.journal.leave_controller()
        super().run_ahead()
        self.journal.enter_controller()


def serve(connection: Connection, stack_file: int, journal_file: int) -> None:
    process.prepare_child(connection, stack_file, journal_file)
    journal, session = Journal(journal_file), HardwareSession()
    with process.answering_with_errors(connection), contextlib.ExitStack() as stack:
        settings, source = connection.recv()
        RUNNING.set(settings)
        sealed = SealedController(source, stack_file, settings.seed) if settings.sealed else None
        # A sealed controller's process writes its own stack, and is waited for.
        stop_robot = session.close if settings.setup.hardware or sealed else None
        process.end_when_told(None if sealed else stack_file, stop_robot)
        if sealed:
            stack.callback(sealed.close)
            sealed.launch()
        stack.callback(session.close)
        if settings.setup.hardware or not (sealed or source.name in SHIPPED):
            stack.callback(gc.unfreeze)  # slows the exit, but closes the files of the user's code
        Ticker()  # loading it, or compiling it, is no part of a trial or of the controller
        watch = sealed or source.watch_files()
        for effect in settings.setup.suite.effects:  # watched, for the modules that they import
            load_effect(effect)
        journal.enter_controller()
        if sealed:
            digest = sealed.load()
        else:
            factory, digest = source.load()
        journal.leave_controller()
        connection.send((library_versions() | {"controller": digest}, watch.take()))
        for count, index in enumerate(iter(connection.recv, None)):
            if sealed:
                sealed.prepare()
            with watch.paused():
                trial = _JournaledTrial(settings.setup, settings.seed + index, index, session)
            frames = _drive_sealed(trial, sealed) if sealed else drive(trial, factory)
            record = _run_trial(trial, frames, journal)
            del trial, frames  # so that `_free_trial` can
            inputs = watch.take(after_trial=True)
            connection.send(Finished(record, evaluate(record, settings.profile), inputs))
            _free_trial(is_first=count == 0)


def _free_trial(is_first: bool) -> None:
    """Left to itself, Python keeps a dozen old simulations, and the heap grows round them.

    What outlives the first trial is not searched again, so that this takes under a millisecond.
    """
    gc.collect()
    if is_first:
        gc.freeze()


def _drive_sealed(trial: Trial, sealed: SealedController) -> Iterator[Frame]:
    return drive_by(trial, lambda: sealed.begin_trial(trial.info, meanwhile=trial.run_ahead))


def _run_trial(trial: _JournaledTrial, frames: Iterator[Frame], journal: Journal) -> TrialRecord:
    trial.journal = journal
    journal.begin_trial()
    log = FrameLog(trial.info)
    for frame in frames:
        log.add(frame)
        if frame.ending:
            journal.leave_controller()
        else:
            journal.enter_controller()
    return log.record()
