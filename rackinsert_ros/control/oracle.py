"""Shows that a suite can be solved: `tactile`, given the true port and the true plug."""

from dataclasses import replace
from typing import Any

from rackinsert_ros.contract import Command, Observation, Task
from rackinsert_ros.control.tactile import Tactile


class Oracle:
    """It needs `--ground-truth`, and takes the parameters of `tactile`."""

    def __init__(self, **parameters: Any) -> None:
        self._tactile = Tactile(**{"position_error": 0.0005} | parameters)

    def reset(self, task: Task) -> None:
        self._task = task
        self._stage: str | None = "APPROACH"

    def act(self, observation: Observation) -> Command:
        truth = observation.truth
        if truth is None:
            raise ValueError("oracle needs the ground truth; run it with --ground-truth")
        if observation.time == 0:
            self._tactile.reset(replace(self._task, socket_pose=truth.socket_mouth))
        # Near the port it is held, or the give of the finger pads would read as the arm's.
        if self._stage == "APPROACH":
            self._grasp_error = observation.tcp_pose.inverse() @ truth.plug_tip
        command = self._tactile.act(
            replace(observation, tcp_pose=observation.tcp_pose @ self._grasp_error)
        )
        assert command.tcp_pose is not None
        self._stage = command.stage
        return replace(command, tcp_pose=command.tcp_pose @ self._grasp_error.inverse())
