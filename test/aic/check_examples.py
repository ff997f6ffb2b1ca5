"""AIC's own policies and models, from the clone that AIC_CHECKOUT names: `make check-aic`."""

import os
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from scipy.spatial.transform import Rotation
from support.aic import SEEDS
from support.runs import content

from rackinsert_ros import Pose, evaluate
from rackinsert_ros.control.aic.cell import Cell
from rackinsert_ros.engine.setup import TrialSetup
from rackinsert_ros.engine.trial import Trial
from rackinsert_ros.spatial import pose_error
from rackinsert_ros.world.suite import load_suite


@pytest.fixture
def clone():
    checkout = os.environ.get("AIC_CHECKOUT")
    assert checkout, "set AIC_CHECKOUT to a clone of github.com/intrinsic-dev/aic"
    return Path(checkout)


@pytest.fixture
def run(clone, tmp_path):
    examples = clone / "aic_example_policies/aic_example_policies/ros"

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


@pytest.mark.parametrize(
    ("connector", "model", "prefix", "root"),
    [
        ("sfp", "NIC Card Mount", "task_board/nic_card_mount_1", "nic_card_mount_link"),
        ("sfp", "SFP Module", "cable_0", "sfp_module_link"),
        ("sc", "SC Port", "task_board/sc_port_0", "sc_port_link"),
        ("sc", "SC Plug", "cable_1", "sc_plug_link"),
    ],
)
def test_each_link_of_a_model_is_a_frame_in_its_place(clone, connector, model, prefix, root):
    trial = Trial(TrialSetup(suite=load_suite("aic"), ground_truth=True), SEEDS[connector])
    seen = trial.observe()
    cell = Cell(trial.info.task, seen)
    links = ElementTree.parse(clone / "aic_assets/models" / model / "model.sdf").findall("*/link")
    assert len(links) > 1
    for link in links:
        pose = link.find("pose")
        parent = root if pose is None else pose.get("relative_to", root)
        numbers = np.array(link.findtext("pose", "0 0 0 0 0 0").split(), float)
        expected = Pose(numbers[:3], Rotation.from_euler("xyz", numbers[3:]).as_quat())
        child = cell.frame(f"{prefix}/{link.get('name')}", seen)
        error = pose_error(cell.frame(f"{prefix}/{parent}", seen).inverse() @ child, expected)
        is_neighbour = link.get("name") == "sfp_port_0_link"  # which is where our panel has it
        slack = 0.0014 if is_neighbour else 1e-6
        assert error[:3] == pytest.approx([0] * 3, abs=slack)
        assert error[3:] == pytest.approx([0] * 3, abs=0.015)  # our SFP ports do not lean
