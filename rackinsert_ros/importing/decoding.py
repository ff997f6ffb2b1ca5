"""Takes the numbers out of many serialised messages at once.

A driver's messages differ only in their stamps and numbers. So the first one is parsed, and all
with the same layout are read as the rows of a table. An hour has millions, and making an object of
each would take several times as long as reading the bag.
"""

import struct
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from rackinsert_ros.pose import Array
from rackinsert_ros.replay.cdr import HEADER_BYTES, SECOND

JOINT_STATE = "sensor_msgs/msg/JointState"
WRENCH_STAMPED = "geometry_msgs/msg/WrenchStamped"
_BYTE_ORDERS = {b"\0\0": ">", b"\0\1": "<"}  # by how plain CDR begins
_STAMP_BYTES = 8
_DOUBLE_BYTES = 8


class Cursor:
    """Walks through the CDR of one message that has a header.

    Attributes:
        order: of the bytes, as `struct` and NumPy write it.
        layout: where the lengths and the texts so far are. Padding may hold anything.
        frame: the header's `frame_id`.

    Raises:
        ValueError: here and in each method, if the message is of another kind, or cut short.
    """

    def __init__(self, data: bytes) -> None:
        if data[:2] not in _BYTE_ORDERS:
            raise ValueError("it is not plain CDR")
        self.order = _BYTE_ORDERS[data[:2]]
        self.layout = [0, 1]
        self._data = data
        self._offset = HEADER_BYTES + _STAMP_BYTES
        self.frame = self.text()

    def _take(self, size: int, alignment: int) -> slice:
        start = self._offset + (HEADER_BYTES - self._offset) % alignment
        self._offset = start + size
        if self._offset > len(self._data):
            raise ValueError("it is cut short")
        return slice(start, self._offset)

    def _take_layout(self, size: int, alignment: int) -> bytes:
        where = self._take(size, alignment)
        self.layout += range(where.start, where.stop)
        return self._data[where]

    def length(self) -> int:
        """Of the sequence that follows."""
        return struct.unpack(f"{self.order}I", self._take_layout(4, 4))[0]

    def text(self) -> str:
        return self._take_layout(self.length(), 1).rstrip(b"\0").decode(errors="replace")

    def doubles(self, count: int) -> slice:
        """Where the bytes of so many are."""
        return self._take(_DOUBLE_BYTES * count, _DOUBLE_BYTES if count else 1)


@dataclass(frozen=True)
class Layout:
    """`fields` are where the arrays of doubles are, and `names` are a `JointState`'s."""

    cursor: Cursor
    fields: list[slice]
    names: list[str]


def joint_state_layout(data: bytes) -> Layout:
    """Its fields are the positions and the velocities."""
    cursor = Cursor(data)
    names = [cursor.text() for _ in range(cursor.length())]
    positions = cursor.doubles(cursor.length())
    velocities = cursor.doubles(cursor.length())
    return Layout(cursor, [positions, velocities], names)


def wrench_layout(data: bytes) -> Layout:
    """Its one field is the force and then the torque."""
    cursor = Cursor(data)
    return Layout(cursor, [cursor.doubles(6)], [])


@dataclass(frozen=True)
class Alike:
    """Messages of one layout.

    Attributes:
        rows: which of all the messages they are.
        stamps: their headers', in ns.
        fields: for each of the layout's, a row of numbers for each message.
    """

    layout: Layout
    rows: NDArray[np.intp]
    stamps: NDArray[np.int64]
    fields: list[Array]


def decode(messages: Sequence[bytes], layout_of: Callable[[bytes], Layout]) -> Iterator[Alike]:
    """All `messages`, in groups. Raises `ValueError` if one is corrupt."""
    sizes = np.fromiter(map(len, messages), np.intp, len(messages))
    for size in np.unique(sizes).tolist():
        rows = np.flatnonzero(sizes == size)
        joined = b"".join([messages[row] for row in rows.tolist()])
        table = np.frombuffer(joined, np.uint8).reshape(len(rows), size)
        while len(rows):
            layout = layout_of(table[0].tobytes())
            signatures = table[:, layout.cursor.layout]
            is_alike = (signatures == signatures[0]).all(axis=1)
            yield _read(layout, rows[is_alike], table[is_alike])
            rows = rows[~is_alike]
            table = table[~is_alike]


def _read(layout: Layout, rows: NDArray[np.intp], table: NDArray[np.uint8]) -> Alike:
    def column(where: slice, kind: str) -> NDArray:
        return np.ascontiguousarray(table[:, where]).view(layout.cursor.order + kind)

    stamp = column(slice(HEADER_BYTES, HEADER_BYTES + _STAMP_BYTES), "i4").astype(np.int64)
    fields = [column(where, "f8").astype(float) for where in layout.fields]
    return Alike(layout, rows, stamp[:, 0] * SECOND + stamp[:, 1], fields)
