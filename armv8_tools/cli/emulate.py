"""Run a flat A64 binary until it halts, then dump the registers and memory."""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path

from armv8_tools.cli.command import (
    SUCCESS,
    BadInput,
    add_base_option,
    integer,
    make_parser,
    run_command,
    say,
)
from armv8_tools.cli.files import (
    is_source,
    read_image,
    require_distinct,
    require_replaceable,
    write_bytes,
)
from armv8_tools.cli.running import add_register_31_option, loading, supervise, warn
from armv8_tools.emulator import Emulator, Machine, Model
from armv8_tools.isa.bits import MEMORY_BYTES, set_bits
from armv8_tools.pi.boards import BOARDS
from armv8_tools.pi.gpio import Gpio

_WAIT_SECONDS = 0.1  # How long Ctrl-C may take while a program waits for input.


def main(argv: Sequence[str] | None = None) -> int:
    parser = make_parser("emulate", __doc__)
    add = parser.add_argument
    add("image", type=Path, metavar="IN", help="the binary to run")
    add("out", type=Path, metavar="OUT", nargs="?", help="the dump to write (default: print it)")
    add_base_option(parser)
    add("--trace", action="store_true", help="print each instruction and what it changed")
    add(
        "--max-steps",
        type=integer(0),
        default=sys.maxsize,
        metavar="N",
        help="give up after N instructions (default: never)",
    )
    add("--gpio", action="store_true", help="map the Raspberry Pi's GPIO registers")
    add(
        "--uart",
        action="store_true",
        help="be a Raspberry Pi with its serial ports on standard output and input; print no dump",
    )
    add("--board", choices=BOARDS, help="whose registers --gpio or --uart maps (default: pi3)")
    add_register_31_option(parser, default="sp with --uart, otherwise zero")
    return run_command(parser, _emulate, argv)


def _emulate(arguments: argparse.Namespace) -> int:
    if arguments.board and not (arguments.gpio or arguments.uart):
        raise BadInput("--board needs --gpio or --uart")
    if is_source(arguments.image):
        raise BadInput(f"{arguments.image} is named like source; assemble it, and run the binary")
    require_distinct(arguments.image, arguments.out)
    require_replaceable(arguments.out, "dump")
    emulate = _emulate_pi if arguments.uart else _emulate_coursework
    machine, code = emulate(arguments, read_image(arguments.image))
    if arguments.out and code == SUCCESS:
        write_bytes(arguments.out, machine.dump().encode())
    elif not arguments.uart:
        print(machine.dump(), end="")
    elif code != SUCCESS:
        say(machine.dump(with_memory=False).rstrip())
    return code


def _emulate_coursework(arguments: argparse.Namespace, image: bytes) -> tuple[Machine, int]:
    gpio = Gpio(BOARDS[arguments.board or "pi3"]) if arguments.gpio else None
    stack_pointer = arguments.register_31 == "sp"
    model = Model(ram_bytes=MEMORY_BYTES, stack_pointer=stack_pointer, bare_metal=False)
    with loading(arguments.image, image):
        emulator = Emulator(Machine(image, arguments.base, gpio, model))
    code = supervise(emulator, lambda: _run(emulator, arguments))
    if gpio:
        _report_pins(gpio)
        warn(gpio.warnings())
    return emulator.machine, code


def _emulate_pi(arguments: argparse.Namespace, image: bytes) -> tuple[Machine, int]:
    # Imported here, so that the coursework's programs do not wait for them.
    from armv8_tools.cli.bare_metal import supervise_pi
    from armv8_tools.cli.console import Console, keys_as_typed
    from armv8_tools.pi.computer import RaspberryPi

    console, board = Console(), BOARDS[arguments.board or "pi3"]
    stack_pointer = arguments.register_31 != "zero"
    with loading(arguments.image, image):
        pi = RaspberryPi(image, arguments.base, board, console, stack_pointer=stack_pointer)
        emulator = Emulator(pi.machine)

    def await_input() -> bool:
        # With --max-steps the program goes on polling, so that silence cannot hold it for ever.
        while console.is_silent and not emulator.stopped and arguments.max_steps == sys.maxsize:
            console.wait(_WAIT_SECONDS)
        return not console.is_used_up

    with keys_as_typed():
        code = supervise_pi(pi, emulator, lambda: _run(emulator, arguments), await_input)
    if arguments.gpio:
        _report_pins(pi.gpio)
    warn(pi.warnings())
    return pi.machine, code


def _run(emulator: Emulator, arguments: argparse.Namespace) -> None:
    if arguments.trace:
        from armv8_tools.emulator.trace import trace  # It needs the whole disassembler.

        trace_file = sys.stderr if arguments.uart else sys.stdout
        for line in trace(emulator, arguments.max_steps):
            trace_file.write(line + "\n")
    else:
        emulator.run(arguments.max_steps)


def _report_pins(gpio: Gpio) -> None:
    for pin in set_bits(gpio.ever_outputs):
        level = "high" if gpio.levels >> pin & 1 else "low"
        say(f"GPIO{pin} ends {level}; edges: {gpio.edge_counts[pin]:,}")


if __name__ == "__main__":
    sys.exit(main())
