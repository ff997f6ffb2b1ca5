"""The flags that every command which runs trials shares."""

import argparse
import typing
from collections.abc import Collection
from typing import Any

from rackinsert_ros.config import Config, validate
from rackinsert_ros.runs.settings import RunOptions

_PARSED_AS: dict[object, dict[str, Any]] = {
    bool: {"action": "store_true"},
    dict: {"action": "extend", "nargs": "+", "metavar": "KEY=VALUE"},
}


def add_flags(
    parser: argparse.ArgumentParser, model: type[Config], without: Collection[str] = ()
) -> None:
    """A flag for each field of `model`. One that is not given stays out of the namespace."""
    for name, field in model.model_fields.items():
        if name not in without:
            is_required = field.is_required()
            default = f" (default: {field.default})" if field.default and not is_required else ""
            parser.add_argument(
                f"--{name.replace('_', '-')}",
                default=argparse.SUPPRESS,
                required=is_required,
                help=f"{field.description}{default}",
                **_PARSED_AS.get(typing.get_origin(field.annotation) or field.annotation, {}),
            )


def add_run_options(
    parser: argparse.ArgumentParser, without: Collection[str] = (), result: str = "run"
) -> None:
    add_flags(parser, RunOptions, without)
    parser.add_argument("--out", help=f"the {result} folder (default: a new one under runs/)")
    parser.add_argument(
        "--resume",
        nargs="?",
        const=True,
        default=False,
        metavar=result.upper(),
        help=f"finish an interrupted {result} (default: --out, or else the newest under runs/)",
    )


def run_options(arguments: argparse.Namespace) -> RunOptions:
    given = {key: value for key, value in vars(arguments).items() if key in RunOptions.model_fields}
    return validate(RunOptions, given)
