"""assemble, emulate and disassemble, as users run them."""

import os
import random
import signal
import struct
import subprocess
import sys
from pathlib import Path

import pytest
from support.armv8 import HALT, ROOT, start

from armv8_tools.assembler import MAX_SOURCE_BYTES, assemble

ANSWER = bytes.fromhex("400580d2 0000008a")
DUMP = (
    "Registers:\nX00    = 000000000000002a\n"
    + "".join(f"X{number:02}    = 0000000000000000\n" for number in range(1, 31))
    + "PC     = 0000000000000004\nPSTATE : -Z--\n"
    + "Non-Zero Memory:\n0x00000000 : d2800540\n0x00000004 : 8a000000\n"
)


def save_image(source, path="a.bin"):
    Path(path).write_bytes(assemble(source).image)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_assemble(tool, encoding, newline):
    Path("a.s").write_text(f"movz x0, #42 // café\n{HALT}", encoding, newline=newline)
    assert tool("assemble a.s a.bin") == (0, "", "")
    assert Path("a.bin").read_bytes() == ANSWER


def test_include_looks_in_named_folders_and_beside_the_source(tool):
    for name, text in [
        ("src/a.s", '.include "near.inc"\n.include "far.inc"'),
        ("src/near.inc", "\ufeff.byte 1\r\n"),
        ("other/far.inc", ".byte 2"),
        ("self.s", '.include "self.s"'),
    ]:
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(text, "utf-8")
    assert tool("assemble src/a.s a.bin -I other") == (0, "", "")
    assert Path("a.bin").read_bytes() == b"\1\2"
    Path("src/near.inc").write_text("\nb nowhere")
    assert tool("assemble src/a.s a.bin -I other").err.startswith("src/near.inc:2:3: error: ")
    assert "100 deep" in tool("assemble self.s a.bin").err


def test_string_keeps_bytes_that_are_not_utf_8(tool):
    Path("a.s").write_bytes(b'.ascii "caf\xe9"')
    assert tool("assemble a.s a.bin --listing").code == 0
    assert Path("a.bin").read_bytes() == b"caf\xe9"


def test_register_31_is_a_choice(tool):
    save_image(f"mov sp, #0x1000\nadd x0, sp, #1\n{HALT}")
    assert "X00    = 0000000000000001" in tool("emulate a.bin").out
    assert "SP" not in tool("emulate a.bin").out
    out = tool("emulate a.bin --register-31 sp --trace").out
    assert "X00    = 0000000000001001" in out
    assert "sp=0x1000\n" in out
    assert "SP     = 0000000000001000" in out
    for option, value in ("", 0x1001), ("--register-31 zero", 1):
        assert tool(f"emulate a.bin a.out --uart {option}") == (0, "", "")
        assert f"X00    = {value:016x}" in Path("a.out").read_text()


def test_listing_and_base(tool):
    Path("a.s").write_text("here: .int here")
    assert "00080000  00080000  here:" in tool("assemble a.s a.bin --listing --base 0x80000").out


def test_failed_assembly_leaves_the_output(tool):
    Path("a.s").write_text("nop\nret")
    Path("a.bin").write_bytes(b"old")
    code, _, err = tool("assemble --strict a.s a.bin")
    assert (code, err.count("coursework's subset")) == (2, 2)
    assert err.startswith("a.s:1:1: error: ")
    assert Path("a.bin").read_bytes() == b"old"
    assert sorted(path.name for path in Path().iterdir()) == ["a.bin", "a.s"]


def test_output_through_a_link(tool):
    Path("a.s").write_text(".int 1")
    Path("link").symlink_to("target")
    assert tool("assemble a.s link").code == 0
    assert Path("target").read_bytes() == b"\1\0\0\0"


