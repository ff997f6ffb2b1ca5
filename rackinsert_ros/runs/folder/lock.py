"""Keeps two processes from writing the same folder. A lock ends with its process."""

from pathlib import Path

import filelock

from rackinsert_ros.errors import InputError

LOCK = ".lock"


def lock_folder(path: Path) -> filelock.BaseFileLock:
    """Take the lock of a folder, without waiting. The caller releases it.

    Raises:
        InputError: another process has it.
    """
    lock = filelock.FileLock(path / LOCK, blocking=False, thread_local=False)
    try:
        lock.acquire()
    except filelock.Timeout:
        raise InputError(f"{path} is still being written; let that run end first") from None
    except (OSError, NotImplementedError):
        pass  # some network file systems have no locks, which is no reason to refuse the run
    return lock
