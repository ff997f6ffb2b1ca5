"""Runs another program for as long as the run lasts, even if the launcher is killed."""

import contextlib
import os
import signal
import subprocess

from rackinsert_ros.errors import RackInsertError
from rackinsert_ros.ros.launching.description import how_it_ended
from rackinsert_ros.ros.transport.session import Session

_PATIENCE = 1.0  # s, before each firmer way of ending the program


def start(command: list[str]) -> subprocess.Popen:
    # It shares this process's group, which reaches its children too, as under `ros2 run`.
    if os.getpgrp() != os.getpid():
        os.setpgid(0, 0)
    signal.signal(signal.SIGTTOU, signal.SIG_IGN)  # that group may still write to the terminal
    return subprocess.Popen(command, stdin=subprocess.DEVNULL)


def accompany(session: Session, process: subprocess.Popen, name: str) -> None:
    """The program may exit early with code 0. Any other code fails the run."""
    try:
        session.watch_for_end()
        session.wait(lambda: session.finished or process.poll())
        # It may have heard of the run's end before this node did.
        if not session.wait(lambda: session.finished, _PATIENCE):
            raise RackInsertError(
                f"{name} {how_it_ended(process.returncode)} before the run was over; "
                "see its output above"
            )
        _has_ended(process)
    finally:
        os.killpg(0, signal.SIGTERM)  # this process only takes note of it
        if not _has_ended(process):
            process.kill()
            process.wait()


def _has_ended(process: subprocess.Popen) -> bool:
    with contextlib.suppress(subprocess.TimeoutExpired):
        process.wait(_PATIENCE)
    return process.returncode is not None
