"""The mailbox to the firmware, and the firmware's answers on its property channel."""

from collections import deque

from armv8_tools.emulator.memory import Memory, Refused
from armv8_tools.isa.bits import WORD_BYTES
from armv8_tools.pi.boards import Board
from armv8_tools.pi.peripheral import Peripheral

_READ, _STATUS, _WRITE, _WRITE_STATUS = 0x00, 0x18, 0x20, 0x38
_EMPTY = 0x40000000
_QUEUE_LENGTH = 8
_PROPERTY_CHANNEL = 8
_BUS_ADDRESS = 0x3FFFFFF0  # The top two bits only choose how the GPU caches the buffer.
_DONE, _MALFORMED = 0x80000000, 0x80000001
_MAX_BUFFER_BYTES = 1 << 20

# The rates in Hz of the clocks EMMC and UART, and of all others, as QEMU's raspi3b gives them.
_CLOCK_RATES = {1: 50_000_000, 2: 3_000_000}
_OTHER_CLOCK_RATE = 700_000_000
_ARM_MEMORY_BYTES = 0x3C000000

_SET_CLOCK_RATE = 0x38002
_GET_CLOCK_RATE = (0x30002, 0x30004, 0x30007, 0x30047)  # Set, highest, lowest and measured.
_GET_STATE = (0x20001, 0x30001)  # Of a device's power, and of a clock.
_SET_STATE = (0x28001, 0x38001)


class Mailbox(Peripheral):
    """The firmware answers at once. It acknowledges a tag that it does not know, with no data."""

    def __init__(self, memory: Memory, board: Board) -> None:
        super().__init__(range(0, 0x40, WORD_BYTES))
        self._memory = memory
        self._replies: deque[int] = deque(maxlen=_QUEUE_LENGTH)
        self._rates = _CLOCK_RATES.copy()
        self._fixed_answers = {
            0x00001: [0x548E1],  # The firmware's revision.
            0x10002: [board.revision],
            0x10004: [0, 0],  # The serial number.
            0x10005: [0, _ARM_MEMORY_BYTES],
            0x40001: [0, 0],  # There is no frame buffer to allocate.
        }

    def read(self, offset: int, steps: int) -> int:
        if offset == _READ and self._replies:
            self.items_taken += 1
            return self._replies.popleft()
        if offset == _STATUS:
            return 0 if self._replies else _EMPTY
        return _EMPTY if offset == _WRITE_STATUS else self.values[offset]

    def write(self, offset: int, value: int, steps: int) -> None:
        if offset != _WRITE:
            self.values[offset] = value
            return
        if value & 0xF == _PROPERTY_CHANNEL:
            self._answer_buffer(value & _BUS_ADDRESS)
        self._replies.append(value)

    def _answer_buffer(self, start: int) -> None:
        """Answer each tag: its name, the room for its values, their length, and the values."""
        if start + 8 > self._memory.size:
            raise Refused(f"the mailbox's buffer at {start:#x} is outside memory")
        end = min(start + min(self._word(start), _MAX_BUFFER_BYTES), self._memory.size)
        address, outcome = start + 8, _DONE
        while address + WORD_BYTES <= end and self._word(address):
            values = address + 12
            if values > end or values + self._word(address + 4) > end:
                outcome = _MALFORMED
                break
            places = range(values, values + self._word(address + 4) - 3, WORD_BYTES)
            first, second, *_ = *map(self._word, places[:2]), 0, 0
            answer = self._answer(self._word(address), first, second)
            self._memory.store(address + 8, WORD_BYTES, _DONE | WORD_BYTES * len(answer))
            for place, word in zip(places, answer, strict=False):
                self._memory.store(place, WORD_BYTES, word)
            address = values + (self._word(address + 4) + 3 & ~3)
        self._memory.store(start + 4, WORD_BYTES, outcome)

    def _answer(self, tag: int, first: int, second: int) -> list[int]:
        """Return the answer to a tag whose values start with these two."""
        if tag == _SET_CLOCK_RATE:
            self._rates[first] = second
        if tag == _SET_CLOCK_RATE or tag in _GET_CLOCK_RATE:
            return [first, self._rates.get(first, _OTHER_CLOCK_RATE)]
        if tag in _GET_STATE:
            return [first, 1]
        if tag in _SET_STATE:
            return [first, second & 1]
        return self._fixed_answers.get(tag, [])

    def _word(self, address: int) -> int:
        return self._memory.load(address, WORD_BYTES)
