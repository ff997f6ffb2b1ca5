"""Sets a paused `ros2 bag play` going once a viewer listens, as RViz is slow to start.

With a number, the player sends that many messages and stays paused, so that there is a picture.
"""

import signal
import sys
import time

import rclpy
from rclpy.signals import SignalHandlerOptions
from rosbag2_interfaces.srv import Burst, Resume

from rackinsert_ros.replay.messages import MARKERS

PLAYER = "/rosbag2_player"
# Seconds to wait after finding each. They may not have found each other yet, and neither can be
# asked. Together these outlast the 3 s after which Fast DDS repeats an announcement.
_AFTER_PLAYER, _AFTER_VIEWER = 2.5, 1.0


def resume_bag(burst: int | None) -> None:
    node = rclpy.create_node("replay_cue", start_parameter_services=False)
    if burst:
        client = node.create_client(Burst, f"{PLAYER}/burst")
        request = Burst.Request(num_messages=burst)
    else:
        client, request = node.create_client(Resume, f"{PLAYER}/resume"), Resume.Request()
    while not client.service_is_ready():
        time.sleep(0.05)
    time.sleep(_AFTER_PLAYER)
    while not node.count_subscribers(MARKERS.name):
        time.sleep(0.05)
    time.sleep(_AFTER_VIEWER)
    answer = client.call_async(request)
    while not answer.done():
        rclpy.spin_once(node, timeout_sec=0.1)
    if burst:
        print(f"paused; to play: ros2 service call {PLAYER}/resume rosbag2_interfaces/srv/Resume")


def _leave(number: int, _frame: object) -> None:
    signal.signal(number, signal.SIG_IGN)  # both the terminal and the launcher send it
    sys.exit(0)


if __name__ == "__main__":
    signal.signal(signal.SIGINT, _leave)
    rclpy.init(args=[], signal_handler_options=SignalHandlerOptions.NO)
    resume_bag(int(sys.argv[1]) if sys.argv[1:] else None)
    rclpy.shutdown()
