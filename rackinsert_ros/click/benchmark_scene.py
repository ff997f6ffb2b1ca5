"""The benchmark's trials as a Click scene, scored and recorded like any other controller's."""

import contextlib
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pclick import ValueType

from rackinsert_ros.click.protocol import ClickObject, Control, Readings, roll_pitch_yaw
from rackinsert_ros.click.scene import Scene, body_pose, drive_torques, physics_step
from rackinsert_ros.config import validate
from rackinsert_ros.contract import Command, Pose
from rackinsert_ros.engine.hardware_session import HardwareSession
from rackinsert_ros.engine.setup import TrialSetup
from rackinsert_ros.engine.trial import Trial
from rackinsert_ros.frames import FAULTS, FrameLog
from rackinsert_ros.lifecycle import OpenRun, raise_on_fault
from rackinsert_ros.runs.interrupts import uninterrupted
from rackinsert_ros.runs.settings import MAX_TRIALS, RunOptions, RunSettings
from rackinsert_ros.scoring.evaluator import evaluate
from rackinsert_ros.world.cells import build_scene


class BenchmarkScene(Scene):
    """`options` are the flags of `rackinsert run`. Without `trials`, there is no last trial."""

    def __init__(
        self, *, out: str | Path | None = None, time_step: float | None = None, **options: Any
    ) -> None:
        self._settings = settings = _resolve(validate(RunOptions, options), time_step)
        self._out, self._open_ended = out, "trials" not in options
        self.time_step = settings.setup.suite.control_period
        self.on_hardware = settings.setup.hardware
        joints = settings.setup.suite.names.joints
        self.objects = {
            "robot": ClickObject(
                controls=dict.fromkeys(joints, ValueType.Angle),
                joints=joints,
                events=() if self.on_hardware else ("gripper",),  # real fingers would drop the plug
                sensors={"forceTorqueSensor": (ValueType.Force3D, ValueType.Torque3D)},
                has_torques=not self.on_hardware,
            ),
            "plug": ClickObject(),
            "socket": ClickObject(sensors={"bottom": (ValueType.Position,)}),
        }
        self._first_tick: float | None = None
        self._hardware = HardwareSession()
        if not self.on_hardware:
            self._start(0)

    def open(self) -> None:
        self._stack = contextlib.ExitStack()
        self._run = self._stack.enter_context(OpenRun.start(self._settings, self._out))
        if self.on_hardware:
            try:
                self._start(0)
            except BaseException:
                self._hardware.close()
                self._stack.close()
                raise

    def _start(self, index: int) -> None:
        self._trial = trial = Trial(
            self._settings.setup, self._settings.seed + index, index, self._hardware
        )
        self.model, self.data = trial.simulation.model, trial.simulation.data
        self._log = FrameLog(trial.info)
        self._log.add(trial.frame)
        self._command = Command(trial.frame.command)
        task = trial.info.task
        bottom = task.socket_pose @ Pose((0, 0, task.socket_depth))
        self._socket = Readings(*_pose(task.socket_pose), sensors=[bottom.position.tolist()])
        self._base = self.model.body_rootid[self.model.jnt_bodyid[trial.simulation.parts.joints[0]]]
        self.ended = self.failed = self._shown = self._stored = False

    def read(self) -> list[Readings]:
        self._shown = True
        observation = self._trial.frame.observation
        robot = Readings(
            *body_pose(self.data, self._base),
            angles=observation.joint_positions.tolist(),
            velocities=observation.joint_velocities.tolist(),
            torques=drive_torques(self.model, self.data)[
                self._trial.simulation.parts.dofs
            ].tolist(),
            sensors=observation.wrench.reshape(2, 3).tolist(),
        )
        return [robot, Readings(*_pose(observation.tcp_pose)), self._socket]

    def step(self, controls: Mapping[str, Control], compute_time: float) -> None:
        self._first_tick = self._first_tick or time.monotonic()
        if control := controls.get("robot"):
            self._command = Command(control.values)
            if "gripper" in control.events:
                self._trial.simulation.set_gripper(closed=control.events["gripper"])
        frame = self._trial.step(self._command, compute_time)
        self._log.add(frame)
        self._last_tick, self._shown = time.monotonic(), True
        if frame.ending:
            self.ended, self.failed = True, frame.ending.reason in FAULTS

    def reset(self, by_client: bool, batch: bool) -> None:
        if not self._shown:  # many clients open with a Reset, which must not cost them a trial
            return
        with uninterrupted():  # but not from `_start`, in which a real arm moves
            self._store(by_client)
        if self.on_hardware and self.failed:
            raise_on_fault(self._run.trials)
        done = len(self._run.trials)
        self.exhausted = done == (MAX_TRIALS if self._open_ended else self._settings.trials)
        if not self.exhausted:
            self._start(done)

    def _store(self, by_client: bool) -> None:
        self._stored = True
        if not self._trial.frame.ending:
            self._log.add(self._trial.end("completed" if by_client else "stopped"))
        record = self._log.record()
        result = evaluate(record, self._settings.profile)
        if self._open_ended:
            self._run.results["settings"]["trials"] = record.info.index + 1
        seconds = self._last_tick - self._first_tick if self._first_tick else 0.0
        self._run.store(record, result, seconds)

    def close(self, by_client: bool, cleanly: bool) -> None:
        if self.on_hardware:
            self._hardware.close()
        with self._stack:
            if not self._stored and (self._trial.frame.tick or self.ended):
                self._store(by_client)
            self._run.finish(cleanly and (self._open_ended or self._run.complete))
        raise_on_fault(self._run.trials)


def _resolve(options: RunOptions, time_step: float | None) -> RunSettings:
    # Latency is a whole number of control periods, so it waits until the period is known.
    settings = options.model_copy(update={"latency": 0.0}).resolve()
    suite = dict(settings.setup.suite)
    if time_step is not None:
        scene = build_scene(settings.setup.suite, settings.seed)
        timestep = physics_step(time_step, scene.model.opt.timestep)
        suite |= {"control_period": time_step, "timestep": timestep}
    changes = {"suite": suite, "latency": options.latency}
    setup = validate(TrialSetup, dict(settings.setup) | changes)
    return settings.model_copy(update={"setup": setup, "controller": "click"})


def _pose(pose: Pose) -> tuple[list[float], tuple[float, float, float]]:
    x, y, z, w = pose.quaternion.tolist()
    return pose.position.tolist(), roll_pitch_yaw(w, x, y, z)
