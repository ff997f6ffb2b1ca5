"""One trial: takes a command, and gives the next frame."""

import functools
import math
from collections import deque
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from rackinsert_ros.contract import Command, Observation
from rackinsert_ros.engine.arm import Arm
from rackinsert_ros.engine.commands.checks import FINAL_STAGES, ControllerError, checked
from rackinsert_ros.engine.real_arm import RealArm, at_real_socket
from rackinsert_ros.engine.setup import TrialSetup
from rackinsert_ros.engine.trial_info import describe
from rackinsert_ros.frames import Ending, Frame, Reason
from rackinsert_ros.pose import Array
from rackinsert_ros.robot import SafetyError
from rackinsert_ros.world.board.draws import draw_trial, noise_generator
from rackinsert_ros.world.kinematics import Kinematics
from rackinsert_ros.world.simulation import DivergedError, Period, Simulation


class Trial:
    """`frame` is the latest one. The trial is over once `frame.ending` is set."""

    def __init__(self, setup: TrialSetup, seed: int, index: int = 0) -> None:
        suite, spec = setup.suite, draw_trial(setup.suite, seed)
        if setup.hardware:
            spec = at_real_socket(setup, spec)
        self.simulation = simulation = Simulation(suite, spec)
        self.info = describe(simulation, suite, spec, seed, index)
        self.kinematics = Kinematics(simulation, self.info.task.grasp)
        self.arm = (
            RealArm(simulation, setup, spec, self.kinematics)
            if setup.hardware
            else Arm(simulation, setup, noise_generator(seed))
        )
        self._last_tick = math.ceil(suite.time_limit / suite.control_period - 1e-9)
        self._ctrl, self._qpos = simulation.data.ctrl, simulation.data.qpos
        self.frame = self._frame(0, Period(np.zeros(simulation.steps)), "", 0.0)
        self._requested = self.frame.command
        self._in_flight = deque([self._requested.tolist()] * setup.latency_ticks)

    def step(self, command: Command, compute_time: float = 0.0) -> Frame:
        """Run one control period. A bad command ends the trial as `controller_error`."""
        try:
            command = checked(command)
        except ControllerError as error:
            return self.end("controller_error", str(error))
        return self.follow(command, compute_time)

    def follow(self, command: Command, compute_time: float) -> Frame:
        """`step`, for a command that has been `checked`."""
        self._check_running()
        if command.tcp_pose:
            self._requested = self.kinematics.inverse(command.tcp_pose, near=self._requested)
        else:
            self._requested = np.asarray(command.joint_positions)
        self._in_flight.append(self._requested.tolist())
        stage = command.stage or self.frame.stage
        return self._advance(self.arm.move, self._in_flight.popleft(), stage, compute_time)

    def repeat(self, ctrl: Array, stage: str) -> Frame:
        """Run one control period as it was stored: `ctrl` has already passed latency and limits."""
        self._check_running()
        move = functools.partial(self.simulation.advance, start=self.simulation.set_points())
        self._ctrl[:] = ctrl
        return self._advance(move, self.simulation.set_points(), stage, 0.0)

    def _advance(
        self,
        move: Callable[[list[float]], Period],
        targets: list[float],
        stage: str,
        compute_time: float,
    ) -> Frame:
        try:
            self.frame = self._frame(self.frame.tick + 1, move(targets), stage, compute_time)
        except DivergedError as error:
            return self.end("diverged", str(error))
        except SafetyError as error:
            return self.end("safety_stop", str(error))
        return self.frame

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

    def _frame(self, tick: int, period: Period, stage: str, compute_time: float) -> Frame:
        simulation, parts = self.simulation, self.simulation.parts
        positions, velocities, wrench = self.arm.sense()
        time = round(tick * self.info.task.control_period * 1e9) / 1e9  # in whole nanoseconds
        ending = None
        if stage in FINAL_STAGES:
            ending = Ending("completed")
        elif tick >= self._last_tick:
            ending = Ending("time_limit")
        return Frame(
            tick=tick,
            observation=Observation(
                time, positions, velocities, wrench, self.kinematics.forward(positions)
            ),
            stage=stage,
            command=np.array(simulation.set_points()),
            ctrl=self._ctrl.copy(),
            qpos=self._qpos.copy(),
            tip=simulation.site_pose(parts.tip),
            target=simulation.target(),
            forces=period.forces,
            touched=period.touched,
            off_limits=period.off_limits,
            compute_time=compute_time,
            ending=ending,
        )
