"""Finds which of a bag's topics have the arm's joints and its wrench."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass

from rackinsert_ros.errors import InputError, suggest
from rackinsert_ros.importing.bag import Bag
from rackinsert_ros.importing.decoding import JOINT_STATE, WRENCH_STAMPED, joint_state_layout

# Several drivers may share a topic, each with its own joints, and the arm's may start last.
_MESSAGES_SEARCHED = 20_000
_MESSAGES_AFTER_FOUND = 100  # in which a second arm would show
_DRIVER_JOINTS = "joint_states"
_DRIVER_WRENCHES = ("force_torque_sensor_broadcaster/wrench", "ft_data")  # the second in Humble
_COMMANDED_WRENCH = "target_wrench"
_NAMES_SHOWN = 12


@dataclass(frozen=True)
class JointSource:
    """`prefix` stands before each joint's name, as the driver's `tf_prefix` does."""

    topic: str
    prefix: str


def find_joints(
    bag: Bag, joints: Sequence[str], configured: str | None, topic: str | None, prefix: str | None
) -> JointSource:
    """Where the bag has all of `joints`.

    Args:
        bag: an open one.
        joints: their names, without a prefix.
        configured: the robot config's topic, which is preferred if it has them.
        topic: the user's choice, if there is one.
        prefix: likewise.

    Raises:
        InputError: it has them nowhere, or for more than one arm.
    """
    topics = [_chosen(bag, topic, JOINT_STATE)] if topic else bag.topics_of(JOINT_STATE)
    if not topics:
        raise InputError(
            f"{bag.path} has no message of the type {JOINT_STATE}, but {_listed(list(bag.types))}; "
            "record the driver's /joint_states"
        )
    topics.sort(key=lambda each: each != _absolute(configured))
    found = []
    seen: set[str] = set()
    for each in topics:
        names = _names_on(bag, each, joints, prefix)
        seen |= names
        found += [JointSource(each, start) for start in _prefixes(names, joints, prefix)]
        if found and each == _absolute(configured):
            break
    if not found:
        missing = [name for name in joints if (prefix or "") + name not in seen] or joints
        raise InputError(
            f"{bag.path} has no position of {(prefix or '') + missing[0]} on {_listed(topics)}, "
            f"whose joints are {_listed(sorted(seen))}; check the suite's arm, and each joint's "
            "hdr_id in the robot config"
        )
    found = [each for each in found if each.topic.endswith(f"/{_DRIVER_JOINTS}")] or found
    found = [each for each in found if not each.prefix] or found
    if len(found) > 1:
        choices = [f"--joint-topic {each.topic} --prefix {each.prefix!r}" for each in found]
        raise InputError(f"{bag.path} has several arms; choose with {' or '.join(choices)}")
    return found[0]


def _names_on(bag: Bag, topic: str, joints: Sequence[str], prefix: str | None) -> set[str]:
    """Of the joints whose positions the topic's first messages have."""
    names: set[str] = set()
    messages = itertools.islice(bag.messages([topic]), _MESSAGES_SEARCHED)
    while some := list(itertools.islice(messages, _MESSAGES_AFTER_FOUND)):
        was_found = bool(_prefixes(names, joints, prefix))
        for _, _, data in some:
            try:
                layout = joint_state_layout(bytes(data))
            except ValueError as error:
                raise corrupt_message(bag, topic, error) from error
            positions = layout.fields[0]
            if positions.stop > positions.start:
                names.update(layout.names)
        if was_found:
            break
    return names


def _prefixes(names: set[str], joints: Sequence[str], wanted: str | None) -> list[str]:
    """Each with which all `joints` are among `names`."""
    starts = {name.removesuffix(joints[0]) for name in names if name.endswith(joints[0])}
    if wanted is not None:
        starts &= {wanted}
    return sorted(start for start in starts if all(start + joint in names for joint in joints))


def find_wrench(
    bag: Bag, joints: JointSource, configured: str | None, topic: str | None
) -> str | None:
    """The topic of the wrist sensor of the arm that has these `joints`, if the bag has one.

    Args:
        bag: an open one.
        joints: from `find_joints`.
        configured: the robot config's topic, which is preferred if it is in their namespace.
        topic: the user's choice, if there is one.

    Raises:
        InputError: several could be it, or only one of another namespace.
    """
    if topic:
        return _chosen(bag, topic, WRENCH_STAMPED)
    topics = bag.topics_of(WRENCH_STAMPED)
    measured = [each for each in topics if not each.endswith(_COMMANDED_WRENCH)]
    if not measured:
        return None
    namespace = joints.topic.rpartition("/")[0]
    own = [each for each in measured if each.startswith(f"{namespace}/")]
    drivers = [each for each in own if each.endswith(_DRIVER_WRENCHES)]
    prefixed = [each for each in drivers if joints.prefix and joints.prefix in each]
    is_configured = _absolute(configured) in measured
    if is_configured and not _absolute(configured).endswith(_DRIVER_WRENCHES):
        return _absolute(configured)  # a sensor of the user's own, which may be anywhere
    if is_configured and _absolute(configured) in own:
        return _absolute(configured)
    candidates = prefixed or drivers or own
    if len(candidates) != 1:
        raise InputError(
            f"it is not clear which wrench in {bag.path} is that of the arm on {joints.topic}; "
            f"give --wrench-topic one of {_listed(candidates or measured)}"
        )
    return candidates[0]


def corrupt_message(bag: Bag, topic: str, cause: ValueError) -> InputError:
    """The error for a message that cannot be decoded."""
    return InputError(f"a message on {topic} in {bag.path} is corrupt: {cause}; copy the bag again")


def _chosen(bag: Bag, topic: str, message_type: str) -> str:
    topics = bag.topics_of(message_type)
    if _absolute(topic) not in topics:
        raise InputError(f"{bag.path} has no {message_type} on {topic}; {suggest(topic, topics)}")
    return _absolute(topic)


def _absolute(topic: str | None) -> str:
    return f"/{topic.lstrip('/')}" if topic else ""


def _listed(names: Sequence[str]) -> str:
    more = ", ..." if len(names) > _NAMES_SHOWN else ""
    return ", ".join(names[:_NAMES_SHOWN]) + more or "none"
