"""`Pose` against SciPy's rotations."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from rackinsert_ros.pose import Pose
from rackinsert_ros.vectors import turn_between


@pytest.mark.parametrize("seed", range(20))
def test_poses_agree_with_scipy(seed):
    rng = np.random.default_rng(seed)
    (p, q), (r, s) = rng.normal(size=(2, 3)), map(Rotation.from_quat, rng.normal(size=(2, 4)))
    a, b = Pose(p, r.as_quat()), Pose(q, s.as_quat())
    assert a.rotation == pytest.approx(r.as_matrix())
    assert a.rotation_vector == pytest.approx(r.as_rotvec())
    assert Pose.from_rotation_vector(p, r.as_rotvec()).rotation == pytest.approx(r.as_matrix())
    assert (a @ b).position == pytest.approx(p + r.apply(q))
    assert (a @ b).rotation == pytest.approx((r * s).as_matrix())
    assert a.inverse().position == pytest.approx(-r.inv().apply(p))
    assert a.inverse().rotation == pytest.approx(r.inv().as_matrix())
    assert turn_between(a.quaternion, b.quaternion) == pytest.approx((s * r.inv()).as_rotvec())


def test_no_turn():
    assert Pose().rotation_vector.tolist() == [0, 0, 0]
    assert Pose.from_rotation_vector((0, 0, 0), (0, 0, 0)).quaternion.tolist() == [0, 0, 0, 1]
