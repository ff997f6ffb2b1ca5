"""A second simulation of the cell, as an arm behind ROS 2 with names and units of its own.

Arguments: `lockstep` or `free`, and JSON that gives `[joint's index, scale, offset]` by name, in
the order of the messages. A joint's angle is `value * scale + offset`. The board is not where the
nominal suite has it, nor the arm at its start.
"""

import json
import sys

import numpy as np
import rclpy
from geometry_msgs.msg import Vector3, Wrench, WrenchStamped
from rclpy.time import Time
from sensor_msgs.msg import JointState
from std_msgs.msg import Float64MultiArray, Header

from rackinsert_ros import Command
from rackinsert_ros.engine.setup import TrialSetup
from rackinsert_ros.engine.trial import Trial
from rackinsert_ros.world.suite import Suite

WRENCH_UNIT = -0.5  # N and N m
lockstep, joints = sys.argv[1] == "lockstep", json.loads(sys.argv[2])
order, scales, offsets = map(np.array, zip(*joints.values(), strict=True))
layout = {"board_position": 0.02, "board_yaw_deg": 10, "start_joints": 0.02}
suite = Suite(layout=layout, time_limit=3600)
cell = Trial(TrialSetup(suite=suite), 1)
socket = cell.frame.mouth
targets = cell.frame.joint_positions.copy()
tick = 1


def header():
    return Header(stamp=Time(seconds=tick * suite.control_period).to_msg(), frame_id="tool0")


def publish():
    force, torque = (
        Vector3(x=x, y=y, z=z)
        for x, y, z in np.divide(cell.frame.wrench, WRENCH_UNIT).reshape(2, 3).tolist()
    )
    wrenches.publish(WrenchStamped(header=header(), wrench=Wrench(force=force, torque=torque)))
    values = (cell.frame.joint_positions[order] - offsets) / scales
    states.publish(JointState(header=header(), name=list(joints), position=values.tolist()))


def step():
    global tick
    force = cell.step(Command(targets)).forces.max()
    tick += 1
    publish()
    tip = (socket.inverse() @ cell.frame.tip).position
    print(json.dumps({"truth": [*tip, force]}))


def on_array(message):
    targets[order] = np.array(message.data) * scales + offsets


def on_stamped(message):
    if message.header.stamp == header().stamp:
        values = dict(zip(message.name, message.position, strict=True))
        targets[order] = [values[name] for name in joints] * scales + offsets
        step()


rclpy.init()
node = rclpy.create_node("cell")
states = node.create_publisher(JointState, "joint_states", 1)
wrenches = node.create_publisher(WrenchStamped, "wrench", 1)
if lockstep:
    node.create_subscription(JointState, "commands", on_stamped, 1)
    node.create_timer(0.1, publish)
else:
    node.create_subscription(Float64MultiArray, "commands", on_array, 1)
    node.create_timer(suite.control_period, step)
print(json.dumps({"ready": socket.to_dict()}))
rclpy.spin(node)
