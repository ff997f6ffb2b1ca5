"""`rackinsert export`: a stored run, in a format that other tools read."""

import argparse

from rackinsert_ros.cli.notices import warn
from rackinsert_ros.config import user_path
from rackinsert_ros.report.pages import caveats
from rackinsert_ros.runs.exports import FORMATS, export
from rackinsert_ros.runs.folder.reader import Run
from rackinsert_ros.runs.terminal_text import as_typed


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "folder", nargs="?", metavar="RUN", help="a run folder (default: the newest under runs/)"
    )
    parser.add_argument(
        "--format", default="csv", help=f"{' or '.join(FORMATS)} (default: %(default)s)"
    )
    parser.add_argument("--out", metavar="PATH", required=True, help="where to write it")


def run(arguments: argparse.Namespace) -> int:
    stored, out = Run(arguments.folder), user_path(arguments.out)
    export(stored, arguments.format, out)
    warn(*caveats(stored))
    print(f"{arguments.format}: {as_typed(out)}")
    return 0
