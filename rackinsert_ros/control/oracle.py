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

    def act(self, observation: Observation) -> Command:
        truth = observation.truth
        if truth is None:
            raise ValueError("oracle needs the ground truth; run it with --ground-truth")
        if observation.time == 0:
            self._tactile.reset(replace(self._task, socket_pose=truth.socket_mouth))
            self._nominal_tip = truth.plug_tip.inverse() @ observation.tcp_pose
        command = self._tactile.act(replace(observation, tcp_pose=truth.plug_tip))
        assert command.tcp_pose is not None
        return replace(command, tcp_pose=command.tcp_pose @ self._nominal_tip)
