"""Fills a run folder from a pool of workers: a new run, or the rest of an interrupted one."""

import contextlib
import fcntl
import os
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from rackinsert_ros.errors import InputError
from rackinsert_ros.runs.folder.reader import Run
from rackinsert_ros.runs.folder.writer import RunWriter
from rackinsert_ros.runs.interrupts import uninterrupted
from rackinsert_ros.runs.settings import RunSettings
from rackinsert_ros.runs.workers.pool import Pool
from rackinsert_ros.runs.workers.supervisor import Finished, check_same_code


@contextlib.contextmanager
def claimed(folder: Path) -> Iterator[None]:
    """Keeps another `rackinsert run` from resuming this folder. Ends with the process."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise InputError(f"{folder} is still being written; let that run end first") from None
        except OSError:
            pass  # NFS cannot lock a folder, which is no reason to refuse the run
        yield
    finally:
        os.close(descriptor)


def missing_trials(trials: int, stored: list[dict]) -> list[int]:
    done = {trial["index"] for trial in stored}
    return [index for index in range(trials) if index not in done]


def resumed_settings(run: Run, given: RunSettings | None) -> RunSettings:
    """What the run was started with. Settings that were `given` again must be the same."""
    for name, value in given or ():
        if value != getattr(run.settings, name):
            raise InputError(
                f"{run.path} was started with other settings ({name} differs); "
                "resume it with the same flags and files, or with none"
            )
    return run.settings.model_copy(update={"setup": run.setup})


def fill(writer: RunWriter, pool: Pool, on_stored: Callable[[Finished], None]) -> None:
    """Run the trials that the folder lacks. However that ends, those that finished are saved."""
    versions = writer.results["versions"]
    if writer.trials:
        check_same_code(versions, pool.fingerprint)
    versions |= pool.fingerprint
    start = time.monotonic()

    def store(finished: Finished) -> None:
        with uninterrupted():
            writer.add(*finished, time.monotonic() - start)
            on_stored(finished)

    # A real arm moves again only once its last trial is on the disk.
    ahead = 0 if writer.settings.setup.hardware else 3
    try:
        for finished in pool.run(missing_trials(writer.settings.trials, writer.trials), ahead):
            store(finished)
    finally:
        with uninterrupted():
            try:
                for finished in pool.close():
                    store(finished)
            finally:
                writer.save(finished=len(writer.trials) == writer.settings.trials)
