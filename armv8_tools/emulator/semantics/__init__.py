"""What each pattern in the instruction table does, written as Python through a BlockWriter.

A pattern's function returns where the program always goes next, if that is not the next word: an
address, or an expression if it is only known at run time.
"""

from collections.abc import Callable

from armv8_tools.emulator.semantics import access, compute, control
from armv8_tools.emulator.writer import BlockWriter
from armv8_tools.isa.bits import WORD_BYTES
from armv8_tools.isa.encodings import Instruction
from armv8_tools.isa.pattern import Fields, Pattern

EFFECTS: dict[Pattern, Callable[[BlockWriter, Fields], int | str | None]] = {
    **compute.EFFECTS,
    **access.EFFECTS,
    **control.EFFECTS,
}


def translate(code: BlockWriter, instruction: Instruction, address: int) -> int | str:
    """Write one instruction, and return where the program goes unless it takes a side branch."""
    pattern, fields = instruction
    code.begin(address)
    destination = EFFECTS[pattern](code, fields)
    return address + WORD_BYTES if destination is None else destination
