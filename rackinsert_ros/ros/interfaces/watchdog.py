"""Warns of a tick that goes unanswered, and says when to give up on it."""

import os
import time
from collections.abc import Iterable

from rackinsert_ros.engine.commands.checks import ControllerError
from rackinsert_ros.replay.messages import Topic
from rackinsert_ros.ros.interfaces.interface import Interface
from rackinsert_ros.ros.transport.session import Session, node_name

_WARN_AFTER = 1.5  # s
_WARN_AFTER_AT_START = 4.0  # s; a sound node can take 2 s to start and be discovered


def check_silence(session: Session, interface: Interface, timeout: float, tick: int) -> None:
    """Warn once of each cause. After `timeout` seconds, unless 0, raise `ControllerError`."""
    silence = time.monotonic() - interface.waiting_since
    if timeout and silence > timeout:
        raise ControllerError(
            f"no command for tick {tick} within {timeout:g} s: {interface.diagnosis()}"
        )
    if silence > (_WARN_AFTER if tick else _WARN_AFTER_AT_START):
        session.warn_once(f"tick {tick} is unanswered: {interface.diagnosis()}")


def how_to_join(session: Session) -> str:
    return (
        "unless it is still starting, run your node with "
        f"ROS_DOMAIN_ID={os.environ.get('ROS_DOMAIN_ID') or 0} "
        f"in the namespace {session.namespace or '/'}"
    )


def wrong_type(session: Session, topics: Iterable[Topic]) -> str | None:
    """Names a node that publishes one of the `topics` with another type."""
    for topic in topics:
        for each in session.publishers_of(topic):
            if each.topic_type != topic.type:
                return (
                    f"{node_name(each)} publishes {session.full_name(topic)} "
                    f"as {each.topic_type}; publish {topic.type}"
                )
    return None


def warn_of_wrong_type(session: Session, topics: Iterable[Topic]) -> None:
    cause = wrong_type(session, topics)
    if cause:
        session.warn_once(cause)
