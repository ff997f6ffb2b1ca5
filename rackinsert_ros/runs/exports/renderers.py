"""Renders on all cores at once, for the videos of replays and of datasets.

A software renderer's own threads share only a part of an image's work, so processes do better.
They are forks, which start at once and have the scenes that this process has loaded.
"""

import collections
import contextlib
import multiprocessing
import os
import queue
import signal
import sys
import threading
import traceback
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from multiprocessing.connection import Connection
from typing import Any, TypeVar

from rackinsert_ros.cores import usable_cores
from rackinsert_ros.errors import RackInsertError
from rackinsert_ros.process_defaults import PROCESS_DEFAULTS
from rackinsert_ros.runs.interrupts import uninterrupted

Order = TypeVar("Order")
Result = TypeVar("Result")

_MOST_PROCESSES = 8  # each has a renderer's memory, and one process takes all their results
_ORDERS_AHEAD = 4  # for each process, so that a slow order leaves none of the others idle


@contextlib.contextmanager
def renderers(
    render: Callable[[Order], Result], orders: Iterable[Order]
) -> Iterator[Iterator[Result]]:
    """Yields `map(render, orders)`, worked out a little ahead by processes that end with the block.

    Orders and results are pickled, and `render` is not. Enter the block before starting a thread,
    such as a progress bar's, or a program that reads a pipe, which the forks would keep open.

    Raises:
        RackInsertError: one of the processes died.
    """
    count = _process_count()
    if count == 1:
        yield map(render, orders)
        return
    # A `ProcessPoolExecutor` would wait for ever if a process died while it sent a picture.
    idle = queue.SimpleQueue[Connection]()
    threads = ThreadPoolExecutor(count)
    forks = contextlib.ExitStack()
    try:
        with uninterrupted():
            for _ in range(count):
                idle.put(forks.enter_context(_fork(render)))
        jobs = (threads.submit(_ask, idle, order) for order in orders)
        yield _results(jobs, _ORDERS_AHEAD * count)
    finally:
        with uninterrupted():  # none may write to a draft while that is being removed
            threads.shutdown(cancel_futures=True)
            forks.close()


def _process_count() -> int:
    """A fork is safe only on Linux, and without other threads, of which OpenGL's would be one."""
    if sys.platform != "linux" or threading.active_count() > 1:
        return 1
    return min(usable_cores(), _MOST_PROCESSES)


def _results(jobs: Iterable[Future[Result]], ahead: int) -> Iterator[Result]:
    """Unlike an executor's `map`, it holds only a few orders and results at a time."""
    pending = collections.deque[Future[Result]]()
    for job in jobs:
        pending.append(job)
        if len(pending) > ahead:
            yield pending.popleft().result()
    while pending:
        yield pending.popleft().result()


def _ask(idle: queue.SimpleQueue[Connection], order: object) -> Any:
    """The result from whichever fork is idle. Its error is raised here."""
    pipe = idle.get()
    try:
        pipe.send(order)
        answer = pipe.recv()
    except (EOFError, OSError) as error:
        raise RackInsertError("a process that rendered died; did memory run out?") from error
    finally:
        idle.put(pipe)
    if isinstance(answer, Exception):
        raise answer
    return answer


@contextlib.contextmanager
def _fork(render: Callable[[Any], Any]) -> Iterator[Connection]:
    """Yields the pipe to a new process, which ends once that is closed, or this one is killed."""
    pipe, far_end = multiprocessing.Pipe()
    process = multiprocessing.get_context("fork").Process(
        target=_serve, args=(render, far_end, pipe)
    )
    with far_end:
        process.start()
    try:
        yield pipe
    finally:
        pipe.close()
        process.join()


def _serve(render: Callable[[Any], Any], pipe: Connection, parents_end: Connection) -> None:
    parents_end.close()
    for number in (signal.SIGINT, signal.SIGTERM):  # the parent decides when to stop
        signal.signal(number, signal.SIG_IGN)
    for name, value in PROCESS_DEFAULTS.items():
        os.environ.setdefault(name, value)
    with contextlib.suppress(EOFError, OSError):
        while True:
            order = pipe.recv()
            try:
                answer = render(order)
            except Exception as error:
                error.add_note(traceback.format_exc())  # a pickle has no traceback
                answer = error
            pipe.send(answer)
