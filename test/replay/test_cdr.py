"""A filled template against the same message, serialised whole."""

import numpy as np
import pytest

from rackinsert_ros.replay import messages
from rackinsert_ros.replay.bag_writer import bag_messages
from rackinsert_ros.replay.cdr import Template, stamp_of

STAMP = 32_980_000_000
BUILD = bag_messages()


@pytest.mark.parametrize("length", range(9))
@pytest.mark.parametrize(
    ("topic", "count"),
    [
        (messages.CLOCK, 0),
        (messages.WRENCH, 6),
        (messages.TCP_POSE, 7),
        (messages.TCP_COMMAND, 7),
        *((messages.JOINT_STATES, count) for count in (7, 14, 21)),
    ],
    ids=lambda value: getattr(value, "name", value),
)
def test_each_type_at_every_alignment(topic, count, length):
    stage, names, numbers = "S" * length, (*"abcdef", "é" + "x" * length), np.arange(count) / 7
    whole = bytes(BUILD.serialize(BUILD.stamped(topic, STAMP, numbers, names, stage), topic.type))
    template = BUILD.template(topic, count, names, stage)
    assert template.pack(STAMP, numbers) == whole
    assert template.numbers(whole).tolist() == numbers.tolist()
    assert stamp_of(whole) == STAMP


def test_a_number_that_the_message_does_not_hold_is_an_error():
    def serialize(stamp, numbers):
        return BUILD.serialize(
            BUILD.stamped(messages.WRENCH, stamp, numbers[:6]), messages.WRENCH.type
        )

    with pytest.raises(ValueError, match="holds 6 of its 7 numbers"):
        Template(serialize, 7)


@pytest.mark.parametrize(
    ("name", "topic"), [("truth/plug_tip", "truth/plug_tip"), ("2d scan/3", "_2d_scan/_3")]
)
def test_a_readings_topic_is_a_valid_name(name, topic):
    assert messages.reading_topic(name).name == f"readings/{topic}"
