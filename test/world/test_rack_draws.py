"""What a seed of the rack draws, and what a controller can learn of it."""

import mujoco
import numpy as np
import pytest

from rackinsert_ros import Pose
from rackinsert_ros.engine.setup import TrialSetup
from rackinsert_ros.engine.trial import Trial
from rackinsert_ros.world.cells import build_scene
from rackinsert_ros.world.suite import load_suite


def trial_of(seed, suite="contact", **changes):
    return Trial(TrialSetup(suite=load_suite(suite, changes=changes)), seed)


def test_leaving_a_draw_out_moves_no_other():
    whole = build_scene(load_suite("contact"), 5).draws
    fewer = build_scene(load_suite("contact", changes={"cable": "none"}), 5).draws
    left_out = ("cable_pull", "cable_stiffness")
    assert fewer == {name: value for name, value in whole.items() if name not in left_out}


def test_contact_covers_its_ranges():
    suite = load_suite("contact")
    scenes = [build_scene(suite, seed) for seed in range(200)]
    assert len({each.connector.name for each in scenes}) == 6
    assert len({each.data_sheet["port"] for each in scenes}) == 8
    assert {each.latency_ticks for each in scenes} == {0, 1, 2}
    for name, low, high in (
        ("panel_tilt", 0, np.pi / 2),
        ("panel_z", -0.05, 0.05),
        ("socket_error_x", -0.002, 0.002),
        ("socket_tilt_z", -np.radians(2), np.radians(2)),
        ("grasp_error_y", -0.001, 0.001),
    ):
        shares = (np.array([each.draws[name] for each in scenes]) - low) / (high - low)
        assert 0 <= shares.min() < 0.05 and 0.95 < shares.max() <= 1, name


def test_errors_may_differ_from_axis_to_axis():
    suite = load_suite("contact", changes={"errors": {"socket_position": [0, 0.003, 0]}})
    x, y, z = build_scene(suite, 1).socket_error.position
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