@pytest.mark.parametrize(
    "command",
    ["assemble a.s", "emulate a.bin", "blink --delay 1 --out", "blink --delay 1 --vcd"],
)
def test_only_an_earlier_output_of_the_same_kind_is_replaced(tool, command):
    Path("a.s").write_text("nop")
    Path("a.bin").write_bytes(ANSWER)
    files = {
        "other.s": b"nop",
        "Makefile": b"all:\n\ttrue\n",
        "notes.txt": "Prüfung\r\n".encode("cp1252"),
        "wide.txt": "notes".encode("utf-16"),
        "kernel.elf": b"\x7fELF\2\1\1\0",
        "policy.onnx": b"\x08\x09\x12\x07pytorch\x1a\x052.5.1:\xd2\x01\n\x1c\n\x05state",
        "weights.npy": b"\x93NUMPY\x01\x00v\x00{'descr': '<f8'",
        "weights.dat": struct.pack("<16d", *(1 / count for count in range(1, 17))),
        "model.bin": bytes(2**21 + 4),
    }
    for name, data in files.items():
        Path(name).write_bytes(data)
    Path("link.bin").symlink_to("other.s")
    for name in (*files, "link.bin"):
        code, _, err = tool(f"{command} {name}")
        assert code == 2
        assert "is no earlier" in err
    assert {name: Path(name).read_bytes() for name in files} == files
    assert not Path("kernel8.img").exists()
    Path("out").touch()
    assert tool(f"{command} out").code == 0
    assert tool(f"{command} out").code == 0


def test_dump(tool):
    Path("a.bin").write_bytes(ANSWER)
    assert tool("emulate a.bin") == (0, DUMP, "")
    assert tool("emulate a.bin a.out --max-steps 1") == (0, "", "")
    assert Path("a.out").read_bytes() == DUMP.encode()
    assert tool("emulate a.bin --trace").out.endswith("halt\n" + DUMP)
    assert "PC     = 0000000000080004" in tool("emulate a.bin --base 0x80000").out


@pytest.mark.parametrize("options", ["", "--trace"])
@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("nop\n.int 0xdeadbeef", "fault at PC 0x00000004, word 0xdeadbeef: unknown instruction"),
        ("nop", "a program must end with 'and x0, x0, x0'"),
        ("mov x1, #0x200000\nldr w0, [x1]", "word 0xb9400020 (ldr w0, [x1]): the 4-byte load"),
        ("mov x1, #0xfe200000\nstr w0, [x1]", "with --gpio --board pi4"),
        ("ldr x1, =0x3f215040\nstr w0, [x1]", "a peripheral with --uart --board pi3"),
        ("stp x29, x30, [sp, #-16]!", "the stack pointer with --register-31 sp"),
        (".int 0x1e622820", "floating point and SIMD are not supported"),
        (".int 0xd4000001", "exceptions (svc"),
        ("b 0x200000", "fault at PC 0x00200000: the PC is outside"),
        ("b .", "stopped by --max-steps at PC 0x00000000 after 50 instructions"),
    ],
)
def test_unfinished_run_prints_the_state_and_leaves_the_output(tool, source, message, options):
    save_image(source)
    Path("a.out").write_text(DUMP)
    code, out, err = tool(f"emulate a.bin a.out --max-steps 50 {options}")
    assert code == 1
    assert message in err
    assert "Registers:\n" in out
    assert Path("a.out").read_text() == DUMP


def test_emulate_with_gpio(tool):
    save_image(
        "mov x0, #0x3f200000\nmov w1, #1\nstr w1, [x0]\nmov w1, #3\nstr w1, [x0, #0x1c]\n"
        f"ldr w2, [x0, #0x34]\n{HALT}"
    )
    code, out, err = tool("emulate a.bin --gpio")
    assert code == 0
    assert "X02    = 0000000000000001" in out
    assert err.startswith("GPIO0 ends high; edges: 1\nwarning: the program wrote to GPIO1 but")


