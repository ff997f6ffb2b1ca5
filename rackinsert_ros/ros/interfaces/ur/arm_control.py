"""The driver's motion controllers as one: the latest command decides what the arm does."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from rackinsert_ros.contract import Command, Task
from rackinsert_ros.engine.commands.checks import ControllerError
from rackinsert_ros.frames import Frame
from rackinsert_ros.pose import Array
from rackinsert_ros.replay.messages import SECOND, Message
from rackinsert_ros.ros.interfaces.ur.names import COMMANDS, POSITION
from rackinsert_ros.ros.interfaces.ur.tolerances import Tolerances, violation
from rackinsert_ros.ros.interfaces.ur.trajectory import Trajectory, Waypoint

# A real arm's servos leave no error under a steady load. The simulated ones are springs, so while
# a goal is outside its tolerance after the trajectory's end, their error is integrated.
_INTEGRAL_GAIN, _MAX_CORRECTION = 10.0, 0.02  # 1/s, and rad


class Result(IntEnum):
    """The error codes of `FollowJointTrajectory`."""

    SUCCESSFUL = 0
    INVALID_GOAL = -1
    PATH_TOLERANCE_VIOLATED = -4
    GOAL_TOLERANCE_VIOLATED = -5


@dataclass(frozen=True)
class Motion:
    """A trajectory on its way. `on_end` is called once, with the result and its explanation."""

    trajectory: Trajectory
    tolerances: Tolerances
    on_end: Callable[[Result, str], None]


class ArmControl:
    """`controller` names the one that last took a command; it is empty until one has."""

    def __init__(self) -> None:
        self.controller = ""
        self.motion: Motion | None = None
        self.joint_names: tuple[str, ...] = ()
        self._correction: Array = np.zeros(0)

    def open(self, task: Task, frame: Frame, stamp_ns: int) -> None:
        """A trial begins, with the arm holding still."""
        self.joint_names, self._period_ns = task.joint_names, round(task.control_period * SECOND)
        self.controller, self._target = "", Command(frame.command)
        self.observe(frame, stamp_ns)

    def observe(self, frame: Frame, stamp_ns: int) -> None:
        """Take in a tick. A trajectory may end here, in success or beyond its tolerances."""
        self.stamp_ns = stamp_ns
        self.actual = np.array((frame.joint_positions, frame.joint_velocities))
        if not self.motion:
            return
        tolerances, late_ns = self.motion.tolerances, stamp_ns - self.motion.trajectory.end_ns
        limits = tolerances.path if late_ns < 0 else tolerances.goal
        fault = violation(self.desired - self.actual, limits, self.joint_names)
        if late_ns < 0 and fault:
            self.hold(Result.PATH_TOLERANCE_VIOLATED, f"on the path, {fault}")
        elif late_ns >= 0 and not fault:
            self._target = Command(self.desired[0] + self._correction)
            self._end(Result.SUCCESSFUL, "the goal was reached")
        elif late_ns > tolerances.goal_time_ns > 0:
            self.hold(Result.GOAL_TOLERANCE_VIOLATED, f"at the goal, {fault}")
        elif late_ns >= 0 and (abs(self.desired - self.actual)[0] > limits[0]).any():
            # An arm that is only too fast is still catching up, and would be sent too far.
            step = _INTEGRAL_GAIN * self._period_ns / SECOND * (self.desired - self.actual)[0]
            self._correction = (self._correction + step).clip(-_MAX_CORRECTION, _MAX_CORRECTION)

    @property
    def desired(self) -> Array:
        """Like `actual`: a row of positions and a row of velocities, at this tick."""
        if self.motion:
            return np.array(self.motion.trajectory.sample(self.stamp_ns))
        if self._target.joint_positions is None:
            return np.array((self.actual[0], self._target.joint_velocities))
        return np.array((self._target.joint_positions, np.zeros(len(self.joint_names))))

    def command(self) -> Command:
        """For the period that begins at this tick."""
        if self.motion:
            positions, _ = self.motion.trajectory.sample(self.stamp_ns + self._period_ns)
            return Command(positions + self._correction)
        return self._target

    def forward(self, controller: str, values: Sequence[float]) -> None:
        """Hold these positions or velocities. Raises `ControllerError` for a wrong count."""
        if len(values) != len(self.joint_names):
            raise ControllerError(
                f"{COMMANDS[controller].name} has {len(values)} values; "
                f"give one for each of the {len(self.joint_names)} joints"
            )
        self._take_over(controller)
        target = np.array(values)
        self._target = (
            Command(target) if controller == POSITION else Command(joint_velocities=target)
        )

    def plan(self, message: Message) -> Trajectory:
        """From the measured state. Raises `ControllerError` for a message that is refused."""
        return Trajectory(message, self.joint_names, Waypoint(self.stamp_ns, *self.actual))

    def follow(self, controller: str, motion: Motion) -> None:
        self._take_over(controller)
        self.motion, self._correction = motion, np.zeros(len(self.joint_names))

    def hold(self, result: Result, reason: str) -> None:
        """Stop where the arm is."""
        self._target = Command(self.actual[0])
        self._end(result, reason)

    def _take_over(self, controller: str) -> None:
        self.controller = controller
        self._end(Result.INVALID_GOAL, f"pre-empted by a new command to {controller}")

    def _end(self, result: Result, reason: str) -> None:
        motion, self.motion = self.motion, None
        if motion:
            motion.on_end(result, reason)
