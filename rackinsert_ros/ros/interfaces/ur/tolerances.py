"""How far the arm may be from a trajectory, on the way and at its end."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from rackinsert_ros.pose import Array
from rackinsert_ros.replay.messages import Message, nanoseconds

# The driver's own: in position (rad) and in velocity (rad/s).
_PATH, _GOAL = (0.2, np.inf), (0.1, 0.2)
_QUANTITIES = ("position", "velocity")


@dataclass(frozen=True)
class Tolerances:
    """`path` and `goal` have a row of positions and a row of velocities, with a column a joint."""

    path: Array
    goal: Array
    goal_time_ns: int = 0  # after the trajectory's end; 0 waits for ever

    @classmethod
    def of(cls, joint_names: Sequence[str], goal: Message | None = None) -> "Tolerances":
        """The driver's defaults, as changed by a `FollowJointTrajectory` goal."""
        if goal is None:
            return cls(_limits(_PATH, (), joint_names), _limits(_GOAL, (), joint_names))
        return cls(
            _limits(_PATH, goal.path_tolerance, joint_names),
            _limits(_GOAL, goal.goal_tolerance, joint_names),
            max(nanoseconds(goal.goal_time_tolerance), 0),
        )


def violation(errors: Array, limits: Array, joint_names: Sequence[str]) -> str | None:
    """Describes the first of the `errors` that is beyond its limit, if one is."""
    for row, joint in np.argwhere(np.abs(errors) > limits).tolist():
        return (
            f"the {_QUANTITIES[row]} of {joint_names[joint]} is off by "
            f"{abs(errors[row, joint]):.4g}, with a tolerance of {limits[row, joint]:g}"
        )
    return None


def _limits(defaults: Sequence[float], given: Iterable[Message], names: Sequence[str]) -> Array:
    """In a `JointTolerance`, 0 keeps the default and a negative value lifts it."""
    limits = np.outer(defaults, np.ones(len(names)))
    for each in (each for each in given if each.name in names):
        for row, value in enumerate((each.position, each.velocity)):
            if value:
                limits[row, names.index(each.name)] = value if value > 0 else np.inf
    return limits
