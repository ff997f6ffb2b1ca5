"""Helpers for the tests of the ARMv8 tools, and the bridges to GNU's tools and Unicorn."""

import subprocess
import sys
from pathlib import Path

import pytest

from armv8_tools.assembler import AssemblyFailed, assemble
from armv8_tools.emulator import Emulator, Machine, Model
from armv8_tools.isa.bits import MEMORY_BYTES

ROOT = Path(__file__).parents[2]
EXAMPLES = ROOT / "examples" / "armv8"
HALT = "and x0, x0, x0"
ARCHITECTURE = Model(ram_bytes=MEMORY_BYTES, stack_pointer=True, bare_metal=False)

# A linker script of the usual kind for a Pi's kernel.
LINKER_SCRIPT = """
SECTIONS {
    . = %#x;
    .text : { KEEP(*(.text.boot)) *(.text .text.*) }
    .rodata : { *(.rodata .rodata.*) }
    .data : { *(.data .data.*) }
    .bss (NOLOAD) : %s {
        __bss_start = .; *(.bss .bss.*) *(COMMON) . = ALIGN(16); __bss_end = .;
    }
    /DISCARD/ : { *(.comment) *(.note*) *(.eh_frame*) }
}
__bss_size = (__bss_end - __bss_start) >> 3;
"""


def words(image):
    return [int.from_bytes(image[at : at + 4], "little") for at in range(0, len(image), 4)]


def errors(source, **options):
    """Return the first line of each error that a source gives."""
    with pytest.raises(AssemblyFailed) as failure:
        assemble(source, **options)
    return [message.split("\n")[0] for message in failure.value.report("in.s")]


def run(source, device=None, max_steps=100_000):
    """Assemble a source, run it to a halt added at its end, and return the machine."""
    emulator = Emulator(Machine(assemble(f"{source}\n{HALT}").image, device=device))
    emulator.run(max_steps)
    assert emulator.halted
    return emulator.machine


def start(tool, *arguments):
    """Start a tool in a process of its own."""
    return subprocess.Popen(
        [sys.executable, "-m", f"armv8_tools.cli.{tool}", *arguments],
        cwd=ROOT,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    )


def gnu(folder, tool, *arguments):
    """Run one of GNU's tools for AArch64 in a folder, and return what it prints."""
    command = [f"aarch64-linux-gnu-{tool}", *arguments]
    result = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr[:2000]
    return result.stdout


def gnu_link(folder, objects, base, align_bss=True):
    (folder / "gnu.ld").write_text(LINKER_SCRIPT % (base, "ALIGN(16)" if align_bss else ""))
    gnu(folder, "ld", "-T", "gnu.ld", *objects, "-o", "gnu.elf")
    gnu(folder, "objcopy", "-O", "binary", "gnu.elf", "gnu.bin")
    return (folder / "gnu.bin").read_bytes()


def gnu_assemble(source, folder, base=0):
    (folder / "gnu.s").write_text(source + "\n")
    gnu(folder, "as", "--no-warn", "gnu.s", "-o", "gnu.o")
    return gnu_link(folder, ["gnu.o"], base, align_bss="__bss" in source)


def unicorn_state(image, halt_address):
    """Run an image in Unicorn, and return its registers, its sp, its flags and its memory."""
    unicorn = pytest.importorskip("unicorn")
    names = unicorn.arm64_const
    engine = unicorn.Uc(unicorn.UC_ARCH_ARM64, unicorn.UC_MODE_ARM)
    engine.mem_map(0, MEMORY_BYTES)
    engine.mem_write(0, image)
    engine.reg_write(names.UC_ARM64_REG_NZCV, 0b0100 << 28)
    engine.emu_start(0, halt_address, count=1_000_000)
    assert engine.reg_read(names.UC_ARM64_REG_PC) == halt_address
    registers = [engine.reg_read(getattr(names, f"UC_ARM64_REG_X{n}")) for n in range(31)]
    flags = engine.reg_read(names.UC_ARM64_REG_NZCV) >> 28
    return (
        registers,
        engine.reg_read(names.UC_ARM64_REG_SP),
        flags,
        engine.mem_read(0, MEMORY_BYTES),
    )
