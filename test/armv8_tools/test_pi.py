"""emulate --uart: the serial ports, the timers, the mailbox, and how a program ends."""

import os
import pty
import signal
import subprocess
import sys
import termios
from pathlib import Path

import pytest
from support.armv8 import EXAMPLES, ROOT, start

from armv8_tools.assembler import assemble
from armv8_tools.emulator import Emulator
from armv8_tools.pi.boards import BOARDS
from armv8_tools.pi.computer import RaspberryPi
from armv8_tools.pi.uart import SerialLine

GREETING = "Type something:\r\n"
PRINT = "ldr x9, =0x3f201000; mov w8, #'!'; strb w8, [x9]"


def save(source, path="a.bin"):
    Path(path).write_bytes(assemble(source).image)


def run_pi(source, board="pi3"):
    image = assemble(f"{source}\nb .").image
    pi = RaspberryPi(image, 0, BOARDS[board], SerialLine(), stack_pointer=True)
    emulator = Emulator(pi.machine)
    emulator.run(1_000_000)
    assert emulator.halted
    return pi.machine


@pytest.fixture
def echo(tmp_path):
    save((EXAMPLES / "echo.s").read_text(), tmp_path / "echo.bin")
    return tmp_path / "echo.bin"


@pytest.mark.parametrize("options", ["", "--max-steps 1000000"])
def test_echo_ends_when_its_input_does(tool, echo, options):
    typed = "abc, é\n" * 700
    expected = GREETING + typed.replace("abc", "ABC")
    assert tool(f"emulate --uart echo.bin {options}", typed.encode()) == (0, expected, "")


def test_echo_waits_for_input_that_comes_late(echo):
    with start("emulate", "--uart", echo) as process:
        assert process.stdout.readline() == "Type something:\n"
        for word in "one", "two":
            print(word, file=process.stdin, flush=True)
            assert process.stdout.readline() == f"{word.upper()}\n"
        assert process.communicate(timeout=120) == ("", "")
    assert process.returncode == 0


def test_max_steps_ends_a_wait_for_input(echo):
    with start("emulate", "--uart", echo, "--max-steps", "50000") as process:
        assert process.wait(timeout=120) == 1


def test_terminal_passes_keys_as_typed_and_is_restored(echo):
    ours, theirs = pty.openpty()
    before = termios.tcgetattr(theirs)
    command = ["setsid", "--ctty", sys.executable, "-m", "armv8_tools.cli.emulate", "--uart", echo]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, cwd=ROOT, stdin=theirs, **pipes) as process:
        assert process.stdout.readline() == GREETING.encode()
        os.write(ours, b"a\r")
        assert process.stdout.read(2) == b"A\r"
        process.send_signal(signal.SIGINT)
        assert process.wait(timeout=120) == 130
    assert termios.tcgetattr(theirs) == before
    os.close(ours)
    os.close(theirs)


@pytest.mark.parametrize("options", ["", "--trace", "--max-steps 1000"])
@pytest.mark.parametrize(
    "ending",
    [
        *("wfe", "wfi", "b .", "1: wfe; b 1b", "1: nop; b 1b", "cbz x0, .", "adr x0, 1f; 1: br x0"),
        "mov sp, #0x400000; 1: bl 2f; b 1b; 2: str lr, [sp, #-16]!; ldr lr, [sp], #16; ret",
        "and x0, x0, x0",
    ],
)
def test_program_that_parks_ends_cleanly(tool, ending, options):
    save(f"sevl; wfe; {PRINT}; {ending}")
    code, out, err = tool(f"emulate --uart a.bin {options}")
    assert (code, out) == (0, "!")
    assert bool(err) == (options == "--trace")


def test_loop_that_counts_only_in_memory_is_not_taken_for_parked(tool):
    save(f"""
        mov x1, #0x1000
    1:  ldr w0, [x1]; add w0, w0, #1; str w0, [x1]
        tbnz w0, #14, 2f
        mov w0, #0
        b 1b
    2:  {PRINT}; wfe
    """)
    assert tool("emulate --uart a.bin") == (0, "!", "")


