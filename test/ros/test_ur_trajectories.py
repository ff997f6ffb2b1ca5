"""The trajectory controllers' rules, with no simulator: against SciPy's splines."""

import time
from types import SimpleNamespace

import numpy as np
import pytest
from scipy.interpolate import BPoly

pytest.importorskip("rclpy")
from rclpy.duration import Duration
from rclpy.time import Time
from trajectory_msgs.msg import JointTrajectory, JointTrajectoryPoint

from rackinsert_ros.engine.commands.checks import ControllerError
from rackinsert_ros.ros.interfaces.ur.arm_control import ArmControl, Motion, Result
from rackinsert_ros.ros.interfaces.ur.names import POSITION, SCALED, VELOCITY
from rackinsert_ros.ros.interfaces.ur.tolerances import Tolerances

NAMES, NOW = ("a", "b"), 5.0
FIELDS = ("positions", "velocities", "accelerations")


def ns(seconds):
    return round(seconds * 1e9)


def frame(positions, velocities=(0, 0)):
    positions = np.array(positions, float)
    return SimpleNamespace(
        joint_positions=positions, joint_velocities=velocities, command=positions
    )


def message(*points, names=NAMES, stamp=0.0):
    """A point is its time, its positions, and perhaps its velocities and accelerations."""
    built = JointTrajectory(joint_names=names)
    built.header.stamp = Time(seconds=stamp).to_msg()
    for seconds, *values in points:
        fields = {name: list(map(float, row)) for name, row in zip(FIELDS, values, strict=False)}
        duration = Duration(seconds=seconds).to_msg()
        built.points.append(JointTrajectoryPoint(time_from_start=duration, **fields))
    return built


@pytest.fixture
def arm():
    control = ArmControl()
    task = SimpleNamespace(joint_names=NAMES, control_period=0.02)
    control.open(task, frame((0, 0), (0.3, -0.2)), ns(NOW))
    return control


def follow(arm, trajectory, tolerances=None):
    ended = []
    tolerances = tolerances or Tolerances.of(NAMES)
    arm.follow(SCALED, Motion(arm.plan(trajectory), tolerances, lambda *end: ended.append(end)))
    return ended


@pytest.mark.parametrize("given", [1, 2, 3], ids=["lines", "cubics", "quintics"])
def test_interpolation_from_the_measured_state(arm, given):
    knots = np.random.default_rng(0).normal(size=(3, 3, 2))[:, :given]
    knots[0] = np.array([(0, 0), (0.3, -0.2), (0, 0)])[:given]
    knots[2, 1:2] = 0
    swapped = knots[:, :, ::-1]
    trajectory = arm.plan(message((0.5, *swapped[1]), (2.0, *swapped[2]), names=NAMES[::-1]))
    for joint in range(2):
        spline = BPoly.from_derivatives((0, 0.5, 2), knots[:, :, joint])
        for t in np.arange(0.01, 2, 0.07):
            positions, velocities = trajectory.sample(ns(NOW + t))
            assert (positions[joint], velocities[joint]) == pytest.approx(
                np.array((spline(t), spline(t, 1)))
            )
    assert trajectory.sample(ns(NOW + 9))[0].tolist() == knots[2, 0].tolist()


@pytest.mark.parametrize(
    ("stamp", "expected"),
    [(0, 0.5), (NOW + 1, 0.25), (NOW - 1.5, 2.0)],
    ids=["now", "ahead", "past"],
)
def test_the_stamp_is_when_it_starts(arm, stamp, expected):
    trajectory = arm.plan(message((1, (1, 1)), (3, (3, 3)), stamp=stamp))
    assert trajectory.sample(ns(NOW + 0.5))[0] == pytest.approx([expected] * 2)


def test_a_stamp_from_the_wall_clock_is_taken_as_such(arm, monkeypatch):
    monkeypatch.setattr(time, "time_ns", lambda: 1_800_000_000 * 10**9)
    assert arm.plan(message((2, (1, 1)), stamp=1_800_000_001)).end_ns == ns(NOW + 3)


@pytest.mark.parametrize(
    ("trajectory", "cause"),
    [
        (message(), "no points"),
        (message((1, (0,)), names=["a"]), "each of the 2 joints once"),
        (message((1, (0, 0)), names=["a", "c"]), "unknown joint 'c'"),
        (message((1, (0,))), "give 2 finite numbers"),
        (message((1, (0, np.nan))), "give 2 finite numbers"),
        (message((1, (0, 0)), (1, (1, 1))), "must rise"),
        (message((1, (0, 0), (0, 0.1))), "velocities of zero"),
        (message((1, (0, 0)), stamp=2), "ended 2.000 s ago"),
    ],
)
def test_what_the_controller_refuses(arm, trajectory, cause):
    with pytest.raises(ControllerError, match=cause):
        arm.plan(trajectory)


def test_a_command_is_for_the_periods_end_and_the_last_point_is_held(arm):
    ended = follow(arm, message((1, (1, 0))))
    assert arm.command().joint_positions == pytest.approx((0.02, 0))
    arm.observe(frame((0.95, 0)), ns(NOW + 7))
    assert ended == [(Result.SUCCESSFUL, "the goal was reached")]
    assert arm.command().joint_positions.tolist() == [1, 0]


@pytest.mark.parametrize(
    ("path", "seconds", "at", "result"),
    [
        (0, 0.5, 0.31, None),
        (0, 0.5, 0.29, Result.PATH_TOLERANCE_VIOLATED),
        (-1, 0.5, 0.0, None),
        (0.01, 0.5, 0.48, Result.PATH_TOLERANCE_VIOLATED),
        (0, 1.4, 0.98, None),
        (0, 1.6, 0.98, Result.GOAL_TOLERANCE_VIOLATED),
    ],
)
def test_tolerances(arm, path, seconds, at, result):
    goal = SimpleNamespace(
        path_tolerance=[SimpleNamespace(name="a", position=path, velocity=0)],
        goal_tolerance=[SimpleNamespace(name="a", position=0.01, velocity=0)],
        goal_time_tolerance=Duration(seconds=0.5).to_msg(),
    )
    ended = follow(arm, message((1, (1, 0))), Tolerances.of(NAMES, goal))
    arm.observe(frame((at, 0)), ns(NOW + seconds))
    assert [code for code, _ in ended] == [result] * (result is not None)
    if ended:
        assert "the position of a is off by" in ended[0][1]
        assert arm.command().joint_positions.tolist() == [at, 0]


def test_a_steady_error_beyond_the_goals_tolerance_is_integrated_within_a_bound(arm):
    ended = follow(arm, message((1, (1, 0))))
    for tick in range(2):
        arm.observe(frame((0.85, 0.01)), ns(NOW + 1 + tick / 50))
    assert not ended
    assert arm.command().joint_positions == pytest.approx((1.02, -0.004))


def test_any_new_command_pre_empts_a_trajectory(arm):
    first = follow(arm, message((1, (1, 0))))
    second = follow(arm, message((1, (0, 1))))
    assert ([code for code, _ in first], second) == ([Result.INVALID_GOAL], [])
    arm.forward(VELOCITY, (0.1, 0.2))
    assert len(second) == 1
    assert arm.command().joint_velocities.tolist() == [0.1, 0.2]
    with pytest.raises(ControllerError, match="has 3 values"):
        arm.forward(POSITION, (0, 0, 0))
