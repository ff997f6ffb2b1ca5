"""`--controller aic:FILE.py`, as a user runs it."""

import shutil

import numpy as np
import pytest
from support.display import needs_opengl

from rackinsert_ros import evaluate
from rackinsert_ros.control.host import load_controller
from rackinsert_ros.control.runner import run_trial
from rackinsert_ros.engine.setup import TrialSetup
from rackinsert_ros.errors import InputError
from rackinsert_ros.world.suite import load_suite


@needs_opengl
def test_a_policy_seats_both_connectors_and_its_trials_repeat(checkout, tmp_path):
    flags = {"suite": "aic", "trials": 2, "ground_truth": True, "progress": False}
    policy = f"aic:{checkout}/mine/mine/Seat.py"
    run = evaluate(policy, out=tmp_path / "run", **flags)
    assert {(each["connector"], each["outcome"]) for each in run.trials} == {
        ("sfp", "inserted"),
        ("sc", "inserted"),
    }
    assert run.results["versions"]["controller"] != "unknown"
    again = evaluate(policy, out=tmp_path / "again", **flags | {"trials": 1, "seed": 1})
    np.testing.assert_array_equal(again.record(0).history.tip, run.record(1).history.tip)


@needs_opengl
def test_a_sealed_policy_gets_its_images(checkout, tmp_path):
    policy, flags = f"aic:{checkout}/mine/Look.py", {"set": {"cameras.size": 32}, "sealed": True}
    run = evaluate(policy, suite="aic", out=tmp_path / "run", progress=False, **flags)
    assert run.trials[0]["last_stage"] == "SUCCESS"


def test_a_parameter_that_the_policy_never_declares_is_refused(checkout, imports, tmp_path):
    policy = tmp_path / "mine_tuned.py"
    policy.write_text(
        "from aic_model.policy import Policy\n"
        "class mine_tuned(Policy):\n"
        "    def insert_cable(self, **_):\n"
        "        self.node.declare_parameter('push_' + 'gain', 1.0)\n"
        "        self.wait(0.05)\n"
        "        return self.node.declare_parameter('declared_late', 1).value == 2\n"
    )
    shutil.copytree(checkout, tmp_path, dirs_exist_ok=True)
    setup = TrialSetup(suite=load_suite("aic"))
    # These names are joined, since this file counts as one of the policy's.
    good = load_controller(f"aic:{policy}", {"push_" + "gain": 2, "declared_" + "late": 2})
    assert run_trial(setup, good, 0).history.stage[-1] == "SUCCESS"
    typo = "push_" + "gian"
    ending = run_trial(setup, load_controller(f"aic:{policy}", {typo: 2}), 0).ending
    assert f"declares no parameter {typo!r}; did you mean" in ending.message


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