def test_wait_for_a_register_that_never_changes(tool):
    save("ldr x0, =0x3f104004; 1: ldr w1, [x0]; cbz w1, 1b")
    code, out, err = tool("emulate --uart a.bin")
    assert (code, out) == (1, "")
    assert "waits for the register at 0x3f104004" in err
    assert "0x3f104004 is not modelled" in err


def test_fault_leaves_standard_output_to_the_serial_port(tool):
    save(f"{PRINT}; str x0, [sp, #-16]!")
    code, out, err = tool("emulate --uart a.bin")
    assert (code, out) == (1, "!")
    assert "the program has not set sp\nRegisters:\n" in err


def test_pi4_has_its_own_addresses(tool):
    save(f"{PRINT.replace('0x3f', '0xfe')}; wfe")
    assert tool("emulate --uart --board pi4 a.bin") == (0, "!", "")
    assert "a peripheral with --board pi4" in tool("emulate --uart a.bin").err


@pytest.mark.parametrize(("board", "hertz"), [("pi3", 19_200_000), ("pi4", 54_000_000)])
def test_timers_follow_the_instruction_count(board, hertz):
    machine = run_pi(
        f"""
        ldr x9, ={BOARDS[board].peripherals + 0x3000}
        ldr x0, =19999
    1:  subs x0, x0, #1; bne 1b
        mrs x1, cntpct_el0          // After 40,000 instructions, or 10 ms.
        ldr w2, [x9, #4]; ldr w3, [x9, #8]; ldur x4, [x9, #4]
        mrs x5, cntfrq_el0
        ldp w6, w7, [x9, #4]; ldrb w8, [x9, #4]
        """,
        board,
    )
    assert machine.registers[1:9] == [hertz // 100, 10_000, 0, 10_000, hertz, 10_001, 0, 0x11]


@pytest.mark.parametrize(
    "wait",
    [
        "ldr x9, =0x3f003000; mov w0, #1000; str w0, [x9, #0x10]; 1: ldr w0, [x9]; tbz w0, #1, 1b",
        "mov x0, #19200; msr cntp_tval_el0, x0; mov x0, #1; msr cntp_ctl_el0, x0"
        "; 1: mrs x0, cntp_ctl_el0; tbz x0, #2, 1b",
    ],
)
def test_compare_fires_after_a_millisecond(wait):
    assert 4000 <= run_pi(wait).steps <= 4008


def test_mailbox_answers_and_acknowledges():
    machine = run_pi("""
        ldr x9, =0x3f00b880
        ldr w1, [x9, #0x18]
        ldr w0, =buffer + 0xc0000008
        str w0, [x9, #0x20]
        ldr w2, [x9, #0x18]; ldr w3, [x9]; ldr w4, [x9, #0x18]
        b .
        .org 0x100
    buffer: .word 72, 0
        .word 0x38002, 12, 8, 2, 4000000, 0
        .word 0x12345, 4, 0, 77
        .word 0x30002, 8, 0, 2, 0, 0
    """)
    assert machine.registers[1:5] == [0x40000000, 0, 0xC0000108, 0x40000000]
    assert [machine.memory.load(0x100 + 4 * index, 4) for index in range(18)] == [
        *(72, 0x80000000),
        *(0x38002, 12, 0x80000008, 2, 4_000_000, 0),
        *(0x12345, 4, 0x80000000, 77),
        *(0x30002, 8, 0x80000008, 2, 4_000_000, 0),
    ]


def test_mailbox_reports_a_tag_that_overruns_its_buffer():
    machine = run_pi("""
        ldr x9, =0x3f00b880; mov w0, #0x108; str w0, [x9, #0x20]; b .
        .org 0x100
        .word 24, 0, 0x30002, 0xffffffff, 0, 0
    """)
    assert machine.memory.load(0x104, 4) == 0x80000001
