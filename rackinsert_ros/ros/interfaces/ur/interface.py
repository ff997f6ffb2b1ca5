"""Runs a node that knows nothing of trials or ticks, and steps its clock."""

import math
import time
from collections.abc import Callable
from typing import Any

from rackinsert_ros.contract import Command
from rackinsert_ros.engine.commands.checks import ControllerError
from rackinsert_ros.engine.trial import Trial
from rackinsert_ros.frames import Frame
from rackinsert_ros.replay.camera_messages import camera_topics
from rackinsert_ros.replay.messages import Topic
from rackinsert_ros.ros.interfaces import watchdog
from rackinsert_ros.ros.interfaces.broadcast import Broadcast
from rackinsert_ros.ros.interfaces.interface import Wait
from rackinsert_ros.ros.interfaces.ur import names
from rackinsert_ros.ros.interfaces.ur.driver import Driver
from rackinsert_ros.ros.interfaces.user_nodes import UserNodes
from rackinsert_ros.ros.launching.arguments import Arguments
from rackinsert_ros.ros.launching.description import how_it_ended, profile_for_images
from rackinsert_ros.ros.launching.program import Program, start_controller_cmd
from rackinsert_ros.ros.transport.session import Session
from rackinsert_ros.runs.terminal_text import DRIVER_EVENTS

_BLOCKED = 1.0  # wall seconds without an answer, after which a node may be waiting for a message
_FREE = "use lockstep:=false, which runs in real time"


