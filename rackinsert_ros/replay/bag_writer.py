"""Writes serialised messages to a rosbag2 in MCAP: by `rosbag2_py` if installed, else `rosbags`."""

import functools
import importlib.util
import json
import os
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Final, NamedTuple

from rosbags import interfaces, rosbag2
from rosbags.interfaces import Nodetype
from rosbags.rosbag2.metadata import dump_qos_v9
from rosbags.typesys import Stores, TypesysError, get_types_from_msg, get_typestore
from rosbags.typesys.store import Typestore

from rackinsert_ros.replay.messages import Messages

_DEPTH = 10
_VERSION: Final = 9  # of a bag's metadata


class Channel(NamedTuple):
    """A reliable topic. A `latched` one is transient-local."""

    name: str
    type: str
    latched: bool = False


class Message(NamedTuple):
    channel: Channel
    time_ns: int
    data: bytes | memoryview  # CDR


@functools.cache
def typestore() -> Typestore:
    """The standard message types, which need no ROS."""
    return get_typestore(Stores.ROS2_JAZZY)


@functools.cache
def bag_messages() -> Messages:
    """Builds and serialises the standard messages, with no ROS."""
    store = typestore()
    return Messages(
        store.types.__getitem__, functools.partial(store.serialize_cdr, little_endian=True)
    )


def write_messages(path: Path, messages: Iterable[Message]) -> None:
    """Create the bag's folder, `path`. The messages must come in order of time."""
    installed = importlib.util.find_spec("rosbag2_py") is not None
    (write_with_rosbag2 if installed else write_with_rosbags)(path, messages)


def write_with_rosbag2(path: Path, messages: Iterable[Message]) -> None:
    import rosbag2_py

    writer, channels = rosbag2_py.SequentialWriter(), set[Channel]()
    try:
        writer.open(
            rosbag2_py.StorageOptions(str(path), "mcap", storage_preset_profile="zstd_fast"),
            rosbag2_py.ConverterOptions("cdr", "cdr"),
        )
        for channel, time_ns, data in messages:
            if channel not in channels:
                offered = rosbag2_py.to_rclcpp_qos_vector(_qos_text(channel), _VERSION)
                writer.create_topic(
                    rosbag2_py.TopicMetadata(
                        len(channels), channel.name, channel.type, "cdr", offered, _hash(channel)
                    )
                )
                channels.add(channel)
            writer.write(channel.name, bytes(data), time_ns)
        writer.close()
    except RuntimeError as error:
        raise OSError(f"rosbag2_py: {error}") from error


def write_with_rosbags(path: Path, messages: Iterable[Message]) -> None:
    writer = rosbag2.Writer(path, version=_VERSION, storage_plugin=rosbag2.StoragePlugin.MCAP)
    writer.set_compression(rosbag2.CompressionMode.STORAGE, rosbag2.CompressionFormat.ZSTD)
    connections: dict[Channel, interfaces.Connection] = {}
    with writer:
        for channel, time_ns, data in messages:
            if channel not in connections:
                _learn(channel.type)
                connections[channel] = writer.add_connection(
                    channel.name,
                    channel.type,
                    typestore=typestore(),
                    offered_qos_profiles=[_qos(channel)],
                )
            writer.write(connections[channel], time_ns, data)


def _learn(type_name: str) -> None:
    """Add a user's type from its `.msg` file. Without a readable one, its fields stay unnamed."""
    if type_name in typestore().types:
        return
    prefixes = (*os.environ.get("AMENT_PREFIX_PATH", "").split(os.pathsep), sys.prefix)
    files = (Path(prefix, "share", f"{type_name}.msg") for prefix in prefixes if prefix)
    text = next((file.read_text(encoding="utf-8") for file in files if file.is_file()), "")
    try:
        definition = get_types_from_msg(text, type_name)
    except TypesysError:  # a debug topic must not cost the trial its bag
        definition = get_types_from_msg("", type_name)
    for _, field in definition[type_name][1]:
        match field:
            case (Nodetype.NAME, str(name)) | (_, ((Nodetype.NAME, str(name)), _)):  # or a list
                _learn(name)
    typestore().register(definition)


def _hash(channel: Channel) -> str:
    return typestore().hash_rihs01(channel.type) if channel.type in typestore().types else ""


def _qos_text(channel: Channel) -> str:
    """As a bag's metadata spells it. JSON is YAML too."""
    return json.dumps(dump_qos_v9([_qos(channel)]))


def _qos(channel: Channel) -> interfaces.Qos:
    unset, durability = interfaces.QosTime(0, 0), interfaces.QosDurability
    return interfaces.Qos(
        history=interfaces.QosHistory.KEEP_LAST,
        depth=_DEPTH,
        reliability=interfaces.QosReliability.RELIABLE,
        durability=durability.TRANSIENT_LOCAL if channel.latched else durability.VOLATILE,
        deadline=unset,
        lifespan=unset,
        liveliness=interfaces.QosLiveliness.AUTOMATIC,
        liveliness_lease_duration=unset,
        avoid_ros_namespace_conventions=False,
    )
