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
from rackinsert_ros.control.fitting import check_one_insertion
from rackinsert_ros.engine.hardware_session import HardwareSession
from rackinsert_ros.engine.setup import TrialSetup
from rackinsert_ros.engine.trial import Trial
from rackinsert_ros.errors import InputError
from rackinsert_ros.frames import FAULTS, FrameLog
from rackinsert_ros.lifecycle import OpenRun, raise_on_fault
from rackinsert_ros.runs.folder.reader import Run
from rackinsert_ros.runs.folder.writer import library_versions
from rackinsert_ros.runs.interrupts import uninterrupted
from rackinsert_ros.runs.resume import find_resumed
from rackinsert_ros.runs.settings import CLICK, MAX_TRIALS, RunOptions, RunSettings
from rackinsert_ros.scoring.evaluator import evaluate
from rackinsert_ros.world.cells import build_scene, joint_names


class BenchmarkScene(Scene):
    """The benchmark's trials, for `ClickServer`. The run's controller is named `click`.

    A trial's `ending` is `completed` after the client's Reset or Error, and `stopped` if the server
    ended it other than by the time limit or a fault. A last trial without a step is left out.

    Args:
        out: the run folder.
        time_step: seconds for each Control; by default the suite's control period.
        resume: a run that a Click client began, to continue: a folder, or True for `out`.
        **options: flags of `rackinsert run`, such as `suite` and `seed`. Without `trials`, there
            is no last trial.

    Attributes:
        model: the present trial's `MjModel`.
        data: its `MjData`.
    """

    def __init__(
        self,
        *,
        out: str | Path | None = None,
        time_step: float | None = None,
        resume: str | Path | bool = False,
        **options: Any,
    ) -> None:
        for name in sorted(options.keys() & {"param", "ground_truth", "sealed"}):
            raise InputError(f"{name} cannot apply to a Click client; leave it out")
        given = validate(RunOptions, options)
        self._out, self._open_ended = out, "trials" not in options
        self._resumed = None if resume is False else _find_resumed(resume, out, given, time_step)
        done: set[int] = set()
        if self._resumed:
            stored = self._resumed
            self._open_ended &= stored.results.get("open_ended", False)
            trials = max(given.trials, stored.settings.trials)
            settings = stored.settings.model_copy(update={"setup": stored.setup, "trials": trials})
            done = {trial["index"] for trial in stored.trials} - stored.corrupt.keys()
        else:
            settings = _resolve(given, time_step)
        self._settings = settings
        count = MAX_TRIALS if self._open_ended else settings.trials
        self._indices = (index for index in range(count) if index not in done)
        self._first = next(self._indices, -1)
        if self._first < 0:
            raise InputError(f"the run has all of its {count} trials; to add more, give --trials")
        self.time_step = settings.setup.suite.control_period
        self.on_hardware = settings.setup.hardware
        joints = joint_names(settings.setup.suite)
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
            self._start(self._first)

    def open(self) -> None:
        with contextlib.ExitStack() as stack:
            if self._resumed:
                self._run = stack.enter_context(
                    OpenRun.resume(self._resumed, self._settings.trials)
                )
            else:
                self._run = stack.enter_context(OpenRun.start(self._settings, self._out))
            self._run.results["open_ended"] = self._open_ended
            self._run.use_code(library_versions())
            if self.on_hardware:
                stack.callback(self._hardware.close)
                self._start(self._first)
            self._stack = stack.pop_all()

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
            self._command = Command(control.values, gripper=control.events.get("gripper"))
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
        index = next(self._indices, None)
        self.exhausted = index is None
        if index is not None:
            self._start(index)

    def _store(self, by_client: bool) -> None:
        self._stored = True
        if not self._trial.frame.ending:
            self._log.add(self._trial.end("completed" if by_client else "stopped"))
        record = self._log.record()
        result = evaluate(record, self._settings.profile)
        if self._open_ended:
            self._run.set_trial_count(max(record.info.index + 1, self._run.settings.trials))
        seconds = self._last_tick - self._first_tick if self._first_tick else 0.0
        self._run.store(record, result, seconds)

    def close(self, by_client: bool, cleanly: bool) -> None:
        if self.on_hardware:
            self._hardware.close()
        with self._stack:
            if not self._stored and (self._trial.frame.tick or self.ended):
                self._store(by_client)
            self._run.finish(cleanly)
        raise_on_fault(self._run.trials)


def _find_resumed(
    resume: str | Path | bool, out: str | Path | None, options: RunOptions, time_step: float | None
) -> Run:
    run = find_resumed(resume, out, options)
    if run.settings.controller != CLICK:
        raise InputError(f"no Click client drove {run.path}; resume it with rackinsert run")
    period = run.settings.setup.suite.control_period
    if time_step not in (None, period):
        raise InputError(f"{run.path} has a time step of {period:g} s; leave out --timeStep")
    return run


def _resolve(options: RunOptions, time_step: float | None) -> RunSettings:
    # Latency is a whole number of control periods, so it waits until the period is known.
    without_latency = options.model_copy(update={"latency": 0.0})
    settings = without_latency.resolve(may_render=False, has_controller=False)
    remedy = "use rackinsert run with the controller technician"
    check_one_insertion(settings.setup.suite, "a Click client", remedy)
    settings.setup.suite.check_fixed("arm", "a Click client is told of one robot")
    stepping = {}
    if time_step is not None:
        scene = build_scene(settings.setup.suite, settings.seed)
        timestep = physics_step(time_step, scene.model.opt.timestep)
        stepping = {"control_period": time_step, "timestep": timestep}
    changes = {"suite": dict(settings.setup.suite) | stepping, "latency": options.latency}
    setup = validate(TrialSetup, dict(settings.setup) | changes)
    suite_changes = settings.suite_changes | stepping
    return settings.model_copy(
        update={"setup": setup, "suite_changes": suite_changes, "controller": CLICK}
    )


def _pose(pose: Pose) -> tuple[list[float], tuple[float, float, float]]:
    x, y, z, w = pose.quaternion.tolist()
    return pose.position.tolist(), roll_pitch_yaw(w, x, y, z)
