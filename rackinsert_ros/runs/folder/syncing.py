"""Puts written files on the disk itself, where a power cut cannot take them back."""

import ctypes
import errno
import os
import sys
import threading
from collections.abc import Collection, Iterable
from pathlib import Path

SYNC_PERIOD = 1.0  # s that a written trial may wait for the disk
# Up to this many paths, which one trial has, are synced one by one. That does not wait for what
# other programs have written to the same file system.
_FEW_PATHS = 10
_UNSUPPORTED = (errno.EINVAL, errno.ENOTSUP, errno.ENOSYS)  # as on some network file systems


def sync(path: Path) -> None:
    """Wait until a file's content, or a folder's list of names, is on the disk.

    A path that is gone is passed over, and so is one that the system has no way to sync.

    Raises:
        OSError: the disk is full, or has failed.
    """
    on_windows = sys.platform == "win32"
    try:
        descriptor = os.open(path, os.O_RDWR if on_windows else os.O_RDONLY)
    except (FileNotFoundError, PermissionError):  # Windows opens no folder
        return
    try:
        os.fsync(descriptor)
    except OSError as error:
        if error.errno not in _UNSUPPORTED:
            raise
    finally:
        os.close(descriptor)


def sync_together(paths: Collection[Path]) -> None:
    """As `sync`, for paths on one file system. On Linux, many cost a single call."""
    if len(paths) > _FEW_PATHS and _sync_file_system(Path(os.path.commonpath(list(paths)))):
        return
    for path in paths:
        sync(path)


def tree(path: Path) -> list[Path]:
    """A file; or a folder, and everything in it."""
    return [path, *path.rglob("*")]


def _sync_file_system(folder: Path) -> bool:
    """Says whether all of the file system that holds `folder` is now on the disk."""
    if sys.platform != "linux":
        return False
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        return bool(ctypes.CDLL(None).syncfs(descriptor) == 0)
    finally:
        os.close(descriptor)


class SyncBatch:
    """Collects paths, and syncs them together on a thread, `SYNC_PERIOD` after the first came."""

    def __init__(self) -> None:
        self._paths: set[Path] = set()
        self._timer: threading.Timer | None = None
        self._error: OSError | None = None
        self._collecting = threading.Lock()
        self._syncing = threading.Lock()

    def add(self, paths: Iterable[Path]) -> None:
        """Have these synced soon. It does not wait for the disk."""
        with self._collecting:
            self._paths.update(paths)
            if self._timer is None:
                self._timer = threading.Timer(SYNC_PERIOD, self._sync)
                self._timer.daemon = True
                self._timer.start()

    def wait(self) -> None:
        """Return once all that was added is on the disk.

        Raises:
            OSError: this batch or an earlier one could not be synced.
        """
        self._sync()
        if self._error:
            raise self._error

    def _sync(self) -> None:
        with self._syncing:
            with self._collecting:
                paths = self._paths
                self._paths = set()
                if self._timer:
                    self._timer.cancel()
                    self._timer = None
            try:
                sync_together(paths)
            except OSError as error:
                self._error = error
