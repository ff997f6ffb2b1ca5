"""What the emulator does beyond the architecture: halting, faults, limits and changing code."""

import contextlib
import random

import pytest
from support.armv8 import ARCHITECTURE, HALT, run
from support.armv8_random import every_form, runnable_program

from armv8_tools.assembler import assemble
from armv8_tools.emulator import Emulator, Fault, Machine
from armv8_tools.emulator.trace import trace


def emulator_for(source, **options):
    return Emulator(Machine(assemble(source).image, **options))


def test_register_31_is_always_zero():
    machine = run("add xzr, xzr, #5\nadd x0, xzr, #1\nldr w1, [xzr], #4\nldr w2, [xzr]")
    assert machine.registers[:3] == [1, 0x910017FF, 0x910017FF]


def test_the_last_bytes_of_memory_are_usable_and_dumped():
    machine = run("mov x1, #0x1ffff8\nmov x0, #-2\nstr x0, [x1]\nldr w2, [x1, #4]")
    assert machine.registers[2] == 0xFFFFFFFF
    assert machine.dump().endswith("0x001ffff8 : fffffffe\n0x001ffffc : ffffffff\n")


@pytest.mark.parametrize(
    ("source", "pc", "word", "reason"),
    [
        (".int 0xffffffff", 4, 0xFFFFFFFF, "unknown instruction"),
        ("", 4, 0, "unknown instruction"),
        ("ldr x0, [x1], #8", 4, 0xF8408420, "8-byte load from 0x1ffffc is outside"),
        ("str w0, [x1, #1]!", 4, 0xB8001C20, "4-byte store to 0x1ffffd is outside"),
        ("ldr x0, [x2, #-8]", 4, 0xF85F8040, "0xfffffffffffffff8"),
        ("b 0x200000", 0x200000, None, "the PC is outside"),
        (".int 0x17fffffe", 2**64 - 4, None, "the PC is outside"),
        ("sub x2, x1, #-1\nbr x2", 0x1FFFFD, None, "the PC is outside"),
        ("stp w1, w1, [x1]", 4, 0x29000421, "8-byte store to 0x1ffffc is outside"),
        ("brk #1", 4, 0xD4200020, "breakpoint"),
        ("mrs x0, scr_el3", 4, 0xD53E1100, "needs EL3"),
        ("mrs x0, s3_1_c15_c2_1", 4, 0xD539F220, "not modelled"),
        ("mov x2, #1\nmsr sctlr_el2, x2", 8, 0xD51C1002, "MMU"),
    ],
)
def test_fault_leaves_the_state_before_it(source, pc, word, reason):
    emulator = emulator_for(f"mov x1, #0x1ffffc\n{source}")
    with pytest.raises(Fault, match=reason) as fault:
        emulator.run()
    assert (fault.value.pc, fault.value.word, emulator.machine.pc) == (pc, word, pc)
    assert emulator.machine.registers[:2] == [0, 0x1FFFFC]


@pytest.mark.parametrize("limit", [0, 1, 2, 3, 100, 450_001])
def test_step_limit_is_exact(limit):
    emulator = emulator_for("loop: add x0, x0, #1\nb loop")
    emulator.run(limit)
    machine = emulator.machine
    assert (machine.steps, machine.pc) == (limit, limit % 2 * 4)
    assert machine.registers[0] == (limit + 1) // 2


def test_deeply_nested_skips():
    branches = [f"cbnz x1, end{depth}" for depth in range(31)]
    ends = [f"end{depth}: add x0, x0, #1" for depth in reversed(range(31))]
    assert run("\n".join(branches + ends)).registers[0] == 31
    assert run("cbz x1, end\n" * 63 + "end: nop").steps == 2


def test_a_run_in_pieces_equals_a_whole_one():
    rng = random.Random(0)
    source = runnable_program(rng, (32, 64))
    whole, pieces = (emulator_for(source, model=ARCHITECTURE) for _ in range(2))
    whole.run()
    while not pieces.halted:
        pieces.run(pieces.machine.steps + rng.randint(1, 80))
    assert pieces.machine.dump() == whole.machine.dump()


def test_store_replaces_the_next_instruction():
    source = "ldr w1, new\nmov x2, old\nstr w1, [x2]\nold: mov x0, #1\nb end\nnew: mov x0, #2\nend:"
    assert run(source).registers[0] == 2


def test_loop_that_rewrites_itself_every_turn():
    source = """
            mov x2, patch
            mov x3, #100
    patch:  add x0, x0, #1
            ldr w1, [x2]
            add w1, w1, #1 << 10
            str w1, [x2]
            subs x3, x3, #1
            b.ne patch
    """
    assert run(source).registers[0] == 5050


@pytest.mark.parametrize(("register", "offset"), [("x1", -7), ("w1", -3)])
def test_store_that_clips_one_byte_of_a_routine(register, offset):
    source = f"""
            b start
            .int 0, 0
    routine: mov x0, #1             // Its low byte becomes that of mov x4, #2.
            ret
    start:  bl routine
            mov x1, #0x44 << {-8 * offset}
            mov x2, routine + {offset}
            str {register}, [x2]
            bl routine
    """
    assert run(source).registers[:5:4] == [1, 2]


@pytest.mark.parametrize("offset", [1, 2, 3])
def test_code_at_an_unaligned_address(offset):
    """It runs twice, and between the turns a store changes one byte of it."""
    source = f"""
            mov x1, #0x100 + {offset}
            ldr x2, code
            str x2, [x1]
            blr x1
            mov w2, #0xd1           // The add becomes a sub.
            strb w2, [x1, #3]
            add x0, x0, x0
            blr x1
            mov w2, #0x8a000000
            str w2, [x1, #8]
            add x1, x1, #8
            br x1
    code:   add x0, x0, #5
            ret
    """
    machine = run(source)
    assert machine.registers[0] == 5
    assert f"PC     = {0x108 + offset:016x}" in machine.dump()


def test_pair_that_ends_in_translated_code():
    source = """
            b start
            .int 0, 0, 0
    routine: mov x0, #1
            ret
    start:  bl routine
            ldr x2, new
            mov x1, routine - 8
            stp xzr, x2, [x1]
            bl routine
            b end
    new:    mov x0, #2
            ret
    end:
    """
    assert run(source).registers[0] == 2


def test_store_can_plant_a_halt():
    machine = run("mov w1, #0x8a000000\nmov x2, spin\nstr w1, [x2]\nspin: b spin")
    assert machine.pc == 12


def test_trace():
    emulator = emulator_for(f"movz w1, #0x100\nstr w1, [x1], #4\ncmp w1, #1\nb 20\nnop\n{HALT}")
    assert list(trace(emulator, 100)) == [
        "00000000  52802001  movz w1, #0x100                 x1=0x100",
        "00000004  b8004421  str w1, [x1], #4                x1=0x104 [0x100]=0x00000100",
        "00000008  7100043f  cmp w1, #1                      flags=--C-",
        "0000000c  14000002  b 0x14                          pc=0x14",
        "00000014  8a000000  and x0, x0, x0                  halt",
    ]


def test_wild_programs_end_alike_in_blocks_and_in_steps():
    """With every register near zero, these store all over their own code, and mostly fault."""
    for seed in range(80):
        source = "\n".join(every_form(random.Random(seed), 40))
        in_blocks, in_steps = emulator_for(source), emulator_for(source)
        with contextlib.suppress(Fault):
            in_blocks.run(300)
        with contextlib.suppress(Fault):
            list(trace(in_steps, 300))
        assert in_blocks.machine.steps == in_steps.machine.steps
        assert in_blocks.machine.dump() == in_steps.machine.dump()
