"""AIC's own example policies, from the clone that AIC_CHECKOUT names. Run by `make check-aic`."""

import os
from pathlib import Path

import pytest
from support.runs import content

from rackinsert_ros import evaluate


@pytest.fixture
def run(tmp_path):
    checkout = os.environ.get("AIC_CHECKOUT")
    assert checkout, "set AIC_CHECKOUT to a clone of github.com/intrinsic-dev/aic"
    examples = Path(checkout, "aic_example_policies/aic_example_policies/ros")

    def run_example(name, out="run", **flags):
        policy = f"aic:{examples / name}.py"
        return evaluate(policy, suite="aic", out=tmp_path / out, progress=False, **flags)

    return run_example


def test_cheat_code_seats_both_connectors_and_repeats(run):
    first = run("CheatCode", trials=2, ground_truth=True)
    assert {(each["connector"], each["outcome"]) for each in first.trials} == {
        ("sfp", "inserted"),
        ("sc", "inserted"),
    }
    second = run("CheatCode", "second", trials=2, ground_truth=True, workers=2)
    assert content(first.path) == content(second.path)


def test_cheat_code_gives_up_without_the_ground_truth(run):
    (trial,) = run("CheatCode").trials
    assert (trial["last_stage"], trial["duration"]) == ("FAIL", 10.01)


@pytest.mark.parametrize(
    ("name", "seconds"), [("WaveArm", 10), ("GentleGiant", 33), ("SpeedDemon", 33)]
)
def test_the_others_run_to_their_end_and_score_low(run, name, seconds):
    (trial,) = run(name).trials
    assert (trial["ending"], trial["outcome"]) == ("completed", "missed")
    assert trial["duration"] == pytest.approx(seconds, abs=0.02)
    assert trial["path_length"] > 0.3
    assert trial["total"] < 40
