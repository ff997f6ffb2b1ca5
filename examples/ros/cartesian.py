"""Moves above the estimated socket and then straight in, with Cartesian commands.

It suits the `random` suite, whose estimate is true, and needs only rclpy and SciPy.

rackinsert launch suite:=random trials:=50 controller_cmd:="python examples/ros/cartesian.py"
"""

import contextlib
import json

import numpy as np
import rclpy
from geometry_msgs.msg import PoseStamped, Quaternion, TransformStamped, Vector3
from rclpy.executors import ExternalShutdownException, SingleThreadedExecutor
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile
from scipy.spatial.transform import Rotation
from std_msgs.msg import Empty, String

LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
HOVER, SHORT = 0.01, 0.0005  # m above the mouth, and short of the bottom
APPROACH, INSERT, SETTLE = 1.8, 1.2, 0.3  # s


def ease(elapsed: float, duration: float) -> float:
    """From 0 to 1, with no jump in speed."""
    t = min(max(elapsed / duration, 0.0), 1.0)
    return t * t * (3 - 2 * t)


class Cartesian(Node):
    def __init__(self) -> None:
        super().__init__("cartesian")
        self.task, self.finished = None, False
        self.stages = self.create_publisher(String, "stage", 10)
        self.commands = self.create_publisher(TransformStamped, "tcp_command", 10)
        self.create_subscription(String, "task", self.on_task, LATCHED)
        self.create_subscription(Empty, "finished", self.on_finished, LATCHED)
        self.create_subscription(PoseStamped, "tcp_pose", self.on_tick, 10)

    def on_task(self, message: String) -> None:
        """A new trial."""
        self.task = json.loads(message.data)
        self.socket = Rotation.from_quat(self.task["socket_pose"]["quaternion"])
        self.inwards = self.socket.apply((0, 0, 1))
        self.above = self.task["socket_pose"]["position"] - HOVER * self.inwards
        self.offset = None

    def on_finished(self, _message: Empty) -> None:
        self.finished = True

    def on_tick(self, tcp: PoseStamped) -> None:
        if not self.task:
            return  # the tick will be repeated
        stamp = tcp.header.stamp
        time = stamp.sec - self.task["start_stamp"]["sec"] + stamp.nanosec / 1e9
        if not 0 <= time < self.task["time_limit"]:
            return  # another trial's tick
        if self.offset is None:
            p, q = tcp.pose.position, tcp.pose.orientation
            self.offset = np.array((p.x, p.y, p.z)) - self.above
            self.turn = (self.socket.inv() * Rotation.from_quat((q.x, q.y, q.z, q.w))).as_rotvec()

        left = 1 - ease(time, APPROACH)
        inserting = time - APPROACH - SETTLE
        depth = (HOVER + self.task["socket_depth"] - SHORT) * ease(inserting, INSERT)
        stage = "APPROACH"
        if inserting > 0:
            stage = "INSERT" if inserting < INSERT + SETTLE else "SUCCESS"
        self.stages.publish(String(data=stage))
        command = TransformStamped(header=tcp.header)
        x, y, z = self.above + left * self.offset + depth * self.inwards
        command.transform.translation = Vector3(x=x, y=y, z=z)
        x, y, z, w = (self.socket * Rotation.from_rotvec(left * self.turn)).as_quat()
        command.transform.rotation = Quaternion(x=x, y=y, z=z, w=w)
        self.commands.publish(command)


if __name__ == "__main__":
    rclpy.init()
    node, executor = Cartesian(), SingleThreadedExecutor()
    executor.add_node(node)
    with contextlib.suppress(KeyboardInterrupt, ExternalShutdownException):
        while not node.finished:
            executor.spin_once()
