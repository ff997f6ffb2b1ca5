"""The simulator node: runs the trials, and sets the pace for the other nodes."""

import contextlib
import json
import os
import time
from typing import Any

from pydantic import Field

from rackinsert_ros.config import Config, validate
from rackinsert_ros.contract import Command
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
from rackinsert_ros.ros.interfaces.live_view import LiveView
from rackinsert_ros.ros.interfaces.native.broadcast import Audience, Broadcast
from rackinsert_ros.ros.interfaces.native.command_receiver import Answer, CommandReceiver
from rackinsert_ros.ros.interfaces.native.watchdog import Watchdog
from rackinsert_ros.ros.interfaces.services import Services
from rackinsert_ros.ros.launching import description
from rackinsert_ros.ros.launching.description import EXTERNAL, Arguments
from rackinsert_ros.ros.transport.frame_stream import JUDGES, FrameSender
from rackinsert_ros.ros.transport.session import Session, node_name
from rackinsert_ros.ros.transport.wire import CONTROLLER_ERROR, Opening
from rackinsert_ros.runs.folder.writer import check_free
from rackinsert_ros.runs.settings import RunOptions, RunSettings

# Wall seconds.
_REPEAT = 0.1
_HOSTED_MARGIN = 5.0  # for the controller node to report its own time-out, with a traceback
_START_UP = 60.0
_VIEWER_START_UP = 30.0
_SCORE_SHOWN = 3.0  # in RViz, after each trial
_NETWORK_DISCOVERY = 1.0
_SILENT_TRIALS = 3  # in a row, after which a controller that is still there is given up


class Pace(Config):
    realtime: float = Field(ge=0)
    lockstep: bool


