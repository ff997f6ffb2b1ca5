"""Keeps one worker process, and turns its controller's hang or crash into one failed trial.

The worker leads a session of its own, so that whatever its controller starts ends with it. It also
holds one end of a pipe, its lifeline. When the other end closes, because the supervisor closes it
or dies, the kernel sends SIGIO to the worker's group. That ends even a worker stuck in C code.
"""

import contextlib
import fcntl
import multiprocessing
import os
import re
import signal
import subprocess
import sys
import tempfile
import threading
import time
from typing import Any

from rackinsert_ros.control import host
from rackinsert_ros.errors import InputError, RackInsertError
from rackinsert_ros.frames import TrialRecord
from rackinsert_ros.process_defaults import PROCESS_DEFAULTS
from rackinsert_ros.runs.settings import RunSettings
from rackinsert_ros.runs.workers.journal import Journal
from rackinsert_ros.scoring.evaluator import TrialResult, evaluate

Fingerprint = dict[str, str]
"""The versions of all the code that decides a result."""
Finished = tuple[TrialRecord, TrialResult]

POLL_PERIOD = 0.05
MIN_IMPORT_TIMEOUT = 120.0
_GRACE = 15.0  # s, for a worker to stop its robot and end by itself
_FROM_OUTSIDE = (signal.SIGKILL, signal.SIGTERM, signal.SIGINT, signal.SIGHUP)
_BOOTSTRAP = (
    "import sys; from multiprocessing.connection import Connection; "
    "pipe, *files = map(int, sys.argv[1:4]); sys.path[:] = sys.argv[4:]; del sys.argv[1:]; "
    "from rackinsert_ros.runs.workers.worker import serve; serve(Connection(pipe), *files)"
)
_STACK_LINE = re.compile(r'^  File "(.*)", line (\d+) in (.*)$', re.MULTILINE)


class StoppedError(Exception):
    """The run no longer wants the answer."""


class _ControllerLostError(Exception):
    """The process hung or died in the controller's code. The text ends with the cause."""


class Supervisor:
    """Its methods block. Another thread cuts them short by setting `stop`."""

    def __init__(self, settings: RunSettings, stop: threading.Event) -> None:
        self._settings, self._stop = settings, stop
        self._worker: _Worker | None = None
        self._fingerprint: Fingerprint = {}

    def start(self) -> Fingerprint:
        """Start the worker, and wait until it has imported the controller."""
        self._worker = _Worker(self._stop)
        timeout = self._settings.controller_timeout
        try:
            self._fingerprint = self._worker.ask(
                self._settings, timeout and max(timeout, MIN_IMPORT_TIMEOUT)
            )
        except _ControllerLostError as error:
            cause = str(error).splitlines()[-1]
            raise InputError(f"cannot import {self._settings.controller}: {cause}") from error
        return self._fingerprint

    def run(self, index: int) -> Finished:
        settings = self._settings
        if self._worker is None:
            check_same_code(self._fingerprint, self.start())
        assert self._worker is not None
        try:
            return self._worker.ask(index, settings.controller_timeout)
        except _ControllerLostError as error:
            if settings.setup.hardware:  # where nothing can be simulated again
                place = " ".join(str(error).splitlines()[-2:])
                raise RackInsertError(f"trial {index} was abandoned: {place}") from error
            seed = settings.seed + index
            record = self._worker.journal.rebuild(settings.setup, seed, index, str(error))
            self.close()
            return record, evaluate(record, settings.profile)

    def close(self) -> None:
        if worker := self._worker:
            self._worker = None
            worker.close()


def check_same_code(first: Fingerprint, now: Fingerprint) -> None:
    """Refuse to put trials of different code into one run."""
    for name in now:
        if first.get(name, now[name]) != now[name]:
            raise InputError(
                f"{name} differs from that of the run's first trials ({now[name]}, not "
                f"{first[name]}); put it back, or start a new run"
            )


