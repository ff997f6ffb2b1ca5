"""Turns the model's state, or a device's raw values, into readings. All sensors are one vector."""

import math
from collections import deque
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import mujoco
import numpy as np
from numpy.typing import ArrayLike

from rackinsert_ros.errors import InputError, suggest
from rackinsert_ros.pose import Array
from rackinsert_ros.robot.config import RobotConfig
from rackinsert_ros.robot.errors import SafetyError
from rackinsert_ros.robot.names import QVEL, look_up, sensor_sources
from rackinsert_ros.robot.noise import noise_stream
from rackinsert_ros.vectors import clip

_CLOCK_ERROR = 1e-9  # what summing time steps may lose


@dataclass(slots=True, eq=False)
class Reading:
    """All sensors at one instant. `reading[name]` is one sensor's values, as an array."""

    time: float
    values: Array
    """In the config's order."""
    slices: Mapping[str, slice] = field(repr=False)

    def __getitem__(self, name: str) -> Array:
        if name not in self.slices:
            raise KeyError(f"no sensor {name!r}; {suggest(name, self.slices)}")
        return self.values[self.slices[name]]


def check_force(name: str, values: Array, limit: float) -> None:
    """Raise `SafetyError` if the norm of the sensor's first three `values` is over `limit`."""
    force = math.hypot(*values[:3].tolist())
    if force > limit:
        raise SafetyError(
            f"{name!r} reads a force of {force:.1f} N, over its force_limit of {limit:g} N"
        )


class Sensors:
    def __init__(
        self,
        config: RobotConfig,
        model: mujoco.MjModel,
        data: mujoco.MjData,
        signals: Mapping[str, Array],
        noise_scale: float,
    ) -> None:
        self._model, self._data = model, data
        self._entries = config.sensors
        self._arrays = (data.qpos, data.qvel, data.sensordata, *signals.values())
        known = sensor_sources(model, signals)
        self.sources = {
            entry.name: look_up(entry.name, known, "sensor or joint", key)
            for key, entry in self._entries.items()
        }
        starts = np.cumsum([0, *map(len, self._arrays)])
        self._index: list[int] = []
        self.slices: dict[str, slice] = {}
        for name, ((array, start, size), _) in self.sources.items():
            self.slices[name] = slice(len(self._index), len(self._index) + size)
            self._index += range(starts[array] + start, starts[array] + start + size)

        ranges = np.reshape(self._spread("range", ((-math.inf, math.inf),)), (-1, 2))
        self._low, self._high = ranges.T.tolist()
        self._bounded = bool(np.isfinite(ranges).any())
        self._scale = np.array(self._spread("scale"))
        self._offset = np.array(self._spread("offset"))
        self._bias = np.zeros_like(self._offset)
        self._tare = np.zeros_like(self._offset)
        self._noise_sizes = noise_scale * np.array(self._spread("noise"))
        self._distributions = self._spread("distribution")
        delays = np.array(self._spread("delay"))
        self._delays = [(delay, delays == delay) for delay in np.unique(delays[delays > 0])]
        self._past: deque[tuple[float, Array]] = deque()
        self._force_limits = [
            (entry.name, self.slices[entry.name], entry.force_limit)
            for entry in self._entries.values()
            if entry.force_limit
        ]

    def _spread(self, setting: str, default: tuple[Any, ...] = ()) -> list[Any]:
        """A setting of every sensor, repeated for each of the sensor's values."""
        spread: list[Any] = []
        for key, entry in self._entries.items():
            given = getattr(entry, setting)
            values = (given or default) if isinstance(given, tuple) else (given,)
            size = self.sources[entry.name].read.size
            if len(values) not in (1, size):
                raise InputError(
                    f"robot config: {key}.{setting}: has {len(values)} entries, but "
                    f"{entry.name!r} reads {size}; give one for all, or one each"
                )
            spread += values * (size // len(values))
        return spread

    def seed(self, rng: np.random.Generator) -> None:
        self._noise = noise_stream(rng, self._noise_sizes, self._distributions)

    def forget(self) -> None:
        self._past.clear()

    def in_model(self) -> Array:
        values: list[float] = []
        for array in self._arrays:
            values += array.tolist()
        return np.array([values[index] for index in self._index], float)

    def simulate(self, time: float) -> Array:
        """The model's values: delayed, clamped, and then with noise."""
        values = self.in_model()
        if self._force_limits:
            self.check_forces(values - self._tare)
        if self._delays:
            values = self._delayed(time, values)
        self.clamp(values)
        if self._noise:
            values += next(self._noise)
        return values

    def _delayed(self, time: float, values: Array) -> Array:
        """Each sensor's newest value that is old enough; until there is one, its first."""
        past = self._past
        while past and past[-1][0] >= time:
            past.pop()
        past.append((time, values))
        time += _CLOCK_ERROR
        while len(past) > 1 and past[1][0] <= time - self._delays[-1][0]:
            past.popleft()
        delayed = values.copy()
        for delay, which in self._delays:
            old = next((v for t, v in reversed(past) if t <= time - delay), past[0][1])
            delayed[which] = old[which]
        return delayed

    def clamp(self, values: Array) -> None:
        if self._bounded:
            values[:] = clip(values.tolist(), self._low, self._high)

    def check_forces(self, values: Array) -> None:
        for name, where, limit in self._force_limits:
            check_force(name, values[where], limit)

    def tare_force_limit(self, name: str, force: Array) -> None:
        """In simulation, leave `force` out of what the sensor's `force_limit` applies to."""
        start = self.slices[name].start
        self._tare[start : start + len(force)] = force

    def calibrate(self, name: str, raw: Array) -> Array:
        where = self.slices[name]
        return raw * self._scale[where] + self._offset[where] - self._bias[where]

    def set_bias(self, name: str, bias: ArrayLike) -> None:
        if name not in self.slices:
            raise InputError(f"no sensor {name!r}; {suggest(name, self.slices)}")
        where = self.slices[name]
        values = np.ravel(bias).astype(float)
        size = where.stop - where.start
        if values.size != size or not np.isfinite(values).all():
            raise InputError(f"the bias of {name!r} must be {size} finite values")
        self._bias[where] = values

    def project(self, values: Array, names: Sequence[str]) -> None:
        """Write these sensors' values into the model, and bring the rest of it up to date."""
        places = [(self.sources[name].write, values[self.slices[name]]) for name in names]
        for is_state in (True, False):
            for (array, start, size), value in places:
                if (array <= QVEL) == is_state:
                    self._arrays[array][start : start + size] = value
            if is_state:  # this overwrites `sensordata`, so measured values go there afterwards
                mujoco.mj_forward(self._model, self._data)
