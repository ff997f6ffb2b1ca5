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


class Transforms:
    """Has the lookups of `tf2_ros.Buffer`, and raises its exceptions."""

    def __init__(self, cell: Cell, clock: Clock, warn: Callable[[str], None]) -> None:
        self._cell = cell
        self._clock = clock
        self._warn = warn
        self._cache_time = 10 * SECOND  # as tf2's
        self._history: deque[Observation] = deque()

    def add(self, seen: Observation) -> None:
        """Note the frames of a new tick, and forget those that are too old."""
        self._history.append(replace(seen, images={}, depths={}))
        oldest = self._stamp(seen) - self._cache_time
        while len(self._history) > 1 and self._stamp(self._history[1]) <= oldest:
            self._history.popleft()

    def keep_for(self, cache_time: Duration) -> None:
        """Remember the frames for at least this long."""
        self._cache_time = max(self._cache_time, cache_time.nanoseconds)

    def lookup_transform(
        self, target_frame: str, source_frame: str, time: Message, timeout: Duration | None = None
    ) -> Message:
        """The pose of the source in the target, as a `TransformStamped`.

        Args:
            time: rclpy's `Time` or a stamp. Zero means the latest tick.
            timeout: how long to wait, in simulated time, for a frame or a time to come.

        Raises:
            tf2_ros.LookupException: there is no such frame.
            tf2_ros.ExtrapolationException: the time is too old, or still to come.
        """
        self._clock.poll()
        if not isinstance(time, Time):
            time = Time.from_msg(time)
        deadline = self._clock.nanoseconds + (timeout.nanoseconds if timeout else 0)
        while True:
            stamp = time.nanoseconds or self._stamp(self._history[-1])
            try:
                pose = self._pose_at(target_frame, source_frame, stamp)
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
        """Whether `lookup_transform` succeeds."""
        try:
            self.lookup_transform(target_frame, source_frame, time, timeout)
        except tf2_ros.TransformException:
            return False
        return True

    def all_frames_as_string(self) -> str:
        names = self._cell.frame_names(self._history[-1])
        return "".join(f"Frame {name} exists.\n" for name in names)

    def _stamp(self, seen: Observation) -> int:
        return self._clock.stamp(seen.time)

    def _pose_at(self, target: str, source: str, stamp: int) -> Pose:
        """As in tf2, it is interpolated between two ticks, and a fixed one holds at any time."""
        latest_pose = self._pose(target, source, self._history[-1])
        latest = self._stamp(self._history[-1])
        if stamp == latest or self._cell.are_rigid(target, source):
            return latest_pose
        oldest = latest - self._cache_time
        if not oldest <= stamp <= latest:
            raise tf2_ros.ExtrapolationException(
                f"transforms are known from {oldest / SECOND} to {latest / SECOND} s, "
                f"and not at {stamp / SECOND} s"
            )
        index = bisect.bisect_left(self._history, stamp, key=self._stamp)
        after = self._history[index]
        end = self._pose(target, source, after)
        if index == 0:  # the arm stood still before the trial
            return end
        before = self._history[index - 1]
        start = self._pose(target, source, before)
        share = (stamp - self._stamp(before)) / (self._stamp(after) - self._stamp(before))
        step = start.inverse() @ end
        return start @ Pose.from_rotation_vector(
            share * step.position, share * step.rotation_vector
        )

    def _pose(self, target: str, source: str, seen: Observation) -> Pose:
        return self._frame(target, seen).inverse() @ self._frame(source, seen)

    def _frame(self, name: str, seen: Observation) -> Pose:
        pose = self._cell.frame(name, seen)
        if pose is not None:
            return pose
        if self._cell.is_ground_truth(name):
            self._warn(f"the frame {name} is ground truth; run with --ground-truth to have it")
        known = ", ".join(self._cell.frame_names(seen))
        raise tf2_ros.LookupException(f"there is no frame {name!r}; these exist: {known}")
