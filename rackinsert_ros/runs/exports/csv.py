"""A table with a row for each trial, which is safe to open in a spreadsheet."""

import csv
import io
from collections.abc import Mapping, Sequence
from pathlib import Path

from rackinsert_ros.config import flattened
from rackinsert_ros.control.error_text import storable
from rackinsert_ros.errors import InputError
from rackinsert_ros.runs.folder.files import replacing
from rackinsert_ros.runs.folder.reader import Run
from rackinsert_ros.scoring.evaluator import TrialResult

_FORMULA_STARTS = ("=", "+", "-", "@")


def write(run: Run, trials: list[TrialResult], path: Path, options: dict[str, object]) -> None:
    """The keys of a trial's result, and then its draws as `draws.NAME`."""
    for name in options:
        raise InputError(f"--{name.replace('_', '-')} applies only to --format lerobot")
    if path.exists() and not (path.is_file() and path.suffix.lower() == ".csv"):
        raise InputError(f"{path} exists, and is not a .csv file; choose another --out")
    rows = []
    for trial in trials:
        results = {key: value for key, value in trial.items() if key != "draws"}
        rows.append(flattened(results | {"draws": trial["draws"]}))
    write_table(path, rows)


def write_table(path: Path, rows: Sequence[Mapping[str, object]]) -> None:
    """A column for each key of any row. Numbers keep every digit, and None is an empty cell."""
    columns = list(dict.fromkeys(key for row in rows for key in row))
    table = io.StringIO()
    writer = csv.writer(table)
    writer.writerow(map(_cell, columns))
    writer.writerows([_cell(row.get(column)) for column in columns] for row in rows)
    text = table.getvalue()
    # Excel needs a byte-order mark to read UTF-8, and csv.DictReader takes one for part of a name.
    encoding = "utf-8" if text.isascii() else "utf-8-sig"
    with replacing(path) as draft:
        draft.write_bytes(text.encode(encoding, errors="backslashreplace"))


def _cell(value: object) -> object:
    """A spreadsheet runs text that starts like a formula, unless an apostrophe comes first."""
    if isinstance(value, list):
        value = "; ".join(map(str, value))
    if not isinstance(value, str):
        return value
    text = storable(value)
    return f"'{text}" if text.lstrip().startswith(_FORMULA_STARTS) else text
