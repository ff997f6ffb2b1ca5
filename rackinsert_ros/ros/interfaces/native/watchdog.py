"""Says why a tick goes unanswered, and when to give up on it."""

import os
import re
import time

from rclpy.qos import ReliabilityPolicy

from rackinsert_ros.engine.commands.checks import ControllerError
from rackinsert_ros.replay.messages import JOINT_STATES, TCP_POSE
from rackinsert_ros.ros.interfaces.native.command_receiver import COMMAND_TOPICS, CommandReceiver
from rackinsert_ros.ros.transport.session import Session, node_name

_WARN_AFTER = 1.5  # s


class Watchdog:
    def __init__(self, session: Session, receiver: CommandReceiver, timeout: float) -> None:
        self._session, self._receiver, self._timeout = session, receiver, timeout
        self._warned: set[str] = set()

    def check(self, tick: int) -> ControllerError | None:
        """Warn once of each cause. After the time-out, give the fault that ends the trial."""
        silence = time.monotonic() - self._receiver.waiting_since
        if self._timeout and silence > self._timeout:
            return ControllerError(
                f"no command for tick {tick} within {self._timeout:g} s: {self._diagnosis()}"
            )
        if silence > _WARN_AFTER:
            cause = self._diagnosis()
            if (kind := re.sub(r"\d", "", cause)) not in self._warned:
                self._warned.add(kind)
                self._session.warn(f"tick {tick} is unanswered: {cause}")
        return None

    def _diagnosis(self) -> str:
        """The likely cause, and its remedy."""
        session = self._session
        found = [(topic, each) for topic in COMMAND_TOPICS for each in session.publishers_of(topic)]
        if not found:
            return (
                f"there is no publisher on {' or '.join(map(session.full_name, COMMAND_TOPICS))}; "
                "unless it is still starting, run your node with "
                f"ROS_DOMAIN_ID={os.environ.get('ROS_DOMAIN_ID') or 0} "
                f"in the namespace {session.node.get_namespace()}"
            )
        for topic, each in found:
            source = f"{node_name(each)} publishes {session.full_name(topic)}"
            if each.topic_type != topic.type:
                return f"{source} as {each.topic_type}; publish {topic.type}"
            if each.qos_profile.reliability == ReliabilityPolicy.BEST_EFFORT:
                return f"{source} best-effort; make that publisher reliable"
        if stray := self._receiver.stray():
            return stray
        if not any(map(session.subscribers_of, (JOINT_STATES, TCP_POSE))):
            return f"nobody subscribes to {session.full_name(JOINT_STATES)}; answer its messages"
        return (
            f"{', '.join(self._receiver.publishers())} is connected but silent; it must answer a "
            "repeated tick too, and if it needs longer, raise controller_timeout or set it to 0"
        )
