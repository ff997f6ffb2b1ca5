"""The node's `_tf_buffer`: AIC's frames, now and over the last seconds."""

import bisect
from collections import deque
from collections.abc import Callable
from dataclasses import replace

import tf2_ros
from geometry_msgs.msg import TransformStamped
from rclpy.duration import Duration
from rclpy.time import Time

from rackinsert_ros.contract import Observation
from rackinsert_ros.control.aic.cell import Cell
from rackinsert_ros.control.aic.clock import SECOND, Clock
from rackinsert_ros.control.aic.conversions import Message, header, transform_message
from rackinsert_ros.pose import Pose

_CACHE_TIME = 10.0  # s, as tf2's


class Transforms:
    """Has the lookups of `tf2_ros.Buffer`, and raises its exceptions."""

    def __init__(self, cell: Cell, clock: Clock, warn: Callable[[str], None]) -> None:
        self._cell, self._clock, self._warn = cell, clock, warn
        ticks = round(_CACHE_TIME / cell.task.control_period) + 1
        self._history: deque[tuple[int, Observation]] = deque(maxlen=ticks)

    def add(self, nanoseconds: int, seen: Observation) -> None:
        self._history.append((nanoseconds, replace(seen, images={}, depths={})))

    def lookup_transform(
        self, target_frame: str, source_frame: str, time: Message, timeout: Duration | None = None
    ) -> Message:
        """The pose of the source in the target, at the first tick from `time`. Zero is now."""
        self._clock.poll()
        deadline = self._clock.nanoseconds + (timeout.nanoseconds if timeout else 0)
        while True:
            try:
                stamp, seen = self._at(time)
                pose = self._frame(target_frame, seen).inverse() @ self._frame(source_frame, seen)
                break
            except tf2_ros.TransformException:
                if self._clock.nanoseconds >= deadline:
                    raise
            self._clock.wait_for_tick()
        return TransformStamped(
            header=header(stamp, target_frame),
            child_frame_id=source_frame,
            transform=transform_message(pose),
        )

    def can_transform(
        self, target_frame: str, source_frame: str, time: Message, timeout: Duration | None = None
    ) -> bool:
        try:
            self.lookup_transform(target_frame, source_frame, time, timeout)
        except tf2_ros.TransformException:
            return False
        return True

    def all_frames_as_string(self) -> str:
        names = self._cell.frame_names(self._history[-1][1])
        return "".join(f"Frame {name} exists.\n" for name in names)

    def _at(self, time: Message) -> tuple[int, Observation]:
        wanted = (time if isinstance(time, Time) else Time.from_msg(time)).nanoseconds
        first, last = self._history[0][0], self._history[-1][0]
        if wanted == 0:
            return self._history[-1]
        if not first <= wanted <= last:
            raise tf2_ros.ExtrapolationException(
                f"transforms are known from {first / SECOND} to {last / SECOND} s, "
                f"and not at {wanted / SECOND} s"
            )
        return self._history[bisect.bisect_left(self._history, wanted, key=lambda each: each[0])]

    def _frame(self, name: str, seen: Observation) -> Pose:
        pose = self._cell.frame(name, seen)
        if pose is not None:
            return pose
        if name.startswith((self._cell.port_frame, self._cell.plug_frame)) and not seen.truth:
            self._warn(f"the frame {name} is ground truth; run with --ground-truth to have it")
        known = ", ".join(self._cell.frame_names(seen))
        raise tf2_ros.LookupException(f"there is no frame {name!r}; these exist: {known}")
