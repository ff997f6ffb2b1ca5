"""What the commands share: exit codes, argument types and the wording of errors."""

import argparse
import os
import sys
from collections.abc import Callable, Sequence
from functools import partial

from armv8_tools.isa.bits import WORD_BYTES

SUCCESS, FAULTED, BAD_INPUT = 0, 1, 2
INTERRUPTED, PIPE_CLOSED = 130, 141  # As a shell reports death by SIGINT and SIGPIPE.


class BadInput(Exception):
    """The user's arguments or files cannot be used."""


def make_parser(name: str, description: str | None) -> argparse.ArgumentParser:
    # Given no width, argparse imports shutil to find one, which takes a twentieth of a short run.
    formatter = partial(argparse.HelpFormatter, width=78)
    return argparse.ArgumentParser(
        f"armv8-{name}", description=description, formatter_class=formatter
    )


def run_command(
    parser: argparse.ArgumentParser,
    command: Callable[[argparse.Namespace], int],
    argv: Sequence[str] | None,
) -> int:
    """Parse the arguments, run the command, and turn what it raises into a message and a code."""
    arguments = parser.parse_args(argv)
    try:
        code = command(arguments)
        sys.stdout.flush()
    except BadInput as error:
        say(f"{parser.prog}: error: {error}")
        return BAD_INPUT
    except KeyboardInterrupt:
        return INTERRUPTED
    except OSError as error:  # Files word their own errors, so this is standard output.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Python flushes it at exit.
        if isinstance(error, BrokenPipeError):
            return PIPE_CLOSED
        say(f"{parser.prog}: error: cannot print: {error.strerror}")
        return BAD_INPUT
    return code


def say(message: str) -> None:
    """Print to standard error, after whatever is waiting on standard output."""
    sys.stdout.flush()
    print(message, file=sys.stderr)


def show(text: str) -> None:
    """Print text that comes from the user, whatever the terminal can encode."""
    encoding = sys.stdout.encoding or "utf-8"
    print(text.encode(encoding, "backslashreplace").decode(encoding))


def integer(low: int, high: int = sys.maxsize) -> Callable[[str], int]:
    """Return an argument type for a decimal or hexadecimal number in `low..high`."""

    def parse(text: str) -> int:
        try:
            value = int(text, 0)
        except ValueError:
            raise argparse.ArgumentTypeError(
                f"expected a whole number like 42 or 0x2a, not {text!r}"
            ) from None
        if not low <= value <= high:
            raise argparse.ArgumentTypeError(f"expected {low}..{high}, not {text}")
        return value

    return parse


def add_base_option(parser: argparse.ArgumentParser) -> None:
    def address(text: str) -> int:
        value = integer(0)(text)
        if value % WORD_BYTES:
            raise argparse.ArgumentTypeError(f"expected a multiple of 4, not {text}")
        return value

    parser.add_argument(
        "--base", type=address, default=0, metavar="ADDRESS", help="load address (default: 0)"
    )