class _Worker:
    def __init__(self, stop: threading.Event) -> None:
        self._stop, self._idle = stop, False
        with contextlib.ExitStack() as ours, contextlib.ExitStack() as theirs:
            journal, self._stack = (
                ours.enter_context(tempfile.TemporaryFile(buffering=0)) for _ in range(2)
            )
            self.journal = Journal(journal.fileno())
            self._connection, far_end = multiprocessing.Pipe()
            ours.enter_context(self._connection)
            theirs.enter_context(far_end)
            watched, held = os.pipe()
            self._lifeline = ours.enter_context(os.fdopen(held, "wb"))
            theirs.callback(os.close, watched)
            files = (far_end.fileno(), journal.fileno(), self._stack.fileno())
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-c", _BOOTSTRAP, *map(str, (*files, *sys.path))],
                env=PROCESS_DEFAULTS | dict(os.environ),
                pass_fds=(*files, watched),
                start_new_session=True,
            )
            fcntl.fcntl(watched, fcntl.F_SETOWN, -self._process.pid)
            fcntl.fcntl(watched, fcntl.F_SETFL, os.O_ASYNC)
            self._files = ours.pop_all()

    def ask(self, request: object, timeout: float) -> Any:
        """The answer. Each call of the controller may take `timeout` seconds, or any time if 0."""
        self._idle = False
        try:
            self._connection.send(request)
            self._wait(timeout)
            answer = self._connection.recv()
        except (EOFError, OSError):
            raise self._explain_death() from None
        self._idle = True
        if isinstance(answer, RackInsertError):
            raise answer
        return answer

    def _wait(self, timeout: float) -> None:
        turn, waited, checked = None, 0.0, time.monotonic()
        while not self._connection.poll(POLL_PERIOD):
            if self._stop.is_set():
                raise StoppedError
            if self._process.poll() is not None and not self._connection.poll():
                raise EOFError  # a process that the controller forked keeps the pipe open
            previous, turn, now = turn, self.journal.turn, time.monotonic()
            # Time that we slept through, as after Ctrl-Z, is not held against the controller.
            waited = waited + min(now - checked, 1.0) if turn and turn == previous else 0.0
            checked = now
            if timeout and waited > timeout:
                self._end()
                raise self._lost(
                    f"the controller gave no answer in {timeout:g} s; "
                    "mend it, or raise --controller-timeout"
                )

    def _explain_death(self) -> Exception:
        self._await_exit()
        self._end()
        code = self._process.returncode
        if code < 0:
            fate = f"was ended by signal {-code} ({signal.strsignal(-code)})"
        else:
            fate = f"exited with code {code}"
        if -code in _FROM_OUTSIDE:
            return RackInsertError(f"a worker {fate}, by a user or for lack of memory")
        if self.journal.turn:
            return self._lost(f"the controller's process {fate}")
        last_words = self._last_words()
        return RackInsertError(f"a worker {fate}{': ' if last_words else ''}{last_words}")

    def _lost(self, cause: str) -> _ControllerLostError:
        """With the controller's part of the stack, in the order of a Python traceback."""
        last_words, frames = self._last_words(), list[str]()
        dump = last_words.partition("Traceback (most recent call last):")[0]  # by faulthandler
        for file, line, function in _STACK_LINE.findall(dump):
            if file == host.__file__:
                break
            frames.insert(0, f'  File "{file}", line {line}, in {function}')
        if frames:
            last_words = "\n".join(("Traceback (most recent call last):", *frames))
        return _ControllerLostError(f"{last_words}\n{cause}".strip())

    def _last_words(self) -> str:
        self._stack.seek(0)
        return self._stack.read().decode(errors="replace").strip()

    def _await_exit(self) -> None:
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._process.wait(_GRACE)

    def _end(self) -> None:
        if not self._lifeline.closed:
            self._lifeline.close()
            self._await_exit()
            with contextlib.suppress(ProcessLookupError, PermissionError):
                os.killpg(self._process.pid, signal.SIGKILL)
            self._process.wait()

    def close(self) -> None:
        if self._idle:  # then it exits as a program does, and the controller's files are flushed
            with contextlib.suppress(OSError):
                self._connection.send(None)
            self._await_exit()
        self._end()
        self._files.close()
