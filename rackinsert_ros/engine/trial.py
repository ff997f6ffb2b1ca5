"""One trial: takes a command, and gives the next frame."""

import functools
import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple, Protocol

import numpy as np

from rackinsert_ros.contract import Command, Observation
from rackinsert_ros.engine.arm import ConfiguredArm
from rackinsert_ros.engine.commands.checks import (
    FINAL_STAGES,
    MAX_LOG_NAMES,
    ControllerError,
    checked,
)
from rackinsert_ros.engine.drive import Drive
from rackinsert_ros.engine.effects.damage import Damage
from rackinsert_ros.engine.hardware_session import HardwareSession
from rackinsert_ros.engine.kernels.command import OBSERVE
from rackinsert_ros.engine.kernels.native import Owner
from rackinsert_ros.engine.real_arm import RealArm
from rackinsert_ros.engine.real_cell import real_scene, without_draws
from rackinsert_ros.engine.real_law import Peaks
from rackinsert_ros.engine.sensors import SENSORS
from rackinsert_ros.engine.sensors.cameras import Cameras, Shot
from rackinsert_ros.engine.sensors.real_cameras import RealCameras
from rackinsert_ros.engine.setup import TrialSetup
from rackinsert_ros.engine.ticker import Ticker
from rackinsert_ros.engine.trial_info import describe
from rackinsert_ros.engine.trial_state import TrialState
from rackinsert_ros.engine.user_effects import UserEffects
from rackinsert_ros.errors import InputError, one_line
from rackinsert_ros.frames import Ending, Frame, Reason
from rackinsert_ros.pose import Array
from rackinsert_ros.robot import SafetyError
from rackinsert_ros.world.cells import build_scene
from rackinsert_ros.world.draws import Draws
from rackinsert_ros.world.kinematics import Kinematics
from rackinsert_ros.world.simulation import DivergedError, Simulation


class Answer(NamedTuple):
    """What the controller gave for a tick."""

    stage: str = ""
    request: Command | None = None
    compute_time: float = 0.0


class MirroredArm(Protocol):
    """An arm that the model only mirrors: a `RealArm`, or the recording of one."""

    contact_force: float
    peaks: Peaks | None

    def sense(self, errors: Array, /) -> Array: ...

    def finish(self) -> None: ...


