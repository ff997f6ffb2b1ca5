"""How a node's process ends: on a signal, with its launcher, or with a cause to report."""

import contextlib
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator

from rackinsert_ros.errors import RackInsertError, one_line
from rackinsert_ros.ros.launching.description import LAUNCHER_PID

CAUSE_PIPE = "RACKINSERT_CAUSE_PIPE"
STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


def on_stop_signals(handler: Callable[[int, object], None]) -> None:
    for number in STOP_SIGNALS:
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # nohup
            signal.signal(number, handler)


def ignore_stop_signals() -> None:
    """For a node that is ending. As Python exits it drops its handlers, and one would kill it."""
    for number in STOP_SIGNALS:
        signal.signal(number, signal.SIG_IGN)


class Lifetime:
    """A signal takes effect at the next `check`, or at once inside `interruptible`."""

    def __init__(self, grace: float) -> None:
        self.signal = 0
        self._at_once = False
        on_stop_signals(self._on_signal)
        signal.pthread_sigmask(signal.SIG_UNBLOCK, STOP_SIGNALS)  # a launcher held them until now
        pipe, launcher = os.environ.pop(CAUSE_PIPE, None), os.environ.pop(LAUNCHER_PID, None)
        self._pipe = int(pipe) if pipe else None
        self.launched = launcher is not None
        if launcher:
            threading.Thread(target=_follow, args=(int(launcher), grace), daemon=True).start()

    def _on_signal(self, number: int, _frame: object) -> None:
        self.signal = self.signal or number
        if self._at_once:
            self._at_once = False
            raise KeyboardInterrupt

    def check(self) -> None:
        if self.signal:
            raise KeyboardInterrupt

    @contextlib.contextmanager
    def interruptible(self) -> Iterator[None]:
        self._at_once = True
        try:
            self.check()
            yield
        finally:
            self._at_once = False

    def report(self, error: RackInsertError) -> None:
        """`rackinsert launch` prints the first cause only, as several nodes may meet the same."""
        with contextlib.suppress(OSError):  # nobody is left to read it
            if self._pipe is None:
                print(f"rackinsert: {one_line(error)}", file=sys.stderr)
            else:
                line = f"{error.exit_code} {one_line(error)[:1000]}\n"
                os.write(self._pipe, line.encode(errors="replace"))


def _follow(launcher: int, grace: float) -> None:
    """A launcher that was killed stops nothing, so each node stops itself."""
    parent = os.getppid()
    with contextlib.suppress(OSError):
        while os.getppid() == parent:
            os.kill(launcher, 0)
            time.sleep(0.2)
    signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGTERM)
    time.sleep(grace)
    os._exit(1)
