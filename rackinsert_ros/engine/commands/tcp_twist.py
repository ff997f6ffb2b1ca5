"""`Command.tcp_twist`: moves the tip's target on at this velocity."""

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
        goal = displaced(drive.kinematics.forward(targets), change.tolist())
        return drive.move(drive.kinematics.inverse(goal, near=targets))


def displaced(pose: Pose, change: list[float]) -> Pose:
    """`change` is a shift and then a rotation vector, both in `world`."""
    position = add(pose.position.tolist(), change[:3])
    return Pose(position, product(to_quaternion(change[3:]), pose.quaternion.tolist()))
