"""A node in the driver's style. Each time it is started, it does the next of the jobs it is given.

Its arguments are a folder, in which it counts its starts and leaves what it saw, and the jobs.
"""

import contextlib
import json
import os
import sys
from pathlib import Path

import numpy as np
import rclpy
from builtin_interfaces.msg import Duration
from geometry_msgs.msg import PoseStamped, WrenchStamped
from rclpy.qos import qos_profile_sensor_data
from rclpy.wait_for_message import wait_for_message
from sensor_msgs.msg import JointState
from std_msgs.msg import Float64MultiArray, String
from std_srvs.srv import Trigger
from trajectory_msgs.msg import JointTrajectory, JointTrajectoryPoint

folder = Path(sys.argv[1])
start = len(list(folder.glob("seen*.json")))
seen = {}
rclpy.init()
node = rclpy.create_node("mine")
positions = node.create_publisher(Float64MultiArray, "/forward_position_controller/commands", 1)
stage = node.create_publisher(String, "stage", 1)
state = []
node.create_subscription(JointState, "/joint_states", lambda each: state.append(each), 1)


def now():
    return node.get_clock().now().nanoseconds / 1e9


def once(seconds, action):
    timer = node.create_timer(seconds, lambda: (timer.cancel(), action()))


def wave():
    """Its timer's period is no multiple of a tick. The last target is left far away."""

    def on_timer():
        seen.setdefault("ages", []).append(now() - stamp())
        target = np.add(state[-1].position, 0.01 * np.sin(20 * now()))
        positions.publish(Float64MultiArray(data=target + (now() > 1.4)))
        if now() > 1.4:
            sys.exit()

    node.create_timer(0.07, on_timer)


def stamp():
    return state[-1].header.stamp.sec + state[-1].header.stamp.nanosec / 1e9


def velocity():
    topic = "/forward_velocity_controller/commands"
    speeds = node.create_publisher(Float64MultiArray, topic, qos_profile_sensor_data)
    finish = node.create_client(Trigger, "/trial/finish")
    once(0.5, lambda: speeds.publish(Float64MultiArray(data=[0.1, 0, 0, 0, 0, -0.2])))
    once(1.2, lambda: finish.call_async(Trigger.Request()))


def trajectory():
    """It reads its start before it spins."""
    _, first = wait_for_message(JointState, node, "/joint_states")
    topic = "/scaled_joint_trajectory_controller/joint_trajectory"
    paths = node.create_publisher(JointTrajectory, topic, 1)
    end = np.add(first.position, 0.05)
    point = JointTrajectoryPoint(positions=end, time_from_start=Duration(nanosec=200_000_000))
    once(0.5, lambda: paths.publish(JointTrajectory(joint_names=first.name, points=[point])))
    once(0.6, lambda: stage.publish(String(data="MOVE")))
    once(1.3, lambda: stage.publish(String(data="FAIL")))


def watch():
    """It commands nothing, and zeroes the sensor."""

    def keep(name, header, vector):
        seen.setdefault("frames", {})[name] = header.frame_id
        seen.setdefault(name, []).append((vector.x, vector.y, vector.z))

    for kind, topic, callback in (
        (
            WrenchStamped,
            "/force_torque_sensor_broadcaster/wrench",
            lambda m: keep("force", m.header, m.wrench.force),
        ),
        (
            PoseStamped,
            "/tcp_pose_broadcaster/pose",
            lambda m: keep("pose", m.header, m.pose.position),
        ),
        (
            JointState,
            "/joint_states",
            lambda m: seen.setdefault("efforts", []).append(list(m.effort)),
        ),
    ):
        node.create_subscription(kind, topic, callback, 1)
    zero = node.create_client(Trigger, "/io_and_status_controller/zero_ftsensor")
    once(1.3, lambda: zero.call_async(Trigger.Request()))


def too_few():
    once(0.5, lambda: positions.publish(Float64MultiArray(data=[0.0] * 5)))


def crash():
    once(1.1, lambda: os._exit(3))


record = folder / f"seen{start}.json"
record.write_text("{}")
globals()[sys.argv[2 + start]]()
try:
    with contextlib.suppress(rclpy.executors.ExternalShutdownException):
        rclpy.spin(node)
finally:
    record.write_text(json.dumps(seen))
