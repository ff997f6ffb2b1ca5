"""The flags that every command which runs trials shares."""

import argparse
from collections.abc import Collection

from rackinsert_ros.config import validate
from rackinsert_ros.runs.settings import RunOptions


def add_run_options(parser: argparse.ArgumentParser, without: Collection[str] = ()) -> None:
    """A flag for each field of `RunOptions`. One that is not given stays out of the namespace."""
    for name, field in RunOptions.model_fields.items():
        if name not in without:
            default = f" (default: {field.default})" if field.default else ""
            parser.add_argument(
                f"--{name.replace('_', '-')}",
                action="store_true" if field.annotation is bool else "store",
                default=argparse.SUPPRESS,
                help=f"{field.description}{default}",
            )
    parser.add_argument("--out", help="the run folder (default: a new one under runs/)")


def run_options(arguments: argparse.Namespace) -> RunOptions:
    given = {key: value for key, value in vars(arguments).items() if key in RunOptions.model_fields}
    return validate(RunOptions, given)
