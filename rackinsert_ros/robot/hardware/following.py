"""Notices an actuator that does not follow its targets, though its driver still answers."""

import math
from collections import deque

from rackinsert_ros.robot.errors import SafetyError


class FollowingCheck:
    """For one actuator, in the model's units.

    A healthy actuator trails its target, and the further the faster it moves. So its following
    error is how far it lies outside the span of the targets of the last `lag` seconds. Those are
    counted in commands, so a pause of the controller never counts against the actuator.

    Args:
        name: The actuator's, for the message.
        limit: The largest following error that is allowed.
        lag: Seconds that the actuator may trail by.
        dt: Seconds between two commands.
    """

    def __init__(self, name: str, limit: float, lag: float, dt: float) -> None:
        self._name = name
        self._limit = limit
        self._span = math.ceil(lag / dt) + 1  # the commands of `lag`, and where they started from
        self._sent: deque[tuple[float, float]] = deque()  # when, and the target

    def restart(self, position: float) -> None:
        """Forget all targets: the next one starts from `position`."""
        self._sent = deque([(-math.inf, position)])

    def add(self, target: float, time: float) -> None:
        """Note a target that was sent at this `time.monotonic()`."""
        self._sent.append((time, target))

    def check(self, position: float, time: float) -> None:
        """Raise `SafetyError` if `position`, which was read at `time`, is too far off."""
        sent = self._sent
        while len(sent) > self._span and sent[self._span][0] <= time:
            sent.popleft()
        targets = [target for _, target in sent]
        if targets and not min(targets) - self._limit <= position <= max(targets) + self._limit:
            raise SafetyError(
                f"{self._name!r} did not follow its targets: it is at {position:.3f} and should be "
                f"at {targets[-1]:.3f}, beyond its following_error of {self._limit:g}; "
                "check that it is enabled, and not blocked or in a protective stop"
            )
