"""The emulator leaves the same registers, flags and memory as Unicorn."""

import random
from itertools import product

import pytest
from support.armv8 import ARCHITECTURE, HALT, unicorn_state
from support.armv8_random import CONDITIONS, EDGE_VALUES, runnable_program

from armv8_tools.assembler import assemble
from armv8_tools.emulator import Emulator, Machine


def run_in_blocks(emulator):
    emulator.run(1_000_000)


def run_in_steps(emulator):
    while not emulator.halted:
        emulator.step()


def assert_same_state(source):
    image = assemble(source).image
    registers, sp, flags, memory = unicorn_state(image, len(image) - 4)
    steps = set()
    for run in run_in_blocks, run_in_steps:
        machine = Machine(image, model=ARCHITECTURE)
        run(Emulator(machine))
        assert (machine.pc, machine.registers, machine.flags) == (len(image) - 4, registers, flags)
        assert machine.sp == sp
        same_memory = machine.memory.ram == memory  # Too big for pytest to show the difference.
        assert same_memory
        steps.add(machine.steps)
    assert len(steps) == 1


@pytest.mark.parametrize("widths", [(32,), (64,), (32, 64)], ids=["w", "x", "mixed"])
@pytest.mark.parametrize("seed", range(25))
def test_random_program(seed, widths):
    assert_same_state(runnable_program(random.Random(f"{seed} {widths}"), widths))


@pytest.mark.parametrize("prefix", "wx")
@pytest.mark.parametrize("mnemonic", ["adds", "subs", "ands", "bics"])
def test_every_condition_on_every_pair_of_edge_values(mnemonic, prefix):
    pairs = list(product(EDGE_VALUES, repeat=2))
    data = [f".int {value % 2**32}, {value >> 32}" for pair in pairs for value in pair]
    tests = [f"add x4, x4, x4\nb.{name} . + 8\nadd x4, x4, #1" for name in CONDITIONS]
    lines = [
        *("b start", "pairs:", *data),
        *("start:", "mov x8, pairs", "mov x9, #0x100000", f"mov x10, #{len(pairs)}"),
        *("next:", "ldr x1, [x8], #8", "ldr x2, [x8], #8"),
        *(f"{mnemonic} {prefix}3, {prefix}1, {prefix}2", *tests),
        *("str x3, [x9], #8", "str x4, [x9], #8", "sub x10, x10, #1", "cbnz x10, next", HALT),
    ]
    assert_same_state("\n".join(lines))


@pytest.mark.parametrize("prefix", "wx")
def test_operations_on_every_pair_of_edge_values(prefix):
    operations = [f"{name} R3, R1, R2" for name in ("sdiv", "udiv", "lsl", "asr", "ror", "lsr")]
    operations += [f"{name} R3, R1, R2\nmrs x4, nzcv" for name in ("adcs", "sbcs", "sbcs", "adcs")]
    operations += [f"{name} R1, R2, #5, hi\nmrs x4, nzcv" for name in ("ccmp", "ccmn")]
    operations += [f"{name} R3, R1" for name in ("cls", "clz", "rbit")]
    operations += ["smulh x3, x1, x2", "umulh x3, x1, x2", "smull x3, w1, w2", "umull x3, w1, w2"]
    pairs = [f".quad {left}, {right}" for left, right in product(EDGE_VALUES, repeat=2)]
    lines = [
        *("b start", "pairs:", *pairs),
        *("start:", "adr x8, pairs", "mov x9, #0x100000", f"mov x10, #{len(pairs)}"),
        "next: ldp x1, x2, [x8], #16",
        *(f"{line.replace('R', prefix)}\nstp x3, x4, [x9], #16" for line in operations),
        *("sub x10, x10, #1", "cbnz x10, next", HALT),
    ]
    assert_same_state("\n".join(lines))


def test_uxtw_ignores_the_top_of_an_index():
    assert_same_state(f"mov x1, #0xffffffff00000001\nldr w2, [x0, w1, uxtw #2]\n{HALT}")


@pytest.mark.parametrize("access", ["ldr x1, [x1], #8", "ldr w1, [x1, #8]!", "str x1, [x1, #8]!"])
def test_write_back_to_the_transferred_register(access):
    assert_same_state(f"mov x1, #0x1000\n{access}\n{HALT}")
