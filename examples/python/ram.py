"""Drives the plug at the estimate, fast and blind. It shows what force does on the rack.

rackinsert run --suite contact --controller examples/python/ram.py:Ram --trials 20
"""

from rackinsert_ros import Command, Observation, Pose, Task

LINE_UP_TIME = 1.0  # s
SPEED = 0.2  # m/s
BEYOND = 0.01  # m, that it aims past the bottom


class Ram:
    def reset(self, task: Task) -> None:
        self.task = task

    def act(self, observation: Observation) -> Command:
        depth = -0.03 + SPEED * max(observation.time - LINE_UP_TIME, 0)
        depth = min(depth, self.task.socket_depth + BEYOND)
        stage = "SUCCESS" if observation.time > LINE_UP_TIME + 2 else "INSERT"
        return Command(tcp_pose=self.task.socket_pose @ Pose((0, 0, depth)), stage=stage)
