"""Ideal joints with the topics of ros2_control. Arguments: NAMESPACE and the command's type.

Once the shoulder is below 0 they are no longer reported, but still obey. They stall at a command
that takes it above 1, and are still reported. A second driver starts to report a finger only after
the first has long been heard.
"""

import json
import sys

import rclpy
from geometry_msgs.msg import Vector3, Wrench, WrenchStamped
from sensor_msgs.msg import JointState
from std_msgs.msg import Float64MultiArray, Header
from trajectory_msgs.msg import JointTrajectory

CONTROLLER_ORDER = ["shoulder", "elbow", "wrist"]
positions = {"elbow": 0.2, "shoulder": 0.1, "wrist": 0.3}  # reported in alphabetical order


def on_command(message):
    if isinstance(message, JointTrajectory):
        command = dict(zip(message.joint_names, message.points[0].positions, strict=True))
    else:
        command = dict(zip(CONTROLLER_ORDER, message.data, strict=True))
    if command["shoulder"] <= 1:
        positions.update(command)
    print(json.dumps({"command": command}))


def publish():
    global heard
    heard += arm.get_subscription_count() > 0
    force, torque = Vector3(x=10.0), Vector3(z=1.0)
    header = Header(frame_id="tool0_controller")
    wrenches.publish(WrenchStamped(header=header, wrench=Wrench(force=force, torque=torque)))
    if positions["shoulder"] >= 0:
        arm.publish(JointState(name=list(positions), position=list(positions.values())))
    if heard > 25:
        gripper.publish(JointState(name=["finger"], position=[0.04], velocity=[0.5]))


rclpy.init()
node = rclpy.create_node("arm", namespace=sys.argv[1])
arm, gripper = (node.create_publisher(JointState, "joint_states", 1) for _ in range(2))
wrenches = node.create_publisher(WrenchStamped, "wrench", 1)
heard = 0
kind = JointTrajectory if sys.argv[2] == "JointTrajectory" else Float64MultiArray
node.create_subscription(kind, "commands", on_command, 10)
node.create_timer(0.02, publish)
print(json.dumps({"ready": True}))
rclpy.spin(node)
