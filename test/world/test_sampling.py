"""The shipped suites draw what the docs say, no more and no less."""

import math
from collections import Counter

import numpy as np
import pytest
from scipy import stats
from support.driving import PORTS

from rackinsert_ros import Command
from rackinsert_ros.engine.setup import TrialSetup
from rackinsert_ros.engine.trial import Trial
from rackinsert_ros.world.cells import build_scene
from rackinsert_ros.world.suite import load_suite

DEGREE = math.radians(1)
RANGES = {
    "board_yaw": (-10 * DEGREE, 10 * DEGREE),
    "board": (-0.05, 0.05),
    "socket_error": (-0.002, 0.002),
    "socket_tilt": (-DEGREE, DEGREE),
    "grasp_error": (-0.001, 0.001),
    "grasp_tilt": (-DEGREE, DEGREE),
    "friction": (0.2, 0.6),
}


@pytest.fixture(scope="module")
def drawn():
    """The draws and the data sheet of each of many trials, whose models are not compiled."""
    suite = load_suite("uncertain")
    model = build_scene(suite, 0).model
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("rackinsert_ros.world.cells.compile_cell", lambda *_: model)
        patch.setattr("rackinsert_ros.world.assembly.render", lambda *_, **__: "")
        scenes = (build_scene(suite, seed) for seed in range(1000))
        return [(scene.draws, scene.data_sheet) for scene in scenes]


def test_each_draw_is_uniform_over_its_range(drawn):
    names = [name for name in drawn[0][0] if name.startswith(tuple(RANGES))]
    assert len(names) == 16
    for name in names:
        low, high = next(bounds for start, bounds in RANGES.items() if name.startswith(start))
        shares = (np.array([draws[name] for draws, _ in drawn]) - low) / (high - low)
        assert 0 <= shares.min() < 0.01 < 0.99 < shares.max() <= 1, name
        assert stats.kstest(shares, "uniform").pvalue > 1e-3, name


def test_connectors_are_even_and_every_port_is_a_target(drawn):
    sheets = [sheet for _, sheet in drawn]
    assert Counter(sheet["connector"] for sheet in sheets)["sc"] == pytest.approx(500, abs=50)
    assert {sheet["port"] for sheet in sheets} == set(PORTS)
    assert all(PORTS[sheet["port"]] == sheet["connector"] for sheet in sheets)


@pytest.mark.parametrize("seed", range(3))
def test_random_has_the_same_layouts_and_tells_the_truth(seed):
    trial = Trial(TrialSetup(suite=load_suite("random")), seed)
    uncertain = Trial(TrialSetup(suite=load_suite("uncertain")), seed)
    assert trial.info.port == uncertain.info.port
    assert trial.frame.mouth.to_numbers() == uncertain.frame.mouth.to_numbers()
    assert trial.info.task.socket_pose.position == pytest.approx(trial.frame.mouth.position)
    assert trial.frame.tcp_pose.position == pytest.approx(trial.frame.tip.position)


def test_uncertain_hides_exactly_the_drawn_errors():
    trial = Trial(TrialSetup(suite=load_suite("uncertain")), 1)

    def vector(name):
        return [trial.info.draws[f"{name}_{axis}"] for axis in "xyz"]

    socket = trial.frame.mouth.inverse() @ trial.info.task.socket_pose
    grasp = trial.frame.tcp_pose.inverse() @ trial.frame.tip
    assert socket.position == pytest.approx(vector("socket_error"))
    assert grasp.position == pytest.approx(vector("grasp_error"), abs=5e-5)
    assert grasp.rotation_vector == pytest.approx(vector("grasp_tilt"), abs=1e-4)


def test_the_noise_has_the_stated_size():
    suite = load_suite("uncertain", changes={"cable": "none", "time_limit": 60})
    trial = Trial(TrialSetup(suite=suite), 0)
    frames = [trial.step(Command(trial.frame.command)) for _ in range(2000)]
    joints = np.array([frame.joint_positions for frame in frames])
    wrenches = np.array([frame.wrench for frame in frames])
    assert np.ptp(joints, axis=0) == pytest.approx([4e-5] * 6, rel=0.02)
    assert wrenches.std(axis=0) == pytest.approx([0.2] * 3 + [0.02] * 3, rel=0.06)
    assert len(np.unique(wrenches[:, 0].round(9))) == len(frames)  # no block of it comes twice


def test_only_nominal_is_the_same_for_every_seed():
    varies = [load_suite(name).varies for name in ("nominal", "random", "uncertain")]
    assert varies == [False, True, True]
    assert Trial(TrialSetup(), 0).info.scene_xml == Trial(TrialSetup(), 7).info.scene_xml
