"""The cameras' topics and frames, and how a shot becomes their messages and an image again."""

import functools
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from rackinsert_ros.contract import CameraCalibration, Task
from rackinsert_ros.engine.sensors.cameras import Shot
from rackinsert_ros.images import Image
from rackinsert_ros.replay.messages import Message, Messages, Topic

_IMAGE, _INFO = "sensor_msgs/msg/Image", "sensor_msgs/msg/CameraInfo"
_RGB, _DEPTH = "rgb8", "32FC1"
_QUEUE = 2  # images are large, and only the newest matter


class CameraTopics(NamedTuple):
    info: Topic
    image: Topic
    depth: Topic


def optical_frame(camera: str) -> str:
    return f"{camera}_camera_optical_frame"


@functools.cache
def topics_of(camera: str) -> CameraTopics:
    """They share a namespace, in which ROS's tools look for an image's `camera_info`."""
    kinds = {"camera_info": _INFO, "image_raw": _IMAGE, "depth": _IMAGE}
    frame = optical_frame(camera)
    topics = (
        Topic(f"cameras/{camera}/{n}", t, depth=_QUEUE, frame=frame) for n, t in kinds.items()
    )
    return CameraTopics(*topics)


def camera_topics(task: Task) -> list[Topic]:
    """All that a trial publishes."""
    return [
        topic
        for name, camera in task.cameras.items()
        for topic in topics_of(name)[: 3 if camera.depth else 2]
    ]


def shot_messages(
    build: Messages, task: Task, shot: Shot, stamp_ns: int, is_wanted: Callable[[Topic], object]
) -> Iterator[tuple[Topic, Message]]:
    """An image is rendered only if its topic `is_wanted`."""
    for name, camera in task.cameras.items():
        topics, header = topics_of(name), build.header(stamp_ns, optical_frame(name))
        if is_wanted(topics.info):
            yield topics.info, _info(build, header, camera)
        for topic, images in ((topics.image, shot.images), (topics.depth, shot.depths)):
            if name in images and is_wanted(topic):
                yield topic, _image(build, header, images[name])


def pixels_of(message: Message) -> Image:
    """A new array, of an image that `shot_messages` has built."""
    rows, columns = message.height, message.width
    if message.encoding == _DEPTH:
        return np.frombuffer(message.data, "<f4").reshape(rows, columns).copy()
    return np.frombuffer(message.data, np.uint8).reshape(rows, columns, 3).copy()


def _image(build: Messages, header: Message, image: Image) -> Message:
    return build.new(
        _IMAGE,
        header=header,
        height=image.shape[0],
        width=image.shape[1],
        encoding=_RGB if image.ndim == 3 else _DEPTH,
        is_bigendian=0,
        step=image[0].nbytes,
        data=build.octets(image.tobytes()),
    )


def _info(build: Messages, header: Message, camera: CameraCalibration) -> Message:
    whole = {"x_offset": 0, "y_offset": 0, "height": 0, "width": 0, "do_rectify": False}
    return build.new(
        _INFO,
        header=header,
        height=camera.height,
        width=camera.width,
        distortion_model="plumb_bob",
        d=build.numbers(np.zeros(5)),
        k=camera.intrinsics.flatten(),
        r=np.eye(3).flatten(),
        p=(camera.intrinsics @ np.eye(3, 4)).flatten(),
        binning_x=0,
        binning_y=0,
        roi=build.new("sensor_msgs/msg/RegionOfInterest", **whole),
    )
