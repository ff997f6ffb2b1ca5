"""`Command.tcp_twist`: moves the tip's target on at this velocity."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from rackinsert_ros.contract import Command, Task
from rackinsert_ros.engine.commands.kind import CommandKind
from rackinsert_ros.engine.commands.values import vector
from rackinsert_ros.pose import Pose
from rackinsert_ros.vectors import add, product, to_quaternion
from rackinsert_ros.world.simulation import Period


class TcpTwist(CommandKind):
    @staticmethod
    def applies(command: Command) -> bool:
        return command.tcp_twist is not None

    @staticmethod
    def check(command: Command, task: Task) -> dict[str, Any]:
        return {"tcp_twist": vector("tcp_twist", command.tcp_twist, 6)}

    def run(self, command: Command) -> Period:
        drive = self.drive
        targets = drive.simulation.set_points()
        change = np.asarray(command.tcp_twist) * drive.task.control_period
        goal = displaced(drive.kinematics.forward(targets).to_numbers(), change.tolist())
        return drive.move(drive.kinematics.inverse(Pose(goal[:3], goal[3:]), near=targets))


def displaced(pose: Sequence[float], change: Sequence[float]) -> tuple[float, ...]:
    """Poses are as in `Pose.to_numbers`. `change` is a shift and a rotation vector, in `world`."""
    return add(pose[:3], change[:3]) + product(to_quaternion(change[3:]), pose[3:])
