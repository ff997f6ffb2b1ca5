"""The four nodes. `ros2 launch rackinsert_ros benchmark.launch.py -s` lists the arguments."""

import contextlib
import signal
from dataclasses import dataclass, field

from launch import Action, LaunchContext, LaunchDescription
from launch.actions import DeclareLaunchArgument, EmitEvent, GroupAction, OpaqueFunction, Shutdown
from launch.events.process import ProcessExited, SignalProcess
from launch_ros.actions import Node

from rackinsert_ros.errors import RackInsertError
from rackinsert_ros.ros.launching import description
from rackinsert_ros.ros.launching.arguments import ARGUMENTS, Arguments, read_words
from rackinsert_ros.ros.launching.description import PACKAGE

_SHARED = "rackinsert_benchmarks"


@dataclass
class Benchmarks:
    """All that one launch includes. The launch ends with the last of them."""

    running: int = 0
    failures: list[str] = field(default_factory=list)


class Benchmark:
    def __init__(self, context: LaunchContext) -> None:
        self._arguments = _read_arguments(context)
        self._claim = contextlib.ExitStack()
        self._claim.enter_context(description.claim_names(self._arguments.namespace))
        self._exit_codes: dict[str, int] = {}
        self._all = context.get_locals_as_dict().get(_SHARED) or Benchmarks()
        self._all.running += 1
        context.extend_globals({_SHARED: self._all})
        self.nodes = [self._action(node) for node in description.describe(self._arguments)]

    def _action(self, node: description.NodeDescription) -> Node:
        return Node(
            package=PACKAGE,
            executable=node.name,
            namespace=self._arguments.namespace or "/",
            arguments=node.arguments,
            additional_env=node.environment,
            output="screen",
            sigterm_timeout=str(node.grace),
            on_exit=lambda event, _: self._on_exit(node.name, event),
        )

    def _on_exit(self, name: str, event: ProcessExited) -> list[Action]:
        """An exception is the only way to make `ros2 launch` exit with 1."""
        if description.is_over(self._exit_codes):
            return []
        self._exit_codes[name] = event.returncode
        if not description.is_over(self._exit_codes):
            return []
        self._all.running -= 1
        if event.returncode:
            place = f"in {self._arguments.namespace}, " if self._arguments.namespace else ""
            self._all.failures.append(place + description.failure_message(name, event.returncode))
        if self._all.running:
            stop = SignalProcess(signal_number=signal.SIGTERM, process_matcher=self._is_running)
            return [EmitEvent(event=stop)]
        if self._all.failures:
            raise RackInsertError("; ".join(self._all.failures))
        return [Shutdown(reason="the run is over")]

    def _is_running(self, action: Node) -> bool:
        return action in self.nodes and action.return_code is None


def _read_arguments(context: LaunchContext) -> Arguments:
    given = {name: context.launch_configurations[name] for name in ARGUMENTS}
    # When another launch file includes this one, the command line is that file's business.
    if description.own_command_line(__file__):
        given |= read_words(context.argv)
    pushed = context.launch_configurations.get("ros_namespace", "")  # by PushRosNamespace
    if not given["namespace"].startswith("/"):
        given["namespace"] = f"{pushed.rstrip('/')}/{given['namespace']}"
    return Arguments(given)


def generate_launch_description() -> LaunchDescription:
    declarations = [
        DeclareLaunchArgument(name, default_value=default, description=meaning)
        for name, (default, meaning) in ARGUMENTS.items()
    ]
    start = OpaqueFunction(function=lambda context: Benchmark(context).nodes)
    # The group keeps our defaults from becoming those of a file that includes this one.
    return LaunchDescription([GroupAction([*declarations, start])])
