"""The simulator node: runs the trials, and sets the pace for the other nodes."""

import contextlib
import json
import math
import os
import time
from collections.abc import Callable
from typing import Any

from pydantic import Field

from rackinsert_ros.config import Config, validate
from rackinsert_ros.engine.commands.checks import ControllerError
from rackinsert_ros.engine.hardware_session import HardwareSession
from rackinsert_ros.engine.trial import Trial
from rackinsert_ros.errors import RackInsertError
from rackinsert_ros.replay.messages import (
    FIRST_START_NS,
    SCORE,
    TASK,
    TICK_TOPICS,
    next_start,
    tick_stamp,
)
from rackinsert_ros.robot.hardware.ros import refuse_echo
from rackinsert_ros.ros.interfaces.broadcast import Audience, Broadcast
from rackinsert_ros.ros.interfaces.interface import Interface
from rackinsert_ros.ros.interfaces.live_view import LiveView
from rackinsert_ros.ros.interfaces.native.interface import NativeInterface
from rackinsert_ros.ros.interfaces.robot_state import RobotState
from rackinsert_ros.ros.interfaces.services import Services
from rackinsert_ros.ros.interfaces.ur.interface import UrInterface
from rackinsert_ros.ros.interfaces.ur.stepping import SteppingUrInterface
from rackinsert_ros.ros.interfaces.watchdog import check_silence
from rackinsert_ros.ros.launching import description
from rackinsert_ros.ros.launching.arguments import EXTERNAL, NATIVE, UR, Arguments
from rackinsert_ros.ros.transport.frame_stream import JUDGES, FrameSender
from rackinsert_ros.ros.transport.session import Session, is_named, node_name
from rackinsert_ros.ros.transport.wire import CONTROLLER_ERROR, Opening
from rackinsert_ros.runs.folder.writer import check_free
from rackinsert_ros.runs.settings import RunOptions, RunSettings
from rackinsert_ros.world.cells import check_same_joints

# Wall seconds.
_CHORE_PERIOD = 0.1
_CHORE_PERIOD_AT_START = 0.01  # in a trial's first tick, which waits for nodes to be discovered
_POLL = 0.005
_NAMING = 2.0  # for discovery to bring the name of a node whose publisher it has found
_HOSTED_MARGIN = 5.0  # for the controller node to report its own time-out, with a traceback
_START_UP = 60.0
_VIEWER_START_UP = 30.0
_SCORE_SHOWN = 3.0  # in RViz, after each trial
_NETWORK_DISCOVERY = 1.0
_SILENT_TRIALS = 3  # in a row, after which a controller that is still there is given up
_INTERFACES: dict[str, Callable[[Session, Broadcast, Arguments, bool], Interface]] = {
    NATIVE: NativeInterface,
    UR: UrInterface,
}


class Pace(Config):
    realtime: float = Field(ge=0)
    lockstep: bool


class _ResetError(Exception):
    """A user has asked for the trial to start again."""


