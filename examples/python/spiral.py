"""A plain spiral search on position commands: what most people try first.

rackinsert run --suite contact --controller examples/python/spiral.py:Spiral --trials 20
"""

import math

import numpy as np

from rackinsert_ros import Command, Observation, Pose, Task

HOVER = 0.005  # m above the estimated mouth
APPROACH_TIME, TARE_TIME = 1.5, 0.4  # s
PRESS = 5.0  # N on the rim
MOBILITY = 0.0004  # m/s for each N that the push is off
FREE_SPEED = 0.005  # m/s
SEARCH_SPEED, PITCH = 0.005, 0.0006  # m/s, and m between turns
DROP = 0.001  # m past the rim, from which the plug counts as in the opening


class Spiral:
    def reset(self, task: Task) -> None:
        self.task = task
        self.stage, self.angle, self.rim = "APPROACH", 0.0, 0.0
        self.position = np.array((0, 0, -HOVER))
        self.zeros: list[np.ndarray] = []

    def act(self, observation: Observation) -> Command:
        socket, period = self.task.socket_pose, self.task.control_period
        if observation.time == 0:
            self.start = socket.inverse() @ observation.tcp_pose
        if observation.time < APPROACH_TIME + TARE_TIME:
            if observation.time > APPROACH_TIME + TARE_TIME / 2:
                self.zeros.append(observation.wrench[2])
            left = (1 + math.cos(math.pi * min(observation.time / APPROACH_TIME, 1))) / 2
            offset = Pose.from_rotation_vector(
                left * self.start.position + (1 - left) * self.position,
                left * self.start.rotation_vector,
            )
            return Command(tcp_pose=socket @ offset, stage=self.stage)

        push = np.mean(self.zeros) - observation.wrench[2]
        if self.stage == "APPROACH" and push > PRESS / 2:
            self.stage, self.rim = "SEARCH", self.position[2]
        if self.stage != "INSERT" and self.position[2] > self.drop_depth():
            self.stage = "INSERT"
        if self.stage == "SEARCH" and push > PRESS / 2:  # it waits while the plug drops
            radius = PITCH * self.angle / math.tau
            self.angle += SEARCH_SPEED * period / max(radius, PITCH)
            self.position[:2] = radius * math.cos(self.angle), radius * math.sin(self.angle)
        wanted = PRESS
        if self.stage == "INSERT":
            wanted += 1.5 * (self.task.mating_force or PRESS)
        speed = MOBILITY * (wanted - push)
        self.position[2] += period * (FREE_SPEED if self.stage == "APPROACH" else speed)
        return Command(tcp_pose=socket @ Pose(self.position), stage=self.stage)

    def drop_depth(self) -> float:
        return self.rim + DROP if self.stage == "SEARCH" else HOVER
