"""A node in the UR driver's style, which holds still. It writes each tick's stamp, with that of the
image that it then had, to the file that it is given.
"""

import contextlib
import json
import sys
from pathlib import Path

import rclpy
from rclpy.time import Time
from sensor_msgs.msg import Image, JointState
from std_msgs.msg import Float64MultiArray

rclpy.init()
node = rclpy.create_node("looking")
commands = node.create_publisher(Float64MultiArray, "/forward_velocity_controller/commands", 1)
images, seen = [], {}


def stamp(message):
    return Time.from_msg(message.header.stamp).nanoseconds


def on_state(state):
    seen[stamp(state)] = stamp(images[-1]) if images else None
    Path(sys.argv[1]).write_text(json.dumps(list(seen.items())[:12]))
    commands.publish(Float64MultiArray(data=[0.0] * 6))


node.create_subscription(Image, "/cameras/side/image_raw", lambda each: images.append(each), 1)
node.create_subscription(JointState, "/joint_states", on_state, 1)
with contextlib.suppress(KeyboardInterrupt, rclpy.executors.ExternalShutdownException):
    rclpy.spin(node)
