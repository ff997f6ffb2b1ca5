"""Assembling a file, for the commands that take source."""

import argparse
import gc
from collections.abc import Sequence
from pathlib import Path

from armv8_tools.assembler import MAX_SOURCE_BYTES, AssemblyFailed, Program, assemble, decode_source
from armv8_tools.cli.command import BadInput, say
from armv8_tools.cli.files import read_bytes


def add_include_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "-I",
        dest="include",
        type=Path,
        action="append",
        default=[],
        metavar="FOLDER",
        help="also look here for the files of .include and .incbin",
    )


def assemble_file(path: Path, base: int, include: Sequence[Path], strict: bool = False) -> Program:
    """Return the program, or print all of its errors and raise BadInput."""
    text = decode_source(read_bytes(path, MAX_SOURCE_BYTES))
    if "\0" in text:
        raise BadInput(f"{path} is not UTF-8 text; is it a binary, or saved as UTF-16?")
    gc.disable()  # Assembling makes many objects and no garbage for the collector to find.
    try:
        return assemble(text, base=base, strict=strict, path=path, include_folders=include)
    except AssemblyFailed as failure:
        for message in failure.report(str(path)):
            say(message)
        raise BadInput(f"{failure} in {path}; nothing was written") from None
    finally:
        gc.enable()
