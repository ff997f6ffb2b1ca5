"""Turns commands into position targets that keep within `pos_range` and `vel_range`."""

import math
import operator
from collections.abc import Iterable, Iterator
from typing import Literal

import mujoco
import numpy as np
from numpy.typing import ArrayLike

from rackinsert_ros.errors import InputError
from rackinsert_ros.pose import Array
from rackinsert_ros.robot.config import RobotConfig
from rackinsert_ros.robot.errors import SafetyError
from rackinsert_ros.robot.names import actuator_ids, look_up
from rackinsert_ros.robot.noise import noise_stream
from rackinsert_ros.vectors import clip, float_view

Mode = Literal["position", "velocity"]
_UNLIMITED = (-math.inf, math.inf)
_HINGE, _SLIDE = int(mujoco.mjtJoint.mjJNT_HINGE), int(mujoco.mjtJoint.mjJNT_SLIDE)
_FOLLOWING_ERRORS = {_HINGE: 0.02, _SLIDE: 0.005}  # rad and m


class Actuators:
    """Every vector here is in the config's order."""

    def __init__(
        self,
        config: RobotConfig,
        model: mujoco.MjModel,
        data: mujoco.MjData,
        dt: float,
        noise_scale: float,
    ) -> None:
        self._model, self._data, self._dt = model, data, dt
        entries = list(config.actuators.values())
        self.names = tuple(entry.name for entry in entries)
        known = actuator_ids(model)
        ids = [look_up(e.name, known, "actuator", key) for key, e in config.actuators.items()]
        for key, actuator in zip(config.actuators, ids, strict=True):
            count = model.actuator_ctrlnum[actuator]
            if count != 1:
                raise InputError(
                    f"robot config: {key}: takes {count} controls; only 1 is supported"
                )
        self._ids = np.array(ids, dtype=np.intp)
        self._ctrl = float_view(data.ctrl)
        self._controls: list[int] = model.actuator_ctrladr[self._ids].tolist()

        in_model = [
            tuple(model.actuator_ctrlrange[i]) if model.actuator_ctrllimited[i] else _UNLIMITED
            for i in self._controls
        ]
        positions = [entry.pos_range or own for entry, own in zip(entries, in_model, strict=True)]
        self.pos_range = np.reshape(positions, (-1, 2)).T.copy()
        self.vel_range = np.reshape([e.vel_range or _UNLIMITED for e in entries], (-1, 2)).T.copy()
        self._low, self._high = self.pos_range.tolist()
        self._down, self._up = (self.vel_range * dt).tolist()
        self._noise_sizes = noise_scale * np.array([entry.noise for entry in entries])
        self._distributions = [entry.distribution for entry in entries]
        self.hold(self.at_rest())

    def seed(self, rng: np.random.Generator) -> None:
        self._noise = noise_stream(rng, self._noise_sizes, self._distributions)

    def hold(self, targets: Array) -> None:
        """Take `targets` as the previous command."""
        # Noise stays out of `_wanted`, or in velocity mode it would add up to a random walk.
        self._wanted = self.targets = self.clamp(targets).tolist()

    def in_model(self) -> Array:
        return self._data.ctrl[self._controls]

    def write(self) -> None:
        """Put `targets` into the model's `ctrl`."""
        for index, target in zip(self._controls, self.targets, strict=True):
            self._ctrl[index] = target

    def clamp(self, targets: Array) -> Array:
        return np.clip(targets, self._low, self._high)

    def limit(self, command: ArrayLike, mode: Mode, normalized: bool) -> Array:
        """Take a command, and give the new `targets`."""
        given = np.array(command, float)
        if given.shape != (len(self.names),):
            raise InputError(
                f"a command needs {len(self.names)} values, not shape {given.shape}; "
                f"give one for each of {', '.join(self.names)}"
            )
        wanted = given.tolist()
        if not all(map(math.isfinite, wanted)):
            raise SafetyError(f"the command {wanted} is not finite")
        if normalized:
            wanted = self._denormalize(given, mode).tolist()
        if mode == "velocity":
            wanted = [at + speed * self._dt for at, speed in zip(self._wanted, wanted, strict=True)]
        targets = self._wanted = self._within_reach(wanted, self._wanted)
        if self._noise:
            noisy = map(operator.add, targets, next(self._noise))
            targets = self._within_reach(noisy, self.targets)
        self.targets = targets
        return np.array(targets, float)

    def _within_reach(self, wanted: Iterable[float], previous: list[float]) -> list[float]:
        lows, highs = map(operator.add, previous, self._down), map(operator.add, previous, self._up)
        return clip(clip(wanted, lows, highs), self._low, self._high)

    def _denormalize(self, command: Array, mode: Mode) -> Array:
        low, high = self.vel_range if mode == "velocity" else self.pos_range
        bounded = np.isfinite(high - low)
        if not bounded.all():
            raise InputError(
                f"a normalised command needs a range; give {self.names[bounded.argmin()]!r} "
                f"a {mode[:3]}_range"
            )
        return (high + low) / 2 + np.clip(command, -1, 1) * (high - low) / 2

    def _control_per_length(self) -> Array:
        """At rest a position servo's control is this times its length. 0 for other actuators."""
        model, ids = self._model, self._ids
        gain, stiffness = model.actuator_gainprm[ids, 0], -model.actuator_biasprm[ids, 1]
        servo = (model.actuator_biastype[ids] == int(mujoco.mjtBias.mjBIAS_AFFINE)) & (gain != 0)
        return np.divide(stiffness, gain, out=np.zeros(len(ids)), where=servo)

    def at_rest(self) -> Array:
        """The targets that hold the model where it is, as of the last `mj_forward`."""
        ratio = self._control_per_length()
        lengths = self._data.actuator_length[self._model.actuator_outadr[self._ids]]
        return np.where(ratio != 0, ratio * lengths, self.in_model())

    def teleport(self, targets: Array) -> None:
        """Put each joint that a position servo drives directly at its target."""
        for index, joint, control_per_unit in self._direct_drives():
            if control_per_unit:
                self._data.qpos[self._model.jnt_qposadr[joint]] = targets[index] / control_per_unit

    def default_following_errors(self) -> list[float]:
        """Infinite for what drives no single joint, such as the tendon of a gripper."""
        limits = [math.inf] * len(self.names)
        for index, joint, control_per_unit in self._direct_drives():
            limit = _FOLLOWING_ERRORS[self._model.jnt_type[joint]]
            limits[index] = limit * (abs(control_per_unit) or 1)
        return limits

    def _direct_drives(self) -> Iterator[tuple[int, int, float]]:
        """Each actuator on a hinge or a slide: its index, the joint, and its control per rad or m.

        The last is 0 if it is no position servo.
        """
        model, ratios = self._model, self._control_per_length()
        for index, actuator in enumerate(self._ids):
            joint = model.actuator_trnid[actuator, 0]
            on_joint = model.actuator_trntype[actuator] == int(mujoco.mjtTrn.mjTRN_JOINT)
            if on_joint and model.jnt_type[joint] in (_HINGE, _SLIDE):
                gear = model.actuator_gear[model.actuator_outadr[actuator], 0]
                yield index, joint, float(ratios[index] * gear)