def test_disassemble(tool):
    image = random.Random(0).randbytes(401)
    Path("a.bin").write_bytes(image)
    Path("a.s").write_text(tool("disassemble a.bin --base 64").out)
    assert tool("assemble a.s b.bin --base 64").code == 0
    assert Path("b.bin").read_bytes() == image


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("assemble missing.s out", "cannot read missing.s: No such file"),
        ("assemble . out", "Is a directory"),
        ("assemble a.s missing/out", "cannot write missing/out"),
        ("assemble a.s .", "cannot write ."),
        ("assemble a.s ./a.s", "named twice"),
        ("assemble a.bin a.s", "not UTF-8 text"),
        ("assemble utf16.s out", "UTF-16"),
        ("assemble huge out", "limit of 48 MiB"),
        ("assemble a.s out --base 2", "multiple of 4"),
        ("emulate huge", "limit of 2 MiB"),
        ("emulate empty", "no instructions"),
        ("emulate elf", "objcopy"),
        ("assemble includes.s a.s", "named twice"),
        ("emulate a.s", "assemble it"),
        ("emulate a.bin a.bin", "named twice"),
        ("emulate a.bin --base 0x1ffffc", "do not fit"),
        ("emulate a.bin --max-steps many", "whole number"),
        ("emulate a.bin --board pi4", "needs --gpio"),
        ("disassemble huge", "limit of 2 MiB"),
        ("blink --pin 54", "0..53"),
        ("blink --delay 0", "1..4294967295"),
        ("blink --rate nan", "from 1 to 1e10"),
        ("blink a.s --delay 5", "built-in program only"),
        ("blink a.bin --out b.img", "is an image"),
        ("blink a.s --vcd a.s", "named twice"),
        ("blink empty", "no instructions"),
    ],
)
def test_bad_input_is_refused_and_changes_nothing(tool, command, message):
    files = {"a.s": b"nop", "a.bin": ANSWER, "utf16.s": "nop".encode("utf-16"), "empty": b""}
    files |= {"elf": b"\x7fELF", "includes.s": b'.include "a.s"'}
    for name, data in files.items():
        Path(name).write_bytes(data)
    with Path("huge").open("wb") as huge:
        huge.truncate(MAX_SOURCE_BYTES + 1)
    code, _, err = tool(command)
    assert code == 2
    assert message in err
    assert {p.name: p.read_bytes() for p in Path().iterdir() if p.name != "huge"} == files


def test_arbitrary_bytes(tool):
    rng = random.Random(0)
    for _ in range(40):
        Path("junk").write_bytes(rng.randbytes(rng.randint(1, 100)))
        assert tool("assemble junk out --listing").code in (0, 2)
        assert tool("emulate junk --gpio --max-steps 1000").code in (0, 1)
        assert tool("blink junk --max-steps 1000").code in (0, 1)
        assert tool("disassemble junk").code == 0


def test_ctrl_c_prints_the_state(tmp_path):
    save_image("loop: add x0, x0, #1\nb loop", tmp_path / "a.bin")
    with start("emulate", tmp_path / "a.bin", "--trace") as process:
        process.stdout.readline()
        process.send_signal(signal.SIGINT)
        out, err = process.communicate(timeout=120)
    assert process.returncode == 130
    assert err.startswith("interrupted at PC")
    assert "Registers:\nX00" in out


def test_ctrl_c_stops_a_translated_loop(tool):
    save_image("loop: add x0, x0, #1\nb loop")
    default = signal.getsignal(signal.SIGINT)

    def interrupt_once_running(*_):
        if signal.getsignal(signal.SIGINT) is not default:
            signal.raise_signal(signal.SIGINT)

    previous = signal.signal(signal.SIGVTALRM, interrupt_once_running)
    signal.setitimer(signal.ITIMER_VIRTUAL, 0.05, 0.05)
    try:
        code, out, err = tool("emulate a.bin")
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, previous)
    steps = int(err.split()[-2].replace(",", ""))
    assert code == 130
    assert f"X00    = {(steps + 1) // 2:016x}" in out


def test_reader_that_leaves_early(tmp_path):
    save_image("b .", tmp_path / "a.bin")
    with start("emulate", tmp_path / "a.bin", "--trace") as process:
        process.stdout.close()
        assert (process.wait(timeout=120), process.stderr.read()) == (141, "")


@pytest.mark.parametrize("name", ["assemble", "emulate", "disassemble", "blink"])
def test_launcher_needs_only_the_standard_library(name):
    script = ROOT / "scripts" / "armv8_tools" / name
    assert os.access(script, os.X_OK)
    usage = subprocess.check_output(
        [sys.executable, "-S", script, "--help"], env={"PYTHONPATH": str(ROOT)}, text=True
    )
    assert usage.startswith(f"usage: armv8-{name}")
