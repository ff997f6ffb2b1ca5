"""Assemble A64 source into a flat, little-endian binary."""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path

from armv8_tools.cli.command import SUCCESS, add_base_option, make_parser, run_command, show
from armv8_tools.cli.files import require_distinct, require_replaceable, write_bytes
from armv8_tools.cli.sources import add_include_option, assemble_file


def main(argv: Sequence[str] | None = None) -> int:
    parser = make_parser("assemble", __doc__)
    parser.add_argument("source", type=Path, metavar="IN", help="the source to read")
    parser.add_argument("out", type=Path, metavar="OUT", help="the binary to write")
    add_base_option(parser)
    add_include_option(parser)
    parser.add_argument(
        "--listing", action="store_true", help="print each line beside its address and word"
    )
    parser.add_argument("--strict", action="store_true", help="accept the coursework's subset only")
    return run_command(parser, _assemble, argv)


def _assemble(arguments: argparse.Namespace) -> int:
    require_distinct(arguments.source, arguments.out)
    program = assemble_file(arguments.source, arguments.base, arguments.include, arguments.strict)
    for path in program.included:
        require_distinct(path, arguments.out)
    require_replaceable(arguments.out, "image")
    write_bytes(arguments.out, program.image)
    if arguments.listing:
        show("\n".join(program.listing()))
    return SUCCESS


if __name__ == "__main__":
    sys.exit(main())
