"""`frames.npz`: one trial at full precision, as NumPy arrays and one JSON text."""

import contextlib
import json
import zlib
from collections.abc import Collection, Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Any, NamedTuple
from zipfile import BadZipFile

import numpy as np

from rackinsert_ros.errors import InputError, one_line
from rackinsert_ros.frames import Ending, History, TrialInfo, TrialRecord

# zipfile raises a RuntimeError where corruption looks like encryption or an unknown compression.
_CORRUPTION = (
    OSError,
    EOFError,
    ValueError,
    KeyError,
    TypeError,
    RuntimeError,
    BadZipFile,
    zlib.error,
)
_ALWAYS_STORED = {  # since format version 1
    *("time", "stage", "command", "ctrl", "tip", "mouth", "bottom"),
    *("forces", "touched", "off_limits", "compute_time"),
}


class Identity(NamedTuple):
    """Which trial a file holds."""

    run_id: str | None  # format version 1 has none
    trial: int
    seed: int | None  # a sealed run keeps it in `results.json` alone


def save_record(
    path: Path, record: TrialRecord, run_id: str | None, sealed: bool, with_scene: bool
) -> None:
    """Write a trial.

    Args:
        path: of the file.
        record: the trial.
        run_id: the `id` in its run's results.
        sealed: leave out the seed.
        with_scene: false for a user's own scene, which the run has a copy of.
    """
    info = record.info.to_dict()
    scene = info.pop("scene_xml") if with_scene else ""
    info["scene_xml"] = ""
    if sealed:
        info["seed"] = None
    header = {"run_id": run_id, "info": info, "ending": asdict(record.ending)}
    texts: dict[str, Any] = {"header": json.dumps(header).encode(), "scene": scene.encode()}
    with path.open("wb") as file:
        np.savez_compressed(file, **texts, **record.history.columns)


def load_identity(path: Path) -> Identity:
    with _opened(path) as (header, _):
        return Identity(header.get("run_id"), header["info"]["index"], header["info"]["seed"])


def load_record(
    path: Path, seed: int | None = None, only: Collection[str] | None = None
) -> TrialRecord:
    """Read a trial.

    Args:
        path: of the file.
        seed: stands in for that of a sealed run's trial, which the file does not hold.
        only: the columns to read, if it has them. The scene is then left out too.
    """
    with _opened(path) as (header, archive):
        if missing := _ALWAYS_STORED - set(archive.files):
            raise ValueError(f"it lacks {min(missing)}")
        names = [name for name in archive.files if only is None or name in only]
        columns = {name: archive[name] for name in names if History.is_column(name)}
        if len({len(column) for column in columns.values()}) > 1:
            raise ValueError("its arrays differ in length")
        if header["info"]["seed"] is None:
            header["info"]["seed"] = seed
        scene = archive["scene"].item().decode() if "scene" in names else ""
        info = TrialInfo.from_dict(header["info"] | {"scene_xml": scene})
        return TrialRecord(info, History(**columns), Ending(**header["ending"]))


@contextlib.contextmanager
def _opened(path: Path) -> Iterator[tuple[dict[str, Any], Any]]:
    """The header and the arrays. Corruption that the block finds is raised as `InputError`."""
    try:
        with np.load(path) as archive:
            yield json.loads(archive["header"].item()), archive
    except _CORRUPTION as error:
        raise InputError(f"cannot read {path} ({one_line(error)}); copy the run again") from error
