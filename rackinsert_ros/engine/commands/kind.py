"""What a kind of command is."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any

from rackinsert_ros.contract import Command, Task
from rackinsert_ros.engine.arm import Arm
from rackinsert_ros.pose import Array
from rackinsert_ros.world.kinematics import Kinematics
from rackinsert_ros.world.simulation import Period, Simulation


@dataclass(slots=True, eq=False)
class Drive:
    """What the kinds of command share in one trial."""

    task: Task
    simulation: Simulation
    arm: Arm
    kinematics: Kinematics
    targets: Array
    """The latest joint targets, before limits. A pose is solved from them."""

    def move(self, targets: Array) -> Period:
        """Run one control period on the position servos."""
        self.targets = targets
        return self.arm.move(targets.tolist())


class CommandKind(ABC):
    """A trial makes a new instance whenever its commands change to this kind."""

    def __init__(self, drive: Drive) -> None:
        self.drive = drive

    @staticmethod
    @abstractmethod
    def applies(command: Command) -> bool:
        """Whether the command is of this kind."""

    @staticmethod
    @abstractmethod
    def check(command: Command, task: Task) -> dict[str, Any]:
        """Copies of the fields that this kind reads. Raises `ControllerError` for a bad one."""

    @abstractmethod
    def run(self, command: Command) -> Period:
        """Drive the actuators for one control period."""

    def release(self) -> None:  # noqa: B027
        """Leave the arm on its position servos, since the next command is of another kind."""
