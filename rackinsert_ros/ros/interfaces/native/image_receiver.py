"""Gives a hosted controller its images, from the cameras' public topics."""

import functools
from dataclasses import replace

from rackinsert_ros.contract import Observation, Task
from rackinsert_ros.images import LazyImages
from rackinsert_ros.replay.camera_messages import pixels_of, topics_of
from rackinsert_ros.replay.messages import SECOND, Message, Topic, nanoseconds
from rackinsert_ros.ros.transport.session import Session


class ImageReceiver:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._latest: dict[Topic, Message | None] = {}

    def subscribe(self, task: Task) -> None:
        """To those of the task's images that it does not have yet."""
        for name, camera in task.cameras.items():
            topics = topics_of(name)
            for topic in (topics.image, topics.depth) if camera.depth else (topics.image,):
                if topic not in self._latest:
                    self._latest[topic] = None
                    keep = functools.partial(self._latest.__setitem__, topic)
                    self._session.subscribe(replace(topic, depth=1), keep)

    def has_images(self, task: Task, stamp_ns: int) -> bool:
        """Whether all the images that belong to the tick of this stamp have arrived."""
        if not task.cameras:
            return True
        stamps = {self._stamp(topic) for topic in self._latest}
        period = next(iter(task.cameras.values())).period
        age = (stamp_ns - stamps.pop()) / SECOND
        return not stamps and 0 <= age < period - task.control_period / 2

    def added_to(self, observation: Observation, task: Task, start_ns: int) -> Observation:
        """`start_ns` is the stamp of the trial's first tick."""
        if not task.cameras:
            return observation
        latest = dict(self._latest)
        with_depth = [name for name, camera in task.cameras.items() if camera.depth]
        return replace(
            observation,
            images=LazyImages(task.cameras, lambda name: pixels_of(latest[topics_of(name).image])),
            depths=LazyImages(with_depth, lambda name: pixels_of(latest[topics_of(name).depth])),
            image_time=(self._stamp(next(iter(latest))) - start_ns) / SECOND,
        )

    def _stamp(self, topic: Topic) -> int:
        message = self._latest[topic]
        return nanoseconds(message.header.stamp) if message else 0
