"""Signal handling that a server can use from any thread. Only the main one gets signals."""

import contextlib
import signal
import threading
from collections.abc import Callable, Iterator, Mapping

from rackinsert_ros.runs.interrupts import uninterrupted


def _in_main_thread() -> bool:
    return threading.current_thread() is threading.main_thread()


@contextlib.contextmanager
def handling(handlers: Mapping[signal.Signals, Callable[[], None]]) -> Iterator[None]:
    with contextlib.ExitStack() as stack:
        for number in handlers if _in_main_thread() else ():
            previous = signal.signal(number, lambda arrived, _: handlers[signal.Signals(arrived)]())
            stack.callback(signal.signal, number, previous)
        yield


def held_back() -> contextlib.AbstractContextManager[None]:
    """For work that writes results, which no Ctrl-C may cut in half."""
    return uninterrupted() if _in_main_thread() else contextlib.nullcontext()
