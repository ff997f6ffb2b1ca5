"""`Command.joint_velocities`: moves the servos' targets on at these speeds."""

from typing import Any

import numpy as np

from rackinsert_ros.contract import Command, Task
from rackinsert_ros.engine.commands.kind import CommandKind
from rackinsert_ros.engine.commands.values import vector
from rackinsert_ros.world.simulation import Period


class JointVelocities(CommandKind):
    @staticmethod
    def applies(command: Command) -> bool:
        return command.joint_velocities is not None

    @staticmethod
    def check(command: Command, task: Task) -> dict[str, Any]:
        count = len(task.joint_names)
        return {"joint_velocities": vector("joint_velocities", command.joint_velocities, count)}

    def run(self, command: Command) -> Period:
        change = np.asarray(command.joint_velocities) * self.drive.task.control_period
        # From the targets as limited, so that they do not run on beyond a joint's range.
        return self.drive.move(self.drive.simulation.set_points() + change)