class SimulatorNode:
    def __init__(self, session: Session, settings: RunSettings, arguments: Arguments) -> None:
        self._session, self._settings = session, settings
        given = {"realtime": arguments.realtime, "lockstep": arguments.flag("lockstep")}
        self._pace = validate(Pace, given)
        self._launch = self._pace.model_dump()
        self._launch |= {name: arguments[name] for name in ("controller_cmd", "interface")}
        self._hosted = settings.controller != EXTERNAL
        timeout = settings.controller_timeout
        self._timeout = timeout and timeout + _HOSTED_MARGIN * self._hosted
        self._rviz = arguments.flag("rviz")
        self._audience = Audience(session, [*JUDGES, *["rviz"] * self._rviz])
        # A real arm's driver has transforms of its own, for frames of the same names.
        self._robot = RobotState(session, transforms=self._rviz or not settings.setup.hardware)
        self._broadcast = Broadcast(session, self._robot, self._audience.look)
        self._view = LiveView(session)
        interface = _INTERFACES[arguments["interface"]]
        if arguments["step_on"] == "command":
            interface = SteppingUrInterface
        is_job = settings.setup.suite.job is not None
        self._interface = interface(session, self._broadcast, arguments, is_job)
        self._services = Services(session)
        self._frames = FrameSender(session)
        self._resets: list[int] = []
        self._start_ns = FIRST_START_NS
        self._next_chores = self._due = 0.0
        self._score = ""
        self._ended: Trial | None = None  # and may not be stored yet
        session.subscribe(SCORE, lambda message: setattr(self, "_score", message.data))

    def run(self) -> None:
        self._wait_for_nodes()
        if self._rviz and not self._session.wait(lambda: self._view.watched, _VIEWER_START_UP):
            self._session.warn("RViz has not appeared; starting without it")
        index = silent = 0
        hardware = HardwareSession()
        try:
            while index < self._settings.trials:
                trial = self._set_up(index, hardware)
                self._run_trial(trial)
                if not (ending := trial.frame.ending):
                    self._resets.append(index)
                    continue
                index += 1
                unheard = ending.reason == "controller_error" and not self._interface.heard
                silent = silent + 1 if unheard else 0
                hopeless = silent >= (_SILENT_TRIALS if self._interface.controllers() else 1)
                if hopeless and index < self._settings.trials:
                    self._conclude()
                    raise RackInsertError(f"trial {index - 1} ended the run: {ending.message}")
            self._conclude()
        finally:
            hardware.close()
            with contextlib.suppress(KeyboardInterrupt):
                self._broadcast.finish()

    def _set_up(self, index: int, hardware: HardwareSession) -> Trial:
        """A simulated trial is built while the last is stored. A real arm waits, as it moves."""
        setup = self._settings.setup
        if setup.hardware:
            self._conclude()
        try:
            with self._session.lifetime.interruptible():
                return Trial(setup, self._settings.seed + index, index, hardware)
        finally:
            self._conclude()

    def _conclude(self) -> None:
        """If a trial has just ended, wait until it is stored, and show its score."""
        trial, self._ended = self._ended, None
        if not trial:
            return
        self._frames.wait_until_stored()
        score = json.loads(self._score or "{}")
        self._view.show(trial, score if score.get("index") == trial.info.index else None)
        self._session.wait(lambda: not self._rviz, _SCORE_SHOWN)

    def _wait_for_nodes(self) -> None:
        """The recorder hears of the run only once the controller has loaded without an error."""

        def absent() -> list[str]:
            loading = self._hosted and not self._session.publishers_of(CONTROLLER_ERROR)
            return self._frames.absent() + ["controller"] * loading

        if self._session.wait(lambda: not absent(), _START_UP / 6):
            return
        self._session.warn(f"still waiting for the {' and the '.join(absent())}")
        patience = max(self._timeout, _START_UP) if self._timeout else float("inf")
        if not self._session.wait(lambda: not absent(), patience):
            raise RackInsertError(
                f"the {' and the '.join(absent())} did not appear within {patience:g} s; "
                "if it is still loading, raise controller_timeout"
            )

    def _run_trial(self, trial: Trial) -> None:
        """Until the trial ends, or a user resets it."""
        self._trial, interface = trial, self._interface
        opening = Opening(self._start_ns, trial.info, self._settings.model_dump(mode="json"))
        self._start_ns = next_start(opening.start_ns, trial.info.task)
        start_ns = FIRST_START_NS if interface.restarts_clock else opening.start_ns
        interface.open(trial, start_ns)
        try:
            self._view.show(trial)  # the first picture is slow, and is not the controller's time
            self._frames.start_trial(opening)
            self._services.running, self._services.reset_asked = True, False
            self._run_ticks(trial, start_ns)
        except _ResetError:
            return
        finally:
            self._services.running = False
            interface.close()
        self._frames.flush(self._notes(), interface.trial_notes())
        self._ended = trial

    def _run_ticks(self, trial: Trial, start_ns: int) -> None:
        stamp = None
        while not trial.frame.ending:
            self._frames.add(trial.frame, time.time_ns())
            stamp = tick_stamp(start_ns, trial.frame)
            try:
                self._step(trial, stamp)
            except ControllerError as error:
                trial.end("controller_error", str(error))
        self._frames.add(trial.frame, time.time_ns())
        last = tick_stamp(start_ns, trial.frame)
        if last != stamp:  # a trial that ends between ticks repeats its last frame
            self._interface.announce(trial.frame, last)

    def _step(self, trial: Trial, stamp_ns: int) -> None:
        held = trial.held_command
        if held:
            self._interface.announce(trial.frame, stamp_ns)
        else:
            self._interface.exchange(trial.frame, stamp_ns, self._wait_for_controller)
        self._wait(lambda: not self._services.held)
        self._wait(lambda: False, self._due - time.monotonic())
        speed = self._pace.realtime or float(self._interface.real_time)
        period = speed and trial.info.task.control_period / speed
        self._due = max(self._due + period, time.monotonic())  # lost time is not made up
        self._services.stepped()
        trial.step(*((held,) if held else self._interface.take()))

    def _wait_for_controller(
        self, condition: Callable[[], object], seconds: float = math.inf
    ) -> bool:
        """The `Wait` that an interface gets."""
        return self._wait(condition, seconds, watched=True)

    def _wait(
        self, condition: Callable[[], object], seconds: float = math.inf, watched: bool = False
    ) -> bool:
        deadline = time.monotonic() + seconds
        while True:
            self._session.lifetime.check()
            if self._services.reset_asked:
                raise _ResetError
            self._view.show(self._trial)
            self._frames.flush_if_full()  # while the controller computes
            if time.monotonic() >= self._next_chores:
                self._do_chores(watched or not self._pace.lockstep)
            if condition():
                return True
            left = deadline - time.monotonic()
            if left <= 0:
                return False
            self._session.spin(min(left, _POLL))

    def _do_chores(self, watched: bool) -> None:
        period = _CHORE_PERIOD if self._trial.frame.tick else _CHORE_PERIOD_AT_START
        self._next_chores = time.monotonic() + period
        self._frames.flush()
        self._frames.check_judges()
        _refuse_second(self._session, own=1)
        self._audience.look()
        self._robot.look()
        self._interface.look()
        if self._services.held or self._trial.held_command:
            self._interface.waiting_since = time.monotonic()
        elif watched:
            check_silence(self._session, self._interface, self._timeout, self._trial.frame.tick)

    def _notes(self) -> dict[str, Any]:
        return {
            "ground_truth_subscribers": self._audience.names(),
            "launch": self._launch | {"reset_trials": self._resets},
        }


