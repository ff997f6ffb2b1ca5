"""The four nodes. `ros2 launch rackinsert_ros benchmark.launch.py -s` lists the arguments."""

import contextlib
import sys
from pathlib import Path

from launch import Action, LaunchContext, LaunchDescription
from launch.actions import DeclareLaunchArgument, OpaqueFunction, Shutdown
from launch.events.process import ProcessExited
from launch_ros.actions import Node

from rackinsert_ros.errors import RackInsertError
from rackinsert_ros.ros.launching import description
from rackinsert_ros.ros.launching.description import ARGUMENTS, PACKAGE, Arguments


class Benchmark:
    def __init__(self) -> None:
        self._claim = contextlib.ExitStack()
        self._exit_codes: dict[str, int] = {}

    def start(self, context: LaunchContext) -> list[Action]:
        # When another launch file includes this one, the command line is that file's business.
        if any(Path(word).name == Path(__file__).name for word in sys.argv):
            Arguments.parse(context.argv)
        arguments = Arguments({name: context.launch_configurations[name] for name in ARGUMENTS})
        self._claim.enter_context(description.claim_names(arguments.namespace))
        return [self._action(node) for node in description.describe(arguments)]

    def _action(self, node: description.NodeDescription) -> Node:
        return Node(
            package=PACKAGE,
            executable=node.name,
            arguments=node.arguments,
            additional_env=node.environment,
            output="screen",
            sigterm_timeout=str(node.grace),
            on_exit=lambda event, _: self._on_exit(node.name, event),
        )

    def _on_exit(self, name: str, event: ProcessExited) -> list[Action]:
        """An exception is the only way to make `ros2 launch` exit with 1."""
        description.end_children(event.pid)
        if description.is_over(self._exit_codes):
            return []
        self._exit_codes[name] = event.returncode
        if event.returncode:
            raise RackInsertError(description.failure_message(name, event.returncode))
        return [Shutdown(reason="the run is over")] if description.is_over(self._exit_codes) else []


def generate_launch_description() -> LaunchDescription:
    declarations = [
        DeclareLaunchArgument(name, default_value=default, description=meaning)
        for name, (default, meaning) in ARGUMENTS.items()
    ]
    return LaunchDescription([*declarations, OpaqueFunction(function=Benchmark().start)])
