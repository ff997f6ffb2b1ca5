"""Runs a program one instruction at a time, describing what each one changes."""

from collections.abc import Iterator
from functools import lru_cache

from armv8_tools.disassembler import spell
from armv8_tools.emulator.core import Emulator
from armv8_tools.emulator.flags import spell_flags
from armv8_tools.emulator.machine import Machine
from armv8_tools.isa.bits import WORD_BYTES


def trace(emulator: Emulator, max_steps: int) -> Iterator[str]:
    """Do what `Emulator.run` does, and yield a line for each instruction."""
    machine = emulator.machine
    while not (emulator.halted or emulator.stopped) and machine.steps < max_steps:
        pc, sp, flags = machine.pc, machine.sp, machine.flags
        registers = machine.registers.copy()
        # Taken first, as the instruction may overwrite itself. If the PC is bad, the step faults.
        word = int.from_bytes(machine.memory.ram[pc : pc + WORD_BYTES], "little")
        stores = emulator.step()

        changes = [
            f"x{number}={value:#x}"
            for number, value in enumerate(machine.registers)
            if value != registers[number]
        ]
        if machine.sp != sp:
            changes.append(f"sp={machine.sp:#x}")
        for address, size, value in stores:
            changes.append(f"[{address:#x}]=0x{value:0{2 * size}x}")
        if machine.flags != flags:
            changes.append(f"flags={spell_flags(machine.flags)}")
        if machine.pc != pc + WORD_BYTES:
            changes.append(f"pc={machine.pc:#x}")
        yield _line(machine, pc, word, " ".join(changes))
    if emulator.halted:
        yield _line(machine, machine.pc, machine.memory.fetch(machine.pc), "halt")


def _line(machine: Machine, pc: int, word: int, effect: str) -> str:
    return f"{_instruction(pc, word, machine.model.stack_pointer)}  {effect}".rstrip()


@lru_cache(maxsize=1 << 14)
def _instruction(pc: int, word: int, stack_pointer: bool) -> str:
    return f"{pc:08x}  {word:08x}  {spell(word, pc, stack_pointer=stack_pointer):<30}"
