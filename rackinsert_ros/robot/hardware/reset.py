"""The slow move that resets hardware, and the question that comes before it."""

import contextlib
import itertools
import math
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from rackinsert_ros.errors import RackInsertError
from rackinsert_ros.pose import Array
from rackinsert_ros.robot.actuators import Actuators
from rackinsert_ros.robot.config import RobotConfig
from rackinsert_ros.robot.errors import SafetyError
from rackinsert_ros.robot.hardware.rig import Rig

SETTLE_TIME = 0.5
_SHORTEST_LEG = 0.25  # s
_SMOOTHSTEP_PEAK = 1.5  # its top speed over its mean speed


def ask_on_terminal(question: str) -> bool:
    """Only a typed `y` or `yes` agrees; the end of the input does not."""
    with contextlib.ExitStack() as stack:
        answers, prompts = sys.stdin, sys.stderr
        with contextlib.suppress(OSError):  # `ros2 launch` keeps a node's own streams to itself
            answers, prompts = (stack.enter_context(Path("/dev/tty").open(mode)) for mode in "rw")
        print(f"{question} [y/N] ", end="", file=prompts, flush=True)
        return answers.readline().strip().lower() in ("y", "yes")


def confirmed_path(
    rig: Rig,
    actuators: Actuators,
    waypoints: Sequence[Array],
    config: RobotConfig,
    dt: float,
    confirm: Callable[[str], bool],
) -> list[Array]:
    """The targets of each control period, once `confirm` has agreed to them.

    They go in straight lines in joint space, at no more than `reset_speed` of `vel_range`, and then
    rest for `SETTLE_TIME`.
    """
    goal = waypoints[-1]

    def plan() -> list[Array]:
        path = [rig.positions(goal)]
        for start, end in itertools.pairwise([path[0], *waypoints]):
            speeds = np.where(end < start, *actuators.vel_range) * config.reset_speed
            seconds = np.divide(end - start, speeds, out=np.zeros(len(end)), where=speeds != 0)
            ticks = math.ceil(max(_SMOOTHSTEP_PEAK * seconds.max(), _SHORTEST_LEG) / dt)
            parts = np.linspace(0, 1, ticks + 1)[1:, np.newaxis]
            path += list(start + (end - start) * parts**2 * (3 - 2 * parts))
        return path

    if not any(entry.hdr_id is not None for entry in config.actuators.values()):
        return []
    start, *path = plan()
    far = int(np.abs(goal - start).argmax())
    if not confirm(
        f"The robot will move to its start position in {len(path) * dt:.1f} s, ignoring obstacles; "
        f"{actuators.names[far]} goes furthest, from {start[far]:.3f} to {goal[far]:.3f}. Move?"
    ):
        raise RackInsertError(
            "the reset was not confirmed, so nothing moved; answer y, or run unattended"
        )
    moved, *path = plan()
    if len(waypoints) > 1 and _apart(moved, start, actuators, config).any():
        raise RackInsertError("the robot was moved after its way was planned; reset it again")
    return path + [goal] * math.ceil(SETTLE_TIME / dt)


def check_arrival(rig: Rig, actuators: Actuators, goal: Array, config: RobotConfig) -> None:
    """The next command starts from the goal, so an arm that is still far from it would jump."""
    rig.wait()
    behind = _apart(rig.positions(goal), goal, actuators, config)
    if behind.any():
        with rig.guard():
            raise SafetyError(
                f"{actuators.names[behind.argmax()]!r} did not follow the reset; "
                "check that it is enabled and not blocked"
            )


def _apart(
    one: Array, other: Array, actuators: Actuators, config: RobotConfig
) -> NDArray[np.bool_]:
    near = np.abs(actuators.vel_range).max(axis=0) * config.reset_speed * SETTLE_TIME
    return np.abs(one - other) > near
