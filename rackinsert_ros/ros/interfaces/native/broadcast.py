"""What the simulator publishes for everyone, and who reads the ground truth in it."""

from collections import Counter
from collections.abc import Callable

import numpy as np

from rackinsert_ros.frames import Frame, TrialInfo
from rackinsert_ros.replay import messages
from rackinsert_ros.replay.messages import CLOCK, FINISHED, TICK_TOPICS, tick_numbers
from rackinsert_ros.ros.transport.cdr import layout
from rackinsert_ros.ros.transport.session import Session, node_name
from rackinsert_ros.ros.transport.wire import FRAMES

_TRUTH = (*messages.SITES, messages.MARKERS, FRAMES)


class Broadcast:
    """`on_reader` is called when the number of a site's subscribers changes."""

    def __init__(self, session: Session, on_reader: Callable[[], None]) -> None:
        self._session, self._build, self._on_reader = session, session.messages, on_reader
        self._readers = dict.fromkeys(messages.SITES, 0)
        topics = (CLOCK, *TICK_TOPICS, messages.TASK, messages.SOCKET_POSE, FINISHED)
        self._publishers = {topic: session.publisher(topic) for topic in topics}

    def open(self, info: TrialInfo, start_ns: int) -> None:
        self._layouts = {topic: layout(topic, info.task.joint_names) for topic in TICK_TOPICS}
        for topic, message in self._build.briefing(info, start_ns).items():
            self._publishers[topic].publish(message)

    def tick(self, frame: Frame, stamp_ns: int, repeat: bool = False) -> None:
        """A message that nobody would receive is not built."""
        if not repeat and self._publishers[CLOCK].get_subscription_count():
            self._publishers[CLOCK].publish(self._build.clock(stamp_ns))
        for topic in TICK_TOPICS:
            publisher = self._publishers[topic]
            if (readers := publisher.get_subscription_count()) != self._readers.get(topic, readers):
                self._readers[topic] = readers
                self._on_reader()
            if readers:
                numbers = np.concatenate(tick_numbers(topic, frame))
                publisher.publish(self._layouts[topic].pack(stamp_ns, numbers))

    def finish(self) -> None:
        """Say that the run is over, and stay for a moment, so that all can hear it."""
        publisher = self._publishers[FINISHED]
        publisher.publish(self._build.new(FINISHED.type))
        self._session.wait(lambda: not publisher.get_subscription_count(), 0.5)


class Audience:
    """The nodes that have subscribed to the ground truth, other than the run's `own`."""

    def __init__(self, session: Session, own: list[str]) -> None:
        self._session = session
        namespace = session.node.get_namespace().rstrip("/")
        self._own = Counter(f"{namespace}/{name}" for name in own)
        # By participant, since a node's name may become known later than its subscription.
        self._seen: dict[bytes, str] = {}

    def look(self) -> None:
        for topic in _TRUTH:
            for each in self._session.subscribers_of(topic):
                key, name = bytes(each.endpoint_gid), node_name(each)
                if key not in self._seen or "_UNKNOWN_" not in name:
                    self._seen[key] = name

    def names(self) -> list[str]:
        self.look()
        return sorted(Counter(self._seen.values()) - self._own)
