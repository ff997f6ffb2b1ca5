"""`--controller aic:FILE.py`, as a user runs it."""

import shutil

import numpy as np
import pytest

from rackinsert_ros import evaluate
from rackinsert_ros.control.host import load_controller
from rackinsert_ros.engine.repeat import simulate_again
from rackinsert_ros.errors import InputError


def test_a_policy_seats_both_connectors_and_its_trials_replay(checkout, tmp_path):
    flags = {"suite": "aic", "trials": 2, "ground_truth": True, "progress": False}
    policy = f"aic:{checkout}/mine/mine/Seat.py"
    run = evaluate(policy, out=tmp_path / "run", **flags)
    assert {(each["connector"], each["outcome"]) for each in run.trials} == {
        ("sfp", "inserted"),
        ("sc", "inserted"),
    }
    assert run.results["versions"]["controller"] != "unknown"
    again = simulate_again(run.setup, run.record(1)).record()
    np.testing.assert_array_equal(again.history.tip, run.record(1).history.tip)


def test_a_sealed_policy_gets_its_images(checkout, tmp_path):
    policy, flags = f"aic:{checkout}/mine/Look.py", {"set": {"cameras.size": 32}, "sealed": True}
    run = evaluate(policy, suite="aic", out=tmp_path / "run", progress=False, **flags)
    assert run.trials[0]["last_stage"] == "SUCCESS"


@pytest.mark.parametrize(
    ("file", "message"),
    [
        ("copy/mine/Absent.py", "there is no file"),
        ("copy/mine/mine/gains.py", "has no class gains"),
        ("copy/mine/Look.py:Look", "by its file alone"),
        ("Outside.py", "set AIC_CHECKOUT"),
        ("broken/mine/Scripted.py", "cannot read .*Task.msg"),
    ],
)
def test_a_policy_that_cannot_be_loaded_names_the_cause(
    checkout, imports, tmp_path, monkeypatch, file, message
):
    monkeypatch.delenv("AIC_CHECKOUT", raising=False)
    for name in ("copy", "broken"):
        shutil.copytree(checkout, tmp_path / name)
    (tmp_path / "broken/aic_interfaces/aic_task_interfaces/msg/Task.msg").write_text("string")
    (tmp_path / "Outside.py").touch()
    with pytest.raises(InputError, match=message):
        load_controller(f"aic:{tmp_path / file}", {})
