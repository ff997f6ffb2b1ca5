"""The models of Raspberry Pi, and where each has its peripherals."""

# Offsets from the start of the peripherals.
SYSTEM_TIMER, MAILBOX, GPIO, PL011, AUXILIARY = 0x3000, 0xB880, 0x200000, 0x201000, 0x215000
# With the ARM cores' own registers, which lie just above.
PERIPHERAL_BYTES = 0x1900000
RAM_BYTES = 0x3F000000


class Board:
    """`peripherals` is their address, and `counter_hz` the frequency of the generic counter."""

    def __init__(self, *, peripherals: int, pins: int, counter_hz: int, revision: int) -> None:
        self.peripherals = peripherals
        self.gpio_address = peripherals + GPIO
        self.pins = pins
        self.counter_hz = counter_hz
        self.revision = revision


BOARDS = {
    "pi3": Board(peripherals=0x3F000000, pins=54, counter_hz=19_200_000, revision=0xA02082),
    "pi4": Board(peripherals=0xFE000000, pins=58, counter_hz=54_000_000, revision=0xA03111),
}
