"""Publishes each tick until a command answers it."""

import time
from collections.abc import Callable
from typing import Any

from rclpy.qos import DurabilityPolicy, ReliabilityPolicy

from rackinsert_ros.contract import Command
from rackinsert_ros.engine.trial import Trial
from rackinsert_ros.frames import Frame
from rackinsert_ros.replay.messages import JOINT_STATES, TASK, TCP_POSE, WRENCH
from rackinsert_ros.ros.interfaces import watchdog
from rackinsert_ros.ros.interfaces.broadcast import Broadcast
from rackinsert_ros.ros.interfaces.gripper.gripper import Gripper
from rackinsert_ros.ros.interfaces.interface import Wait
from rackinsert_ros.ros.interfaces.native.command_receiver import (
    COMMAND_TOPICS,
    SETTING_TOPICS,
    CommandReceiver,
)
from rackinsert_ros.ros.interfaces.user_nodes import UserNodes
from rackinsert_ros.ros.launching.arguments import Arguments
from rackinsert_ros.ros.transport.session import Session, node_name

_REPEAT = 0.1  # wall seconds
_STATES = (JOINT_STATES, TCP_POSE, WRENCH)


class NativeInterface:
    """A timer on simulated time fires only once for each value of the clock. So a node that uses
    the clock gets it only when it has taken in the tick's state.

    If a trial's first command comes in answer to the clock, and not to the state, then a timer
    sent it. Such a node has had its turn once it is idle, and its last command is held.
    """

    restarts_clock = real_time = False

    def __init__(
        self, session: Session, broadcast: Broadcast, arguments: Arguments, is_job: bool
    ) -> None:
        self._session, self._broadcast = session, broadcast
        self._lockstep = arguments.flag("lockstep")
        self._gripper = Gripper(session, is_job)  # before the commands that its messages precede
        self._receiver = CommandReceiver(session, self._lockstep)
        self._nodes = UserNodes(session, COMMAND_TOPICS, (*_STATES, TASK), arguments)
        self._has_timer = self.heard = False

    @property
    def waiting_since(self) -> float:
        return self._receiver.waiting_since

    @waiting_since.setter
    def waiting_since(self, value: float) -> None:
        self._receiver.waiting_since = value

    def open(self, trial: Trial, start_ns: int) -> None:
        self._has_timer = self.heard = False
        self._trial = trial
        self._gripper.open(trial)
        self._receiver.open(trial.info.task.joint_names)
        self._broadcast.open(trial, start_ns)

    def exchange(self, frame: Frame, stamp_ns: int, wait: Wait) -> None:
        self._frame, self._stamp, self._wait = frame, stamp_ns, wait
        self._gripper.observe(frame)
        self._gripper.send_results()
        self._publish_state()
        if self._receiver.answer is None:
            self._first_exchange()
        elif not self._lockstep:
            self._broadcast.clock(stamp_ns)
            self._session.catch_up()
        elif self._send_clock() and self._has_timer:
            self._session.catch_up()
            return
        self._trial.run_ahead()
        while not wait(self._is_answered, _REPEAT) and not self._receiver.has_final_stage:
            self._repeat_state()
            self._broadcast.clock(stamp_ns)
        self.heard = True

    def announce(self, frame: Frame, stamp_ns: int) -> None:
        self._frame, self._stamp = frame, stamp_ns
        self._publish_state()
        self._broadcast.clock(stamp_ns)

    def _clocked_nodes(self) -> set[str]:
        """The controller's nodes that use the clock, and can be called."""
        return self._nodes.answering & self._nodes.commanding & self._nodes.on_sim_time

    def _is_answered(self) -> bool:
        return self._receiver.answered

    def _publish_state(self, restart_clock: bool = False) -> None:
        self._broadcast.state(self._frame, self._stamp)
        self._receiver.expect(self._stamp, restart_clock)

    def _repeat_state(self) -> None:
        self._publish_state(restart_clock=not self._receiver.publishers())

    def _first_exchange(self) -> None:
        """The clock is held back until the controller has started, however late that is."""
        self._nodes.unsettle()
        while not self._wait(self._is_answered, _REPEAT):
            self.look()
            self._repeat_state()
            if self._nodes.commanding and self._nodes.settled and self._has_started():
                self._repeat_state()
                self._has_timer = self._answers_the_clock()
                return
        self.look()
        self._broadcast.clock(self._stamp)

    def _has_started(self) -> bool:
        """Wait until the nodes spin."""
        return self._nodes.connect(self._clocked_nodes, self._wait_or_repeat, self._is_answered)

    def _answers_the_clock(self) -> bool:
        silent = bool(self._clocked_nodes()) and not self._wait(self._is_answered, _REPEAT)
        return self._send_clock() and silent and self._is_answered()

    def _send_clock(self) -> bool:
        """Says whether the nodes that use it have answered, or have run their timers."""
        clocked = self._clocked_nodes()
        if not clocked:
            self._broadcast.clock(self._stamp)
            return False
        idle = self._nodes.round_trip(clocked, self._wait_or_repeat, self._is_answered)
        self._broadcast.clock(self._stamp)
        if idle:
            idle = self._nodes.follow_through(clocked, self._wait_or_repeat, self._is_answered)
        if idle and self._receiver.lags and not self._has_timer:
            self._repeat_state()  # it stamps its commands by its clock, which is now right
        return idle or self._is_answered()

    def _wait_or_repeat(self, condition: Callable[[], object], seconds: float = _REPEAT) -> bool:
        """A node that does not spin may still be waiting for a message."""
        came_true = self._wait(condition, seconds)
        if not came_true:
            self._repeat_state()
        return came_true

    def take(self) -> tuple[Command, float]:
        command, seconds = self._receiver.take()
        return self._gripper.added_to(command), seconds

    def close(self) -> None:
        self._gripper.close()
        self._receiver.check_alone()

    def trial_notes(self) -> dict[str, Any]:
        return {}

    def look(self) -> None:
        self._receiver.check_alone()
        self._nodes.look()
        if self._receiver.answered_ns == self._receiver.stamp:
            self.waiting_since = time.monotonic()
        watchdog.warn_of_wrong_type(self._session, SETTING_TOPICS)
        self._gripper.look()

    def controllers(self) -> list[str]:
        return self._receiver.publishers()

    def diagnosis(self) -> str:
        session, names = self._session, ", ".join(self.controllers())
        if not names:
            topics = " or ".join(map(session.full_name, COMMAND_TOPICS))
            return f"there is no publisher on {topics}; {watchdog.how_to_join(session)}"
        cause = watchdog.wrong_type(session, COMMAND_TOPICS) or self._receiver.stray()
        cause = cause or self._qos_fault()
        if cause:
            return cause
        if self._nodes.awaited:
            return f"{self._nodes.awaited} is not spinning; it is still starting, or is busy"
        if not any(map(session.subscribers_of, _STATES)):
            return f"nobody subscribes to {session.full_name(JOINT_STATES)}; answer its messages"
        remedy = "if it needs longer, raise controller_timeout or set it to 0"
        if self._nodes.commanding & self._nodes.on_sim_time:
            return (
                f"{names} is connected but silent, and its timers wait for the clock, which waits "
                "for a command; command from a timer's first call, or from joint_states, and "
                + remedy
            )
        return f"{names} is connected but silent; it must answer a repeated tick too, and {remedy}"

    def _qos_fault(self) -> str | None:
        session = self._session
        for topic in COMMAND_TOPICS:
            for each in session.publishers_of(topic):
                if each.qos_profile.reliability == ReliabilityPolicy.BEST_EFFORT:
                    return (
                        f"{node_name(each)} publishes {session.full_name(topic)} best-effort; "
                        "make that publisher reliable"
                    )
        readers = session.subscribers_of(TASK)
        own = [each for each in readers if node_name(each) in self._nodes.commanding]
        if own and all(each.qos_profile.durability == DurabilityPolicy.VOLATILE for each in own):
            return (
                f"{node_name(own[0])} may have missed {session.full_name(TASK)}, which is sent "
                "once; make that subscription transient-local"
            )
        return None
