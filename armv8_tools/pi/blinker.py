"""The blink program, and a probe that records what any program does to the pins."""

import re
from pathlib import Path

from armv8_tools.emulator import Emulator
from armv8_tools.isa.bits import set_bits
from armv8_tools.pi.boards import Board
from armv8_tools.pi.gpio import Gpio

LOAD_ADDRESS = 0x80000
DEFAULT_PIN = 17
DEFAULT_DELAY = 0xFFFFF

# A program that polls an input, or hammers a dead pin, would take minutes to reach the step limit.
MAX_IDLE_ACCESSES = 50_000

_SOURCE = Path(__file__).parents[1] / "programs" / "led_blink.s"


def blink_source(board: Board, pin: int = DEFAULT_PIN, delay: int = DEFAULT_DELAY) -> str:
    """Return `led_blink.s` with its three settings changed."""
    settings = {"GPIO": f"{board.gpio_address:#x}", "PIN": f"{pin}", "DELAY": f"{delay:#x}"}
    return re.sub(
        r"^\.equ (GPIO|PIN|DELAY), \w+ *",
        lambda line: f".equ {line[1]}, {settings[line[1]]} ".ljust(len(line[0])),
        _SOURCE.read_text(encoding="utf-8"),
        flags=re.MULTILINE,
    )


class Probe:
    """Records the edges of the pins in the mask `watched`, and stops once one has had `wanted`.

    `edges[pin]` holds times in instructions. Pins start low, so the first edge is a rising one.
    """

    def __init__(self, emulator: Emulator, gpio: Gpio, watched: int, wanted: int) -> None:
        self.edges: dict[int, list[int]] = {}
        self.satisfied = False
        self._emulator, self._gpio = emulator, gpio
        self._watched, self._wanted = watched, wanted
        self._levels = self._idle_accesses = self._clock_reads = 0
        gpio.on_access = self._sample

    @property
    def gave_up(self) -> bool:
        return self._idle_accesses >= MAX_IDLE_ACCESSES

    def _sample(self) -> None:
        # A program that watches a timer between accesses is waiting for its next edge.
        clock_reads = self._emulator.machine.clock.reads
        self._idle_accesses += clock_reads == self._clock_reads
        self._clock_reads = clock_reads
        for pin in set_bits((self._gpio.levels ^ self._levels) & self._watched):
            times = self.edges.setdefault(pin, [])
            times.append(self._emulator.machine.steps)
            self.satisfied |= len(times) >= self._wanted
            self._idle_accesses = 0
        self._levels = self._gpio.levels
        if self.satisfied or self.gave_up:
            self._emulator.stop()
