"""Serialises a message once, and then only fills in its stamps and numbers.

Building and converting message objects at each tick costs about half as much as the physics.
rclpy publishes and delivers serialised messages (CDR) as they are, and a bag stores them.
"""

import struct
from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from rackinsert_ros.pose import Array

SECOND = 1_000_000_000
HEADER_BYTES = 4  # CDR aligns from the end of its header
_STAMP = struct.Struct("<iI")
# The template is made with these, and they are then looked for. No message has them otherwise.
_PROBE_STAMP = 0x7EDCBA98 * SECOND + 0x3A5C7E91
_PROBE_BITS = 0x7E5A3C1F_00000000


class Template:
    """A little-endian message in which only the stamps and `count` doubles change.

    Args:
        serialize: gives the message's bytes for a stamp in nanoseconds and `count` numbers.
            It must copy each number unchanged into exactly one `float64` field.
    """

    def __init__(self, serialize: Callable[[int, Array], bytes | memoryview], count: int) -> None:
        probes = np.arange(count, dtype="<u8") + np.uint64(_PROBE_BITS)
        self._bytes = bytearray(serialize(_PROBE_STAMP, probes.view("<f8")))
        self._size = (len(self._bytes) - HEADER_BYTES) // 8
        self._doubles = self._view(self._bytes)
        bits = self._doubles.view("<u8")
        found = np.flatnonzero(np.isin(bits, probes))
        self._slots = found[np.argsort(bits[found])]
        if len(self._slots) != count:
            raise ValueError(f"the message holds {len(self._slots)} of its {count} numbers")
        words = np.frombuffer(self._bytes, "<u4", len(self._bytes) // 4)
        sec, nanosec = divmod(_PROBE_STAMP, SECOND)
        self._stamps = (4 * np.flatnonzero((words[:-1] == sec) & (words[1:] == nanosec))).tolist()

    def _view(self, data: bytes | bytearray) -> Array:
        """Every place where a double can be."""
        return np.frombuffer(data, "<f8", self._size, HEADER_BYTES)

    def pack(self, stamp_ns: int, numbers: ArrayLike = ()) -> bytes:
        sec, nanosec = divmod(stamp_ns, SECOND)
        for offset in self._stamps:
            _STAMP.pack_into(self._bytes, offset, sec, nanosec)
        self._doubles[self._slots] = numbers
        return bytes(self._bytes)

    def numbers(self, data: bytes) -> Array:
        """Of a message that such a template has packed."""
        return self._view(data)[self._slots]


def stamp_of(data: bytes) -> int:
    """In nanoseconds, of a serialised message that begins with a header."""
    sec, nanosec = _STAMP.unpack_from(data, HEADER_BYTES)
    return sec * SECOND + nanosec
