"""A model of the Raspberry Pi's GPIO registers for driving pins."""

from collections import Counter
from collections.abc import Callable, Iterator

from armv8_tools.emulator.memory import Device, Refused
from armv8_tools.isa.bits import WORD_BYTES, ones, set_bits
from armv8_tools.pi.boards import Board

# The offsets of each register's words from the start of the block.
GPFSEL = range(0x00, 0x18, WORD_BYTES)
GPSET = range(0x1C, 0x24, WORD_BYTES)
GPCLR = range(0x28, 0x30, WORD_BYTES)
GPLEV = range(0x34, 0x3C, WORD_BYTES)
BLOCK_BYTES = 0x100
# The pull-up and pull-down controls of the Pi 3 and of the Pi 4.
_PULLS = (0x94, 0x98, 0x9C, 0xE4, 0xE8, 0xEC, 0xF0)

_PINS_PER_SELECT = 10
_OUTPUT = 0b001


class Gpio(Device):
    """The GPIO block. Sets of pins are bit masks.

    A pin is high when it is an output and was last set. As on the chip, setting or clearing an
    input is remembered until it becomes an output. Nothing drives the inputs, so they read low.
    Every serial set-up turns off the pull resistors; with `expects_pulls` that gives no warning.
    """

    def __init__(self, board: Board, *, expects_pulls: bool = False) -> None:
        self.addresses = range(board.gpio_address, board.gpio_address + BLOCK_BYTES)
        self.on_access: Callable[[], None] = lambda: None
        self.levels = 0
        self.ever_outputs = 0
        self.edge_counts: Counter[int] = Counter()
        self._pins = board.pins
        self._selects = [0] * len(GPFSEL)
        self._outputs = self._latches = self._written = 0
        self._expected = {*GPFSEL, *GPSET, *GPCLR, *GPLEV, *(_PULLS if expects_pulls else ())}
        self._unmodelled: set[int] = set()

    def load(self, address: int, size: int) -> int:
        offset = self._offset(address, size)
        self.on_access()
        if offset in GPFSEL:
            return self._selects[GPFSEL.index(offset)]
        if offset in GPLEV:
            return self.levels >> 32 * GPLEV.index(offset) & ones(32)
        return 0

    def store(self, address: int, size: int, value: int) -> None:
        offset = self._offset(address, size)
        if offset in GPFSEL:
            self._select(GPFSEL.index(offset), value)
        elif offset in GPSET:
            self._latches |= self._write(GPSET.index(offset), value)
        elif offset in GPCLR:
            self._latches &= ~self._write(GPCLR.index(offset), value)
        levels = self._latches & self._outputs
        for pin in set_bits(levels ^ self.levels):
            self.edge_counts[pin] += 1
        self.levels = levels
        self.on_access()

    def warnings(self) -> Iterator[str]:
        """Yield what the program has done that had no effect."""
        for pin in set_bits(self._written & ~self.ever_outputs):
            index, slot = divmod(pin, _PINS_PER_SELECT)
            yield (
                f"the program wrote to GPIO{pin} but never made it an output; "
                f"set bits {3 * slot + 2}:{3 * slot} of GPFSEL{index} to 001"
            )
        for offset in sorted(self._unmodelled):
            yield f"the GPIO register at +{offset:#x} is not modelled; it always reads 0"

    def _offset(self, address: int, size: int) -> int:
        if size != WORD_BYTES:
            raise Refused(f"{address:#x} is a 32-bit GPIO register; use a w register", address)
        if address % WORD_BYTES:
            raise Refused(f"the GPIO access at {address:#x} is not aligned to 4 bytes", address)
        offset = address - self.addresses.start
        if offset not in self._expected:
            self._unmodelled.add(offset)
        return offset

    def _select(self, index: int, value: int) -> None:
        first = index * _PINS_PER_SELECT
        count = min(_PINS_PER_SELECT, self._pins - first)
        self._selects[index] = value & ones(3 * count)
        outputs = sum(1 << slot for slot in range(count) if value >> 3 * slot & 7 == _OUTPUT)
        self._outputs = self._outputs & ~(ones(count) << first) | outputs << first
        self.ever_outputs |= self._outputs

    def _write(self, bank: int, value: int) -> int:
        """Return the pins that a write to a bank of GPSET or GPCLR names."""
        pins = value << 32 * bank & ones(self._pins)
        self._written |= pins
        return pins
