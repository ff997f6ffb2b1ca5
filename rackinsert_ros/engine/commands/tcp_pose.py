"""`Command.tcp_pose`: a pose of the tip, solved for the position servos."""

import math
from typing import Any

from rackinsert_ros.contract import Command, Task
from rackinsert_ros.engine.commands.kind import CommandKind
from rackinsert_ros.engine.commands.values import ControllerError, vector
from rackinsert_ros.pose import Pose
from rackinsert_ros.world.simulation import Period


class TcpPose(CommandKind):
    @staticmethod
    def applies(command: Command) -> bool:
        return command.tcp_pose is not None

    @staticmethod
    def check(command: Command, task: Task) -> dict[str, Any]:
        pose = command.tcp_pose
        if not isinstance(pose, Pose):
            raise ControllerError(f"tcp_pose is {type(pose).__name__}; give a Pose")
        position = vector("tcp_pose.position", pose.position, 3)
        quaternion = vector("tcp_pose.quaternion", pose.quaternion, 4)
        norm = math.hypot(*quaternion.tolist())
        if abs(norm - 1) > 0.01:
            raise ControllerError(
                f"tcp_pose.quaternion has length {norm:.3g}; give a unit quaternion"
            )
        return {"tcp_pose": Pose(position, quaternion)}

    def run(self, command: Command) -> Period:
        assert command.tcp_pose is not None
        drive = self.drive
        return drive.move(drive.kinematics.inverse(command.tcp_pose, near=drive.targets))
