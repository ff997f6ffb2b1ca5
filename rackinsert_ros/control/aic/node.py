"""The `parent_node` that a policy is built with. It is on no ROS graph."""

import re
from collections.abc import Callable, Iterable, Mapping
from types import SimpleNamespace
from typing import Any

import rclpy.logging
from rclpy.exceptions import ParameterNotDeclaredException
from rclpy.parameter import Parameter

from rackinsert_ros.config import flattened
from rackinsert_ros.control.aic.cell import Cell
from rackinsert_ros.control.aic.clock import Clock
from rackinsert_ros.control.aic.own_code import own_files
from rackinsert_ros.control.aic.transforms import Transforms
from rackinsert_ros.errors import InputError, suggest

_NAME = "aic_model"
_LOG_LEVELS = ("debug", "info", "warn", "error", "fatal")
_NODE_PARAMETERS = {"log_level", "policy"}  # ours, and the one that names the policy in AIC


def log_level(parameters: dict[str, Any]) -> int:
    """Of the parameter `log_level`. Raises `InputError` for one that ROS 2 does not have."""
    name = str(parameters.get("log_level", "warn")).lower()
    if name not in _LOG_LEVELS:
        raise InputError(f"log_level: there is no level {name!r}; {suggest(name, _LOG_LEVELS)}")
    return int(rclpy.logging.LoggingSeverity[name.upper()])


def _as_declared(name: str, value: Any, kind: Parameter.Type) -> Any:
    """A policy that reads `double_value` would get 0 from a whole number."""
    if kind == Parameter.Type.DOUBLE:
        value = _as_float(value)
    if kind == Parameter.Type.DOUBLE_ARRAY and isinstance(value, list):
        value = [_as_float(each) for each in value]
    if not kind.check(value):
        raise InputError(
            f"the policy declares {name} as {kind.name.lower()}, not {value!r:.60}; "
            "change that --param"
        )
    return value


def _as_float(value: Any) -> Any:
    return float(value) if type(value) is int else value


class Node:
    """Has what policies use of rclpy's node.

    Args:
        parameters: override the defaults of those that the policy declares.
        subscribers: by topic, what gets the messages that the policy publishes there.
    """

    is_active = True

    def __init__(
        self,
        cell: Cell,
        clock: Clock,
        parameters: dict[str, Any],
        subscribers: Mapping[str, Callable[[Any], None]],
    ) -> None:
        self._clock = clock
        self._overrides = flattened(parameters)
        self._subscribers = subscribers
        self._parameters = {"use_sim_time": Parameter("use_sim_time", value=True)}
        self._logger = rclpy.logging.get_logger(_NAME)
        self._logger.set_level(log_level(parameters))
        self._warnings: set[str] = set()
        self._tf_buffer = Transforms(cell, clock, self.warn_once)

    def warn_once(self, text: str) -> None:
        if text not in self._warnings:
            self._warnings.add(text)
            self._logger.warning(text)

    def check_overrides(self) -> None:
        """Raises `InputError` for a parameter that was given, and that the policy will not read.

        One that is not declared yet may be later, if the policy's files spell out its name.
        """
        undeclared = self._overrides.keys() - self._parameters.keys() - _NODE_PARAMETERS
        if not undeclared:
            return
        sources = b"".join(path.read_bytes() for path in own_files())
        for name in sorted(undeclared):
            last_part = re.escape(name.rpartition(".")[2])
            if not re.search(f"""["'.]{last_part}["']""".encode(), sources):
                hint = suggest(name, [*self._parameters, "log_level"])
                raise InputError(f"the policy declares no parameter {name!r}; {hint}")

    def get_name(self) -> str:
        return _NAME

    def get_logger(self) -> Any:
        return self._logger

    def get_clock(self) -> Clock:
        return self._clock

    def declare_parameter(
        self, name: str, value: Any = None, descriptor: Any = None, ignore_override: bool = False
    ) -> Any:
        """`value` is a default or a type. Raises `InputError` for an override of another type."""
        if isinstance(value, Parameter.Type):
            kind, value = value, None
        else:
            kind = Parameter.Type.from_parameter_value(value)
        if name in self._overrides and not ignore_override:
            value = self._overrides[name]
            if kind != Parameter.Type.NOT_SET and not (descriptor and descriptor.dynamic_typing):
                value = _as_declared(name, value, kind)
        self._parameters[name] = Parameter(name, value=value)
        return self._parameters[name]

    def declare_parameters(self, namespace: str, parameters: Iterable[tuple]) -> list[Any]:
        prefix = f"{namespace}." if namespace else ""
        return [self.declare_parameter(prefix + name, *rest) for name, *rest in parameters]

    def has_parameter(self, name: str) -> bool:
        return name in self._parameters

    def get_parameter(self, name: str) -> Any:
        if name not in self._parameters:
            raise ParameterNotDeclaredException(name)
        return self._parameters[name]

    def create_publisher(
        self, msg_type: type, topic: str, *_: Any, **_options: Any
    ) -> SimpleNamespace:
        """Only the controller listens. Other topics, as for debugging, go nowhere."""
        subscriber = self._subscribers.get("/" + topic.removeprefix("/"))
        if subscriber is None:
            return SimpleNamespace(publish=lambda _message: None, get_subscription_count=lambda: 0)
        return SimpleNamespace(publish=subscriber, get_subscription_count=lambda: 1)

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(
            f"the node has no {name} in RackInsert, where a policy is on no ROS graph; "
            "docs/aic.md lists what it has"
        )
