"""Turns the native command topics' messages into a `Command`, and a `Command` into JSON.

A message that cannot be read raises `ControllerError`. The engine checks the values.
"""

from collections.abc import Sequence
from typing import Any

import pydantic_core  # whose JSON is several times as fast as the standard library's

from rackinsert_ros.contract import Command, Pose
from rackinsert_ros.engine.commands.checks import ControllerError
from rackinsert_ros.engine.commands.plain import FIELDS, from_plain, to_plain
from rackinsert_ros.errors import one_line, suggest
from rackinsert_ros.replay.messages import (
    BASE_LINK,
    NOMINAL_TIP,
    SECOND,
    WORLD,
    Message,
    wrench_of,
    xyz,
)


def joint_order(source: str, names: Sequence[str], known: Sequence[str]) -> list[int]:
    """Where each `known` joint is among the `names` that the message `source` gave."""
    for name in names:
        if name not in known:
            raise ControllerError(
                f"{source} has the unknown joint {name!r:.60}; {suggest(name, known)}"
            )
    if sorted(names) != sorted(known):
        raise ControllerError(
            f"{source} has {len(set(names))} different names among {len(names)}; "
            f"give each of the {len(known)} joints once"
        )
    return [names.index(name) for name in known]


def joint_command(message: Message, known: Sequence[str]) -> Command:
    """Only the first of its positions, velocities and efforts that is not empty counts."""
    order = joint_order("joint_command", list(message.name), known)
    given = {
        "positions": message.position,
        "velocities": message.velocity,
        "torques": message.effort,
    }
    kind = next((name for name in given if given[name]), "positions")
    values = given[kind]
    if len(values) != len(known):
        raise ControllerError(
            f"joint_command has {len(values)} {kind}; give each of the {len(known)} joints once"
        )
    target: dict[str, Any] = {f"joint_{kind}": [values[index] for index in order]}
    return Command(stage=message.header.frame_id or None, **target)


def tcp_command(message: Message) -> Command:
    _check_frame("tcp_command", message, (WORLD, BASE_LINK))
    turn = message.transform.rotation
    pose = Pose(xyz(message.transform.translation), (*xyz(turn), turn.w))
    return Command(tcp_pose=pose, stage=message.child_frame_id or None)


def twist_command(message: Message) -> Command:
    _check_frame("twist_command", message, (WORLD, BASE_LINK))
    return Command(tcp_twist=(*xyz(message.twist.linear), *xyz(message.twist.angular)))


def feed_forward(message: Message) -> tuple[float, ...]:
    _check_frame("impedance/wrench", message, (NOMINAL_TIP,))
    return wrench_of(message.wrench)


def to_json(stamp_ns: int, command: Command) -> str:
    """For the topic `command`, of one that has been checked. Every number is kept exactly."""
    sec, nanosec = divmod(stamp_ns, SECOND)
    values = {"stamp": {"sec": sec, "nanosec": nanosec}} | to_plain(command)
    return pydantic_core.to_json(values).decode()


def from_json(text: str) -> tuple[int, Command]:
    """The stamp in nanoseconds, which is 0 if there is none, and the command."""
    try:
        values = pydantic_core.from_json(text)
        if not isinstance(values, dict):
            raise TypeError("it is no JSON object")
        stamp = values.pop("stamp", {"sec": 0, "nanosec": 0})
        unknown = values.keys() - FIELDS
        if unknown:
            name = min(unknown)
            raise ControllerError(
                f"command has the unknown key {name!r:.60}; {suggest(name, FIELDS)}"
            )
        return int(stamp["sec"]) * SECOND + int(stamp["nanosec"]), from_plain(values)
    except (ValueError, TypeError, KeyError, OverflowError) as error:
        raise ControllerError(
            f"cannot read the command {text!r:.60} ({one_line(error)}); "
            "give JSON with a stamp's sec and nanosec, and the fields of a Command"
        ) from error


def _check_frame(topic: str, message: Message, frames: tuple[str, ...]) -> None:
    frame = message.header.frame_id
    if frame and frame not in frames:
        raise ControllerError(
            f"{topic} is in the frame {frame!r:.60}; give it in {frames[0]!r}, "
            "and name a stage on the topic stage"
        )
