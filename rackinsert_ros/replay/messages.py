"""The public topics, and how a trial becomes their messages, live and in a bag alike.

Nothing here imports ROS: the message classes are passed in, from rclpy or from rosbags.
"""

import functools
import json
import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from rackinsert_ros.contract import Task
from rackinsert_ros.frames import Frame, TrialInfo
from rackinsert_ros.pose import Array, Pose

WORLD, TOOL = "world", "tool0"
SECOND = 1_000_000_000
FIRST_START_NS = SECOND  # not 0, so that a command without a stamp echoes no tick

Message = Any


@dataclass(frozen=True, eq=False)
class Topic:
    """`name` is relative. The history is keep-last with `depth`, or keep-all if that is 0."""

    name: str
    type: str
    latched: bool = False  # transient-local
    reliable: bool = True
    depth: int = 1000


def _latched(name: str, message_type: str) -> Topic:
    return Topic(name, message_type, latched=True, depth=1)


_STRING, _POSE = "std_msgs/msg/String", "geometry_msgs/msg/PoseStamped"
CLOCK = Topic("clock", "rosgraph_msgs/msg/Clock", reliable=False, depth=1)
TASK = _latched("task", _STRING)
SOCKET_POSE = _latched("task/socket_pose", _POSE)
JOINT_STATES = Topic("joint_states", "sensor_msgs/msg/JointState")
WRENCH = Topic("wrench", "geometry_msgs/msg/WrenchStamped")
TCP_POSE = Topic("tcp_pose", _POSE)
PLUG_TIP = Topic("sites/plug_tip", _POSE)
SOCKET_MOUTH = Topic("sites/socket_mouth", _POSE)
SOCKET_BOTTOM = Topic("sites/socket_bottom", _POSE)
JOINT_COMMAND = Topic("joint_command", JOINT_STATES.type)
TCP_COMMAND = Topic("tcp_command", "geometry_msgs/msg/TransformStamped")
SCORE = _latched("score", _STRING)
FINISHED = _latched("finished", "std_msgs/msg/Empty")
ROBOT_DESCRIPTION = _latched("robot_description", _STRING)
MARKERS = _latched("scene/markers", "visualization_msgs/msg/MarkerArray")
TF = Topic("tf", "tf2_msgs/msg/TFMessage")
TF_STATIC = _latched("tf_static", TF.type)

SITES = (PLUG_TIP, SOCKET_MOUTH, SOCKET_BOTTOM)
TICK_TOPICS = (*SITES, WRENCH, TCP_POSE, JOINT_STATES)  # in the order of publishing


def tick_stamp(start_ns: int, frame: Frame) -> int:
    return start_ns + round(frame.observation.time * SECOND)


def tick_numbers(topic: Topic, frame: Frame) -> tuple[Array, Array]:
    """What a frame says on one of `TICK_TOPICS`, in the order of the message's fields."""
    seen, target = frame.observation, frame.target
    if topic is JOINT_STATES:
        return seen.joint_positions, seen.joint_velocities
    if topic is WRENCH:
        return seen.wrench[:3], seen.wrench[3:]
    if topic is SOCKET_BOTTOM:
        return target.bottom, target.mouth.quaternion
    pose = seen.tcp_pose if topic is TCP_POSE else frame.tip if topic is PLUG_TIP else target.mouth
    return pose.position, pose.quaternion


def next_start(start_ns: int, task: Task) -> int:
    """A whole second that no tick of this trial can reach, however early it ends.

    So a controller can tell a new trial's tick, even if that overtakes its `task`.
    """
    return start_ns + (math.ceil(task.time_limit + task.control_period)) * SECOND


def nanoseconds(stamp: Message) -> int:
    return stamp.sec * SECOND + stamp.nanosec


