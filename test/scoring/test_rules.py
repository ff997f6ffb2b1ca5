"""Each gap that the default profile closes, and the measures behind the rules."""

import math

import numpy as np
import pytest
from scipy import signal, stats

from rackinsert_ros.scoring import motion
from rackinsert_ros.scoring.geometry import Geometry
from rackinsert_ros.scoring.measurements import Measurements
from rackinsert_ros.scoring.profile import load_profile
from rackinsert_ros.scoring.seating import is_in_another, seating_in
from rackinsert_ros.scoring.summary import summarise, wilson_interval
from rackinsert_ros.scoring.terms import add_up

DEFAULT, ORIGINAL = load_profile("default"), load_profile("rackinsert_c")


def at(depth, lateral=0.0, degrees=0.0):
    return Geometry(0.04, depth, lateral, math.hypot(depth, lateral), math.radians(degrees))


def total(profile, geometry=None, other_ports=(), **changes):
    perfect = {"initial_distance": 0.2, "duration": 5, "path_length": 0.2}
    perfect |= {"average_jerk": 0, "retries": 0}
    geometry = geometry or at(0.04)
    seating = seating_in(geometry, profile)
    if is_in_another(other_ports, profile, None):
        seating = "wrong_port"
    return add_up(Measurements(geometry, seating, **perfect | changes), profile).total


@pytest.mark.parametrize(
    ("changes", "default", "original"),
    [
        ({}, 100, 100),
        ({"peak_force": 60.0, "forceful_time": 1.0}, 100, 100),
        ({"peak_force": 60.1}, 88, 100),
        ({"peak_force": 21, "forceful_time": 1.002}, 88, 100),
        ({"off_limits": True}, 76, 100),
        ({"retries": 2}, 96, 96),
        ({"geometry": at(0.34)}, 1, 100),
        ({"geometry": at(0.0001)}, 25 + 25 * 0.999, 25 + 38.03),
        ({"geometry": at(0.04, degrees=4.9)}, 100, 100),
        ({"geometry": at(0.04, degrees=5.1)}, 25 + 25 * 0.6, 100),
        ({"geometry": at(0.04, 0.03), "other_ports": [at(0.04)]}, 1 - 12, 25 + 25 * 0.5),
        ({"geometry": at(-0.3), "peak_force": 99, "off_limits": True}, 1 - 12 - 24, 1),
    ],
)
def test_totals_by_hand(changes, default, original):
    assert total(DEFAULT, **changes) == pytest.approx(default)
    assert total(ORIGINAL, **changes) == pytest.approx(original)


def test_jerk_of_a_cubic_is_exact():
    time = np.arange(1, 2, 0.02)[:, np.newaxis]
    assert motion.average_jerk(time**3 * (0.3, 0, 0.4), 0.02) == pytest.approx(6 * 0.5)


@pytest.mark.parametrize(("period", "window"), [(0.02, 7), (0.004, 35)])
def test_jerk_agrees_with_scipy(period, window):
    path = np.random.default_rng(0).normal(0, 0.015 * period, (300, 3)).cumsum(axis=0) * 2
    speed, jerk = (
        np.linalg.norm(signal.savgol_filter(path, window, 3, order, period, axis=0), axis=1)
        for order in (1, 3)
    )
    assert 0 < (speed > 0.01).sum() < len(path)
    assert motion.average_jerk(path, period) == pytest.approx(jerk[speed > 0.01].mean())


@pytest.mark.parametrize("samples", [1, 6, 50])
def test_a_tip_at_rest_has_no_jerk(samples):
    assert motion.average_jerk(np.ones((samples, 3)), 0.02) == 0


@pytest.mark.parametrize(
    ("depths", "touches", "retries"),
    [
        ([0, -9, 0, -9], [], 0),
        ([0, -4.9, 0, 30], [0], 0),
        ([0, -6, -20, 0, 30], [0], 1),
        ([0, 10, 4, 10, 4], [0, 3], 2),
    ],
)
def test_a_retry_is_backing_off_after_a_touch(depths, touches, retries):
    touched = [index in touches for index in range(len(depths))]
    assert motion.count_retries(depths, touched, 5) == retries


@pytest.mark.parametrize(("successes", "trials"), [(0, 1), (1, 1), (7, 20), (995, 1000)])
def test_the_interval_agrees_with_scipy(successes, trials):
    expected = stats.binomtest(successes, trials).proportion_ci(method="wilson")
    assert wilson_interval(successes, trials) == pytest.approx(list(expected), abs=1e-12)


def test_one_trial_repeated_gets_no_interval():
    trial = {"outcome": "inserted", "total": 99.0, "completed": True, "duration": 5.0}
    trials = [trial | {"false_claim": False}] * 4
    summary = summarise(trials, varies=False, wall_seconds=2.0)
    assert (summary["success_rate"], summary["success_ci95"]) == (1, None)
    assert (summary["total_score"], summary["mean_score"], summary["sim_seconds"]) == (396, 99, 20)