class UrInterface:
    """A tick is the sensors, then `joint_states`, then `clock`, each once the nodes are idle."""

    def __init__(
        self, session: Session, broadcast: Broadcast, arguments: Arguments, is_job: bool
    ) -> None:
        self._session, self._broadcast, self._arguments = session, broadcast, arguments
        self._lockstep = arguments.flag("lockstep")
        self.restarts_clock = arguments.restarts_controller
        self.real_time = self.heard = False
        self.waiting_since = time.monotonic()
        session.offer(names.WRENCH, names.TCP_POSE, names.CURRENT_POSE)
        self._driver = Driver(session, is_job)
        self._names = names.Names.of(is_job)
        self._nodes = UserNodes(
            session, self._names.commands, self._names.states, arguments, self._names.goal_statuses
        )
        self._native_topics: set[Topic] = set()  # that a commanding node reads
        self._program: Program | None = None
        self._seconds = 0.0

    def open(self, trial: Trial, start_ns: int) -> None:
        self.real_time = self.heard = self._started = self._was_stepped = False
        self._trial = trial
        if self.restarts_clock:
            self._driver.parameters.reset()
        self._driver.open(trial, start_ns)
        self._driver.arm.in_lock_step = self._lockstep
        self._broadcast.open(trial, start_ns, self._driver.topics)
        if self.restarts_clock:
            self._nodes.ignore_present()
            cameras = [topic.name for topic in camera_topics(trial.info.task)]
            self._program = start_controller_cmd(
                self._arguments,
                self._names.every + cameras,
                profile_for_images() if cameras else {},
            )
        self.look()

    def close(self) -> None:
        idle = self.heard and not self._driver.arm.was_commanded
        ending = self._trial.ending
        if ending and ending.reason == "safety_stop":
            self._show_protective_stop(ending.message or ending.reason)
        if self._program:
            self._program.stop()
            self._program = None
        self._driver.close()
        if idle:
            remedy = "check its topics' names"
            if self._lockstep:
                remedy += f", and if it has wall timers or threads, {_FREE}"
            self._session.warn_once(f"the node sent no command in a whole trial; {remedy}")

    def _show_protective_stop(self, cause: str) -> None:
        """The nodes get a moment to hear of it, before `controller_cmd` is stopped."""
        self._driver.events.time = self._trial.frame.time
        self._driver.protective_stop(cause)
        deadline = time.monotonic() + _BLOCKED
        self._nodes.follow_through(
            self._stepped, self._session.wait, lambda: time.monotonic() > deadline
        )

    def trial_notes(self) -> dict[str, Any]:
        return {DRIVER_EVENTS: self._driver.events.entries()}

    def exchange(self, frame: Frame, stamp_ns: int, wait: Wait) -> None:
        self._frame, self._stamp, self._simulator_wait = frame, stamp_ns, wait
        self._served: set[bytes] | None = None  # the subscriptions that have had this tick
        self.waiting_since = self._asked_at = began = time.monotonic()
        self._driver.observe(frame, stamp_ns)
        while True:
            if not self._started:
                self._wait_for_start()
                began = time.monotonic()
            self._started = self._take_turn()
            self._session.catch_up()
            if self._is_over() or self._started:
                break
        self.heard = self.heard or self._started or self._driver.arm.was_commanded
        self._seconds = time.monotonic() - began if self._lockstep else 0.0

    def announce(self, frame: Frame, stamp_ns: int) -> None:
        self._driver.gripper.observe(frame)
        self._broadcast.state(frame, stamp_ns)
        self._broadcast.clock(stamp_ns)

    def take(self) -> tuple[Command, float]:
        return self._driver.command(), self._seconds

    def _is_over(self) -> bool:
        """Whether the node has ended the trial, by asking to or by exiting."""
        code = self._program.exit_code if self._program and self._driver.running else None
        if code is not None:
            self._session.catch_up()  # with what it sent last
            if code:
                cause = f"controller_cmd {how_it_ended(code)}; see its output above"
                self._driver.fail(ControllerError(cause))
            self._driver.finish()
        return not self._driver.running

    def _wait(self, condition: Callable[[], object], seconds: float = math.inf) -> bool:
        """A node that blocks until a message comes does not spin. It gets the state meanwhile."""

        def check() -> object:
            if self._is_over() or condition():
                return True
            blocked = time.monotonic() - self._asked_at > _BLOCKED
            if blocked and self._nodes.settled and self._nodes.readers and self._has_new_readers():
                self._publish_sensors()
                self._broadcast.joint_states(self._frame, self._stamp)
            return False

        return self._simulator_wait(check, seconds)

    def _has_new_readers(self) -> bool:
        return self._served is None or not self._nodes.readers <= self._served

    def _is_present(self) -> bool:
        if self._stepped or self._nodes.commanding:
            return True
        if self._was_stepped:  # it is on its way out, and time must not run on meanwhile
            return False
        # A node that commands through another, such as MoveIt, or that has come and gone.
        return bool(self._driver.arm.was_commanded or self._driver.requests)

    def _wait_for_start(self) -> None:
        """Until the nodes spin, and they and the simulator have found all of each other."""
        self._nodes.unsettle()
        while not self._is_over():
            if self._is_present():
                self._asked_at = time.monotonic()
                connected = self._nodes.connect(self._nodes_to_call, self._wait, self._is_over)
                self._check_topics()
                if connected and self._is_present() and self._round_trip():
                    break
            else:
                self._wait(self._is_present)
                self._nodes.unsettle()
        if self._served is not None:
            # A node that was stalled had not discovered the publishers yet, and gets the tick late.
            self._nodes.confirm(self._names.states, self._wait, self._is_over)
        self._choose_pace()

    def _choose_pace(self) -> None:
        if not self._lockstep or self._is_over():
            return
        unstepped = sorted(self._nodes.commanding - self._stepped)
        on_wall_time = sorted(self._stepped - self._nodes.on_sim_time)
        self.real_time = bool(unstepped or on_wall_time or not self._stepped)
        self._was_stepped = not self.real_time
        self._driver.arm.in_lock_step = not self.real_time
        if self.real_time:
            cause = "does not set use_sim_time" if on_wall_time else "has no parameter services"
            name = next(iter(on_wall_time + unstepped), "the node")
            self._session.warn_once(f"{name} {cause}, so the run keeps to real time")

    def _take_turn(self) -> bool:
        """Publish the tick. Says whether the nodes are all still there."""
        if self._has_new_readers():
            self._publish_sensors()
            self._round_trip()
            self._broadcast.joint_states(self._frame, self._stamp)
        self._round_trip()
        self._broadcast.clock(self._stamp)
        requests = None
        while requests != self._driver.requests and not self._is_over():
            requests = self._driver.requests
            self._driver.send_results()
            self._asked_at = time.monotonic()
            if not self._nodes.follow_through(self._nodes_to_call(), self._wait, self._is_over):
                return False
        return bool(self._stepped) or not self._was_stepped

    def _publish_sensors(self) -> None:
        self._served = self._nodes.readers
        self._broadcast.withheld = self._driver.silent_topics() | self._native_topics
        self._broadcast.sensors(self._frame, self._stamp)
        self._driver.publish()

    @property
    def _stepped(self) -> set[str]:
        """The nodes that lock-step can wait for."""
        if self.restarts_clock:  # all that has appeared since `controller_cmd` began is part of it
            return self._nodes.answering
        return self._nodes.answering & self._nodes.commanding

    def _nodes_to_call(self) -> set[str]:
        return self._stepped if self._lockstep else set()

    def _round_trip(self) -> bool:
        self._asked_at = time.monotonic()
        if not self._started:  # on a new connection, a call can overtake the messages before it
            self._wait(lambda: self._nodes.settled or self._session.has_reached_all())
        return self._nodes.round_trip(self._nodes_to_call(), self._wait, self._is_over)

    def look(self) -> None:
        self._nodes.look()
        self._check_topics()

    def _check_topics(self) -> None:
        self._driver.match_publishers()
        self._driver.gripper.look()
        watchdog.warn_of_wrong_type(self._session, names.COMMANDS)
        self._look_for_native_topics()

    def _look_for_native_topics(self) -> None:
        """A viewer may show them. A node that commands the arm would miss them on a real one."""
        self._native_topics = set(filter(self._nodes.is_read_by_controller, names.NATIVE_STATES))
        for topic, instead in names.NATIVE_STATES.items():
            if topic in self._native_topics:
                self._driver.events.note_once(
                    "native_topic",
                    f"the driver has no topic {topic.name}, so the node gets nothing there; "
                    f"subscribe to {instead.name}",
                )

    def controllers(self) -> list[str]:
        return sorted(self._nodes.commanding)

    def diagnosis(self) -> str:
        if self._nodes.awaited:
            return (
                f"{self._nodes.awaited} is not spinning; it is still starting, or is busy. "
                f"If it sleeps while the arm should move, {_FREE}"
            )
        if self._program and self.heard:
            return "the node has left the ROS graph, and the trial ends once controller_cmd exits"
        cause = f"no node commands the arm; {watchdog.how_to_join(self._session)}"
        if self._program:  # which was started in the right domain and namespace
            cause = "controller_cmd is still starting, or uses none of the driver's command topics"
        if not self._driver.actions:
            cause += ". There is no action server, as control_msgs is not installed"
        return cause