class SimulatorNode:
    def __init__(self, session: Session, settings: RunSettings, arguments: Arguments) -> None:
        self._session, self._settings = session, settings
        given = {"realtime": arguments.realtime, "lockstep": arguments.flag("lockstep")}
        self._pace = pace = validate(Pace, given)
        self._launch = pace.model_dump() | {"controller_cmd": arguments["controller_cmd"]}
        self._tick_time = pace.realtime and settings.setup.suite.control_period / pace.realtime
        self._hosted = settings.controller != EXTERNAL
        timeout = settings.controller_timeout
        self._timeout = timeout and timeout + _HOSTED_MARGIN * self._hosted
        self._rviz = arguments.flag("rviz")
        self._audience = Audience(session, [*JUDGES, *["rviz"] * self._rviz])
        self._broadcast = Broadcast(session, self._audience.look)
        # A real arm's driver has transforms of its own, for frames of the same names.
        self._view = LiveView(session, transforms=self._rviz or not settings.setup.hardware)
        self._receiver = CommandReceiver(session, pace.lockstep)
        self._watchdog = Watchdog(session, self._receiver, self._timeout)
        self._services = Services(session)
        self._frames = FrameSender(session)
        self._resets: list[int] = []
        self._start_ns = FIRST_START_NS
        self._next_chores = self._due = 0.0
        self._score = ""
        session.subscribe(SCORE, lambda message: setattr(self, "_score", message.data))

    def run(self) -> None:
        self._wait_for_nodes()
        if self._rviz and not self._session.wait(lambda: self._view.watched, _VIEWER_START_UP):
            self._session.warn("RViz has not appeared; starting without it")
        index = silent = 0
        hardware = HardwareSession()
        try:
            while index < self._settings.trials:
                with self._session.lifetime.interruptible():
                    trial = Trial(
                        self._settings.setup, self._settings.seed + index, index, hardware
                    )
                self._run_trial(trial)
                if not (ending := trial.frame.ending):
                    self._resets.append(index)
                    continue
                index += 1
                silent = 0 if self._receiver.answered_ns else silent + 1
                hopeless = silent >= (_SILENT_TRIALS if self._receiver.publishers() else 1)
                if hopeless and index < self._settings.trials:
                    raise RackInsertError(f"trial {index - 1} ended the run: {ending.message}")
        finally:
            hardware.close()
            with contextlib.suppress(KeyboardInterrupt):
                self._broadcast.finish()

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
        """Until the trial is stored, or a user resets it."""
        start_ns, services = self._start_ns, self._services
        self._start_ns = next_start(start_ns, trial.info.task)
        self._receiver.open(trial.info.task.joint_names)
        self._broadcast.open(trial.info, start_ns)
        self._frames.start_trial(
            Opening(start_ns, trial.info, self._settings.model_dump(mode="json"))
        )
        services.running, services.reset_asked = True, False
        while True:
            frame, wall_ns = trial.frame, time.time_ns()
            stamp = tick_stamp(start_ns, frame)
            if (
                stamp != self._receiver.stamp
            ):  # a trial that ends between ticks repeats its last frame
                self._broadcast.tick(frame, stamp)
                self._receiver.expect(stamp)
            self._frames.add(frame, wall_ns)
            if frame.ending:
                break
            answer, seconds = self._wait_for_turn(trial, stamp)
            if answer is None:
                return
            services.stepped()
            if isinstance(answer, Command):
                trial.step(answer, seconds)
            else:
                trial.end("controller_error", str(answer))
        services.running = False
        self._receiver.check_alone()
        self._frames.flush(self._notes())
        self._frames.wait_until_stored()
        score = json.loads(self._score or "{}")
        self._view.show(trial, stamp, score if score.get("index") == trial.info.index else None)
        self._session.wait(lambda: not self._rviz, _SCORE_SHOWN)

    def _wait_for_turn(self, trial: Trial, stamp: int) -> tuple[Answer | None, float]:
        """What to step with, once it is time to; or None, to start the trial again."""
        receiver, services = self._receiver, self._services
        repeat_at = time.monotonic() + _REPEAT
        if not self._pace.lockstep:
            self._session.drain(lambda: receiver.received)
            self._session.lifetime.check()
        while not services.reset_asked:
            self._view.show(trial, stamp)
            now = time.monotonic()
            if now >= self._next_chores and (fault := self._do_chores(trial)):
                return fault, 0.0
            wake = self._next_chores
            if receiver.answer is None:
                if now >= repeat_at:
                    self._broadcast.tick(trial.frame, stamp, repeat=True)
                    receiver.expect(stamp, restart_clock=not receiver.publishers())
                    repeat_at = now + _REPEAT
                wake = min(wake, repeat_at)
            elif not services.held:
                if now >= self._due:
                    # Time that was lost is not made up, beyond one tick.
                    self._due = max(self._due + self._tick_time, now)
                    return receiver.take()
                wake = min(wake, self._due)
            self._session.spin(wake - now)
        return None, 0.0

    def _do_chores(self, trial: Trial) -> ControllerError | None:
        self._next_chores = time.monotonic() + _REPEAT
        self._frames.flush()
        self._frames.check_judges()
        _refuse_second(self._session, own=1)
        self._receiver.check_alone()
        self._audience.look()
        if self._services.held or self._receiver.answered_ns == self._receiver.stamp:
            self._receiver.waiting_since = time.monotonic()
        return self._watchdog.check(trial.frame.tick)

    def _notes(self) -> dict[str, Any]:
        return {
            "ground_truth_subscribers": self._audience.names(),
            "launch": self._launch | {"reset_trials": self._resets},
        }


def _refuse_second(session: Session, own: int) -> None:
    """Launchers rule out a run on this machine. Discovery may take seconds to show another."""
    if len(publishers := session.publishers_of(TASK)) > own:
        names = [node_name(each) for each in publishers]
        if own and (name := session.node.get_fully_qualified_name()) in names:
            names.remove(name)
        raise description.names_taken(
            f"a simulator or a replay, {names[0]}, already publishes {session.full_name(TASK)}"
        )


def run(session: Session, arguments: Arguments) -> None:
    with contextlib.ExitStack() as stack:
        if not session.lifetime.launched:
            stack.enter_context(description.claim_names(session.node.get_namespace().rstrip("/")))
        given = {name: arguments[name] for name in RunOptions.model_fields if name in arguments}
        with session.lifetime.interruptible():
            settings = validate(RunOptions, given).resolve()
        if arguments["out"]:
            check_free(arguments["out"])
        if settings.setup.hardware and settings.setup.robot:
            refuse_echo(settings.setup.robot, [session.full_name(topic) for topic in TICK_TOPICS])
        if os.environ.get(description.DISCOVERY_RANGE) != "LOCALHOST":
            session.wait(lambda: session.publishers_of(TASK), _NETWORK_DISCOVERY)
        _refuse_second(session, own=0)
        SimulatorNode(session, settings, arguments).run()
