"""The two serial ports. Sending takes no time, and needs no set-up."""

from armv8_tools.isa.bits import WORD_BYTES
from armv8_tools.pi.peripheral import Peripheral


class SerialLine:
    """What is at the other end of a port. Unless a subclass says otherwise, nothing is."""

    def send(self, byte: int) -> None:
        pass

    def has_input(self, steps: int) -> bool:
        return False

    def receive(self) -> int:
        return 0


class Uart(Peripheral):
    """A port with its `data` register, and `status` ones with values for no input and for some."""

    def __init__(
        self,
        line: SerialLine,
        size: int,
        data: int,
        status: dict[int, tuple[int, int]],
        at_reset: dict[int, int],
    ) -> None:
        super().__init__(range(0, size, WORD_BYTES), at_reset)
        self._line, self._data, self._status = line, data, status

    def read(self, offset: int, steps: int) -> int:
        if offset in self._status:
            return self._status[offset][self._line.has_input(steps)]
        if offset == self._data and self._line.has_input(steps):
            self.items_taken += 1
            return self._line.receive()
        return self.values[offset]

    def write(self, offset: int, value: int, steps: int) -> None:
        if offset == self._data:
            self._line.send(value & 0xFF)
        else:
            self.values[offset] = value


def pl011(line: SerialLine) -> Uart:
    """Return UART0."""
    status = {
        0x04: (0, 0),  # RSR: no errors.
        0x18: (0x90, 0x80),  # FR: the transmit FIFO is empty (bit 7), and the receive one (bit 4).
        0x3C: (0x20, 0x30),  # RIS: ready to transmit (bit 5), and to receive (bit 4).
    }
    return Uart(line, size=0x4C, data=0x00, status=status, at_reset={0x30: 0x300, 0x34: 0x12})


def mini_uart(line: SerialLine) -> Uart:
    """Return UART1, at its offsets among the auxiliary peripherals."""
    status = {
        0x48: (0xC2, 0xC4),  # IIR: ready to transmit (bit 1), or to receive (bit 2).
        0x54: (0x60, 0x61),  # LSR: the transmitter is idle (bits 6 and 5); data is ready (bit 0).
        0x64: (0x30E, 0x1030F),  # STAT: the same, and the receive FIFO's level (from bit 16).
    }
    return Uart(line, size=0x6C, data=0x40, status=status, at_reset={0x60: 3})
