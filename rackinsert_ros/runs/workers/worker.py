"""The process that a controller runs in. It answers each request of its `Supervisor` once.

The first request is the settings, and its answer the fingerprint. Each later one is a trial's
index, and its answer that trial. Any answer may be a `RackInsertError` instead.
"""

import contextlib
import faulthandler
import hashlib
import io
import os
import signal
import sys
import traceback
from multiprocessing.connection import Connection
from pathlib import Path

from rackinsert_ros.contract import Command
from rackinsert_ros.control.host import SHIPPED, ControllerFactory, load_controller, seed_generators
from rackinsert_ros.control.runner import drive
from rackinsert_ros.engine.hardware_session import HardwareSession
from rackinsert_ros.engine.trial import Trial
from rackinsert_ros.errors import RackInsertError
from rackinsert_ros.frames import Frame, FrameLog, TrialRecord
from rackinsert_ros.runs.folder.writer import library_versions
from rackinsert_ros.runs.settings import RunSettings
from rackinsert_ros.runs.workers.journal import Journal
from rackinsert_ros.scoring.evaluator import evaluate


class _JournaledTrial(Trial):
    journal: Journal

    def step(self, command: Command, compute_time: float = 0.0) -> Frame:
        self.journal.leave_controller()
        frame = super().step(command, compute_time)
        if not frame.ending:
            self.journal.add(frame)
        return frame


def serve(connection: Connection, journal_file: int, stack_file: int) -> None:
    for descriptor in (connection.fileno(), journal_file, stack_file):
        os.set_inheritable(descriptor, False)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(line_buffering=True)  # or a crash would lose the last prints
    _leave_stack_in(stack_file)
    journal = Journal(journal_file)
    session = HardwareSession()
    try:
        settings: RunSettings = connection.recv()
        _end_when_told(stack_file, settings.setup.hardware, session)
        journal.enter_controller()
        factory = load_controller(settings.controller, settings.controller_params)
        journal.leave_controller()
        connection.send(library_versions() | {"controller": _digest(settings.controller)})
        while (index := connection.recv()) is not None:
            record = _run_trial(settings, factory, index, journal, session)
            connection.send((record, evaluate(record, settings.profile)))
    except (RackInsertError, OSError, EOFError) as error:
        known = isinstance(error, RackInsertError)
        with contextlib.suppress(OSError):  # the supervisor may be what is gone
            connection.send(error if known else RackInsertError(f"a worker failed: {error}"))


def _leave_stack_in(file: int) -> None:
    """However this process ends, short of SIGKILL, the file says where it was."""

    def write_traceback(_type: object, error: BaseException, _traceback: object) -> None:
        os.write(file, "".join(traceback.format_exception(error)).encode(errors="replace"))

    sys.excepthook = write_traceback
    faulthandler.enable(file, all_threads=False)


def _end_when_told(stack_file: int, hardware: bool, session: HardwareSession) -> None:
    """SIGIO is the supervisor's order. On Linux its default action ends the process at once."""
    orders = (signal.SIGIO, signal.SIGINT, signal.SIGTERM, signal.SIGHUP)

    def stop_robot_first(*_: object) -> None:
        for number in orders:
            signal.signal(number, signal.SIG_IGN)
        session.close()
        raise KeyboardInterrupt

    at_once = sys.platform == "linux" and not hardware
    for number in orders:
        signal.signal(number, signal.SIG_DFL if at_once else stop_robot_first)
    faulthandler.register(signal.SIGIO, stack_file, all_threads=False, chain=True)


def _digest(controller: str) -> str:
    """Of the one file that a loaded controller was named in."""
    source = SHIPPED.get(controller, controller).rpartition(":")[0]
    file = Path(getattr(sys.modules.get(source), "__file__", None) or source)
    return hashlib.sha256(file.read_bytes()).hexdigest()[:12] if file.is_file() else "unknown"


def _run_trial(
    settings: RunSettings,
    factory: ControllerFactory,
    index: int,
    journal: Journal,
    session: HardwareSession,
) -> TrialRecord:
    seed = settings.seed + index
    trial = _JournaledTrial(settings.setup, seed, index, session)
    trial.journal = journal
    journal.begin_trial()
    seed_generators(seed)
    log = FrameLog(trial.info)
    for frame in drive(trial, factory):
        log.add(frame)
        if frame.ending:
            journal.leave_controller()
        else:
            journal.enter_controller()
    return log.record()
