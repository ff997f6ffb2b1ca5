"""The launch arguments as a node's ROS parameters."""

import contextlib
import difflib
import json
from typing import Any

from rcl_interfaces.msg import ParameterDescriptor
from rclpy.node import Node

from rackinsert_ros.errors import InputError, suggest
from rackinsert_ros.ros.launching.arguments import ARGUMENTS, Arguments

USE_SIM_TIME = "use_sim_time"  # which rclpy itself declares
_NAMES = [name for name in ARGUMENTS if name != USE_SIM_TIME]
_RCLPY_OWN = (USE_SIM_TIME, "start_type_description_service", "qos_overrides")
_TYPES: dict[str, type] = {
    **dict.fromkeys(("trials", "seed"), int),
    **dict.fromkeys(("controller_timeout", "latency", "realtime"), float),
}


def given_parameters(node: Node) -> dict[str, str]:
    """The arguments that `-p` or a params file gave, as text. `node` has declared its overrides.

    A mapping under `set` or `param` reaches a node as parameters such as `set.noise.force`.
    """
    given: dict[str, str] = {}
    for name in node.get_parameters_by_prefix(""):
        value = node.get_parameter(name).value
        argument, _, key = name.partition(".")
        if argument in ("set", "param"):
            text = f"{key}={json.dumps(value)}" if key else _as_text(value)
            given[argument] = f"{given.get(argument, '')} {text}".strip()
        elif name in _NAMES:
            given[name] = _as_text(value)
    return given


def declare_arguments(node: Node, arguments: Arguments) -> None:
    """Show every argument's value as a read-only parameter.

    Raises:
        InputError: a parameter looks like a misspelt argument.
    """
    for name in node.get_parameters_by_prefix(""):
        first = name.partition(".")[0]
        if name in _NAMES:
            node.undeclare_parameter(name)
        elif first not in ("set", "param", *_RCLPY_OWN):
            _check_unknown(node, name)
    for name in _NAMES:
        descriptor = ParameterDescriptor(description=ARGUMENTS[name][1], read_only=True)
        node.declare_parameter(name, _as_value(arguments, name), descriptor, ignore_override=True)


def _check_unknown(node: Node, name: str) -> None:
    """A params file may give every node, under `/**`, what only the user's own node takes."""
    problem = f"unknown parameter {name!r}; {suggest(name.partition('.')[0], _NAMES)}"
    if difflib.get_close_matches(name.partition(".")[0].lower(), _NAMES):
        raise InputError(f"{problem} If it is for a node of yours, put it under that node's name")
    node.get_logger().warning(problem)


def _as_text(value: Any) -> str:
    if isinstance(value, list):
        return " ".join(map(_as_text, value))
    return str(value).lower() if isinstance(value, bool) else str(value)


def _as_value(arguments: Arguments, name: str) -> Any:
    """What is no number stays text. The node that uses it says what is wrong with it."""
    if ARGUMENTS[name][0] in ("true", "false"):
        return arguments.flag(name)
    text = arguments.realtime if name == "realtime" else arguments[name]
    with contextlib.suppress(KeyError, ValueError):
        number = _TYPES[name](text)
        if abs(number) < 2**63:
            return number
    return text.encode(errors="replace").decode()
