"""The folder that a training writes, in which nothing else may be replaced."""

import contextlib
import csv
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import filelock
from pydantic import ValidationError

from rackinsert_ros.config import Config, read_bytes
from rackinsert_ros.errors import InputError, one_line
from rackinsert_ros.runs.folder.files import replacing, writing
from rackinsert_ros.runs.terminal_text import as_typed
from rackinsert_ros.training.options import TrainOptions

POLICY = "policy.onnx"
CURVE = "curve.csv"
RECORD = "training.json"
TOUCH_CHECKPOINT = "touch.pt"
LOCATOR_CHECKPOINT = "locator.pt"
_LOCK = ".rackinsert-train.lock"

Row = dict[str, Any]
"""A round's figures, by their columns in the learning curve."""


class Record(Config):
    """How a training was begun."""

    options: TrainOptions
    directory: Path  # from which the options' paths lead
    digests: dict[str, str]  # of what else decides the result, by its name

    def write(self, out: Path) -> None:
        """Store it in the folder `out`."""
        with replacing(out / RECORD) as draft:
            draft.write_text(self.model_dump_json(indent=2), encoding="utf-8")

    @classmethod
    def read(cls, out: Path) -> "Record":
        """Raises `InputError` if the folder `out` holds none, or a corrupt one."""
        if not (out / RECORD).is_file():
            raise InputError(f"{out} holds no {RECORD}; give the --out of a training")
        try:
            return cls.model_validate_json(read_bytes(out / RECORD))
        except ValidationError as error:
            raise InputError(f"cannot read {out / RECORD}: {one_line(error):.200}") from error


@contextlib.contextmanager
def claiming(out: Path) -> Iterator[None]:
    """Create the folder `out` if need be, and keep other trainings out of it during the block.

    Raises:
        InputError: it is a file, or a training is writing it.
        RackInsertError: it cannot be created.
    """
    if out.exists() and not out.is_dir():
        raise InputError(f"{out} is a file; give a folder as --out")
    with writing(out):
        out.mkdir(parents=True, exist_ok=True)
    lock = filelock.FileLock(out / _LOCK, blocking=False)
    try:
        lock.acquire()
    except filelock.Timeout:
        raise InputError(f"another training is writing {out}; give another --out") from None
    except (OSError, NotImplementedError):
        pass  # some network file systems have no locks
    try:
        yield
    finally:
        lock.release()
        (out / _LOCK).unlink(missing_ok=True)


def check_free(out: Path) -> None:
    """Raises `InputError` if a new training would replace a file in the folder `out`.

    A training that finished no round has left only its record, and that may be replaced.
    """
    results = (POLICY, CURVE, TOUCH_CHECKPOINT, LOCATOR_CHECKPOINT)
    found = [name for name in results if (out / name).exists()]
    if (out / RECORD).exists():
        try:
            Record.read(out)
        except InputError:
            raise InputError(f"{out} holds a {RECORD} already; give another --out") from None
        if found:
            raise InputError(
                f"{out} holds a training already; give another --out, or if it was interrupted, "
                f"finish it with: rackinsert train --resume {as_typed(out)}"
            )
    if found:
        raise InputError(f"{out} holds a {found[0]} already; give another --out")


def write_curve(curve: list[Row], out: Path) -> None:
    """Replace the learning curve in the folder `out`, in one step."""
    with replacing(out / CURVE) as draft, draft.open("w", newline="") as file:
        writer = csv.DictWriter(file, list(curve[0]))
        writer.writeheader()
        writer.writerows(curve)
