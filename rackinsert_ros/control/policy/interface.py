"""All that lies between a policy and a trial: observations out, and commands in.

The environment, the controller and the demonstrations share it, so they cannot disagree.
"""

import math
from collections import deque
from collections.abc import Collection
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from pydantic import Field, model_validator

from rackinsert_ros.config import Config
from rackinsert_ros.contract import Command, Observation, Task
from rackinsert_ros.control.plug_frame import PlugFrame
from rackinsert_ros.control.policy.actions import (
    ACTION_NAMES,
    MOVE,
    SPEED,
    apply_action,
    nearest_action,
)
from rackinsert_ros.control.policy.state import StateReader
from rackinsert_ros.errors import InputError, suggest
from rackinsert_ros.vectors import subtract

PolicyObservation = NDArray[np.float32] | dict[str, NDArray[Any]]

MAX_DEPTH = 1.0  # m, that reads as 1 in a depth image
_APPROACH_STIFFNESS = (8000.0, 8000.0, 8000.0, 400.0, 400.0, 100.0)
_SETTLE_TIME = 0.3  # s, after the approach
# Where no latch ends the trial, a tip counts as seated once it rests this near the bottom.
_SEATED_DISTANCE, _REST_TRAVEL, _REST_TIME = 0.003, 0.0002, 0.5  # m, m and s


class PolicyOptions(Config):
    """The keywords of `RackInsert-v1` that belong to the policy, and not to the trial."""

    action_repeat: int = Field(default=1, ge=1, le=1000)
    impedance: Literal["variable", "fixed"] = "variable"
    start: Literal["far", "near"] = "far"
    near_distance: float = Field(default=0.01, ge=0, le=1)
    cameras: tuple[str, ...] | None = None  # by default, all that the suite has

    @model_validator(mode="after")
    def _distance_has_a_start(self) -> Self:
        given = self.model_fields_set
        if "near_distance" in given and "start" not in given:
            raise ValueError("near_distance counts only in a near start; give start=near too")
        return self

    @property
    def action_size(self) -> int:
        return len(ACTION_NAMES) if self.impedance == "variable" else MOVE.stop

    def cameras_in(self, task: Task) -> tuple[str, ...]:
        """The names of those that the policy sees. Raises `InputError` if the task lacks one."""
        return self.cameras_among(task.cameras)

    def cameras_among(self, names: Collection[str]) -> tuple[str, ...]:
        """Likewise, given the `names` of a suite's cameras."""
        for name in self.cameras or ():
            if name not in names:
                hint = suggest(name, names) if names else "use a suite such as vision"
                raise InputError(
                    f"the policy sees image_{name}, but the camera {name!r} is not in the suite; "
                    f"{hint}"
                )
        return tuple(names) if self.cameras is None else self.cameras


class PolicyInterface:
    """For one trial. At each tick: `sense`; if `needs_action`, `set_action`; and then `command`.

    Making it senses the first observation, whose wrench is taken as zero from then on.
    """

    def __init__(self, task: Task, options: PolicyOptions, first: Observation) -> None:
        self._task, self._options = task, options
        self._cameras = options.cameras_in(task)
        self._state = StateReader(task)
        self.plug = PlugFrame(task, first)
        self.plug.tare([first])
        self._action = [0.0] * len(ACTION_NAMES)
        self._depths: deque[float] = deque(maxlen=self._ticks(_REST_TIME) + 1)
        self._approach_ticks = self._travel_ticks = 0
        if options.start == "near":
            times = np.abs(self._way_to_near_start()) / SPEED
            self._travel_ticks = self._ticks(times.max())
            self._approach_ticks = self._travel_ticks + self._ticks(_SETTLE_TIME)
        self._action_due = self._approach_ticks
        self.sense(first)

    def sense(self, observation: Observation) -> None:
        self._observation = observation
        self._tick = round(observation.time / self._task.control_period)
        self.plug.feel(observation)
        self._depths.append(self.plug.tip[2])

    @property
    def needs_action(self) -> bool:
        """False during the approach to a near start, and while an action is repeated."""
        return self._tick >= self._action_due

    def observe(self) -> PolicyObservation:
        """What the policy sees of the latest tick, in new arrays."""
        observation = self._observation
        state = self._state.read(self.plug, observation)
        if not self._cameras:
            return state
        seen: dict[str, NDArray[Any]] = {"state": state}
        for name in self._cameras:
            seen[f"image_{name}"] = observation.images[name].copy()
            if self._task.cameras[name].depth:
                seen[f"depth_{name}"] = (observation.depths[name] / MAX_DEPTH).clip(0, 1)
        return seen

    def set_action(self, action: ArrayLike) -> None:
        """Values are rounded to `float32` and clipped. Raises `ValueError` for a bad action."""
        size = self._options.action_size
        try:
            values = np.asarray(action, dtype=float)
        except (TypeError, ValueError):
            values = np.empty(0)
        if values.shape != (size,) or not np.isfinite(values).all():
            raise ValueError(f"an action is {size} finite numbers, not {action!r:.200}")
        self._action[:size] = values.clip(-1, 1).astype(np.float32).tolist()
        self._action_due = self._tick + self._options.action_repeat

    def command(self) -> Command:
        """For the next control period."""
        period = self._task.control_period
        if self._tick < self._approach_ticks:
            seconds = max(self._travel_ticks - self._tick, 1) * period
            way = self._way_to_near_start()
            action = nearest_action(way, seconds, _APPROACH_STIFFNESS, (0.0,) * 6)
            return apply_action(self.plug, action, period, "APPROACH")
        stage = "SUCCESS" if self._rests_at_bottom() else "POLICY"
        return apply_action(self.plug, self._action, period, stage)

    def _way_to_near_start(self) -> tuple[float, ...]:
        shift = subtract((0, 0, -self._options.near_distance), self.plug.position)
        return shift + subtract((0, 0, 0), self.plug.turn)

    def _rests_at_bottom(self) -> bool:
        """Never on the rack, where the latch ends the trial."""
        if self._task.mating_force is not None:
            return False
        least, most = min(self._depths), max(self._depths)
        return least > self._task.socket_depth - _SEATED_DISTANCE and most - least < _REST_TRAVEL

    def _ticks(self, duration: float) -> int:
        return math.ceil(duration / self._task.control_period - 1e-9)
