"""Which frames of a wrench are trusted."""

import pytest

from rackinsert_ros.errors import InputError
from rackinsert_ros.robot.hardware.wrench_frames import WrenchFrames

WRENCH = [1, 2, 3, 4, 5, 6]


@pytest.mark.parametrize("frame", ["", "tool0", "left_tool0"])
def test_the_flange_needs_no_pose(frame, caplog):
    assert WrenchFrames({}, "/wrench").at_flange(WRENCH, frame).tolist() == WRENCH
    assert not caplog.messages


@pytest.mark.parametrize(("poses", "frame"), [(None, "left_tool0_controller"), ({}, "ft_frame")])
def test_an_unknown_frame_is_refused(poses, frame):
    with pytest.raises(InputError, match=f"wrench_frames: .{frame}: "):
        WrenchFrames(poses, "/wrench").at_flange(WRENCH, frame)


def test_a_config_that_names_no_frames_is_warned_once(caplog):
    frames = WrenchFrames(None, "/wrench")
    for _ in range(2):
        assert frames.at_flange(WRENCH, "ft_frame").tolist() == WRENCH
    (warning,) = caplog.messages
    assert "/wrench is in the frame 'ft_frame'" in warning
