"""Everything that a node can ask of the driver, and the benchmark's ways to end a trial."""

import functools
import importlib.util
from dataclasses import replace
from typing import TYPE_CHECKING

from rclpy.qos import ReliabilityPolicy
from rclpy.subscription import Subscription

from rackinsert_ros.contract import Command
from rackinsert_ros.engine.commands.checks import FINAL_STAGES, ControllerError
from rackinsert_ros.engine.trial import Trial
from rackinsert_ros.replay.messages import STAGE, Message
from rackinsert_ros.ros.interfaces.ur import names
from rackinsert_ros.ros.interfaces.ur.arm_control import ArmControl, Motion, Result
from rackinsert_ros.ros.interfaces.ur.broadcasters import Broadcasters
from rackinsert_ros.ros.interfaces.ur.tolerances import Tolerances
from rackinsert_ros.ros.transport.session import Reply, Session

if TYPE_CHECKING:
    from rackinsert_ros.ros.interfaces.ur.action import TrajectoryAction
    from rackinsert_ros.ros.interfaces.ur.controller_manager import ControllerManager

_NO_TRIAL = False, "no trial is running"


class Driver:
    """`requests` counts this trial's service calls and goals, each of which gets an answer."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self.arm = ArmControl()
        self.requests = 0
        self.running = False
        self._stage: str | None = None
        self._fault: ControllerError | None = None
        self._reliable = {name: self._subscribe(name, True) for name in names.COMMANDS}
        session.subscribe(STAGE, self._on_stage)
        session.serve(names.ZERO_SENSOR, self._zero_sensor)
        session.serve(names.FINISH, self._on_finish)
        self.actions: list[TrajectoryAction] = []
        self._manager: ControllerManager | None = None
        if importlib.util.find_spec("control_msgs"):
            from rackinsert_ros.ros.interfaces.ur import action

            self.actions = [
                action.TrajectoryAction(session, name, self.arm, self._on_request)
                for name in names.TRAJECTORY_CONTROLLERS
            ]
        if importlib.util.find_spec("controller_manager_msgs"):
            from rackinsert_ros.ros.interfaces.ur import controller_manager

            self._manager = controller_manager.ControllerManager(
                session, self.arm, self._on_request
            )

    def _subscribe(self, controller: str, reliable: bool) -> Subscription:
        topic = replace(names.COMMANDS[controller], reliable=reliable)
        return self._session.subscribe(topic, functools.partial(self._on_command, controller))

    def match_publishers(self) -> None:
        """The driver hears best-effort publishers too. A reliable subscription does not."""
        for controller in list(self._reliable):
            offers = self._session.publishers_of(names.COMMANDS[controller])
            if any(e.qos_profile.reliability == ReliabilityPolicy.BEST_EFFORT for e in offers):
                self._session.node.destroy_subscription(self._reliable.pop(controller))
                self._subscribe(controller, reliable=False)

    def open(self, trial: Trial, start_ns: int) -> None:
        self._session.catch_up()  # what the last trial's node sent is dropped
        self.broadcasters = Broadcasters(self._session.messages, trial)
        self.arm.open(trial.info.task, trial.frame, start_ns)
        if self._manager:
            self._manager.open()
        self.requests, self.running, self._stage, self._fault = 0, True, None, None

    def close(self) -> None:
        self.running = False
        self.arm.hold(Result.INVALID_GOAL, "the trial is over")
        self.send_results()

    def send_results(self) -> None:
        for action in self.actions:
            action.send_results()

    def finish(self, stage: str = "SUCCESS") -> None:
        """End the trial with the next period. No further command counts."""
        if self.running:
            self.running, self._stage = False, stage

    def fail(self, fault: ControllerError) -> None:
        if self.running:
            self.running, self._fault = False, fault

    def command(self) -> Command:
        """For the next period. Raises `ControllerError` if the node has failed."""
        if self._fault:
            raise self._fault
        return replace(self.arm.command(), stage=self._stage)

    def _on_request(self) -> bool:
        self.requests += 1
        return self.running

    def _on_command(self, controller: str, message: Message) -> None:
        if not self.running:
            return
        if controller in names.TRAJECTORY_CONTROLLERS:
            self._on_trajectory(controller, message)
            return
        try:
            self.arm.forward(controller, message.data)
        except ControllerError as error:
            self.fail(error)

    def _on_trajectory(self, controller: str, message: Message) -> None:
        def on_end(result: Result, reason: str) -> None:
            if result == Result.PATH_TOLERANCE_VIOLATED:
                self._session.warn_once(f"{controller} has stopped the arm: {reason}")

        try:
            trajectory = self.arm.plan(message)
        except ControllerError as error:
            self._session.warn_once(f"{controller} ignores a message: {error}")
            return
        self.arm.follow(controller, Motion(trajectory, Tolerances.of(self.arm.joint_names), on_end))

    def _on_stage(self, message: Message) -> None:
        if message.data in FINAL_STAGES:
            self.finish(message.data)
        elif self.running:
            self._stage = message.data or None

    def _on_finish(self, _request: object) -> Reply:
        if not self._on_request():
            return _NO_TRIAL
        self.finish()
        return True, "the trial ends"

    def _zero_sensor(self, _request: object) -> Reply:
        if not self._on_request():
            return _NO_TRIAL
        self.broadcasters.zero_sensor()
        return True, "the wrench reads zero"
