"""The controller node: hosts any `Controller`, on the public topics alone."""

import contextlib
import functools
import json
import signal
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from pydantic import Field

from rackinsert_ros.config import Config, read_yaml, user_path, validate
from rackinsert_ros.contract import Command, Observation, Pose, Task
from rackinsert_ros.control.host import (
    ControllerFactory,
    HostedController,
    load_controller,
    seed_generators,
)
from rackinsert_ros.engine.commands.checks import FINAL_STAGES, ControllerError
from rackinsert_ros.replay import messages
from rackinsert_ros.replay.messages import SECOND, Message, Topic
from rackinsert_ros.ros.launching.description import Arguments
from rackinsert_ros.ros.transport.cdr import layout, stamp_of
from rackinsert_ros.ros.transport.session import Session
from rackinsert_ros.ros.transport.wire import CONTROLLER_ERROR

_SENSORS = (messages.JOINT_STATES, messages.WRENCH, messages.TCP_POSE)


class _Options(Config):
    """The simulator checks these too, but takes MuJoCo's import time to do so."""

    controller_timeout: float = Field(ge=0, le=1e6)
    seed: int = Field(ge=0)


class ControllerTimeout(SystemExit):
    """Not an `Exception`, so that a controller's own `except Exception` lets it pass."""


class ControllerNode:
    def __init__(self, session: Session, factory: ControllerFactory, options: _Options) -> None:
        self._session, self._factory, self._options = session, factory, options
        self._latest: dict[Topic, bytes] = {}
        self._asked = False
        self._task: Task | None = None
        self._answered_ns = 0
        self._answer: tuple[Topic, Message] | None = None
        signal.signal(signal.SIGALRM, self._on_alarm)
        session.subscribe(messages.TASK, self._on_task)
        for topic in _SENSORS:  # a controller that has fallen behind goes on from the newest tick
            callback = functools.partial(self._on_reading, topic)
            session.subscribe(replace(topic, depth=1), callback, raw=True)
        answers = (messages.JOINT_COMMAND, messages.TCP_COMMAND, CONTROLLER_ERROR)
        self._publishers = {topic: session.publisher(topic) for topic in answers}

    def _on_task(self, message: Message) -> None:
        values = json.loads(message.data)
        self._task, self._index = Task.from_dict(values), values["trial"]
        self._start_ns = values["start_stamp"]["sec"] * SECOND + values["start_stamp"]["nanosec"]
        self._controller: HostedController | None = None
        self._over = False

    def _on_reading(self, topic: Topic, data: bytes) -> None:
        self._latest[topic] = data
        self._asked = self._asked or topic is messages.JOINT_STATES

    def update(self) -> None:
        """Answer the newest tick once it is whole, and its repeats with the same message."""
        if not (self._asked and self._task and len(self._latest) == len(_SENSORS)):
            return
        stamp, *others = set(map(stamp_of, self._latest.values()))
        time = (stamp - self._start_ns) / SECOND
        if others or not 0 <= time < self._task.time_limit:
            return
        self._asked = False
        if stamp > self._answered_ns and not self._over:
            self._answered_ns, self._answer = stamp, self._respond(self._task, stamp, time)
        if self._answer and self._answered_ns == stamp:
            topic, message = self._answer
            self._publishers[topic].publish(message)

    def _respond(self, task: Task, stamp: int, time: float) -> tuple[Topic, Message]:
        try:
            command = self._act(task, self._observation(task, time))
        except ControllerError as error:
            self._over = True
            report = {"stamp_ns": stamp, "message": str(error)}
            return CONTROLLER_ERROR, self._session.messages.json(report)
        stage = command.stage or ""
        self._over = stage in FINAL_STAGES
        topic, numbers = messages.JOINT_COMMAND, np.asarray(command.joint_positions)
        if pose := command.tcp_pose:
            topic, numbers = messages.TCP_COMMAND, np.concatenate((pose.position, pose.quaternion))
        return topic, layout(topic, task.joint_names, stage).pack(stamp, numbers)

    def _observation(self, task: Task, time: float) -> Observation:
        joints, wrench, tcp = (
            layout(topic, task.joint_names).numbers(self._latest[topic]) for topic in _SENSORS
        )
        return Observation(time, joints[:6], joints[6:], wrench, Pose(tcp[:3], tcp[3:]))

    def _act(self, task: Task, observation: Observation) -> Command:
        with self._session.lifetime.interruptible(), self._time_limit():
            if not self._controller:
                seed_generators(self._options.seed + self._index)
                self._controller = HostedController(self._factory, task)
            return self._controller.act(observation)[0]

    @contextlib.contextmanager
    def _time_limit(self) -> Iterator[None]:
        """Breaks into a controller that hangs, so that its traceback shows where."""
        try:
            try:
                signal.setitimer(signal.ITIMER_REAL, self._options.controller_timeout)
                yield
            finally:
                signal.setitimer(signal.ITIMER_REAL, 0)
        except ControllerTimeout as error:  # which came just outside the controller's own code
            raise ControllerError(str(error)) from None

    def _on_alarm(self, _number: int, _frame: object) -> None:
        raise ControllerTimeout(
            f"no command within {self._options.controller_timeout:g} s; "
            "raise controller_timeout, or set it to 0"
        )


def run(session: Session, arguments: Arguments) -> None:
    options = validate(_Options, {name: arguments[name] for name in _Options.model_fields})
    file = arguments["controller_params"]
    with session.lifetime.interruptible():
        parameters = read_yaml(user_path(file)) if file else {}
        factory = load_controller(arguments["controller"], parameters)
    session.watch_for_end()
    node = ControllerNode(session, factory, options)
    while not session.finished:
        session.spin()
        node.update()
