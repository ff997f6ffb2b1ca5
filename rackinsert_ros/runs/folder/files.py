"""Writes files so that a full disk or a kill leaves the old content."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

from rackinsert_ros.errors import RackInsertError


@contextlib.contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yields a draft to write, which takes the place of `path` if the block succeeds."""
    draft = path.with_name(f".{path.name}.part")
    with writing(path):
        try:
            yield draft
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)


@contextlib.contextmanager
def writing(path: Path) -> Iterator[None]:
    """Raises an `OSError` of the block as a `RackInsertError` that names `path`."""
    try:
        yield
    except OSError as error:
        raise RackInsertError(
            f"cannot write {path}: {error.strerror or error}; make room, or choose another folder"
        ) from error
