"""The folder in which a dataset is written, until it is whole."""

import contextlib
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

import filelock

from rackinsert_ros.errors import InputError
from rackinsert_ros.runs.folder.files import writing

_PREFIX = "rackinsert-unfinished-export-"
_LOCK = "lock"  # held while the export runs, and let go by the system however that ends


@contextlib.contextmanager
def drafting(path: Path) -> Iterator[Path]:
    """Yields a folder to fill, which becomes `path` if the block succeeds.

    It first removes the drafts that killed exports left beside `path`.

    Raises:
        InputError: `path` is a file, or a folder that is not empty.
        RackInsertError: the dataset cannot be written.
    """
    _remove_abandoned(path.parent)
    _check_free(path)
    with (
        writing(path),
        tempfile.TemporaryDirectory(prefix=_PREFIX, dir=path.parent) as scratch,
        contextlib.ExitStack() as stack,
    ):
        with contextlib.suppress(OSError, NotImplementedError):  # a file system without locks
            stack.enter_context(filelock.FileLock(Path(scratch, _LOCK)))
        draft = Path(scratch, "dataset")
        yield draft
        _check_free(path)
        draft.replace(path)


def _check_free(path: Path) -> None:
    is_empty_folder = path.is_dir() and not any(path.iterdir())
    if path.exists() and not is_empty_folder:
        raise InputError(f"{path} exists; remove it, or choose another --out")


def _remove_abandoned(folder: Path) -> None:
    for scratch in folder.glob(f"{_PREFIX}*"):
        if not scratch.is_dir() or scratch.is_symlink():
            continue
        lock = filelock.FileLock(scratch / _LOCK, blocking=False)
        # Without the lock, its export is still running, or there is no telling.
        with contextlib.suppress(OSError, NotImplementedError), lock:
            shutil.rmtree(scratch)
