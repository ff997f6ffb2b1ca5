"""What only the four nodes say to each other. None of it is public.

On `FRAMES` a trial is an `Opening`, and then its frames in batches: waking two processes for each
frame would cost more than the physics. A message is JSON, a zero byte, and a table of doubles.
"""

import array
import json
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from rackinsert_ros.contract import Observation
from rackinsert_ros.frames import Ending, Frame, Port, TrialInfo
from rackinsert_ros.pose import Array, Pose
from rackinsert_ros.replay.messages import Topic

FRAMES = Topic("internal/frames", "std_msgs/msg/UInt8MultiArray", depth=0)
# JSON with the `stamp_ns` of the tick at which the hosted controller failed, and a `message`.
CONTROLLER_ERROR = Topic("internal/controller_error", "std_msgs/msg/String")


@dataclass(frozen=True)
class Opening:
    start_ns: int
    info: TrialInfo
    settings: dict[str, Any]  # `RunSettings`, as JSON


@dataclass(frozen=True)
class Batch:
    frames: list[Frame]
    wall_ns: list[int]  # for each frame, the system's time when it was published
    wall_seconds: float  # since the run's first tick
    notes: dict[str, Any]  # top-level keys for `results.json`


def encode(item: Opening | Batch) -> array.array:
    table = b""
    if isinstance(item, Opening):
        head = vars(item) | {"info": item.info.to_dict()}
    else:
        head = vars(item) | {"frames": [_plain(frame) for frame in item.frames]}
        head["widths"] = [len(part) for part in _arrays(item.frames[0])]
        table = np.concatenate([part for frame in item.frames for part in _arrays(frame)]).tobytes()
    return array.array("B", json.dumps(head).encode() + b"\0" + table)


def decode(data: array.array) -> Opening | Batch:
    text, _, table = bytes(data).partition(b"\0")
    head = json.loads(text)
    if "info" in head:
        return Opening(**head | {"info": TrialInfo.from_dict(head["info"])})
    rows = np.frombuffer(table).reshape(len(head["frames"]), -1)
    columns = np.split(rows, np.cumsum(head.pop("widths"))[:-1], axis=1)
    frames = [_frame(*parts) for parts in zip(head["frames"], *columns, strict=True)]
    return Batch(**head | {"frames": frames})


def _plain(frame: Frame) -> list[Any]:
    flags = bool(frame.touched), bool(frame.off_limits)
    ending = frame.ending and asdict(frame.ending)
    return [frame.tick, frame.observation.time, frame.stage, *flags, frame.compute_time, ending]


def _arrays(frame: Frame) -> tuple[Array, ...]:
    seen, mouth = frame.observation, frame.target.mouth
    return (
        *(seen.joint_positions, seen.joint_velocities, seen.wrench),
        *(frame.command, frame.ctrl, frame.qpos, frame.target.bottom, frame.forces),
        *(seen.tcp_pose.position, seen.tcp_pose.quaternion),
        *(frame.tip.position, frame.tip.quaternion, mouth.position, mouth.quaternion),
    )


def _frame(plain: list[Any], *arrays: Array) -> Frame:
    tick, time, stage, touched, off_limits, compute_time, ending = plain
    positions, velocities, wrench, command, ctrl, qpos, bottom, forces, *poses = arrays
    tcp, tip, mouth = map(Pose, poses[::2], poses[1::2])
    return Frame(
        tick=tick,
        observation=Observation(time, positions, velocities, wrench, tcp),
        stage=stage,
        command=command,
        ctrl=ctrl,
        qpos=qpos,
        tip=tip,
        target=Port(mouth, bottom),
        forces=forces,
        touched=touched,
        off_limits=off_limits,
        compute_time=compute_time,
        ending=ending and Ending(**ending),
    )
