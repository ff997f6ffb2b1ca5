"""Seats the plug of the `nominal` suite along fixed joint waypoints. It needs only rclpy.

rackinsert launch controller_cmd:="python examples/ros/joint_waypoints.py"
"""

import contextlib
import json

import numpy as np
import rclpy
from rclpy.executors import ExternalShutdownException
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile
from sensor_msgs.msg import JointState
from std_msgs.msg import Empty, String

LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
# Seconds, then the six joints in rad: from home to above the port, and down its axis.
WAYPOINTS = np.array(
    [
        [0.0, -0.15970, -1.35420, -1.66480, -1.69330, 1.5710, 1.41100],
        [2.0, -0.08375, -1.47203, -1.84002, -1.40034, 1.5708, 1.48705],
        [3.0, -0.08375, -1.49398, -1.92486, -1.29355, 1.5708, 1.48705],
        [4.0, -0.08375, -1.50749, -1.96049, -1.24441, 1.5708, 1.48705],
        [4.3, -0.08375, -1.51765, -1.98303, -1.21171, 1.5708, 1.48705],
        [4.6, -0.08375, -1.52884, -2.00486, -1.17868, 1.5708, 1.48705],
        [4.9, -0.08375, -1.54109, -2.02599, -1.14531, 1.5708, 1.48705],
        [5.2, -0.08375, -1.55442, -2.04639, -1.11157, 1.5708, 1.48705],
    ]
)
DONE = 5.5


class JointWaypoints(Node):
    def __init__(self) -> None:
        super().__init__("joint_waypoints")
        self.task, self.finished = None, False
        self.stages = self.create_publisher(String, "stage", 10)
        self.commands = self.create_publisher(JointState, "joint_command", 10)
        self.create_subscription(String, "task", self.on_task, LATCHED)
        self.create_subscription(Empty, "finished", self.on_finished, LATCHED)
        self.create_subscription(JointState, "joint_states", self.on_tick, 10)

    def on_task(self, message: String) -> None:
        self.task = json.loads(message.data)

    def on_finished(self, _message: Empty) -> None:
        self.finished = True

    def on_tick(self, state: JointState) -> None:
        if not self.task:
            return  # the tick will be repeated
        stamp = state.header.stamp
        time = stamp.sec - self.task["start_stamp"]["sec"] + stamp.nanosec / 1e9
        if not 0 <= time < self.task["time_limit"]:
            return  # another trial's tick
        position = [np.interp(time, WAYPOINTS[:, 0], joint) for joint in WAYPOINTS.T[1:]]
        command = JointState(name=state.name, position=position)
        command.header.stamp = stamp
        self.stages.publish(String(data="INSERT" if time < DONE else "SUCCESS"))
        self.commands.publish(command)


if __name__ == "__main__":
    rclpy.init()
    node = JointWaypoints()
    with contextlib.suppress(KeyboardInterrupt, ExternalShutdownException):
        while not node.finished:
            rclpy.spin_once(node)
