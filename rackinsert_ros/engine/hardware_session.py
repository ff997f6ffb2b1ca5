"""What one trial on hardware hands on to the next."""

from typing import Self

from rackinsert_ros.pose import Array
from rackinsert_ros.robot import Robot


class HardwareSession:
    """Keeps the devices connected from one trial to the next. In simulation it does nothing.

    Give the same one to each `Trial` of a run, and close it when the run ends. A safety stop lasts
    until then.
    """

    def __init__(self) -> None:
        self._robot: Robot | None = None
        self.wrench_bias: Array | None = None
        """What the wrist sensor read too much at the last trial's start: a force, then a torque."""

    def take_over(self, robot: Robot) -> None:
        """Close the last trial's robot, whose connections `robot` now shares."""
        previous, self._robot = self._robot, robot
        if previous:
            previous.close()

    def close(self) -> None:
        """Stop the arm and disconnect, which otherwise happens when the process ends.

        A later trial connects again.
        """
        robot, self._robot, self.wrench_bias = self._robot, None, None
        if robot:
            robot.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
