"""Print a flat A64 binary as source that assembles to the same bytes."""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path

from armv8_tools.cli.command import SUCCESS, add_base_option, make_parser, run_command
from armv8_tools.cli.files import read_image
from armv8_tools.disassembler import disassemble


def main(argv: Sequence[str] | None = None) -> int:
    parser = make_parser("disassemble", __doc__)
    parser.add_argument("image", type=Path, metavar="IN", help="the binary to read")
    add_base_option(parser)
    return run_command(parser, _disassemble, argv)


def _disassemble(arguments: argparse.Namespace) -> int:
    lines = disassemble(read_image(arguments.image), arguments.base)
    sys.stdout.writelines(f"{line}\n" for line in lines)
    return SUCCESS


if __name__ == "__main__":
    sys.exit(main())