def _refuse_second(session: Session, own: int) -> None:
    """Launchers rule out a run on this machine. Discovery may take seconds to show another."""

    def names() -> list[str]:
        return [node_name(each) for each in session.publishers_of(TASK)]

    if len(names()) <= own:
        return
    session.wait(lambda: all(map(is_named, names())), _NAMING)
    others = names()
    if len(others) <= own:  # it has left meanwhile
        return
    own_name = session.node.get_fully_qualified_name()
    if own and own_name in others:
        others.remove(own_name)
    raise description.names_taken(
        f"a simulator or a replay, {others[0]}, already publishes {session.full_name(TASK)}"
    )


def run(session: Session, arguments: Arguments) -> None:
    with contextlib.ExitStack() as stack:
        if not session.lifetime.launched:
            stack.enter_context(description.claim_names(session.namespace))
        given = arguments.options(RunOptions.model_fields)
        with session.lifetime.interruptible():
            settings = validate(RunOptions, given).resolve()
        check_same_joints(settings.setup.suite, "a robot on ROS")
        if arguments["out"]:
            check_free(arguments["out"])
        if settings.setup.hardware and settings.setup.robot:
            refuse_echo(settings.setup.robot, [session.full_name(topic) for topic in TICK_TOPICS])
        if os.environ.get(description.DISCOVERY_RANGE) != "LOCALHOST":
            session.wait(lambda: session.publishers_of(TASK), _NETWORK_DISCOVERY)
        _refuse_second(session, own=0)
        SimulatorNode(session, settings, arguments).run()
