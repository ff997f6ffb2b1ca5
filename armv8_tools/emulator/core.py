"""Runs a machine: in blocks where it can, and in single steps where it must."""

import sys
from collections.abc import Callable

from armv8_tools.emulator.blocks import BlockCache, translate_step
from armv8_tools.emulator.machine import Machine
from armv8_tools.emulator.memory import Refused, Store
from armv8_tools.emulator.parking import LONGEST_LOOP, LoopDetector, is_parked
from armv8_tools.isa.encodings import HALT

# A block hands control back after this many instructions, so that `stop` takes effect soon.
_SLICE = 200_000
# A bare-metal program takes a few single steps under the LoopDetector at intervals, which grow.
_FIRST_INTERVAL, _LONGEST_INTERVAL = 50_000, 1_000_000
_SHORTEST_WATCH = 32


class Fault(Exception):
    """An instruction that cannot be carried out. The machine is left as it was just before.

    `word` is None if it could not be fetched. `address` is that of a failed access.
    """

    def __init__(self, pc: int, word: int | None, reason: str, address: int | None = None) -> None:
        super().__init__(reason)
        self.pc = pc
        self.word = word
        self.address = address


class Emulator:
    """Carries out a machine's program.

    `on_idle` is called when a bare-metal program is in a loop that changes nothing, so that only
    input could end it. Its argument is the step count at which that loop was first seen.
    """

    def __init__(self, machine: Machine) -> None:
        self.machine = machine
        self.stopped = False
        self.on_idle: Callable[[int], None] = lambda loop_start: self.stop()
        self._blocks = BlockCache(machine)
        self._detector = LoopDetector(machine) if machine.model.bare_metal else None

    @property
    def halted(self) -> bool:
        """Whether the PC is on the halt instruction, or a bare-metal program is parked there."""
        machine = self.machine
        try:
            word = machine.memory.fetch(machine.pc)
        except Refused:
            return False
        return word == HALT or (machine.model.bare_metal and is_parked(machine, word))

    def stop(self) -> None:
        """Make `run` return between two instructions. Devices and signal handlers may call this."""
        self.stopped = True

    def run(self, max_steps: int = sys.maxsize) -> None:
        """Run until the program halts, `stop` is called or `machine.steps` reaches `max_steps`."""
        if not self._detector:
            self._run_blocks(max_steps)
            return
        machine = self.machine
        interval, turn = _FIRST_INTERVAL, 0
        while not (self.stopped or self.halted) and machine.steps < max_steps:
            turn += 1
            # Every second watch is twice as long, every fourth four times, and so on.
            watched = min(_SHORTEST_WATCH * (turn & -turn), LONGEST_LOOP)
            end = min(machine.steps + interval, max_steps)
            self._run_blocks(end - watched)
            while not (self.stopped or self.halted) and machine.steps < end:
                self.step()
            interval = min(2 * interval, _LONGEST_INTERVAL)

    def _run_blocks(self, max_steps: int) -> None:
        machine, blocks, near_code = self.machine, self._blocks, self._blocks.near_code
        while not self.stopped:
            budget = max_steps - machine.steps
            if budget <= 0:
                return
            machine.pc, steps = blocks[machine.pc](
                machine, near_code, budget if budget < _SLICE else _SLICE
            )
            if steps:
                machine.steps += steps
            elif self.halted:
                return
            else:
                self.step()

    def step(self) -> list[Store]:
        """Carry out one instruction, and return the stores that it made."""
        machine, memory = self.machine, self.machine.memory
        word = None
        stores = memory.stores = []
        try:
            word = memory.fetch(machine.pc)
            block = translate_step(word, machine.pc, machine.model)
            if block is None:
                raise Fault(machine.pc, word, "unknown instruction")
            machine.pc, _ = block(machine, self._blocks.near_code, 1)
        except Refused as error:
            raise Fault(machine.pc, word, str(error), error.address) from None
        machine.steps += 1
        for address, size, _ in stores:
            if address < memory.size:
                self._blocks.notice_store(address, size)
        if self._detector and self._detector.observe(stores):
            self.on_idle(self._detector.loop_start)
        return stores
