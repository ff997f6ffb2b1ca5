"""A trial's ground truth: all that the evaluator and the recorder read."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from rackinsert_ros.contract import Command, Observation, Task, Truth
from rackinsert_ros.portable import portable
from rackinsert_ros.pose import Array, Pose

BENCHMARK_VERSION = 2
"""It rises whenever a seed's trial or its score changes. Results of two versions do not compare."""

Reason = Literal[
    "completed",
    "link_up",
    "damaged",
    "time_limit",
    "stopped",
    "controller_error",
    "diverged",
    "safety_stop",
]
FAULTS = ("controller_error", "diverged", "safety_stop")
TRUE_TIP, TRUE_MOUTH = "true_plug_tip", "true_socket_mouth"  # names in `Frame.readings`
TRUE_PLUGS, TRUE_GOALS, TRUE_CORD = "true_plugs", "true_goals", "true_cord"  # a job's, likewise
EFFECT_DAMAGE = "the effect "  # how the message begins when a user's effect ends a trial
ENDS = ("A", "B")  # the plugs of a job's cord


@dataclass(frozen=True, slots=True)
class Ending:
    """`stopped` is an ending from outside, such as a reset; `message` explains a fault."""

    reason: Reason
    message: str | None = None


@dataclass(frozen=True, slots=True, eq=False)
class Port:
    mouth: Pose
    bottom: Array


@dataclass(frozen=True, slots=True, eq=False)
class TrialInfo:
    """What stays the same through a trial."""

    index: int
    seed: int
    task: Task
    port: str
    other_ports: dict[str, Port]
    oriented: bool  # whether the scene says how the plug must be turned
    timestep: float
    draws: dict[str, float]
    scene_xml: str
    opening: list[list[float]] = field(default_factory=list)
    """In a user's scene, vectors from the port's axis to its walls, in the mouth's frame."""
    limits: dict[str, float] = field(default_factory=dict)
    """The loads that the connector takes and that break it."""
    scene_names: dict[str, Any] = field(default_factory=dict)
    """The scene's names for the joints, the plug's tip and the target, as a suite's `names`."""
    true_cameras: dict[str, dict[str, Any]] = field(default_factory=dict)
    """By name: each one's true `pose` in `tool0`, its `exposure` and its `noise`."""

    def to_dict(self) -> dict[str, Any]:
        """Plain values, for JSON."""
        others = {
            name: {"mouth": port.mouth.to_dict(), "bottom": port.bottom.tolist()}
            for name, port in self.other_ports.items()
        }
        values = {each.name: getattr(self, each.name) for each in fields(self)}
        return values | {"task": self.task.to_dict(), "other_ports": others}

    @classmethod
    def from_dict(cls, values: dict[str, Any]) -> "TrialInfo":
        others = {
            name: Port(Pose(**port["mouth"]), np.array(port["bottom"]))
            for name, port in values["other_ports"].items()
        }
        parsed: dict[str, Any] = {"task": Task.from_dict(values["task"]), "other_ports": others}
        return cls(**values | parsed)


@dataclass(slots=True, eq=False)  # not frozen, which would slow each tick down
class Frame:
    """One instant, and the control period that led to it. Tick 0 is the start.

    This is the one list of what a tick holds: the stored arrays, and what the nodes send each
    other, follow from it. A trial that ends between ticks repeats its last frame, with `ending`.
    """

    tick: int
    time: float
    joint_positions: Array
    joint_velocities: Array
    wrench: Array
    tcp_pose: Pose
    stage: str  # of the latest command that named one; empty until then
    command: Array  # the arm's joint targets as applied, after latency and limits
    ctrl: Array
    qpos: Array
    tip: Pose
    mouth: Pose
    bottom: Array
    forces: Array  # wrist force less the tool's weight, in N, at each physics step of the period
    touched: bool  # the plug touched a fixture during the period
    off_limits: bool  # the arm or gripper did
    compute_time: float  # wall seconds that the controller took
    readings: dict[str, Array]  # of the further sensors
    effects: dict[str, float]  # what the effects report of the period
    request: Command | None  # the checked command that answered the frame before this one
    ending: Ending | None = None

    @property
    def target(self) -> Port:
        return Port(self.mouth, self.bottom)

    @property
    def observation(self) -> Observation:
        """What the sensors read, in arrays that nothing else holds."""
        readings = {name: values.copy() for name, values in self.readings.items()}
        return Observation(
            self.time,
            self.joint_positions.copy(),
            self.joint_velocities.copy(),
            self.wrench.copy(),
            Pose(self.tcp_pose.position, self.tcp_pose.quaternion),
            truth=truth_in(readings),
            readings=readings,
        )


