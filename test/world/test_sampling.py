"""The shipped suites draw what the docs say, no more and no less."""

import math
from collections import Counter

import numpy as np
import pytest
from scipy import stats

from rackinsert_ros.engine.setup import TrialSetup
from rackinsert_ros.engine.trial import Trial
from rackinsert_ros.world.board.draws import draw_trial
from rackinsert_ros.world.board.layout import PORTS
from rackinsert_ros.world.suite import load_suite

DEGREE = math.radians(1)
HALF_WIDTHS = {
    "board_yaw": 10 * DEGREE,
    "board": 0.05,
    "socket_error": 0.002,
    "socket_tilt": DEGREE,
    "grasp_error": 0.001,
    "grasp_tilt": DEGREE,
}


@pytest.fixture(scope="module")
def specs():
    suite = load_suite("uncertain")
    return [draw_trial(suite, seed) for seed in range(1000)]


def test_each_draw_is_uniform_over_its_range(specs):
    draws = [spec.draws() for spec in specs]
    assert len(draws[0]) == 16
    for name in draws[0]:
        width = next((v for k, v in HALF_WIDTHS.items() if name.startswith(k)), None)
        low, high = (-width, width) if width else (0.2, 0.6)
        shares = (np.array([each[name] for each in draws]) - low) / (high - low)
        assert 0 <= shares.min() < 0.01 < 0.99 < shares.max() <= 1, name
        assert stats.kstest(shares, "uniform").pvalue > 1e-3, name


def test_connectors_are_even_and_every_port_is_a_target(specs):
    assert Counter(spec.connector.name for spec in specs)["sc"] == pytest.approx(500, abs=50)
    assert {spec.port for spec in specs} == set(PORTS)
    assert all(PORTS[spec.port] == spec.connector.name for spec in specs)


def test_random_has_the_same_layouts_and_tells_the_truth(specs):
    suite = load_suite("random")
    for seed, uncertain in enumerate(specs[:3]):
        spec, trial = draw_trial(suite, seed), Trial(TrialSetup(suite=suite), seed)
        assert (spec.port, spec.slides) == (uncertain.port, uncertain.slides)
        assert trial.info.task.socket_pose.position == pytest.approx(
            trial.frame.target.mouth.position
        )
        assert trial.frame.observation.tcp_pose.position == pytest.approx(trial.frame.tip.position)


def test_uncertain_hides_exactly_the_drawn_errors(specs):
    trial = Trial(TrialSetup(suite=load_suite("uncertain")), 1)
    socket = trial.frame.target.mouth.inverse() @ trial.info.task.socket_pose
    grasp = trial.frame.observation.tcp_pose.inverse() @ trial.frame.tip
    assert socket.position == pytest.approx(specs[1].socket_error.position)
    assert grasp.position == pytest.approx(specs[1].grasp_error.position, abs=5e-5)
    assert grasp.rotation_vector == pytest.approx(specs[1].grasp_error.rotation_vector, abs=1e-4)


def test_the_noise_has_the_stated_size():
    trial = Trial(TrialSetup(suite=load_suite("uncertain")), 0)
    readings = [trial.arm.sense() for _ in range(2000)]
    joints, _, wrenches = (np.array(column) for column in zip(*readings, strict=True))
    assert np.ptp(joints, axis=0) == pytest.approx([4e-5] * 6, rel=0.02)
    assert wrenches.std(axis=0) == pytest.approx([0.2] * 3 + [0.02] * 3, rel=0.06)


def test_only_nominal_is_the_same_for_every_seed():
    varies = [load_suite(name).varies for name in ("nominal", "random", "uncertain")]
    assert varies == [False, True, True]
    assert Trial(TrialSetup(), 0).info.scene_xml == Trial(TrialSetup(), 7).info.scene_xml