class Messages:
    """Builds messages. Every field is given by keyword, which suits both libraries.

    `find_class` takes a name such as `std_msgs/msg/String`. `numbers` makes the value of a
    `float64[]` field. For rosbags: `Messages(typestore.types.__getitem__)`.
    """

    def __init__(
        self, find_class: Callable[[str], Any], numbers: Callable[[Array], Any] = np.asarray
    ) -> None:
        self.find_class = functools.cache(find_class)
        self._numbers = numbers

    def new(self, message_type: str, /, **fields: Any) -> Message:
        return self.find_class(message_type)(**fields)

    def time(self, stamp_ns: int) -> Message:
        sec, nanosec = divmod(stamp_ns, SECOND)
        return self.new("builtin_interfaces/msg/Time", sec=sec, nanosec=nanosec)

    def header(self, stamp_ns: int, frame_id: str = WORLD) -> Message:
        return self.new("std_msgs/msg/Header", stamp=self.time(stamp_ns), frame_id=frame_id)

    def vector(self, values: Array, message_type: str = "geometry_msgs/msg/Vector3") -> Message:
        x, y, z = values.tolist()
        return self.new(message_type, x=x, y=y, z=z)

    def quaternion(self, values: Array) -> Message:
        x, y, z, w = values.tolist()
        return self.new("geometry_msgs/msg/Quaternion", x=x, y=y, z=z, w=w)

    def pose(self, pose: Pose) -> Message:
        return self.new(
            "geometry_msgs/msg/Pose",
            position=self.vector(pose.position, "geometry_msgs/msg/Point"),
            orientation=self.quaternion(pose.quaternion),
        )

    def pose_stamped(self, stamp_ns: int, pose: Pose) -> Message:
        return self.new(_POSE, header=self.header(stamp_ns), pose=self.pose(pose))

    def transform(self, stamp_ns: int, pose: Pose, child: str, parent: str = WORLD) -> Message:
        """Also a `tcp_command`, with the stage as `child`."""
        transform = self.new(
            "geometry_msgs/msg/Transform",
            translation=self.vector(pose.position),
            rotation=self.quaternion(pose.quaternion),
        )
        header = self.header(stamp_ns, parent)
        return self.new(TCP_COMMAND.type, header=header, child_frame_id=child, transform=transform)

    def joint_state(
        self,
        stamp_ns: int,
        names: Sequence[str],
        positions: Array,
        velocities: Array | None = None,
        frame_id: str = "",
    ) -> Message:
        """Also a `joint_command`, with the stage as `frame_id`."""
        nothing = np.empty(0)
        return self.new(
            JOINT_STATES.type,
            header=self.header(stamp_ns, frame_id),
            name=list(names),
            position=self._numbers(positions),
            velocity=self._numbers(nothing if velocities is None else velocities),
            effort=self._numbers(nothing),
        )

    def json(self, values: dict[str, Any]) -> Message:
        return self.new(_STRING, data=json.dumps(values))

    def clock(self, stamp_ns: int) -> Message:
        return self.new(CLOCK.type, clock=self.time(stamp_ns))

    def briefing(self, info: TrialInfo, start_ns: int) -> dict[Topic, Message]:
        """What is published once, before a trial's first tick."""
        sec, nanosec = divmod(start_ns, SECOND)
        task = {"trial": info.index, "start_stamp": {"sec": sec, "nanosec": nanosec}}
        return {
            SOCKET_POSE: self.pose_stamped(start_ns, info.task.socket_pose),
            TASK: self.json(task | info.task.to_dict()),
        }

    def tick(self, topic: Topic, info: TrialInfo, frame: Frame, stamp_ns: int) -> Message:
        """A frame's message on one of `TICK_TOPICS`."""
        first, second = tick_numbers(topic, frame)
        if topic is JOINT_STATES:
            return self.joint_state(stamp_ns, info.task.joint_names, first, second)
        if topic is WRENCH:
            force, torque = self.vector(first), self.vector(second)
            wrench = self.new("geometry_msgs/msg/Wrench", force=force, torque=torque)
            return self.new(WRENCH.type, header=self.header(stamp_ns, TOOL), wrench=wrench)
        return self.pose_stamped(stamp_ns, Pose(first, second))

    def trial(
        self,
        info: TrialInfo,
        frames: Iterable[Frame],
        result: Callable[[], dict[str, Any]],
        start_ns: int,
    ) -> Iterator[tuple[Topic, int, Message]]:
        """A trial's messages with their stamps, in order, but for those that RViz draws.

        `joint_command` holds the targets as they were applied, whichever topic asked for them.
        """
        stamp = start_ns
        for topic, message in self.briefing(info, start_ns).items():
            yield topic, stamp, message
        for frame in frames:
            if frame.tick:
                names = info.task.joint_names
                command = self.joint_state(stamp, names, frame.command, frame_id=frame.stage)
                yield JOINT_COMMAND, stamp, command
            stamp = tick_stamp(start_ns, frame)
            yield CLOCK, stamp, self.clock(stamp)
            for topic in TICK_TOPICS:
                yield topic, stamp, self.tick(topic, info, frame, stamp)
            if frame.ending:
                yield SCORE, stamp, self.json(result())