@portable
def time_of(tick: int, period: float) -> float:
    """In seconds, rounded to whole nanoseconds."""
    return round(tick * period * 1e9) / 1e9


def truth_in(readings: Mapping[str, Array]) -> Truth | None:
    """The ground truth, if it is among a tick's readings."""
    if TRUE_TIP not in readings:
        return None
    tip = Pose.from_numbers(readings[TRUE_TIP])
    mouth = Pose.from_numbers(readings[TRUE_MOUTH])
    if TRUE_PLUGS not in readings:
        return Truth(tip, mouth)
    plugs = dict(zip(ENDS, _poses_in(readings[TRUE_PLUGS]), strict=True))
    cord = np.reshape(readings[TRUE_CORD], (-1, 3)).copy()
    return Truth(tip, mouth, plugs, _poses_in(readings[TRUE_GOALS]), cord)


def _poses_in(numbers: Array) -> tuple[Pose, ...]:
    """Seven numbers each. Zeros fill up a reading, so that every trial's has one length."""
    rows = np.reshape(numbers, (-1, 7))
    return tuple(map(Pose.from_numbers, rows[rows.any(axis=1)]))


def goal_report(index: int) -> str:
    """The name in `Frame.effects` that says whether this one of a job's `Task.goals` holds."""
    return f"goal_{index}"


REQUESTED, LOG = "requested", "log"
_GROUPS = ("readings", "effects")  # each entry is a column, called GROUP/NAME
_POSES = tuple(each.name for each in fields(Frame) if each.type is Pose)
_PLAIN = tuple(
    each.name
    for each in fields(Frame)
    if each.name not in ("tick", "request", "ending", *_GROUPS, *_POSES)
)
_COLUMNS = (*_PLAIN, *_POSES, *_GROUPS, REQUESTED, LOG)  # their names or groups, in their order
_REQUESTED = tuple(each.name for each in fields(Command) if each.name not in ("stage", "log"))


class History:
    """Each field of `Frame` as an attribute. A pose is seven numbers: position, quaternion.

    A frame's request is in the columns `requested/FIELD` and `log/NAME`, which are NaN where it
    had none.
    """

    def __init__(self, **columns: Any) -> None:
        vars(self).update(columns)

    if TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any: ...

    @property
    def columns(self) -> dict[str, Any]:
        """Every array, by name."""
        return vars(self)

    @staticmethod
    def is_column(name: str) -> bool:
        """Whether frames can give a column of this name."""
        return name.partition("/")[0] in _COLUMNS

    def group(self, name: str) -> dict[str, Array]:
        """The columns that are called `name/KEY`, by their keys."""
        prefix = f"{name}/"
        return {
            key.removeprefix(prefix): column
            for key, column in self.columns.items()
            if key.startswith(prefix)
        }

    @classmethod
    def of(cls, frames: Sequence[Frame]) -> "History":
        columns = {name: np.array([getattr(frame, name) for frame in frames]) for name in _PLAIN}
        for name in _POSES:
            poses = [getattr(frame, name) for frame in frames]
            positions, quaternions = [p.position for p in poses], [p.quaternion for p in poses]
            columns[name] = np.hstack((positions, quaternions))
        for name in _GROUPS:
            columns |= _sparse_columns(name, [getattr(frame, name) for frame in frames])
        requests = [frame.request or Command() for frame in frames]
        columns |= _sparse_columns(REQUESTED, [_given_fields(each) for each in requests])
        columns |= _sparse_columns(LOG, [each.log or {} for each in requests])
        return cls(**columns)

    @classmethod
    def joined(cls, parts: Sequence["History"]) -> "History":
        """What `of` gives for all the parts' frames, one part after the other."""
        names = dict.fromkeys(name for part in parts for name in part.columns)
        columns = {}
        for name in sorted(names, key=_place_of):
            blocks = [part.columns.get(name) for part in parts]
            columns[name] = _stacked(blocks, [len(part.time) for part in parts])
        return cls(**columns)

    def requests(self) -> list[Command | None]:
        """The command that led to each row. The first row has none."""
        requested, logs = self.group(REQUESTED), self.group(LOG)
        commands: list[Command | None] = []
        for row, stage in enumerate(self.stage.tolist()):
            numbers = {
                name: column[row][~np.isnan(column[row])] for name, column in requested.items()
            }
            given: dict[str, Any] = {name: each for name, each in numbers.items() if each.size}
            if "tcp_pose" in given:
                given["tcp_pose"] = Pose.from_numbers(given["tcp_pose"])
            if "gripper" in given:
                given["gripper"] = bool(given["gripper"][0])
            if "gripper_opening" in given:
                given["gripper_opening"] = float(given["gripper_opening"][0])
            log = {name: column[row] for name, column in logs.items()}
            commands.append(Command(stage=stage or None, log=log, **given) if given else None)
        return commands

    def frames(self, ticks: Sequence[int], endings: Sequence[Ending | None]) -> list[Frame]:
        """The inverse of `of`, given what the columns leave out."""
        values: dict[str, Sequence[Any]] = {"tick": ticks, "ending": endings}
        values["request"] = self.requests()
        for name in _PLAIN:
            column = self.columns[name]
            values[name] = column.tolist() if column.ndim == 1 else column
        for name in _POSES:
            values[name] = [Pose.from_numbers(row) for row in self.columns[name]]
        for name in _GROUPS:
            group = self.group(name).items()
            values[name] = [{key: rows[row] for key, rows in group} for row in range(len(ticks))]
        return [
            Frame(**{name: rows[row] for name, rows in values.items()}) for row in range(len(ticks))
        ]


