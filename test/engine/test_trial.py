"""One trial: repeatability, latency, and each way to end."""

import numpy as np
import pytest
from support.driving import HOME
from support.trials import repeated, scored

from rackinsert_ros import Command
from rackinsert_ros.config import validate
from rackinsert_ros.engine.setup import TrialSetup
from rackinsert_ros.engine.trial import Trial
from rackinsert_ros.errors import InputError
from rackinsert_ros.world.suite import Suite, load_suite


def test_a_trial_depends_on_its_seed_and_on_no_earlier_trial():
    first, other, again = (scored("compliant", "uncertain", seed) for seed in (1, 2, 1))
    assert first[0] == again[0] != other[0]
    assert np.array_equal(first[1].history.qpos, again[1].history.qpos)


def test_stored_commands_give_the_same_motion_to_the_last_bit():
    setup = TrialSetup(suite=load_suite("uncertain"), latency=0.02)
    _, record = scored("compliant", setup, 3)
    again = repeated(setup, record)
    assert again.ending == record.ending
    for column in ("qpos", "forces", "touched", "stage"):
        assert np.array_equal(getattr(again.history, column), getattr(record.history, column))


@pytest.mark.parametrize("ticks", [0, 1, 3])
def test_latency_delays_each_command_by_whole_ticks(ticks):
    trial = Trial(TrialSetup(latency=0.02 * ticks), 0)
    applied = [trial.step(Command(np.add(HOME, 0.001 * n))).command[0] for n in range(1, 6)]
    expected = [HOME[0] + 0.001 * max(n - ticks, 0) for n in range(1, 6)]
    assert applied == pytest.approx(expected)


def test_latency_must_be_whole_ticks():
    with pytest.raises(InputError, match="multiple of the control period"):
        validate(TrialSetup, {"latency": 0.03})


def test_the_time_limit_scores_the_plug_where_it_is():
    result, _ = scored(suite=TrialSetup(suite=Suite(time_limit=4.7)))
    assert (result["outcome"], result["ending"]) == ("partial", "time_limit")
    assert (result["duration"], result["completed"]) == (4.7, False)


def test_a_stage_lasts_until_another_is_named():
    trial = Trial(TrialSetup(), 0)
    frames = [trial.step(Command(HOME, stage=stage)) for stage in (None, "A", None, "FAIL")]
    assert [frame.stage for frame in frames] == ["", "A", "A", "FAIL"]
    assert frames[-1].ending.reason == "completed"
    with pytest.raises(RuntimeError, match="has ended"):
        trial.step(Command(HOME))


def test_diverging_physics_end_the_trial_at_its_last_good_frame():
    trial = Trial(TrialSetup(), 0)
    good = trial.step(Command(HOME))
    trial.simulation.data.qvel[0] = 1e30
    frame = trial.step(Command(HOME))
    assert (frame.ending.reason, frame.tick) == ("diverged", 1)
    assert "QVEL" in frame.ending.message
    assert np.array_equal(frame.qpos, good.qpos)


def test_a_frame_describes_one_instant():
    trial = Trial(TrialSetup(), 0)
    for _ in range(4):
        frame = trial.step(Command(np.add(HOME, 0.3)))
    assert np.abs(frame.observation.joint_velocities).min() > 0.5
    assert frame.tip.position == pytest.approx(frame.observation.tcp_pose.position, abs=1e-9)
