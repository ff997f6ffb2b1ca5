"""Writes to a path that the user names, and replaces only an earlier output of the same kind."""

import contextlib
import os
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from rackinsert_ros.config import user_path
from rackinsert_ros.errors import InputError
from rackinsert_ros.runs.folder.files import put_in_place, writing
from rackinsert_ros.runs.folder.lock import lock_folder

_STANDARD_STREAMS = {Path("/dev/stdout"): 1, Path("/dev/stderr"): 2}
_DESCRIPTOR_FOLDERS = (Path("/dev/fd"), Path("/proc/self/fd"))
_HEAD_BYTES = 2**16
_SCRATCH_PREFIX = ".rackinsert-draft-"
_CONTENT = "content"


@dataclass(frozen=True)
class OutputKind:
    """A kind of file that RackInsert writes.

    Attributes:
        name: what messages call it, such as "trace".
        recognises: whether a regular file is one, from this release or an earlier one.
    """

    name: str
    recognises: Callable[[Path], bool]


def check_output(name: str | Path, kind: OutputKind, new_folders: bool = False) -> Path:
    """Check, before the work starts, that an output can be written and would destroy nothing.

    Args:
        name: the path as typed. It may be new, an empty file, an earlier output, or a stream.
        new_folders: whether the folders that lead to it may be missing.

    Returns:
        The absolute path. Nothing is touched.

    Raises:
        InputError: something else is there, or the path cannot be written.
    """
    if is_stream(Path(name)):
        return Path(name).absolute()
    path = user_path(name)
    if path.is_dir():
        raise _cannot_write(path, kind, "it is a folder")
    if is_stream(path):
        return path
    folder = next(parent for parent in path.parents if parent.exists())
    if folder != path.parent and not new_folders:
        raise _cannot_write(path, kind, f"there is no folder {path.parent}")
    if not folder.is_dir():
        raise _cannot_write(path, kind, f"{folder} is no folder")
    if not os.access(folder, os.W_OK):
        raise _cannot_write(path, kind, f"{folder} is read-only")
    if not path.exists():
        return path
    if not os.access(path, os.R_OK | os.W_OK):
        raise _cannot_write(path, kind, "it is protected")
    if path.stat().st_size > 0 and not kind.recognises(path):
        raise InputError(
            f"{path} exists, and is not a {kind.name} as RackInsert writes it; "
            "choose another name, or remove it"
        )
    return path


def _cannot_write(path: Path, kind: OutputKind, cause: str) -> InputError:
    return InputError(f"cannot write the {kind.name} to {path}: {cause}; choose another path")


def head_of(path: Path) -> bytes:
    """As much of a file's start as it takes to tell its kind."""
    with path.open("rb") as file:
        return file.read(_HEAD_BYTES)


def is_stream(path: Path) -> bool:
    """Whether it is a pipe, a device, or a file that the shell opened, such as `/dev/stdout`."""
    return _descriptor(path) is not None or path.is_fifo() or path.is_char_device()


def _descriptor(path: Path) -> int | None:
    if path.parent in _DESCRIPTOR_FOLDERS and path.name.isdecimal() and path.exists():
        return int(path.name)
    return _STANDARD_STREAMS.get(path)


@contextlib.contextmanager
def writing_output(path: Path, kind: OutputKind) -> Iterator[Path]:
    """Yields a draft to write, which goes to `path` if the block succeeds.

    Args:
        path: from `check_output`. It is checked again, as a file may have appeared since.

    Raises:
        InputError: as for `check_output`.
        RackInsertError: the output could not be written. An earlier one is still there.
    """
    if is_stream(path):
        with tempfile.TemporaryDirectory(prefix="rackinsert-") as folder:
            draft = Path(folder, path.name)
            with writing(path):
                yield draft
            with draft.open("rb") as source, _open_stream(path) as stream:
                shutil.copyfileobj(source, stream)
        return
    with writing(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        with drafting(path) as draft:
            yield draft
            check_output(path, kind)
            if path.exists():
                shutil.copymode(path, draft)


def _open_stream(path: Path) -> BinaryIO:
    descriptor = _descriptor(path)
    if descriptor is None:
        return path.open("wb")
    # Opened by name, a file that the shell redirects to would be written from its start.
    sys.stdout.flush()
    return os.fdopen(descriptor, "wb", closefd=False)


@contextlib.contextmanager
def drafting(path: Path) -> Iterator[Path]:
    """Yields a path for a new file or folder, which is moved to `path` if the block succeeds.

    The draft has the name of `path`, in a hidden folder beside it. A killed process cannot remove
    that, so the next one that writes there does.
    """
    for earlier in path.parent.glob(f"{_SCRATCH_PREFIX}*"):
        _remove_if_abandoned(earlier)
    with tempfile.TemporaryDirectory(prefix=_SCRATCH_PREFIX, dir=path.parent) as scratch:
        lock = lock_folder(Path(scratch))
        try:
            draft = Path(scratch, _CONTENT, path.name)
            draft.parent.mkdir()
            yield draft
            put_in_place(draft, path)
        finally:
            lock.release()


def _remove_if_abandoned(scratch: Path) -> None:
    """A writer takes its lock before it makes any content, and holds it while it lives."""
    if not os.path.isdir(scratch / _CONTENT):  # noqa: PTH112, never raises
        return
    with contextlib.suppress(InputError):
        lock = lock_folder(scratch)
        if lock.is_locked:  # on a file system without locks, its writer may be alive
            lock.release()
            shutil.rmtree(scratch, ignore_errors=True)
