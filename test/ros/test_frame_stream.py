"""What the evaluator and the recorder make of a trial's batches."""

from dataclasses import replace

import numpy as np
import pytest

from rackinsert_ros.contract import Command
from rackinsert_ros.engine.trial import Trial
from rackinsert_ros.errors import RackInsertError
from rackinsert_ros.frames import Ending, History
from rackinsert_ros.ros.transport.received_trial import ReceivedTrial
from rackinsert_ros.ros.transport.wire import FrameBatch, Opening, decode, encode
from rackinsert_ros.runs.settings import RunOptions


@pytest.fixture(scope="module")
def trial_and_frames():
    """Its commands change their kind, and their logs come, go and grow."""
    trial = Trial(RunOptions(suite="contact").resolve().setup, seed=0)
    first = trial.frame
    still = {"joint_positions": first.joint_positions}
    commands = [
        Command(**still, log={"late": 1.0, "growing": 2.0}),
        Command(**still, stage="A", log={"growing": [3.0]}),
        Command(tcp_pose=first.tcp_pose, stiffness=[100.0] * 6, log={"growing": [4.0, 5.0]}),
        Command(**still, stiffness=[50.0] * 6, stage="A_LONGER_NAME"),
        Command(**still, log={"late": 6.0, "pair": [7.0, 8.0]}),
    ]
    return trial, [first, *map(trial.step, commands)]


def received(trial, *batches):
    found = ReceivedTrial(Opening(1, trial.info, {}))
    for frames in batches:
        wall_ns = [frame.tick for frame in frames]
        batch = FrameBatch(
            frames[0].tick, History.of(frames), frames[-1].ending, wall_ns, 0, {}, {}
        )
        found.add(decode(encode(batch)))
    return found


def assert_same(history, frames):
    expected = History.of(frames).columns
    assert list(history.columns) == list(expected)
    for name, column in expected.items():
        np.testing.assert_array_equal(history.columns[name], column, name, strict=True)


@pytest.mark.parametrize("size", [1, 2, 3, 4, 6])
def test_the_record_is_the_same_for_any_size_of_batch(trial_and_frames, size):
    trial, frames = trial_and_frames
    found = received(trial, *(frames[first : first + size] for first in range(0, 6, size)))
    assert_same(found.record().history, frames)
    assert found.record().ending == Ending("stopped")
    assert [frame.tick for frame in found.log().frames] == found.wall_ns == list(range(6))


def test_a_frame_that_is_repeated_with_an_ending_counts_once(trial_and_frames):
    trial, frames = trial_and_frames
    ending = Ending("controller_error", "no command")
    found = received(trial, frames, [replace(frames[-1], ending=ending)])
    assert_same(found.record().history, frames)
    assert found.record().ending == ending
    assert [frame.ending for frame in found.log().frames] == [None] * 5 + [ending]


def test_a_lost_batch_is_an_error(trial_and_frames):
    trial, frames = trial_and_frames
    with pytest.raises(RackInsertError, match="frame 2 of trial 0 was lost"):
        received(trial, frames[:2], frames[4:])
