"""`rackinsert sweep`: a run for each controller and value, and success against that value."""

import argparse

from rackinsert_ros.batch import Execution
from rackinsert_ros.cli.options import add_run_options, run_options
from rackinsert_ros.cli.run import add_worker_options
from rackinsert_ros.errors import RackInsertError
from rackinsert_ros.runs.progress import Progress
from rackinsert_ros.sweeps.controllers import SweptController, by_short_name
from rackinsert_ros.sweeps.keys import varied_values
from rackinsert_ros.sweeps.preparing import DEFAULT_TRIALS, Request
from rackinsert_ros.sweeps.running import first_fault, run_sweep


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--vary",
        action="extend",
        nargs="+",
        default=[],
        metavar="KEY=A,B,C",
        help="a key of the suite or a parameter of the controllers; several keys make a grid",
    )
    parser.add_argument(
        "--controller",
        action="extend",
        nargs="+",
        default=[],
        dest="controllers",
        metavar="CONTROLLER",
        help="a shipped one, package.module:Class or file.py:Class; repeat it to compare several",
    )
    parser.add_argument(
        "--trials",
        default=argparse.SUPPRESS,
        help=f"for each controller and value (default: {DEFAULT_TRIALS})",
    )
    without = ("controller", "trials", "hardware", "unattended")
    add_run_options(parser, without, result="sweep")
    add_worker_options(parser)


def run(arguments: argparse.Namespace) -> int:
    request = Request(
        controllers=by_short_name([SweptController(name) for name in arguments.controllers]),
        vary=varied_values(arguments.vary),
        options=run_options(arguments),
        execution=Execution(**{name: vars(arguments).get(name) for name in Execution.model_fields}),
    )
    try:
        sweep = run_sweep(request, Progress(bar=True))
    except KeyboardInterrupt as interrupt:
        raise RackInsertError(*getattr(interrupt, "__notes__", ["interrupted"])) from None
    if fault := first_fault(sweep):
        raise RackInsertError(fault)
    return 0
