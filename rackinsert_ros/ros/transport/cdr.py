"""The messages of every tick as bytes, which rclpy publishes and delivers as they are.

Building and converting message objects costs about half as much as the physics. Within a trial
only a message's stamp and numbers change, so its CDR is laid out once and then filled in.
"""

import functools
import struct

import numpy as np
from numpy.typing import ArrayLike

from rackinsert_ros.pose import Array
from rackinsert_ros.replay import messages
from rackinsert_ros.replay.messages import SECOND, TOOL, WORLD, Topic

_LITTLE_ENDIAN = b"\0\1\0\0"  # alignment counts from the end of this
_STAMP = struct.Struct("<iI")


class Layout:
    """A message with a header, whose `parts` follow the stamp.

    A `str` is a string, a tuple a sequence of strings, `n` that many doubles, and `[n]` a sequence
    of that many.
    """

    def __init__(self, *parts: str | tuple[str, ...] | int | list[int]) -> None:
        self._bytes = bytearray(_LITTLE_ENDIAN + bytes(_STAMP.size))
        slots: list[int] = []
        for part in parts:
            if isinstance(part, tuple):
                self._add_count(len(part))
            if isinstance(part, list):
                self._add_count(part := part[0])
            if not isinstance(part, int):
                for text in (part,) if isinstance(part, str) else part:
                    self._add_count(len(data := text.encode() + b"\0"))
                    self._bytes += data
            elif part:
                first = self._align(8) // 8
                slots += range(first, first + part)
                self._bytes += bytes(8 * part)
        self._slots, self._count = np.array(slots), slots[-1] + 1
        self._doubles = self._view(self._bytes)

    def _align(self, size: int) -> int:
        self._bytes += bytes((len(_LITTLE_ENDIAN) - len(self._bytes)) % size)
        return len(self._bytes) - len(_LITTLE_ENDIAN)

    def _add_count(self, count: int) -> None:
        self._align(4)
        self._bytes += count.to_bytes(4, "little")

    def _view(self, data: bytes | bytearray) -> Array:
        return np.frombuffer(data, "<f8", self._count, len(_LITTLE_ENDIAN))

    def pack(self, stamp_ns: int, numbers: ArrayLike) -> bytes:
        _STAMP.pack_into(self._bytes, len(_LITTLE_ENDIAN), *divmod(stamp_ns, SECOND))
        self._doubles[self._slots] = numbers
        return bytes(self._bytes)

    def numbers(self, data: bytes) -> Array:
        """Of a message that `pack` made."""
        return self._view(data)[self._slots]


def stamp_of(data: bytes) -> int:
    sec, nanosec = _STAMP.unpack_from(data, len(_LITTLE_ENDIAN))
    return sec * SECOND + nanosec


@functools.lru_cache(maxsize=64)
def layout(topic: Topic, joint_names: tuple[str, ...], stage: str = "") -> Layout:
    """For a command, or one of `TICK_TOPICS` with its `tick_numbers`."""
    joints = [len(joint_names)]
    if topic is messages.JOINT_STATES:
        return Layout("", joint_names, joints, joints, [0])
    if topic is messages.JOINT_COMMAND:
        return Layout(stage, joint_names, joints, [0], [0])
    if topic is messages.TCP_COMMAND:
        return Layout(WORLD, stage, 7)
    return Layout(TOOL, 6) if topic is messages.WRENCH else Layout(WORLD, 7)
