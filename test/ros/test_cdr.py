"""Our bytes against what rosbags makes of the same messages."""

import numpy as np
import pytest

from rackinsert_ros import Command, Pose
from rackinsert_ros.engine.setup import TrialSetup
from rackinsert_ros.engine.trial import Trial
from rackinsert_ros.replay import messages
from rackinsert_ros.replay.bag_writer import typestore
from rackinsert_ros.ros.transport.cdr import layout, stamp_of

STAMP = 32_980_000_000
BUILD = messages.Messages(typestore().types.__getitem__)


def check(topic, message, numbers, names, stage=""):
    theirs = bytes(typestore().serialize_cdr(message, topic.type, little_endian=True))
    assert layout(topic, names, stage).pack(STAMP, numbers) == theirs
    assert layout(topic, names, stage).numbers(theirs).tolist() == numbers.tolist()
    assert stamp_of(theirs) == STAMP


def test_every_topic_of_a_tick():
    trial = Trial(TrialSetup(), 0)
    frame = trial.step(Command(trial.frame.command + 0.01))
    for topic in messages.TICK_TOPICS:
        numbers = np.concatenate(messages.tick_numbers(topic, frame))
        message = BUILD.tick(topic, trial.info, frame, STAMP)
        check(topic, message, numbers, trial.info.task.joint_names)


@pytest.mark.parametrize("length", range(9))
def test_commands_at_every_alignment(length):
    stage, names, numbers = "S" * length, (*"abcde", "é" + "x" * length), np.arange(7) / 7
    joints = BUILD.joint_state(STAMP, names, numbers[:6], frame_id=stage)
    check(messages.JOINT_COMMAND, joints, numbers[:6], names, stage)
    pose = BUILD.transform(STAMP, Pose(numbers[:3], numbers[3:]), stage)
    check(messages.TCP_COMMAND, pose, numbers, names, stage)
