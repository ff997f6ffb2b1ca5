"""Build a Raspberry Pi kernel that blinks an LED, run it in the emulator, and show the waveform."""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path

from armv8_tools.assembler import assemble
from armv8_tools.cli.bare_metal import supervise_pi
from armv8_tools.cli.command import (
    FAULTED,
    SUCCESS,
    BadInput,
    integer,
    make_parser,
    run_command,
    say,
    show,
)
from armv8_tools.cli.files import (
    is_source,
    read_image,
    require_distinct,
    require_replaceable,
    write_bytes,
)
from armv8_tools.cli.running import add_register_31_option, loading, warn
from armv8_tools.cli.sources import add_include_option, assemble_file
from armv8_tools.emulator import Emulator
from armv8_tools.emulator.system import DEFAULT_RATE
from armv8_tools.isa.bits import ones
from armv8_tools.pi import waveform
from armv8_tools.pi.blinker import (
    DEFAULT_DELAY,
    DEFAULT_PIN,
    LOAD_ADDRESS,
    MAX_IDLE_ACCESSES,
    Probe,
    blink_source,
)
from armv8_tools.pi.boards import BOARDS
from armv8_tools.pi.computer import RaspberryPi
from armv8_tools.pi.uart import SerialLine
from armv8_tools.pi.vcd import format_vcd

DEFAULT_IMAGE = Path("kernel8.img")
DEFAULT_MAX_STEPS = 100_000_000


def main(argv: Sequence[str] | None = None) -> int:
    parser = make_parser("blink", __doc__)
    add = parser.add_argument
    add(
        "program",
        type=Path,
        metavar="PROGRAM",
        nargs="?",
        help="your own source (.s or .asm) or image, instead of the built-in program",
    )
    add("--board", choices=BOARDS, default="pi3", help="the Raspberry Pi model (default: pi3)")
    add(
        "--pin",
        type=integer(0),
        metavar="N",
        help=f"the GPIO number to blink (default: {DEFAULT_PIN}), or to watch in PROGRAM",
    )
    add(
        "--delay",
        type=integer(1, ones(32)),
        metavar="N",
        help=f"turns of the delay loop between edges (default: {DEFAULT_DELAY:#x})",
    )
    add("--source", action="store_true", help="print the built-in program, and do nothing else")
    add("--out", type=Path, metavar="FILE", help=f"the image to write (default: {DEFAULT_IMAGE})")
    add(
        "--edges",
        type=integer(3, 100_000),
        default=5,
        metavar="N",
        help="stop after N edges (default: %(default)s)",
    )
    add(
        "--max-steps",
        type=integer(1),
        metavar="N",
        help=f"give up after N instructions (default for PROGRAM: {DEFAULT_MAX_STEPS:,})",
    )
    add(
        "--rate",
        type=_rate,
        default=DEFAULT_RATE,
        metavar="N",
        help="instructions a second to assume for the times and timers (default: 4e6)",
    )
    add("--vcd", type=Path, metavar="FILE", help="also write the waveform as a VCD file")
    add_include_option(parser)
    add_register_31_option(parser, default="sp")
    return run_command(parser, _blink, argv)


def _rate(text: str) -> float:
    try:
        if 1 <= float(text) <= 1e10:
            return float(text)
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"expected a number from 1 to 1e10, not {text!r}")


def _blink(arguments: argparse.Namespace) -> int:
    _check(arguments)
    if arguments.source:
        print(_built_in_source(arguments), end="")
        return SUCCESS
    if arguments.program and not is_source(arguments.program):
        require_distinct(arguments.program, arguments.vcd)
        return _watch(arguments, read_image(arguments.program), out=None)

    out = arguments.out or DEFAULT_IMAGE
    require_distinct(arguments.program, out, arguments.vcd)
    if arguments.program:
        program = assemble_file(arguments.program, LOAD_ADDRESS, arguments.include)
        for path in program.included:
            require_distinct(path, out, arguments.vcd)
    else:
        program = assemble(_built_in_source(arguments), base=LOAD_ADDRESS)
    return _watch(arguments, program.image, out)


def _check(arguments: argparse.Namespace) -> None:
    pins = BOARDS[arguments.board].pins
    if arguments.pin is not None and arguments.pin >= pins:
        raise BadInput(f"--pin must be 0..{pins - 1} on a {arguments.board}, not {arguments.pin}")
    if arguments.program and (arguments.source or arguments.delay):
        raise BadInput("--source and --delay apply to the built-in program only")
    if arguments.program and arguments.out and not is_source(arguments.program):
        raise BadInput(f"--out needs source to assemble, and {arguments.program} is an image")


def _built_in_source(arguments: argparse.Namespace) -> str:
    pin = DEFAULT_PIN if arguments.pin is None else arguments.pin
    return blink_source(BOARDS[arguments.board], pin, arguments.delay or DEFAULT_DELAY)


def _watch(arguments: argparse.Namespace, image: bytes, out: Path | None) -> int:
    """Save the image as `out`, run it, and report on the pins."""
    require_replaceable(out, "image")
    require_replaceable(arguments.vcd, "waveform")
    board = BOARDS[arguments.board]
    stack_pointer = arguments.register_31 != "zero"
    with loading(arguments.program, image):
        pi = RaspberryPi(image, LOAD_ADDRESS, board, SerialLine(), stack_pointer=stack_pointer)
        emulator = Emulator(pi.machine)
    gpio = pi.gpio
    pi.machine.clock.rate = arguments.rate
    if out:
        write_bytes(out, image)
        show(f"Wrote {out}, {len(image)} bytes.")

    watched = ones(board.pins) if arguments.pin is None else 1 << arguments.pin
    probe = Probe(emulator, gpio, watched, arguments.edges)
    limit = arguments.max_steps or (DEFAULT_MAX_STEPS if arguments.program else sys.maxsize)
    code = supervise_pi(pi, emulator, lambda: emulator.run(limit))
    if probe.gave_up:
        say(f"gave up after {MAX_IDLE_ACCESSES:,} GPIO accesses without an edge")
        code = code or FAULTED

    steps, rate = emulator.machine.steps, arguments.rate
    print(
        f"Ran {steps:,} instructions on an emulated {arguments.board}; "
        f"times assume {rate:,.0f} a second."
    )
    for pin, edges in sorted(probe.edges.items()):
        print(f"\n{waveform.describe(pin, edges, steps, rate)}")
    if not probe.edges:
        others = ", ".join(f"GPIO{pin}" for pin in sorted(gpio.edge_counts))
        print(f"GPIO{arguments.pin} never changed; {others} did." if others else "No pin changed.")
    warn(pi.warnings())
    if arguments.vcd:
        write_bytes(arguments.vcd, format_vcd(probe.edges, steps, rate).encode())
        show(f"\nWrote {arguments.vcd}.")
    return code


if __name__ == "__main__":
    sys.exit(main())
