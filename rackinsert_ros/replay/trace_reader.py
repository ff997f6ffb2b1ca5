"""Reads a CSV trace: ours or RackInsert-C's, as written or as a spreadsheet saved it."""

import csv
import io
import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from rackinsert_ros.config import read_bytes
from rackinsert_ros.errors import InputError, one_line
from rackinsert_ros.pose import Array
from rackinsert_ros.runs.folder.trace import GEOMETRY_COLUMNS, STAGE_CODES, TIP_COLUMNS

MAX_BYTES = 256 * 1024 * 1024
_HEADER_WITHIN = 20  # lines, since a title or a `sep=` line may come first
_FEW_DECIMALS = 5  # rows may agree on this many by chance
_OPTIONAL = (*TIP_COLUMNS, *GEOMETRY_COLUMNS, "force")
_FILLED = re.compile(rf"time|state|touched|off_limits|(ctrl|qpos)_\d+|{'|'.join(_OPTIONAL)}")

Row = tuple[int, list[str]]  # the line's number, and its cells up to the last that is filled


@dataclass(frozen=True, eq=False)
class Trace:
    time: Array
    qpos: Array
    stage: list[str]
    columns: dict[str, Array]  # those of the tip, the geometry and the force that the file has


def read_trace(path: Path, warn: Callable[[str], None]) -> Trace:
    """Only `time` and `qpos_0`, `qpos_1`, ... must be there."""
    # All that is read is ASCII, so a note in another encoding does no harm.
    text = read_bytes(path, MAX_BYTES).decode("utf-8-sig", errors="replace").rstrip("\0")
    header, rows = _split(path, text)
    if rows and _is_cut_off(header, rows, ends_line=text.endswith(("\n", "\r"))):
        warn(f"{path}:{rows.pop()[0]}: the last row is cut off, and is left out")
    if not rows:
        raise InputError(f"{path} has a header and no whole row; record the trial again")
    table = _Table(path, header, rows)
    count = len({name for name in header if re.fullmatch(r"qpos_\d+", name)})
    time = table.numbers("time")
    for row in np.flatnonzero(np.diff(time) < 0)[:1].tolist():
        raise InputError(
            f"{path}:{rows[row + 1][0]}: time runs backwards, from {time[row]:g} to "
            f"{time[row + 1]:g}; keep one trial in the file, sorted by time"
        )
    return Trace(
        time,
        np.column_stack([table.numbers(f"qpos_{index}") for index in range(count or 1)]),
        _stages(table),
        {name: table.numbers(name) for name in _OPTIONAL if name in header},
    )


def _split(path: Path, text: str) -> tuple[list[str], list[Row]]:
    """The delimiter is the one that makes a header."""
    for delimiter in ",;\t":
        reader = csv.reader(
            io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True
        )
        try:
            for cells in reader:
                header = ["_".join(cell.lower().split()) for cell in _trimmed(cells)]
                if "time" in header and len(header) > 1:
                    rows = ((_trimmed(each), reader.line_num) for each in reader)
                    return header, [(line, each) for each, line in rows if each]
                if reader.line_num >= _HEADER_WITHIN:
                    break
        except csv.Error as error:
            raise InputError(f"{path}:{reader.line_num}: {error}; is it a CSV trace?") from error
    raise InputError(
        f"{path} has no header with the columns time, qpos_0, qpos_1, ...; "
        "name a trace that is saved as CSV in UTF-8"
    )


def _trimmed(cells: Sequence[str]) -> list[str]:
    trimmed = [cell.strip() for cell in cells]
    while trimmed and not trimmed[-1]:
        trimmed.pop()
    return trimmed


def _is_cut_off(header: list[str], rows: list[Row], ends_line: bool) -> bool:
    """A cut inside the very last number shows only if the others have a fixed count of decimals."""
    *before, (_, last) = rows
    if any(map(_FILLED.fullmatch, header[len(last) :])):
        return True
    if ends_line or len(last) != len(header) or not _FILLED.fullmatch(header[-1]):
        return False
    usual = {_decimals(cells[-1]) for _, cells in before}
    return len(usual) == 1 and max(_decimals(last[-1]), _FEW_DECIMALS) < usual.pop()


def _decimals(cell: str) -> int:
    return len(cell.replace(",", ".").partition(".")[2])


class _Table:
    def __init__(self, path: Path, header: list[str], rows: list[Row]) -> None:
        self.header, self._path, self._rows = header, path, rows
        self._marks: dict[str, str] = {}  # decimal point or comma: the first number that has it
        for line, cells in rows:
            if len(cells) > len(header) or any(map(_FILLED.fullmatch, header[len(cells) :])):
                raise InputError(
                    f"{path}:{line}: the row has {len(cells)} values and the header has "
                    f"{len(header)} columns; mend or delete the row"
                )

    def texts(self, name: str) -> list[str]:
        if (count := self.header.count(name)) != 1:
            problem = f"{count} columns called {name}; keep one" if count else f"no column {name}"
            raise InputError(f"{self._path} has {problem}")
        column = self.header.index(name)
        return [cells[column] if column < len(cells) else "" for _, cells in self._rows]

    def numbers(self, name: str) -> Array:
        cells = zip(self._rows, self.texts(name), strict=True)
        return np.array([self._number(text, name, line) for (line, _), text in cells])

    def _number(self, text: str, name: str, line: int) -> float:
        try:
            value = float(text.replace(",", ".").replace("\N{MINUS SIGN}", "-"))
        except ValueError:
            value = math.nan
        if not math.isfinite(value):
            raise InputError(
                f"{self._path}:{line}: {name} is {text!r:.40}, which is not a finite number; "
                "write a plain one, such as -1.25, or delete the row"
            )
        for mark in ".,":
            if mark in text and mark not in self._marks:
                self._marks[mark] = f"{text!r} ({name}, line {line})"
        if len(self._marks) > 1:  # then one of the two may separate thousands
            raise InputError(
                f"{self._path} mixes decimal points and commas, in "
                f"{' and '.join(self._marks.values())}; use one of them throughout"
            )
        return value


def _stages(table: _Table) -> list[str]:
    """RackInsert-C has only the codes."""
    if "stage" in table.header:
        return [_printable(text) for text in table.texts("stage")]
    if "state" not in table.header:
        return [""] * len(table.texts("time"))
    names = dict(enumerate(STAGE_CODES))
    return [names.get(code, f"state {code:g}") for code in table.numbers("state").tolist()]


def _printable(cell: str) -> str:
    """A spreadsheet's cell may hold line breaks and control codes. A stage is drawn on one line."""
    return one_line("".join(each if each.isprintable() else " " for each in cell))
