"""Running a program and wording how it ended, for the commands that emulate."""

import argparse
import signal
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

from armv8_tools.cli.command import FAULTED, INTERRUPTED, SUCCESS, BadInput, say
from armv8_tools.emulator import Emulator, Fault, Machine
from armv8_tools.isa.encodings import decode
from armv8_tools.pi.boards import BOARDS, GPIO, PERIPHERAL_BYTES


def add_register_31_option(parser: argparse.ArgumentParser, default: str) -> None:
    parser.add_argument(
        "--register-31",
        choices=("zero", "sp"),
        help="always zero, as in the coursework, or the stack pointer wherever the architecture "
        f"says so (default: {default})",
    )


@contextmanager
def loading(name: object, image: bytes) -> Iterator[None]:
    """Turn the reasons why a machine cannot be made for an image into BadInput."""
    if not image:
        raise BadInput(f"{name} holds no instructions")
    if image.startswith(b"\x7fELF"):
        raise BadInput(f"{name} is an ELF file; make it flat with 'objcopy -O binary'")
    try:
        yield
    except ValueError as error:
        raise BadInput(f"{name}: {error}") from None
    except OSError as error:
        raise BadInput(f"cannot reserve the Pi's memory: {error.strerror}") from None


def supervise(emulator: Emulator, run: Callable[[], None]) -> int:
    """Call `run`, letting Ctrl-C stop it cleanly. Say what went wrong, and return the exit code."""
    interrupted = False

    def interrupt(*_: object) -> None:
        nonlocal interrupted
        interrupted = True
        emulator.stop()

    previous = signal.signal(signal.SIGINT, interrupt)
    try:
        run()
    except Fault as fault:
        say(_describe(fault, emulator.machine))
        return FAULTED
    finally:
        signal.signal(signal.SIGINT, previous)

    place = f"at PC {emulator.machine.pc:#010x} after {emulator.machine.steps:,} instructions"
    if interrupted:
        say(f"interrupted {place}")
        return INTERRUPTED
    if not (emulator.halted or emulator.stopped):
        say(f"stopped by --max-steps {place}")
        return FAULTED
    return SUCCESS


def warn(warnings: Iterable[str]) -> None:
    for warning in warnings:
        say(f"warning: {warning}")


def _describe(fault: Fault, machine: Machine) -> str:
    from armv8_tools.disassembler import spell  # Slow to import, and needed only after a fault.

    place = f"PC {fault.pc:#010x}"
    hint = ""
    if fault.word is not None:
        place += f", word {fault.word:#010x}"
        if decode(fault.word):
            place += f" ({spell(fault.word, fault.pc, stack_pointer=machine.model.stack_pointer)})"
            hint = _access_hint(fault, machine, uses_sp="[sp" in spell(fault.word, fault.pc))
        else:
            hint = _word_hint(fault.word, machine)
    return f"fault at {place}: {fault}{'; ' if hint else ''}{hint}"


def _word_hint(word: int, machine: Machine) -> str:
    from armv8_tools.isa.unsupported import explain_word

    if word:
        return explain_word(word) or ""
    if machine.model.bare_metal:
        return "a program must end by parking, as with 'b .', and --base must be its load address"
    return "a program must end with 'and x0, x0, x0'"


def _access_hint(fault: Fault, machine: Machine, *, uses_sp: bool) -> str:
    device, address = machine.memory.device, fault.address
    if address is None or (device and address in device.addresses):
        return ""
    if uses_sp and not machine.model.stack_pointer:
        return "register 31 is zero here, and the stack pointer with --register-31 sp"
    if uses_sp and machine.sp == 0:
        return "the program has not set sp"
    for name, board in BOARDS.items():
        offset = address - board.peripherals
        if GPIO <= offset < GPIO + 0x100:
            return f"it is a GPIO register with {'' if device else '--gpio '}--board {name}"
        if 0 <= offset < PERIPHERAL_BYTES:
            option = "" if machine.model.bare_metal else "--uart "
            return f"it is a peripheral with {option}--board {name}"
    return ""
