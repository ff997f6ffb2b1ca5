"""The system timer: a count of microseconds, and four values to compare it with."""

from armv8_tools.emulator.system import Clock
from armv8_tools.isa.bits import WORD_BYTES, ones
from armv8_tools.pi.peripheral import Peripheral

_STATUS, _LOW, _HIGH = 0x0, 0x4, 0x8
_COMPARES = range(0xC, 0x1C, WORD_BYTES)
_HERTZ = 1_000_000


class SystemTimer(Peripheral):
    """A status bit is set when the low word reaches its compare value, and cleared by writing 1."""

    def __init__(self, clock: Clock) -> None:
        super().__init__(range(0, _COMPARES.stop, WORD_BYTES))
        self._clock = clock
        self._due: dict[int, int] = {}  # When each status bit will next be set.

    def read(self, offset: int, steps: int) -> int:
        now = self._clock.ticks(_HERTZ, steps)
        if offset == _LOW:
            return now & 0xFFFFFFFF
        if offset == _HIGH:
            return now >> 32
        self._catch_up(now)
        return self.values[offset]

    def write(self, offset: int, value: int, steps: int) -> None:
        now = self._clock.ticks(_HERTZ, steps)
        self._catch_up(now)
        if offset == _STATUS:
            self.values[_STATUS] &= ~value
        elif offset in _COMPARES:
            self.values[offset] = value
            self._due[1 << _COMPARES.index(offset)] = now + (value - now & ones(32))

    def _catch_up(self, now: int) -> None:
        for bit, due in self._due.items():
            if now >= due:
                self.values[_STATUS] |= bit
                self._due[bit] = due + (1 << 32)
