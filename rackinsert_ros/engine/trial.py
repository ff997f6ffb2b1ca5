"""One trial: takes a command, and gives the next frame."""

import functools
import math
from collections import deque
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from rackinsert_ros.contract import Command, Observation
from rackinsert_ros.engine.arm import Arm
from rackinsert_ros.engine.commands.checks import (
    FINAL_STAGES,
    MAX_LOG_NAMES,
    ControllerError,
    checked,
    kind_of,
)
from rackinsert_ros.engine.commands.kind import CommandKind, Drive
from rackinsert_ros.engine.effects import EFFECTS
from rackinsert_ros.engine.hardware_session import HardwareSession
from rackinsert_ros.engine.real_arm import RealArm, scene_at_real_socket
from rackinsert_ros.engine.sensors import SENSORS
from rackinsert_ros.engine.sensors.cameras import Cameras, Shot
from rackinsert_ros.engine.sensors.real_cameras import RealCameras
from rackinsert_ros.engine.setup import TrialSetup
from rackinsert_ros.engine.trial_info import describe
from rackinsert_ros.frames import Ending, Frame, Reason
from rackinsert_ros.pose import Array
from rackinsert_ros.robot import SafetyError
from rackinsert_ros.world.board.draws import noise_generator
from rackinsert_ros.world.cells import build_scene
from rackinsert_ros.world.kinematics import Kinematics
from rackinsert_ros.world.scene import Scene
from rackinsert_ros.world.simulation import DivergedError, Period, Simulation


