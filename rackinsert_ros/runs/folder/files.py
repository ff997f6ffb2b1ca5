"""Writes files so that a full disk, a kill or a power cut leaves the old content."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

from rackinsert_ros.errors import RackInsertError
from rackinsert_ros.runs.folder.syncing import sync, sync_together, tree


@contextlib.contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yields a draft to write, which takes the place of `path` if the block succeeds."""
    draft = path.with_name(f".{path.name}.part")
    with writing(path):
        try:
            yield draft
            put_in_place(draft, path)
        finally:
            draft.unlink(missing_ok=True)


def put_in_place(draft: Path, path: Path) -> None:
    """Rename a finished file or folder to `path`, which a power cut then leaves old or new.

    Raises:
        OSError: it cannot be synced or renamed.
    """
    sync_together(tree(draft))
    draft.replace(path)
    sync(path.parent)


@contextlib.contextmanager
def writing(path: Path) -> Iterator[None]:
    """Raises an `OSError` of the block as a `RackInsertError` that names `path`."""
    try:
        yield
    except OSError as error:
        raise RackInsertError(
            f"cannot write {path}: {error.strerror or error}; make room, or choose another folder"
        ) from error
