"""Reads a bag once, into the arm's joints and its wrench over time."""

import itertools
from collections.abc import Callable, Iterator
from typing import BinaryIO

import numpy as np

from rackinsert_ros.errors import InputError
from rackinsert_ros.importing.bag import Bag, Message
from rackinsert_ros.importing.clock import Clock
from rackinsert_ros.importing.decoding import (
    Alike,
    Layout,
    decode,
    joint_state_layout,
    wrench_layout,
)
from rackinsert_ros.importing.series import Series
from rackinsert_ros.importing.topics import JointSource, corrupt_message
from rackinsert_ros.importing.wiring import Wiring
from rackinsert_ros.pose import Array
from rackinsert_ros.replay.cdr import SECOND
from rackinsert_ros.robot.hardware.wrench_frames import WrenchFrames

_BLOCK = 4096  # messages that are decoded together


class Recording:
    """Making one reads the bag.

    Args:
        bag: an open one.
        wiring: the robot config's.
        source: where the bag has the joints.
        wrench_topic: where it has the wrench, if it has.
        new_file: makes an empty file, in which a signal is kept.

    Attributes:
        joints: the positions and then the velocities, in the model's order and units, and last
            the seconds from the bag's start. A velocity that the bag lacks is NaN.
        wrench: the force and the torque in and about `tool0`, with the sensor's bias.
        clock: of both.

    Raises:
        InputError: a message is corrupt, or the wrench is in a frame that the config lacks.
    """

    def __init__(
        self,
        bag: Bag,
        wiring: Wiring,
        source: JointSource,
        wrench_topic: str | None,
        new_file: Callable[[], BinaryIO],
    ) -> None:
        self._bag = bag
        self._wiring = wiring
        self._names = [source.prefix + name for name in wiring.joints]
        frames = wiring.wrench_frames or {}
        prefixed = {source.prefix + name: pose for name, pose in frames.items()}
        self._frames = WrenchFrames(prefixed | frames, str(wrench_topic))
        self._positions = np.full(len(self._names), np.nan)  # the latest
        self.joints = Series(new_file(), 2 * len(self._names) + 1)
        self.wrench = Series(new_file(), 6)
        self.clock = Clock()

        messages = bag.messages([source.topic, wrench_topic or source.topic])
        while block := list(itertools.islice(messages, _BLOCK)):
            self._add_joints([each for each in block if each[0] == source.topic])
            self._add_wrenches([each for each in block if each[0] == wrench_topic])
        if not self.joints:
            raise InputError(
                f"{source.topic} in {bag.path} never has a finite position of every joint; "
                "record while the driver is connected to the arm"
            )

    def _decoded(
        self, messages: list[Message], layout_of: Callable[[bytes], Layout]
    ) -> Iterator[Alike]:
        try:
            yield from decode([data for _, _, data in messages], layout_of)
        except ValueError as error:
            raise corrupt_message(self._bag, messages[0][0], error) from error

    def _add_joints(self, messages: list[Message]) -> None:
        count = len(self._names)
        stamps = np.zeros(len(messages), np.int64)
        values = np.full((len(messages), 2 * count), np.nan)
        for alike in self._decoded(messages, joint_state_layout):
            stamps[alike.rows] = alike.stamps
            columns = {name: column for column, name in enumerate(alike.layout.names)}
            for first, field in zip((0, count), alike.fields, strict=True):
                for joint, name in enumerate(self._names):
                    if name in columns and columns[name] < field.shape[1]:  # a field may be empty
                        values[alike.rows, first + joint] = field[:, columns[name]]
        values[~np.isfinite(values)] = np.nan

        is_of_arm = ~np.isnan(values[:, :count]).all(axis=1)
        values[:, :count] = self._with_latest_positions(values[:, :count])
        kept = is_of_arm & ~np.isnan(values[:, :count]).any(axis=1)
        if kept.any():
            recorded = _recorded(messages)[kept]
            times = self.clock.advance(stamps[kept], recorded)
            joints = self._wiring.calibrated_joints(values[kept])
            in_bag = (recorded - self._bag.start) / SECOND
            self.joints.append(times, np.column_stack((joints, in_bag)))

    def _with_latest_positions(self, positions: Array) -> Array:
        """A joint that a message leaves out is where the last one that had it said."""
        rows = np.vstack((self._positions, positions))
        numbers = np.arange(len(rows))[:, np.newaxis]
        latest = np.maximum.accumulate(np.where(np.isnan(rows), 0, numbers))
        rows = np.take_along_axis(rows, latest, axis=0)
        self._positions = rows[-1]
        return rows[1:]

    def _add_wrenches(self, messages: list[Message]) -> None:
        if not messages or not self.clock.has_started:
            return
        stamps = np.zeros(len(messages), np.int64)
        raw = np.zeros((len(messages), 6))
        for alike in self._decoded(messages, wrench_layout):
            stamps[alike.rows] = alike.stamps
            wrenches = alike.fields[0]
            is_finite = np.isfinite(wrenches).all(axis=1)
            raw[alike.rows] = np.nan
            frame = alike.layout.cursor.frame
            raw[alike.rows[is_finite]] = self._at_flange(wrenches[is_finite], frame)
        kept = ~np.isnan(raw).any(axis=1)
        times = self.clock.place(stamps[kept], _recorded(messages)[kept])
        self.wrench.append(times, self._wiring.calibrated_wrench(raw[kept]))

    def _at_flange(self, wrenches: Array, frame: str) -> Array:
        try:
            return self._frames.at_flange(wrenches.T, frame).T
        except InputError as error:
            if self._wiring.wrench_frames is not None:
                raise
            raise InputError(
                f"{error}. Only a device of the type ros has that key, so extend ur5e_ros"
            ) from None


def _recorded(messages: list[Message]) -> np.ndarray:
    return np.array([recorded for _, recorded, _ in messages], np.int64)
