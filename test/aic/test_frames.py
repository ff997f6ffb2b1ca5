"""A policy's TF buffer: which frames it has, and what it gives for each time."""

import numpy as np
import pytest
from support.aic import SEEDS

from rackinsert_ros import Pose

ROBOT_FRAMES = {
    *("world", "aic_world", "tabletop", "base_link", "base", "base_link_inertia"),
    *("shoulder_link", "upper_arm_link", "forearm_link"),
    *("wrist_1_link", "wrist_2_link", "wrist_3_link", "flange", "tool0", "ft_frame"),
    *("cam_mount/cam_mount_link", "ati/base_link", "ati/tool_link", "gripper/hande_base_link"),
    *("gripper/hande_finger_link_l", "gripper/hande_finger_link_r", "gripper/tcp"),
    *(
        f"{side}_camera/{link}"
        for side in ("left", "center", "right")
        for link in ("camera_link", "sensor_link", "optical")
    ),
}


def frame_names(policy):
    return {line.split()[1] for line in policy.node._tf_buffer.all_frames_as_string().splitlines()}


def axes(policy, frame, base):
    return Pose.from_numbers(policy.find(frame, base)).rotation


def rise(policy):
    policy.move(policy.update(twist=(0, 0, 0.05, 0, 0, 0)))


def test_the_pose_at_the_first_images_stamp_never_changes(run):
    def script(policy):
        stamp = policy.observe().center_image.header.stamp
        first = policy.find("center_camera/optical", time=stamp)
        rise(policy)
        policy.wait(1)
        assert policy.find("center_camera/optical")[2] - first[2] > 0.04
        for time in (stamp, policy.at(-0.5)):  # the arm stood still before the trial
            assert policy.find("center_camera/optical", time=time) == pytest.approx(first)

    run(script)


def test_a_pose_between_two_ticks_is_interpolated(run):
    def script(policy):
        rise(policy)
        policy.wait(0.5)
        before, between, after = (
            policy.find("gripper/tcp", time=policy.at(time))[2] for time in (0.4, 0.403, 0.41)
        )
        assert (between - before) / (after - before) == pytest.approx(0.3, abs=1e-3)

    run(script)


def test_a_moving_frame_is_kept_for_the_cache_time_and_a_fixed_one_for_ever(run):
    def script(policy):
        import tf2_ros
        from rclpy.duration import Duration

        buffer = policy.node._tf_buffer
        assert buffer.can_transform("base_link", "tool0", policy.at(-9.9))
        for time in (policy.at(-10.1), policy.at(1)):
            assert not buffer.can_transform("base_link", "tool0", time)
            assert buffer.can_transform("gripper/tcp", "left_camera/optical", time)
            assert buffer.can_transform("world", "base_link", time)
        longer = tf2_ros.Buffer(cache_time=Duration(seconds=30))
        tf2_ros.TransformListener(longer, policy.node)
        assert longer.can_transform("base_link", "tool0", policy.at(-29))

    run(script)


def test_the_robot_has_all_the_frames_of_aics_urdf(run):
    def script(policy):
        assert frame_names(policy) == ROBOT_FRAMES
        assert policy.find("wrist_3_link", "tool0")[:6] == pytest.approx([0] * 6, abs=1e-6)
        assert policy.find("forearm_link", "upper_arm_link")[:3] == pytest.approx((-0.425, 0, 0))
        pan = Pose.from_numbers(policy.find("shoulder_link", "base_link_inertia")).rotation_vector
        assert pan == pytest.approx((0, 0, policy.observe().joint_states.position[0]), abs=1e-6)
        assert axes(policy, "flange", "tool0")[:, 0] == pytest.approx((0, 0, 1))
        camera = policy.find("center_camera/camera_link", "cam_mount/cam_mount_link")
        assert camera[:3] == pytest.approx((0, -0.1077, -0.00719), abs=1e-4)
        forward = axes(policy, "center_camera/sensor_link", "center_camera/optical")[:, 0]
        assert forward == pytest.approx((0, 0, 1))

    run(script)


@pytest.mark.parametrize(
    ("connector", "height", "plug", "length"),
    [
        ("sfp", 0.1335, "cable_0/sfp_module_link", 0.02365),
        ("sc", 0.0145, "cable_1/sc_plug_link", 0.01165),
    ],
)
def test_the_board_is_level_under_its_ports_and_the_plug_behind_its_tip(
    run, connector, height, plug, length
):
    def script(policy):
        task = policy.task
        port = f"task_board/{task.target_module_name}/{task.port_name}_link"
        assert policy.find(port, "task_board")[2] == pytest.approx(height, abs=1e-4)
        assert axes(policy, "task_board", "world")[:, 2] == pytest.approx((0, 0, 1), abs=1e-9)
        tip = f"{task.cable_name}/{task.plug_name}_link"
        assert policy.find(plug, tip)[:3] == pytest.approx((0, 0, -length))
        assert policy.find(task.cable_name, tip)[2] < -0.06

    run(script, seed=SEEDS[connector], ground_truth=True)


@pytest.mark.parametrize(
    ("connector", "first", "second", "direction"),
    [
        ("sfp", "nic_card_mount_0/sfp_port_0", "nic_card_mount_0/sfp_port_1", (-0.0245, 0, 0)),
        ("sfp", "nic_card_mount_0/sfp_port_0", "nic_card_mount_1/sfp_port_0", (0, 0.031, 0)),
        ("sc", "sc_port_0/sc_port_base", "sc_port_1/sc_port_base", (0, 0.035, 0)),
    ],
)
def test_the_targets_neighbours_are_our_panels_and_lie_the_way_they_do_in_aic(
    run, connector, first, second, direction
):
    def script(policy):
        ports = [policy.find(f"task_board/{name}_link", "task_board") for name in (first, second)]
        assert np.subtract(ports[1], ports[0])[:3] == pytest.approx(direction, abs=1e-6)

    run(script, seed=SEEDS[connector], ground_truth=True)
