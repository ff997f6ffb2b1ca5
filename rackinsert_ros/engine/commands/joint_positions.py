"""`Command.joint_positions`: targets for the position servos."""

from typing import Any

import numpy as np

from rackinsert_ros.contract import Command, Task
from rackinsert_ros.engine.commands.kind import CommandKind
from rackinsert_ros.engine.commands.values import vector
from rackinsert_ros.world.simulation import Period


class JointPositions(CommandKind):
    @staticmethod
    def applies(command: Command) -> bool:
        return command.joint_positions is not None

    @staticmethod
    def check(command: Command, task: Task) -> dict[str, Any]:
        count = len(task.joint_names)
        return {"joint_positions": vector("joint_positions", command.joint_positions, count)}

    def run(self, command: Command) -> Period:
        return self.drive.move(np.asarray(command.joint_positions))
