"""`PlugFrame` against statics worked out in `world` with SciPy, for any socket and grasp."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from rackinsert_ros import Observation, Pose
from rackinsert_ros.control.plug_frame import PlugFrame
from rackinsert_ros.engine.setup import TrialSetup
from rackinsert_ros.engine.trial import Trial


def any_pose(rng):
    return Pose(rng.normal(size=3), Rotation.from_quat(rng.normal(size=4)).as_quat())


def turn(pose):
    return Rotation.from_quat(pose.quaternion)


def sensed(task, tip, force, torque, offset):
    """With `force` and `torque`, which are in `world`, acting on the tip."""
    wrist = turn(tip) * turn(task.grasp).inv()
    weight = np.array((0, 0, -9.81 * task.tool_mass))
    levers = wrist.apply([task.grasp.position, task.tool_center_of_mass])
    torque = torque + np.cross(levers, [force, weight]).sum(axis=0)
    wrench = wrist.inv().apply([force + weight, torque]).ravel() + offset
    return Observation(0.0, np.zeros(6), np.zeros(6), wrench, tip)


@pytest.fixture(params=range(3))
def rng(request):
    return np.random.default_rng(request.param)


@pytest.fixture
def task(rng):
    return replace(Trial(TrialSetup(), 0).info.task, socket_pose=any_pose(rng), grasp=any_pose(rng))


def test_after_a_tare_it_feels_only_the_load_on_the_tip(task, rng):
    offset, (force, torque), tip = rng.normal(size=6), rng.normal(size=(2, 3)), any_pose(rng)
    free = sensed(task, any_pose(rng), np.zeros(3), np.zeros(3), offset)
    hand = PlugFrame(task, free)
    hand.tare([free])
    assert (*hand.force, *hand.torque) == pytest.approx([0] * 6, abs=1e-9)
    hand.feel(sensed(task, tip, force, torque, offset))
    to_socket = turn(task.socket_pose).inv()
    assert hand.force == pytest.approx(to_socket.apply(force))
    assert hand.torque == pytest.approx(to_socket.apply(torque))
    assert hand.tip == pytest.approx(to_socket.apply(tip.position - task.socket_pose.position))


def test_it_starts_where_the_plug_is_and_turns_about_a_pivot(task, rng):
    tip, (change, pivot) = any_pose(rng), rng.normal(size=(2, 3))
    hand = PlugFrame(task, sensed(task, tip, np.zeros(3), np.zeros(3), np.zeros(6)))
    assert hand.target().position == pytest.approx(tip.position)
    assert hand.target().rotation == pytest.approx(tip.rotation)
    expected = turn(task.socket_pose) * Rotation.from_rotvec(hand.turn + change)
    hand.rotate(change, pivot)
    assert hand.target().rotation == pytest.approx(expected.as_matrix())
    assert hand.target().position + expected.apply(pivot) == pytest.approx(
        tip.position + turn(tip).apply(pivot)
    )
