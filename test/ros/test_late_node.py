"""A node that is slow to start must have the latched task by its first tick."""

import re
import shlex
import sys

import pytest

pytest.importorskip("rclpy")
NODE = """
import sys, time, rclpy
from sensor_msgs.msg import JointState
from std_msgs.msg import Float64MultiArray

rclpy.init()
node = rclpy.create_node("late")
node.create_publisher(JointState, "joint_command", 1)
node.create_publisher(Float64MultiArray, "forward_position_controller/commands", 1)
node.create_timer(0.02, lambda: print("waited", time.monotonic() - spinning, "s", file=sys.stderr))
time.sleep(1)
spinning = time.monotonic()
rclpy.spin(node)
"""


@pytest.mark.parametrize("interface", ["native", "ur"])
def test_the_clock_leaves_dds_time_to_deliver_after_the_nodes_first_answer(
    launch, tmp_path, interface
):
    (tmp_path / "late.py").write_text(NODE)
    command = shlex.join([sys.executable, str(tmp_path / "late.py")])
    run = launch(interface=interface, controller_cmd=command, use_sim_time="true")
    first_wait = re.compile(r"waited (\S+) s")
    run.wait_until(lambda: first_wait.search(run.stderr), "the node's first timer")
    assert float(first_wait.search(run.stderr)[1]) > 0.25
