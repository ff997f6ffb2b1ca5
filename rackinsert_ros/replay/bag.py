"""A trial's bag: the public topics, what RViz draws, and a user's own topics."""

import heapq
import itertools
import math
import re
import tempfile
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import mujoco

from rackinsert_ros.errors import InputError
from rackinsert_ros.frames import Frame, FrameLog, TrialInfo
from rackinsert_ros.replay import messages
from rackinsert_ros.replay.bag_writer import Channel, Message, typestore, write_messages
from rackinsert_ros.replay.markers import SceneView
from rackinsert_ros.replay.messages import (
    MARKERS,
    ROBOT_DESCRIPTION,
    TF,
    TF_STATIC,
    Messages,
    Topic,
)
from rackinsert_ros.runs.folder.reader import BAG, Run
from rackinsert_ros.scoring.evaluator import TrialResult
from rackinsert_ros.world.models import compile_mjcf
from rackinsert_ros.world.parts import Parts

PICTURE_PERIOD = 0.04  # s between marker messages, if ticks are as frequent

# A player that starts part-way skips what came before, latched or not, so these are repeated.
_DESCRIPTION_PERIOD_NS = messages.SECOND
# The folders of an absolute path: in quotes, where they may have spaces, or bare.
_FOLDERS = re.compile(r"""(?<=["'])/[^"'\n]*/|(?<![\w./)])/(?:[^\s/"']+/)+""")


def write_bag(
    folder: Path, log: FrameLog, result: TrialResult, start_ns: int, extra: Iterable[Message] = ()
) -> None:
    """Write `folder/bag`, where `folder` is a trial's, in a run. Names have no namespace.

    `extra` are a user's messages, in any order, as `Message(Channel(name, type), time_ns, data)`.
    """
    run = Run(folder.parents[1])
    stream_bag(folder / BAG, run, log.info, log.frames, lambda: result, start_ns, extra)


def export_bag(path: Path, run: Run, log: FrameLog) -> None:
    """Write a stored trial's bag to the new folder `path`, whole or not at all.

    `log` is the trial simulated again, as a run does not store what the sensors read.
    """
    if path.exists():
        raise InputError(f"{path} already exists; play it, or choose another folder for the bag")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".", dir=path.parent) as drafts:
            draft = Path(drafts, path.name)
            result = run.trial(log.info.index)
            stream_bag(draft, run, log.info, log.frames, lambda: result, messages.FIRST_START_NS)
            draft.rename(path)
    except OSError as error:
        raise InputError(
            f"cannot write {path}: {error.strerror or error}; choose another folder for the bag"
        ) from error


def stream_bag(
    path: Path,
    run: Run,
    info: TrialInfo,
    frames: Iterable[Frame],
    result: Callable[[], TrialResult],
    start_ns: int,
    extra: Iterable[Message] = (),
) -> None:
    """Write the frames as they come. `result` is called once there is one with an ending."""
    suite, build = run.setup.suite, Messages(typestore().types.__getitem__)
    if suite.scene:
        model = compile_mjcf(suite.scene)
    else:
        model = mujoco.MjModel.from_xml_string(info.scene_xml)
    view = SceneView(model, Parts(model, suite.names), info)
    ticks, pictured = itertools.tee(frames)
    # A picture follows its tick's clock: after a seek, that makes RViz drop what it has.
    streams = (
        (
            _message(*each)
            for each in build.trial(info, ticks, lambda: _portable(result()), start_ns)
        ),
        _pictures(view, build, info, pictured, result, start_ns),
        sorted(extra, key=lambda message: message.time_ns),
    )
    write_messages(path, heapq.merge(*streams, key=lambda message: message.time_ns))


def _portable(result: TrialResult) -> TrialResult:
    return result | {"error": result["error"] and _FOLDERS.sub("", result["error"])}


def _pictures(
    view: SceneView,
    build: Messages,
    info: TrialInfo,
    frames: Iterable[Frame],
    result: Callable[[], TrialResult],
    start_ns: int,
) -> Iterator[Message]:
    """The transforms are the arm's true ones, so that it meets the plug whatever the noise."""
    stride = max(1, math.floor(PICTURE_PERIOD / info.task.control_period + 1e-9))
    urdf = build.new(ROBOT_DESCRIPTION.type, data=view.arm.urdf())
    described = -math.inf
    for frame in (each for each in frames if each.ending or not each.tick % stride):
        stamp = messages.tick_stamp(start_ns, frame)
        topics = [TF]
        if stamp >= described + _DESCRIPTION_PERIOD_NS or frame.ending:
            yield _message(ROBOT_DESCRIPTION, stamp, urdf)
            topics, described = [TF_STATIC, TF], stamp
        for topic in topics:
            yield _message(topic, stamp, view.arm.transforms(build, topic, frame.qpos, stamp))
        markers = view.markers(frame, result() if frame.ending else None)
        yield Message(_channel(MARKERS), stamp, markers)


def _channel(topic: Topic) -> Channel:
    return Channel(f"/{topic.name}", topic.type, topic.latched)


def _message(topic: Topic, stamp_ns: int, message: object) -> Message:
    return Message(_channel(topic), stamp_ns, typestore().serialize_cdr(message, topic.type))
