"""Collects the messages of `record_topics` for a trial's bag."""

import bisect
import functools
import time
from typing import Any

from rclpy.qos import DurabilityPolicy, ReliabilityPolicy
from rclpy.subscription import Subscription

from rackinsert_ros.errors import InputError, one_line
from rackinsert_ros.replay.bag_writer import Channel, Message
from rackinsert_ros.replay.messages import IN_EVERY_BAG, Topic
from rackinsert_ros.ros.transport.session import Session

_LOOK_PERIOD = 0.02  # s
_PATIENCE = 2.0  # s, that the first trial waits for publishers


class UserTopics:
    """A topic is subscribed to once it has a publisher, which gives its type and QoS."""

    def __init__(self, session: Session, names: list[str]) -> None:
        self._session = session
        self._prefix = f"{session.namespace}/"
        own = {session.full_name(topic) for topic in IN_EVERY_BAG}
        wanted = {session.node.resolve_topic_name(name) for name in names} - own
        readings = f"{self._prefix}readings/"  # which a bag has too
        self.absent = sorted(name for name in wanted if not name.startswith(readings))
        self._subscriptions: list[Subscription] = []
        self._heard: list[Message] = []  # with the system's time at which they were sent
        self._next_look = self._deadline = 0.0

    def ready(self) -> bool:
        """Whether to start, now that the simulator asks."""
        self._deadline = self._deadline or time.monotonic() + _PATIENCE
        matched = all(each.get_publisher_count() for each in self._subscriptions)
        return (matched and not self.absent) or time.monotonic() > self._deadline

    def look(self) -> None:
        if self.absent and time.monotonic() >= self._next_look:
            self._next_look = time.monotonic() + _LOOK_PERIOD
            self.absent = [name for name in self.absent if not self._subscribe(name)]

    def _subscribe(self, name: str) -> bool:
        offers = self._session.node.get_publishers_info_by_topic(name)
        if not offers:
            return False
        profiles = [offer.qos_profile for offer in offers]
        topic = Topic(
            name,
            offers[0].topic_type,
            latched=all(each.durability == DurabilityPolicy.TRANSIENT_LOCAL for each in profiles),
            reliable=all(each.reliability == ReliabilityPolicy.RELIABLE for each in profiles),
            depth=0,
        )
        channel = Channel(
            f"/{name.removeprefix(self._prefix)}".replace("//", "/"), topic.type, topic.latched
        )
        try:
            callback = functools.partial(self._on_message, channel)
            self._subscriptions.append(self._session.subscribe(topic, callback, raw=True))
        except (ImportError, AttributeError) as error:
            raise InputError(
                f"record_topics: cannot load {topic.type}, the type of {name} "
                f"({one_line(error)}); source the workspace that has it"
            ) from error
        return True

    def _on_message(self, channel: Channel, data: bytes, info: dict[str, Any]) -> None:
        self._heard.append(Message(channel, info["source_timestamp"] or time.time_ns(), data))

    def take(self, wall_ns: list[int], stamps: list[int]) -> list[Message]:
        """What was sent since the trial before, each at the stamp of the tick that preceded it."""
        self._session.drain(lambda: len(self._heard))
        heard = self._heard
        self._heard = list({each.channel: each for each in heard if each.channel.latched}.values())
        return [
            each._replace(time_ns=stamps[max(bisect.bisect(wall_ns, each.time_ns) - 1, 0)])
            for each in heard
        ]