def _given_fields(command: Command) -> dict[str, Any]:
    given = {name: getattr(command, name) for name in _REQUESTED}
    if command.tcp_pose is not None:
        given["tcp_pose"] = command.tcp_pose.to_numbers()
    return {name: value for name, value in given.items() if value is not None}


def _sparse_columns(group: str, rows: Sequence[Mapping[str, Any]]) -> dict[str, Array]:
    """A column for each name in any row, with NaN where a row lacks it or has fewer values."""
    columns = {}
    for name in dict.fromkeys(name for row in rows for name in row):
        present = [index for index, row in enumerate(rows) if name in row]
        values = [rows[index][name] for index in present]
        try:
            table = np.array(values, dtype=float)
        except ValueError:  # they differ in length
            table = np.full((len(values), max(map(np.size, values))), np.nan)
            for padded, value in zip(table, values, strict=True):
                padded[: np.size(value)] = value
        column = np.full((len(rows), *table.shape[1:]), np.nan)
        column[present] = table
        columns[f"{group}/{name}"] = column
    return columns


def _place_of(column: str) -> int:
    return _COLUMNS.index(column.partition("/")[0])


def _stacked(blocks: Sequence[Array | None], lengths: Sequence[int]) -> Array:
    """One column, with NaN where a block is missing or has fewer values in a row."""
    present = [block for block in blocks if block is not None]
    shapes = {block.shape[1:] for block in present}
    if len(shapes) == 1 and len(present) == len(blocks):
        return np.concatenate(present)
    column = np.full((sum(lengths), max(map(math.prod, shapes))), np.nan)
    first = 0
    for block, length in zip(blocks, lengths, strict=True):
        if block is not None:
            width = math.prod(block.shape[1:])
            column[first : first + length, :width] = block.reshape(length, width)
        first += length
    return column[:, 0] if shapes == {()} else column


@dataclass(frozen=True, eq=False)
class TrialRecord:
    """A trial, whole: enough to score it by any profile, and to show it."""

    info: TrialInfo
    history: History
    ending: Ending


class FrameLog:
    """Collects one trial's frames."""

    def __init__(self, info: TrialInfo) -> None:
        self.info = info
        self.frames: list[Frame] = []

    def add(self, frame: Frame) -> None:
        """A frame replaces an earlier one of the same tick."""
        if frame.tick > len(self.frames):
            raise ValueError(f"frame {len(self.frames)} of trial {self.info.index} was lost")
        self.frames[frame.tick : frame.tick + 1] = [frame]

    @classmethod
    def of(cls, record: TrialRecord) -> "FrameLog":
        """The inverse of `record`."""
        log = cls(record.info)
        count = len(record.history.time)
        log.frames = record.history.frames(range(count), [None] * (count - 1) + [record.ending])
        return log

    def record(self) -> TrialRecord:
        """The trial so far; one that has not ended counts as stopped here."""
        ending = self.frames[-1].ending or Ending("stopped")
        return TrialRecord(self.info, History.of(self.frames), ending)
