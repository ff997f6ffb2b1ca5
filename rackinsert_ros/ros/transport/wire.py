"""What only the four nodes say to each other. None of it is public.

On `FRAMES` a trial is an `Opening`, and then its frames in batches: waking two processes for each
frame would cost more than the physics. A message is JSON, a zero byte, and the frames' columns.
"""

import array
import json
import math
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from rackinsert_ros.frames import Ending, History, TrialInfo
from rackinsert_ros.replay.messages import Topic

FRAMES = Topic("internal/frames", "std_msgs/msg/UInt8MultiArray", depth=0)
# JSON with the `stamp_ns` of the tick at which the hosted controller failed, and a `message`.
CONTROLLER_ERROR = Topic("internal/controller_error", "std_msgs/msg/String")
# JSON: the hosted controller's inputs so far, as `results.json` has them.
CONTROLLER_INPUTS = Topic(
    "internal/controller_inputs", "std_msgs/msg/String", latched=True, depth=1
)


@dataclass(frozen=True)
class Opening:
    start_ns: int
    info: TrialInfo
    settings: dict[str, Any]  # `RunSettings`, as JSON


@dataclass(frozen=True)
class FrameBatch:
    """Consecutive frames. If a trial ends between ticks, the first may repeat the one before."""

    first_tick: int
    history: History
    ending: Ending | None  # of the last frame
    wall_ns: list[int]  # for each frame, the system's time when it was published
    wall_seconds: float  # since the run's first tick
    notes: dict[str, Any]  # top-level keys for `results.json`
    trial_notes: dict[str, Any]  # keys for the trial's entry there


def encode(item: Opening | FrameBatch) -> array.array:
    table = b""
    if isinstance(item, Opening):
        head = vars(item) | {"info": item.info.to_dict()}
    else:
        columns = item.history.columns
        layout = {name: (each.dtype.str, each.shape) for name, each in columns.items()}
        head = vars(item) | {"history": layout, "ending": item.ending and asdict(item.ending)}
        table = b"".join(column.tobytes() for column in columns.values())
    return array.array("B", json.dumps(head).encode() + b"\0" + table)


def decode(data: array.array) -> Opening | FrameBatch:
    text, _, table = bytes(data).partition(b"\0")
    head = json.loads(text)
    if "info" in head:
        return Opening(**head | {"info": TrialInfo.from_dict(head["info"])})
    columns = {}
    offset = 0
    for name, (dtype, shape) in head["history"].items():
        columns[name] = np.frombuffer(table, dtype, math.prod(shape), offset).reshape(shape)
        offset += columns[name].nbytes
    ending = head["ending"] and Ending(**head["ending"])
    return FrameBatch(**head | {"history": History(**columns), "ending": ending})
