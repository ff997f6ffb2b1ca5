"""What a seed of the rack draws, and what a controller can learn of it."""

import json

import mujoco
import numpy as np
import pytest
from rackinsert_ros.world.parts.draws import draw_rack
from support.processes import CHECKOUT

from rackinsert_ros import Pose
from rackinsert_ros.engine.setup import TrialSetup
from rackinsert_ros.engine.trial import Trial
from rackinsert_ros.world.suite import load_suite

# A seed of a released suite is the same trial for ever: add to this file, and never change it.
PINNED = json.loads((CHECKOUT / "test/data/draws_v2.json").read_bytes())


def trial_of(seed, suite="contact", **changes):
    return Trial(TrialSetup(suite=load_suite(suite, changes=changes)), seed)


@pytest.mark.parametrize("pinned", PINNED, ids=lambda each: f"{each['suite']}-{each['seed']}")
def test_a_seed_draws_what_it_always_drew(pinned):
    trial = trial_of(pinned["seed"], pinned["suite"])
    assert (trial.info.task.connector, trial.info.port) == (pinned["connector"], pinned["port"])
    assert trial.info.limits == pinned["limits"]
    draws = {name: trial.info.draws[name] for name in pinned["draws"]}
    assert draws == pytest.approx(pinned["draws"], abs=1e-12)
    np.testing.assert_allclose(trial.frame.joint_positions, pinned["joint_positions"], atol=1e-7)
    np.testing.assert_allclose(trial.frame.wrench, pinned["wrench"], atol=1e-5)


def test_leaving_a_draw_out_moves_no_other():
    whole = draw_rack(load_suite("contact"), 5).values
    fewer = draw_rack(load_suite("contact", changes={"cable": "none"}), 5).values
    assert fewer == {name: value for name, value in whole.items() if not name.startswith("cable")}


def test_contact_covers_its_ranges():
    suite = load_suite("contact")
    draws = [draw_rack(suite, seed) for seed in range(200)]
    assert len({each.connector.name for each in draws}) == 6
    assert len({each.port for each in draws}) == 8
    assert {each.latency_ticks for each in draws} == {0, 1, 2}
    for name, low, high in (
        ("panel_tilt", 0, np.pi / 2),
        ("panel_z", -0.05, 0.05),
        ("socket_error_x", -0.002, 0.002),
        ("socket_tilt_z", -np.radians(2), np.radians(2)),
        ("grasp_error_y", -0.001, 0.001),
    ):
        shares = (np.array([each.values[name] for each in draws]) - low) / (high - low)
        assert 0 <= shares.min() < 0.05 and 0.95 < shares.max() <= 1, name


def test_errors_may_differ_from_axis_to_axis():
    suite = load_suite("contact", changes={"errors": {"socket_position": [0, 0.003, 0]}})
    x, y, z = draw_rack(suite, 1).socket_error.position
    assert (x, z) == (0, 0) and y != 0


@pytest.mark.parametrize("arm", ["ur5e", "panda"])
def test_the_start_pose_follows_from_the_estimate_alone(arm):
    trial = trial_of(3, arm=arm, panel={"start_position": 0}, noise={"joint": 0})
    start = trial.info.task.socket_pose.inverse() @ trial.frame.tcp_pose
    assert start.to_numbers()[:6] == pytest.approx(Pose((0, 0, -0.06)).to_numbers()[:6], abs=2e-5)


def test_the_task_says_nothing_of_the_grasp_error():
    exact, off = (trial_of(3, errors={"grasp_position": size}).info.task for size in (0, 0.005))
    assert off.grasp.to_numbers() == exact.grasp.to_numbers()
    assert off.tool_center_of_mass == exact.tool_center_of_mass


def test_the_scenes_text_gives_the_same_model():
    trial = trial_of(2)
    ours, loaded = trial.simulation.model, mujoco.MjModel.from_xml_string(trial.info.scene_xml)
    for name in ("geom_pos", "geom_size", "geom_contype", "body_pos", "body_mass", "site_pos"):
        np.testing.assert_allclose(getattr(loaded, name), getattr(ours, name), atol=1e-5)
