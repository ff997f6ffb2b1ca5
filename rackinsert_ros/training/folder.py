"""The folder that a training writes, in which nothing else may be replaced."""

import contextlib
import csv
from collections.abc import Iterator
from dataclasses import asdict, dataclass, fields
from pathlib import Path

import filelock

from rackinsert_ros.errors import InputError
from rackinsert_ros.runs.folder.files import replacing, writing

POLICY, CURVE = "policy.onnx", "curve.csv"
_LOCK = ".rackinsert-train.lock"


@dataclass(frozen=True)
class Round:
    """A row of the learning curve. Its episodes were new to the student that was in control."""

    round: int
    in_control: str  # the teacher, the demonstrations, or the student of the round before
    episodes: int
    inserted: int
    median_lateral_error: float  # m, at the episodes' ends
    loss: float
    cpu_seconds: float  # of all processes, so far


_COLUMNS = [field.name for field in fields(Round)]


@contextlib.contextmanager
def claiming(out: Path) -> Iterator[None]:
    """Create the folder `out` if need be, and keep other trainings out of it during the block.

    Raises:
        InputError: it holds a policy or another's `curve.csv`, or a training is writing it.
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
        _check_free(out)
        yield
    finally:
        lock.release()
        (out / _LOCK).unlink(missing_ok=True)


def _check_free(out: Path) -> None:
    if (out / POLICY).exists():
        raise InputError(f"{out} holds a policy already; give another --out")
    if (out / CURVE).exists() and not _is_curve(out / CURVE):
        raise InputError(f"{out / CURVE} is not a training's; move it, or give another --out")


def _is_curve(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open(errors="replace") as file:
        return file.readline().strip() == ",".join(_COLUMNS)


def write_curve(curve: list[Round], out: Path) -> None:
    """Replace the learning curve in the folder `out`, in one step."""
    with replacing(out / CURVE) as draft, draft.open("w", newline="") as file:
        writer = csv.DictWriter(file, _COLUMNS)
        writer.writeheader()
        writer.writerows(map(asdict, curve))
