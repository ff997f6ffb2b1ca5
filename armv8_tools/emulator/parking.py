"""Tells when a bare-metal program, which has nothing to return to, will never do any more."""

from armv8_tools.emulator.machine import Machine
from armv8_tools.emulator.memory import Store
from armv8_tools.isa.encodings import BRANCH, HINT, WFE, WFI

_WFE = HINT.encode({"imm": WFE})
PARKING_WORDS = (_WFE, HINT.encode({"imm": WFI}), BRANCH.encode({"distance": 0}))

LONGEST_LOOP = 4096  # In instructions.


def is_parked(machine: Machine, word: int) -> bool:
    """Return whether the next word waits for ever, as no interrupt or other core can wake it."""
    return word in PARKING_WORDS and not (word == _WFE and machine.event)


class LoopDetector:
    """Watches single steps for a loop that leaves the whole machine as it found it.

    It keeps a snapshot, and renews that after ever more steps (Brent's way of finding a cycle).
    """

    def __init__(self, machine: Machine) -> None:
        self._machine = machine
        self._snapshot: tuple[object, ...] = ()
        self._pc = self._steps = self._renew_at = self.loop_start = -1
        self._span = 1
        self._stores: list[Store] = []
        self._stores_of_last_turn: list[Store] = []

    def observe(self, stores: list[Store]) -> bool:
        """Take note of a step that made these stores, and return whether it closed such a loop."""
        machine = self._machine
        follows_on = machine.steps == self._steps + 1
        self._steps = machine.steps
        if not follows_on or any(address >= machine.memory.size for address, _, _ in stores):
            self._pc, self._span, self._renew_at = -1, 1, machine.steps + 1
            return False
        self._stores += stores
        if machine.pc == self._pc and self._state() == self._snapshot:
            # If two turns made the same stores, the second left memory unchanged.
            if self._stores == self._stores_of_last_turn:
                self._steps = -1  # If input comes, start afresh.
                return True
            self._stores_of_last_turn, self._stores = self._stores, []
        if machine.steps >= self._renew_at:
            self._span = min(2 * self._span, LONGEST_LOOP)
            self._pc, self._snapshot = machine.pc, self._state()
            self.loop_start, self._renew_at = machine.steps, machine.steps + self._span
            self._stores, self._stores_of_last_turn = [], []
        return False

    def _state(self) -> tuple[object, ...]:
        machine = self._machine
        return (
            (machine.clock.reads, machine.input_reads),
            (machine.registers.copy(), machine.sp, machine.flags),
            (machine.exclusive, machine.event, machine.system.values.copy()),
        )
