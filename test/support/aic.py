"""A small checkout with the layout and the field names of AIC's, and policies that run in it."""

import sys

from rackinsert_ros.control.runner import run_trial
from rackinsert_ros.engine.setup import TrialSetup
from rackinsert_ros.world.suite import load_suite

SEEDS = {"sfp": 0, "sc": 1}  # of a trial with each connector, in the suite aic
_CAMERAS = "; ".join(
    f"sensor_msgs/Image {side}_image; sensor_msgs/CameraInfo {side}_camera_info"
    for side in ("left", "center", "right")
)
_NAMES = "id cable_type cable_name plug_type plug_name port_type port_name target_module_name"
DEFINITIONS = {
    "aic_task_interfaces/msg/Task.msg": "uint64 time_limit; "
    + "; ".join(f"string {name}" for name in _NAMES.split()),
    "aic_task_interfaces/action/Job.action": "Task task; ---; bool done; ---; float32 share 0.5",
    "aic_model_interfaces/msg/Observation.msg": f"{_CAMERAS}; sensor_msgs/JointState joint_states;"
    "geometry_msgs/WrenchStamped wrist_wrench;"
    "aic_control_interfaces/ControllerState controller_state",
    "aic_control_interfaces/srv/Switch.srv": "TargetMode[2] modes; ---; string[] notes",
    "aic_control_interfaces/msg/TargetMode.msg": "uint8 mode; uint8 MODE_JOINT=2;"
    "uint8 MODE_CARTESIAN=1",
    "aic_control_interfaces/msg/TrajectoryGenerationMode.msg": "uint8 mode; uint8 MODE_POSITION=2;"
    "uint8 MODE_VELOCITY=1",
    "aic_control_interfaces/msg/ControllerState.msg": "std_msgs/Header header;"
    "TargetMode target_mode; geometry_msgs/Pose tcp_pose; geometry_msgs/Pose reference_tcp_pose;"
    "geometry_msgs/Twist tcp_velocity; float64[6] tcp_error;"
    "geometry_msgs/WrenchStamped fts_tare_offset",
    "aic_control_interfaces/msg/MotionUpdate.msg": "std_msgs/Header header;"
    "TrajectoryGenerationMode trajectory_generation_mode; geometry_msgs/Twist velocity;"
    "geometry_msgs/Pose pose; float64[36] target_damping; float64[36] target_stiffness;"
    "float64[6] wrench_feedback_gains_at_tip; geometry_msgs/Wrench feedforward_wrench_at_tip",
    "aic_control_interfaces/msg/JointMotionUpdate.msg": "float64[] target_damping;"
    "float64[] target_stiffness; float64[] target_feedforward_torque;"
    "TrajectoryGenerationMode trajectory_generation_mode;"
    "trajectory_msgs/JointTrajectoryPoint target_state",
}
SOURCES = {
    "aic_model/aic_model/__init__.py": "",
    "aic_model/aic_model/policy.py": """
import numpy as np
from aic_control_interfaces.msg import MotionUpdate
from rclpy.duration import Duration
from rclpy.time import Time

class Policy:
    def __init__(self, node):
        self.node = node
        self.began = node.get_clock().now()

    def wait(self, seconds):
        self.node.get_clock().sleep_for(Duration(seconds=seconds))

    def now(self):
        return (self.node.get_clock().now() - self.began).nanoseconds / 1e9

    def at(self, seconds):
        return self.began + Duration(seconds=seconds)

    def find(self, frame, base="base_link", time=Time()):
        found = self.node._tf_buffer.lookup_transform(base, frame, time).transform
        shift, turn = found.translation, found.rotation
        return np.array((shift.x, shift.y, shift.z, turn.x, turn.y, turn.z, turn.w))

    def update(self, pose=None, twist=None, frame="base_link", stiffness=400.0, damping=100.0):
        message = MotionUpdate(
            target_stiffness=np.diag([stiffness] * 3 + [50] * 3).ravel(),
            target_damping=np.diag([damping] * 3 + [10] * 3).ravel(),
        )
        message.header.frame_id = frame
        message.header.stamp = self.node.get_clock().now().to_msg()
        message.trajectory_generation_mode.mode = 1 if pose is None else 2
        if pose is None:
            a, b = message.velocity.linear, message.velocity.angular
            a.x, a.y, a.z, b.x, b.y, b.z = map(float, twist)
        else:
            a, b = message.pose.position, message.pose.orientation
            a.x, a.y, a.z, b.x, b.y, b.z, b.w = map(float, pose)
        return message
""",
    "mine/mine/__init__.py": "",
    "mine/mine/gains.py": "STIFFNESS = 1500.0",
    "mine/mine/Seat.py": """
from aic_model.policy import Policy
from rackinsert_ros import Pose
from .gains import STIFFNESS

class Seat(Policy):
    def insert_cable(self, task, get_observation, move_robot, send_feedback):
        names = f"task_board/{task.target_module_name}/{task.port_name}_link_entrance"
        mouth = Pose.from_numbers(self.find(names))
        plug = f"{task.cable_name}/{task.plug_name}_link"
        grasp = Pose.from_numbers(self.find("gripper/tcp", plug))
        for depth in (-0.02, 0.05):
            pose = mouth @ Pose((0, 0, depth)) @ grasp
            move_robot(self.update(pose.to_numbers(), stiffness=STIFFNESS, damping=200))
            self.wait(3)
        return True
""",
    "mine/Look.py": """
from aic_model.policy import Policy

class Look(Policy):
    def insert_cable(self, task, get_observation, move_robot, send_feedback):
        self.wait(0.1)
        return max(get_observation().left_image.data) > 100
""",
    "mine/Scripted.py": """
import time
from time import sleep
from aic_model.policy import Policy

class Scripted(Policy):
    def insert_cable(self, task, get_observation, move_robot, send_feedback):
        self.task, self.observe, self.move, self.time, self.sleep = (
            task, get_observation, move_robot, time, sleep
        )
        return Scripted.script(self)
""",
}


def write_checkout(folder):
    files = {
        f"aic_interfaces/{name}": "\n".join(line.strip() for line in text.split(";"))
        for name, text in DEFINITIONS.items()
    }
    for name, text in (files | SOURCES).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


def run_script(factory, script, suite="aic", seed=0, ground_truth=False, **changes):
    """Run `script(policy)` as the `insert_cable` of `Scripted`. An assertion in it fails here."""
    sys.modules["Scripted"].Scripted.script = script
    setup = TrialSetup(suite=load_suite(suite, changes=changes), ground_truth=ground_truth)
    record = run_trial(setup, factory, seed)
    assert record.ending.reason != "controller_error", record.ending.message
    return record