class Trial:
    """It is over once `ending` is set.

    Args:
        setup: all but the seed that decides what the trial does with its commands.
        seed: of its draws and its noise.
        index: its number in its run.
        hardware: on real devices, one session for all trials of a run. Close it after the last.

    Raises:
        InputError: the setup's files cannot serve. If a user's effect fails, `step` raises it too.
    """

    def __init__(
        self,
        setup: TrialSetup,
        seed: int,
        index: int = 0,
        hardware: HardwareSession | None = None,
    ) -> None:
        if setup.hardware:
            setup = without_draws(setup)
        self._draws = Draws(seed)
        self._ticker = Ticker()
        scene = real_scene(setup) if setup.hardware else build_scene(setup.suite, seed)
        suite = scene.suite
        self._setup = setup = setup.with_suite(suite)
        self.simulation = simulation = Simulation(scene)
        self._sensors = [kind(simulation) for kind in SENSORS if kind.applies(setup)]
        readings = {name: size for each in self._sensors for name, size in each.fields.items()}
        self._user_effects: UserEffects | None = None
        if suite.effects:
            physics = self._ticker.state.group("physics")
            self._user_effects = UserEffects(simulation, physics, seed, index)
            readings |= {name: len(each) for name, each in self._user_effects.readings().items()}
        self.info = describe(simulation, suite, seed, index, readings)
        if setup.hardware:
            self.info = replace(self.info, draws={})
        self.kinematics = Kinematics.of(self.info.task)
        self.cameras = self._simulated_cameras()
        self._image_source: Cameras | RealCameras | None = self.cameras
        self._state = TrialState(
            self._ticker.state,
            simulation,
            self.kinematics,
            setup,
            self.info.task,
            self._draws,
        )
        self._real_arm: MirroredArm | None = None
        # This must not refer to the trial, whose memory a cycle would keep long after its end.
        self._get_arm: Callable[[], ConfiguredArm] = functools.partial(
            ConfiguredArm, simulation, setup, self._draws.stream("robot")
        )
        if setup.hardware:
            self._connect(hardware or HardwareSession())
        self.latency_ticks = latency = setup.latency_ticks + scene.latency_ticks
        command = self._state.command
        self._drive = Drive(
            command, simulation, self.kinematics, self._get_arm, latency, setup.hardware
        )

        self._last_tick = math.ceil(suite.time_limit / suite.control_period - 1e-9)
        self._log_names: set[str] = set()
        self._tick = -1
        self._latest = Answer()  # that led to the latest tick
        self._next = Answer()
        self._error_ahead: str | None = None  # MuJoCo's, in `run_ahead`
        self._frame: Frame | None = None
        self.ending: Ending | None = None
        self._shot_frame: Frame | None = None
        self.shot: Shot | None = None
        """The cameras' latest images."""
        try:
            self._take_tick(self._ticker.tick())
        except DivergedError as error:
            raise InputError(f"MuJoCo cannot step the scene: {one_line(error)}") from error

    def _simulated_cameras(self) -> Cameras | None:
        settings = self._setup.suite.cameras
        if settings is None:
            return None
        return Cameras(self.simulation.scene, self.simulation.data, settings, self.info)

    def _connect(self, session: HardwareSession) -> None:
        self._real_arm = arm = RealArm(self.simulation, self._setup, self.info.task, session)
        self._get_arm = lambda: arm
        self._state.command.set(kind=OBSERVE)
        if self._setup.suite.cameras:
            self._image_source = RealCameras(arm.robot, self._setup.suite.cameras)

    @property
    def arm(self) -> ConfiguredArm:
        """The robot config's limits and sensors."""
        return self._drive.arm

    @property
    def frame(self) -> Frame:
        """The latest one. It is made only if it is read."""
        if self._frame is None:
            readings = {
                name: np.array(values, dtype=float)
                for sensor in self._sensors
                for name, values in zip(sensor.fields, sensor.read(), strict=True)
            }
            self._frame = self._state.output.frame(self._tick, *self._latest, readings)
            self._frame.ending = self.ending
            if self._user_effects:
                self._frame.readings |= self._user_effects.readings()
                self._frame.effects |= self._user_effects.reports()
            if self._real_arm and (peaks := self._real_arm.peaks):
                self._frame.effects = {name: getattr(peaks, name) for name in Damage.reports}
        return self._frame

    def observe(self) -> Observation:
        """What the controller gets at this tick. Nothing else holds its arrays."""
        observation = self.frame.observation
        return self.shot.added_to(observation) if self.shot else observation

    @property
    def held_command(self) -> Command | None:
        """What `step` will use in place of any other, after a claim that an effect has deferred.

        The controller has finished then, and need not be asked again.
        """
        stage, request, _ = self._latest
        if request is None or stage not in FINAL_STAGES:
            return None
        stopped = {
            name: 0.0 * getattr(request, name)
            for name in ("tcp_twist", "joint_velocities")
            if getattr(request, name) is not None
        }
        return replace(request, log=None, **stopped)

    def step(self, command: Command, compute_time: float = 0.0) -> Frame:
        """Run one control period. A bad command ends the trial as `controller_error`.

        Args:
            command: what the controller returned.
            compute_time: the wall seconds that it took, for the record.
        """
        self.send(command, compute_time)
        if not self.ending:
            self.collect(self._error_ahead or self._ticker.tick())  # which runs no tick twice
        return self.frame

    def run_ahead(self) -> None:
        """Do the physics of the next `step` now, if latency has already decided its command.

        Call it at most once before each step, while a controller computes elsewhere. It changes no
        result. With cameras it does nothing, since an image that is read meanwhile needs the state.
        """
        if self._drive.can_send_ahead and not self.cameras:
            self._frame = self.frame  # the last one, should the controller fail
            self._drive.send_due()
            self._error_ahead = self._ticker.tick()

    def send(self, command: Command, compute_time: float = 0.0) -> None:
        """The part of `step` before the ticker's tick. It may end the trial."""
        self._check_running()
        try:
            request = self.held_command or checked(command, self.info.task)
            self._count_log_names(request)
            self._next = Answer(request.stage or self._latest.stage, request, compute_time)
            self._drive.send(request)
        except ControllerError as error:
            self.end("controller_error", str(error))
        except SafetyError as error:
            self.end("safety_stop", str(error))

    def _count_log_names(self, request: Command) -> None:
        self._log_names.update(request.log or ())
        if len(self._log_names) > MAX_LOG_NAMES:
            raise ControllerError(
                f"log: a trial may use {MAX_LOG_NAMES} names; use the same at each tick"
            )

    def collect(self, error: str | None) -> None:
        """The part of `step` after the ticker's tick, which returned `error`."""
        try:
            self._take_tick(error)
        except DivergedError as fault:
            self._end_by_fault("diverged", str(fault))
        except SafetyError as fault:
            self._end_by_fault("safety_stop", str(fault))

    def _take_tick(self, error: str | None) -> None:
        self._check_tick(error)
        if self._setup.robot:
            self._sense_through_robot()
        if self._user_effects:
            self._user_effects.tick()
        self._tick += 1
        self._latest = self._next
        self._frame = None
        self._after_tick()

    def _check_tick(self, error: str | None) -> None:
        if error is not None:
            raise DivergedError(error)
        self._state.after_tick()

    def _after_tick(self) -> None:
        self.ending = self._ending()
        if self.ending and self._real_arm:
            self._real_arm.finish()
        if self._setup.robot:  # a safety stop in the next tick repeats this frame
            self._frame = self.frame
        if self.cameras and self._tick % self.cameras.ticks == 0:
            self._shoot(self.frame)

    def _shoot(self, frame: Frame) -> None:
        if self._image_source:
            self.shot = self._image_source.shoot(frame.tick, frame.time, frame.qpos)
            self._shot_frame = frame

    @property
    def mujoco_objects(self) -> list[Owner]:
        """The models and data that its kernels work on, for `Snapshot.take`."""
        handles = self._ticker.state.links.handles
        return [each for _, model, data in handles for each in (model, data)]

    def __getstate__(self) -> dict[str, Any]:
        """Without the cameras, whose buffers cannot be copied. See `snapshot.py`."""
        return vars(self) | {"cameras": None, "_image_source": None, "shot": None}

    def __setstate__(self, attributes: dict[str, Any]) -> None:
        vars(self).update(attributes)
        self.cameras = self._image_source = self._simulated_cameras()
        if self._shot_frame:
            self._shoot(self._shot_frame)

    def _sense_through_robot(self) -> None:
        """Put the readings of the robot config's sensors in place of the ideal ones."""
        output = self._state.output
        readings = output.view("readings")
        readings[:] = (self._real_arm or self.arm).sense(output.view("errors"))
        joints = readings[: len(self.info.task.joint_names)]
        output.view("tcp_pose")[:] = self.kinematics.forward(joints).to_numbers()
        if arm := self._real_arm:  # the last reading stands for the period, but for its peak
            forces = output.view("forces")
            forces[:] = arm.contact_force
            if arm.peaks:
                forces[0] = max(arm.peaks.force, arm.contact_force)

    def _ending(self) -> Ending | None:
        ending = self._state.ending()
        if self._user_effects and (ending is None or ending.reason != "damaged"):
            ending = self._user_effects.ending() or ending
        if ending:
            return ending
        if self._latest.stage in FINAL_STAGES and not self._state.defers_success():
            return Ending("completed")
        return Ending("time_limit") if self._tick >= self._last_tick else None

    def _end_by_fault(self, reason: Reason, message: str) -> None:
        """A fault does not undo the damage that its tick had done by then."""
        ending = self._state.ending()
        if ending is None or ending.reason != "damaged":
            ending = Ending(reason, message)
        self.ending = None
        self.end(ending.reason, ending.message)

    def end(self, reason: Reason, message: str | None = None) -> Frame:
        """End the trial where it is."""
        self._check_running()
        self.ending = Ending(reason, message)
        self._frame = replace(self.frame, ending=self.ending)
        self._state.stop()
        if reason == "controller_error" and self._setup.hardware:
            self.arm.halt(f"the robot was stopped when trial {self.info.index} ended in {reason}")
        if self._real_arm:
            self._real_arm.finish()
        return self._frame

    def _check_running(self) -> None:
        if self.ending:
            raise RuntimeError("this trial has ended; start a new one")
