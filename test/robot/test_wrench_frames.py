"""Which frames of a wrench are trusted."""

import pytest

from rackinsert_ros.errors import InputError
from rackinsert_ros.robot.config import PoseConfig
from rackinsert_ros.robot.hardware.wrench_frames import WrenchFrames

WRENCH = [1, 2, 3, 4, 5, 6]


@pytest.mark.parametrize("frame", ["tool0", "left_tool0"])
def test_the_flange_needs_no_pose(frame, caplog):
    assert WrenchFrames({}, "/wrench").at_flange(WRENCH, frame).tolist() == WRENCH
    assert not caplog.messages


@pytest.mark.parametrize("poses", [None, {}])
@pytest.mark.parametrize("frame", ["left_tool0_controller", "ft_frame", "base_link", ""])
def test_an_unknown_frame_is_refused(poses, frame):
    with pytest.raises(InputError, match=f"wrench_frames: .'{frame}': "):
        WrenchFrames(poses, "/wrench").at_flange(WRENCH, frame)


def test_a_wrench_without_a_frame_can_be_given_a_pose():
    tip = PoseConfig(position=(0, 0, 0.1), quaternion=(0, 0, 0, 1))
    moved = WrenchFrames({"": tip}, "/wrench").at_flange([10, 0, 0, 0, 0, 0], "")
    assert moved.tolist() == [10, 0, 0, 0, 1, 0]