class Trial:
    """`frame` is the latest one. The trial is over once `frame.ending` is set.

    On real devices, give all trials of a run one `hardware` session, and close it after the last.
    To simulate a stored trial again, give its `scene`.
    """

    def __init__(
        self,
        setup: TrialSetup,
        seed: int,
        index: int = 0,
        hardware: HardwareSession | None = None,
        scene: Scene | None = None,
    ) -> None:
        suite = setup.suite
        if setup.hardware:
            scene = scene_at_real_socket(setup, seed)
        scene = scene or build_scene(suite, seed)
        self.simulation = simulation = Simulation(scene)
        self._sensors = [kind(simulation) for kind in SENSORS if kind.applies(setup)]
        self._effects = [kind(simulation) for kind in EFFECTS if kind.applies(scene)]
        simulation.after_step += [effect.after_step for effect in self._effects]
        readings = {name: size for each in self._sensors for name, size in each.fields.items()}
        self.cameras = Cameras(simulation, suite.cameras, seed) if suite.cameras else None
        self.info = describe(simulation, suite, seed, index, readings, self.cameras)
        self.kinematics = Kinematics.of(self.info.task)
        self.arm = (
            RealArm(simulation, setup, self.kinematics, hardware or HardwareSession())
            if setup.hardware
            else Arm(simulation, setup, noise_generator(seed))
        )
        self._real_cameras = (
            RealCameras(self.arm.robot, suite.cameras) if setup.hardware and suite.cameras else None
        )
        self._last_tick = math.ceil(suite.time_limit / suite.control_period - 1e-9)
        self._ctrl, self._qpos = simulation.data.ctrl, simulation.data.qpos
        self._log_names: set[str] = set()
        self.frame = self._frame(0, Period(np.zeros(simulation.steps)), "", None, 0.0)
        self.shot: Shot | None = None
        """The cameras' latest images."""
        self._shoot()
        self._drive = Drive(
            self.info.task, simulation, self.arm, self.kinematics, self.frame.command
        )
        self._kind: CommandKind | None = None
        latency = setup.latency_ticks + scene.latency_ticks
        self._in_flight = deque([Command(self.frame.command)] * latency)

    def observe(self) -> Observation:
        """What the controller gets at this tick. Nothing else holds its arrays."""
        observation = self.frame.observation
        return self.shot.added_to(observation) if self.shot else observation

    def _shoot(self) -> None:
        frame = self.frame
        if self.cameras and self.cameras.is_due(frame):
            source = self._real_cameras or self.cameras
            self.shot = source.shoot(frame.tick, frame.time, frame.qpos)

    @property
    def held_command(self) -> Command | None:
        """What `step` will use in place of any other, after a claim that an effect has deferred.

        The controller has finished then, and need not be asked again.
        """
        request = self.frame.request
        if request is None or self.frame.stage not in FINAL_STAGES:
            return None
        stopped = {
            name: 0.0 * getattr(request, name)
            for name in ("tcp_twist", "joint_velocities")
            if getattr(request, name) is not None
        }
        return replace(request, log=None, **stopped)

    def step(self, command: Command, compute_time: float = 0.0) -> Frame:
        """Run one control period. A bad command ends the trial as `controller_error`."""
        self._check_running()
        try:
            request = self.held_command or checked(command, self.info.task)
            self._count_log_names(request)
        except ControllerError as error:
            return self.end("controller_error", str(error))
        self._in_flight.append(request)
        if request.gripper is not None:
            self.simulation.set_gripper(closed=request.gripper)
        run = functools.partial(self._run, self._in_flight.popleft())
        return self._advance(run, request.stage or self.frame.stage, request, compute_time)

    def _count_log_names(self, request: Command) -> None:
        self._log_names.update(request.log or ())
        if len(self._log_names) > MAX_LOG_NAMES:
            raise ControllerError(
                f"log: a trial may use {MAX_LOG_NAMES} names; use the same at each tick"
            )

    def _run(self, command: Command) -> Period:
        kind = kind_of(command)
        if type(self._kind) is not kind:
            if self._kind:
                self._kind.release()
            self._kind = kind(self._drive)
        assert self._kind is not None
        return self._kind.run(command)

    def repeat(self, ctrl: Array, stage: str) -> Frame:
        """Run one control period as format version 1 stored it, after latency and limits."""
        self._check_running()
        start = self.simulation.set_points()
        self._ctrl[:] = ctrl
        run = functools.partial(self.simulation.advance, self.simulation.set_points(), start)
        return self._advance(run, stage, None, 0.0)

    def _advance(
        self, run: Callable[[], Period], stage: str, request: Command | None, compute_time: float
    ) -> Frame:
        try:
            self.frame = self._frame(self.frame.tick + 1, run(), stage, request, compute_time)
            self._shoot()
        except ControllerError as error:
            return self._end_in_period("controller_error", str(error))
        except DivergedError as error:
            return self._end_in_period("diverged", str(error))
        except SafetyError as error:
            return self._end_in_period("safety_stop", str(error))
        return self.frame

    def _end_in_period(self, reason: Reason, message: str) -> Frame:
        """A fault does not undo the damage that its period had done by then."""
        for effect in self._effects:
            effect.after_period()
            if effect.ending and effect.ending.reason == "damaged":
                return self.end("damaged", effect.ending.message)
        return self.end(reason, message)

    def end(self, reason: Reason, message: str | None = None) -> Frame:
        """End the trial where it is."""
        self._check_running()
        self.frame = replace(self.frame, ending=Ending(reason, message))
        if reason == "controller_error":
            self.arm.halt(f"the robot was stopped when trial {self.info.index} ended in {reason}")
        return self.frame

    def _check_running(self) -> None:
        if self.frame.ending:
            raise RuntimeError("this trial has ended; start a new one")

    def _frame(
        self, tick: int, period: Period, stage: str, request: Command | None, compute_time: float
    ) -> Frame:
        simulation = self.simulation
        effects: dict[str, float] = {}
        for effect in self._effects:
            effects |= effect.after_period()
        readings = {
            name: np.array(values, dtype=float)
            for sensor in self._sensors
            for name, values in zip(sensor.fields, sensor.read(), strict=True)
        }
        positions, velocities, wrench = self.arm.sense()
        target = simulation.target()
        return Frame(
            tick=tick,
            time=round(tick * self.info.task.control_period * 1e9) / 1e9,  # in whole nanoseconds
            joint_positions=positions,
            joint_velocities=velocities,
            wrench=wrench,
            tcp_pose=self.kinematics.forward(positions),
            stage=stage,
            command=np.array(simulation.set_points()),
            ctrl=self._ctrl.copy(),
            qpos=self._qpos.copy(),
            tip=simulation.site_pose(simulation.parts.tip),
            mouth=target.mouth,
            bottom=target.bottom,
            forces=period.forces,
            touched=period.touched,
            off_limits=period.off_limits,
            compute_time=compute_time,
            readings=readings,
            effects=effects,
            request=request,
            ending=self._ending(tick, stage),
        )

    def _ending(self, tick: int, stage: str) -> Ending | None:
        for effect in self._effects:
            if effect.ending:
                return effect.ending
        if stage in FINAL_STAGES and not any(effect.defers_success for effect in self._effects):
            return Ending("completed")
        return Ending("time_limit") if tick >= self._last_tick else None
