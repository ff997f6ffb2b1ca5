"""`rackinsert launch`: the four nodes, where `ros2 launch` is not installed."""

import argparse

from rackinsert_ros.ros.launching.arguments import ARGUMENTS, Arguments
from rackinsert_ros.ros.launching.launcher import launch


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("words", nargs="*", metavar="name:=value", help="see below")
    parser.formatter_class = argparse.RawDescriptionHelpFormatter
    parser.epilog = "launch arguments:\n" + "\n".join(
        f"  {name}:={default}\n      {meaning}" for name, (default, meaning) in ARGUMENTS.items()
    )


def run(arguments: argparse.Namespace) -> int:
    launch(Arguments.parse(arguments.words))
    return 0
