"""Numbers in the wrong unit are refused, with the right unit named."""

import numpy as np
import pytest
from support.arms import HOME, own_arm
from support.processes import CHECKOUT

from rackinsert_ros.errors import InputError
from rackinsert_ros.world.cells import build_scene
from rackinsert_ros.world.suite import load_suite

DEGREES = [195, -80, -103, -46, 89, 189]
TWO_TURNS = ' range="-6.28318530718 6.28318530718"'
ELBOW = ' range="-3.14159265359 3.14159265359"'
ENDLESS = (TWO_TURNS, "", ELBOW, "", ' inheritrange="1"', "")
WIDE = (TWO_TURNS, ' range="-1000 1000"', ELBOW, ' range="-100 100"')
RAIL = (
    '<body name="base_link">',
    '<body name="base_link"><joint name="rail" type="slide" axis="0 1 0" range="-.1 .1"/>'
    '<inertial pos="0 0 0" mass="4" diaginertia="1 1 1"/>',
)


def keyframe(home):
    qpos = " ".join(map(str, home))
    return "</mujoco>", f'<keyframe><key name="home" qpos="{qpos}"/></keyframe></mujoco>'


@pytest.mark.parametrize(
    ("changes", "keys", "message"),
    [
        ((), {"home": DEGREES}, r"home has 195 for joint 'shoulder_pan.*not degrees.*is 3\.403"),
        (ENDLESS, {"home": DEGREES}, "home has 195 .*radians, not degrees"),
        (WIDE, {"home": DEGREES}, "home has 195 .*radians, not degrees"),
        (keyframe(DEGREES), {"home": None}, "keyframe home has 195 .*radians, not degrees"),
        ((), {"home": [0, 0, 5, 0, 0, 0]}, "5 for joint 'elbow_joint', outside .* -3.142 to 3.142"),
        (RAIL, {"home": [50, *HOME]}, "50 for joint 'rail'.*metres, not millimetres"),
        ((), {"max_joint_speed": 90}, "max_joint_speed is 90.*radians, not degrees"),
        ((), {"max_joint_speed": 180}, "max_joint_speed is 180.*radians, not degrees"),
        ((), {"panel_offset": [0, 50, 0]}, "panel_offset .*metres, not millimetres"),
        ((ELBOW, ' range="-170 170"'), {}, "'elbow_joint' has a range of -170 .*not degrees"),
        (('<compiler angle="radian"/>', ""), {}, 'to 6.283 degrees.*<compiler angle="radian"/>'),
        (('pos="-0.425 0 0"', 'pos="-425 0 0"'), {}, "'forearm_link' measures 425 m; give metres"),
        (('size="0.042"/>', 'size="42"/>'), {}, "'forearm_link' measures 42 m; give metres"),
        (('mass="8.058"', 'mass="8058"'), {}, "kilograms, not grams"),
    ],
)
def test_an_arm_in_the_wrong_unit_is_refused(tmp_path, changes, keys, message):
    with pytest.raises(InputError, match=message) as error:
        build_scene(own_arm(tmp_path, *changes, **keys).suite, 0)
    assert "\n" not in str(error.value)


@pytest.mark.parametrize("changes", [ENDLESS, WIDE, keyframe(DEGREES)])
def test_a_home_in_radians_starts_where_the_shipped_arm_does(tmp_path, changes):
    suite = own_arm(tmp_path, *changes).suite
    shipped = load_suite(tmp_path / "suite.yaml", changes={"arm": "ur5e"})
    np.testing.assert_allclose(build_scene(suite, 0).start, build_scene(shipped, 0).start)


def test_a_short_rail_is_not_held_to_a_hinges_margin(tmp_path):
    start = build_scene(own_arm(tmp_path, *RAIL, home=[0, *HOME]).suite, 0).start
    assert abs(start[0]) <= 0.07


@pytest.mark.parametrize(
    ("suite", "home", "message"),
    [
        ("nominal", [0, -80, -90, -100, 90, 80], "-80 for joint 'shoulder_lift.*not degrees"),
        (CHECKOUT / "examples/gantry/suite.yaml", [0, 0, 20, 0, 0, 0], "'z'.*not millimetres"),
        (CHECKOUT / "examples/gantry/suite.yaml", [0, 0, 0, 5, 0, 0], "'roll', outside its range"),
        (CHECKOUT / "examples/gantry/suite.yaml", [0.19, 0, 0, 0, 0, 0], "layout.start_joints"),
    ],
)
def test_a_suites_home_is_checked_likewise(suite, home, message):
    with pytest.raises(InputError, match=f"the suite's home has .*{message}"):
        build_scene(load_suite(suite, changes={"home": home}), 0)
