"""Images do the same here as on QEMU's Raspberry Pi 3."""

import json
import subprocess
import time
from pathlib import Path

import pytest
from support.armv8 import gnu, gnu_link
from support.system import needs_system

from armv8_tools.assembler import assemble
from armv8_tools.cli import blink
from armv8_tools.disassembler import disassemble

GPFSEL1, GPLEV0 = 0x3F200004, 0x3F200034
C_FOLDER = Path(__file__).parent / "c"
C_FLAGS = ["-ffreestanding", "-mgeneral-regs-only", "-mstrict-align", "-mno-outline-atomics"]
C_FLAGS += ["-Wall", "-Werror"]


def ask(qemu, command, **arguments):
    """Send one QMP command, and return its answer."""
    print(json.dumps({"execute": command, "arguments": arguments}), file=qemu.stdin, flush=True)
    for line in qemu.stdout:
        if "return" in (message := json.loads(line)):
            return message["return"]
        assert "error" not in message
    raise EOFError("QEMU has exited")


def read_word(qemu, address):
    text = ask(qemu, "human-monitor-command", **{"command-line": f"xp /1wx {address:#x}"})
    return int(text.split()[-1], 16)


@needs_system("QEMU")
def test_default_image_toggles_gpio17(tmp_path):
    image = tmp_path / "kernel8.img"
    assert blink.main(["--out", str(image), "--edges", "3"]) == 0

    command = ["qemu-system-aarch64", "-M", "raspi3b", "-kernel", image, "-qmp", "stdio"]
    command += ["-nodefaults", "-display", "none"]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as qemu:
        try:
            ask(qemu, "qmp_capabilities")
            levels = [0]
            deadline = time.monotonic() + 120
            while len(levels) < 6 and time.monotonic() < deadline:
                if (level := read_word(qemu, GPLEV0)) != levels[-1]:
                    levels.append(level)
            assert levels == [0, 1 << 17] * 3
            assert read_word(qemu, GPFSEL1) == 0b001 << 21
        finally:
            qemu.kill()


def qemu_output(image, port, typed):
    """Return what an image prints on a serial port, up to the line that start.s ends with."""
    command = ["timeout", "120", "qemu-system-aarch64", "-M", "raspi3b", "-kernel", image]
    command += ["-nodefaults", "-display", "none", *["-serial", "null"] * port, "-serial", "stdio"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as qemu:
        try:
            lines = []
            for line in qemu.stdout:
                lines.append(line)
                if line == b"ready\r\n":  # Setting the port up would discard earlier input.
                    qemu.stdin.write(typed)
                    qemu.stdin.flush()
                if line == b"done\r\n":
                    return b"".join(lines).decode()
            raise AssertionError(f"QEMU ended after {lines}")
        finally:
            qemu.terminate()


@needs_system("QEMU", "GCC", "GNU as")
@pytest.mark.parametrize("optimisation", ["-O0", "-O2"])
@pytest.mark.parametrize(
    ("name", "port"), [("arithmetic", 0), ("structures", 1), ("devices", 0), ("devices", 1)]
)
def test_c_program(name, port, optimisation, tool, tmp_path):
    typed = b"Hello, Pi 3\n"
    options = [*C_FLAGS, optimisation, f"-DPORT={port}"]
    gnu(tmp_path, "gcc", *options, "-S", C_FOLDER / f"{name}.c", "-o", "main.s")
    gnu(tmp_path, "as", "main.s", "-o", "main.o")
    gnu(tmp_path, "as", C_FOLDER / "start.s", "-o", "start.o")
    image = gnu_link(tmp_path, ["start.o", "main.o"], 0x80000)
    expected = qemu_output(tmp_path / "gnu.bin", port, typed)
    assert expected.count("\n") > 5
    assert tool("emulate --uart --base 0x80000 gnu.bin", typed) == (0, expected, "")

    # The compiler's output also goes through our assembler, and its image through the disassembler.
    Path("all.s").write_text(f'.include "{C_FOLDER}/start.s"\n.include "main.s"')
    assert tool("assemble --base 0x80000 all.s ours.bin") == (0, "", "")
    assert tool("emulate --uart --base 0x80000 ours.bin", typed) == (0, expected, "")
    assert assemble("\n".join(disassemble(image, 0x80000)), base=0x80000).image == image
