"""A `JointTrajectory`, checked and interpolated as ros2_control's trajectory controller does."""

import bisect
import itertools
import time
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rackinsert_ros.engine.commands.checks import ControllerError
from rackinsert_ros.pose import Array
from rackinsert_ros.replay.messages import SECOND, Message, nanoseconds
from rackinsert_ros.ros.interfaces.native.command_messages import joint_order

_AT_REST = float(np.finfo(np.float32).eps)  # the controller's own bound on a last velocity
_WALL_CLOCK_NS = 10**9 * SECOND  # a later stamp, from the year 2001 on, is no simulated time


class Waypoint(NamedTuple):
    stamp_ns: int
    positions: Array
    velocities: Array | None = None
    accelerations: Array | None = None


class Trajectory:
    """From the arm's state `now` through the message's points.

    Raises:
        ControllerError: the controller would refuse the message. The text says why.
    """

    def __init__(self, message: Message, joint_names: Sequence[str], now: Waypoint) -> None:
        order = joint_order("the trajectory", list(message.joint_names), joint_names)
        self.start_ns = nanoseconds(message.header.stamp) or now.stamp_ns
        if self.start_ns > _WALL_CLOCK_NS:  # from a node that does not use the simulator's clock
            self.start_ns += now.stamp_ns - time.time_ns()
        points = [_waypoint(point, order, self.start_ns) for point in message.points]
        _check(points, now.stamp_ns)
        first = now._replace(accelerations=np.zeros(len(order)))
        # The arm sets out from where it is only if the first point is still ahead.
        self._points = [first, *points] if points[0].stamp_ns > now.stamp_ns else points
        self._stamps = [point.stamp_ns for point in self._points]
        self.end_ns = self._stamps[-1]

    def sample(self, stamp_ns: int) -> tuple[Array, Array]:
        """The positions and velocities at a time from `now` on. After the end, the last point's."""
        if stamp_ns >= self.end_ns:
            positions = self._points[-1].positions
            return positions, np.zeros_like(positions)
        index = bisect.bisect(self._stamps, stamp_ns)
        start, end = self._points[index - 1], self._points[index]
        seconds = (end.stamp_ns - start.stamp_ns) / SECOND
        share = (stamp_ns - start.stamp_ns) / (end.stamp_ns - start.stamp_ns)
        coefficients = np.array(_polynomial(start, end, seconds))
        degrees = np.arange(len(coefficients))
        powers = share**degrees
        return powers @ coefficients, (degrees[1:] * powers[:-1]) @ coefficients[1:] / seconds


def _polynomial(start: Waypoint, end: Waypoint, seconds: float) -> list[Array]:
    """In the share of the segment, from 0 to 1, with the lowest power first.

    Positions alone give a line, velocities at both ends a cubic, and accelerations too a quintic.
    """
    way = end.positions - start.positions
    if start.velocities is None or end.velocities is None:
        return [start.positions, way]
    v0, v1 = start.velocities * seconds, end.velocities * seconds
    if start.accelerations is None or end.accelerations is None:
        return [start.positions, v0, 3 * way - 2 * v0 - v1, v0 + v1 - 2 * way]
    a0, a1 = start.accelerations * seconds**2 / 2, end.accelerations * seconds**2 / 2
    return [
        *(start.positions, v0, a0),
        10 * way - 6 * v0 - 4 * v1 - 3 * a0 + a1,
        -15 * way + 8 * v0 + 7 * v1 + 3 * a0 - 2 * a1,
        6 * way - 3 * v0 - 3 * v1 - a0 + a1,
    ]


def _waypoint(point: Message, order: list[int], start_ns: int) -> Waypoint:
    if point.effort:
        raise ControllerError("the trajectory has efforts, which the arm does not take")
    fields = {}
    for name in ("positions", "velocities", "accelerations"):
        values = np.array(getattr(point, name))
        if not len(values) and name != "positions":
            continue
        if len(values) != len(order) or not np.isfinite(values).all():
            raise ControllerError(
                f"a point of the trajectory has the {name} {values.tolist()}; "
                f"give {len(order)} finite numbers"
            )
        fields[name] = values[order]
    return Waypoint(start_ns + nanoseconds(point.time_from_start), **fields)


def _check(points: list[Waypoint], now_ns: int) -> None:
    if not points:
        raise ControllerError("the trajectory has no points")
    if any(late.stamp_ns <= early.stamp_ns for early, late in itertools.pairwise(points)):
        raise ControllerError("the trajectory's time_from_start must rise from point to point")
    last = points[-1]
    if last.velocities is not None and np.abs(last.velocities).max() > _AT_REST:
        raise ControllerError("the trajectory's last point must have velocities of zero")
    if last.stamp_ns < now_ns:
        raise ControllerError(
            f"the trajectory ended {(now_ns - last.stamp_ns) / SECOND:.3f} s ago; "
            "leave its header.stamp at 0 to start now"
        )
