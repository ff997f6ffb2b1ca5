"""`rackinsert export`: a stored run, in a format that other tools read."""

import argparse
from pathlib import Path

from rackinsert_ros.cli.notices import warn
from rackinsert_ros.config import listed_names, user_path
from rackinsert_ros.report.pages import caveats
from rackinsert_ros.runs.exports import FORMATS, export
from rackinsert_ros.runs.folder.reader import Run
from rackinsert_ros.runs.output_files import is_stream
from rackinsert_ros.runs.terminal_text import as_typed


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "folder", nargs="?", metavar="RUN", help="a run folder (default: the newest under runs/)"
    )
    parser.add_argument(
        "--format", default="csv", help=f"{' or '.join(FORMATS)} (default: %(default)s)"
    )
    parser.add_argument("--out", metavar="PATH", required=True, help="where to write it")
    parser.add_argument(
        "--successes", action="store_true", help="only the trials that inserted their plug"
    )
    dataset = parser.add_argument_group("for lerobot; as the keywords of RackInsert-v1")
    dataset.add_argument("--action-repeat", metavar="N", help="ticks for each frame (default: 1)")
    dataset.add_argument("--impedance", help="variable or fixed (default: variable)")
    dataset.add_argument(
        "--cameras", metavar="A,B", type=listed_names, help="their names, or none (default: all)"
    )


def run(arguments: argparse.Namespace) -> int:
    stored = Run(arguments.folder)
    to_stream = is_stream(Path(arguments.out))
    out = Path(arguments.out) if to_stream else user_path(arguments.out)
    given = {name: getattr(arguments, name) for name in ("action_repeat", "impedance", "cameras")}
    options = {name: value for name, value in given.items() if value is not None}
    export(stored, arguments.format, out, arguments.successes, **options)
    warn(*caveats(stored))
    if not to_stream:
        print(f"{arguments.format}: {as_typed(out)}")
    return 0
