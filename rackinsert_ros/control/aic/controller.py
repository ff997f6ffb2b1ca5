"""Makes a `Controller` of an AIC policy. Import it only after `checkout.prepare_imports`."""

import copy
import math
import weakref
from dataclasses import asdict, replace
from pathlib import Path
from types import ModuleType
from typing import Any

from aic_task_interfaces import msg as aic_task_interfaces

from rackinsert_ros.contract import Command, Observation, Task
from rackinsert_ros.control.aic.cell import Cell
from rackinsert_ros.control.aic.clock import SECOND, Clock, simulate_time_module
from rackinsert_ros.control.aic.conversions import Message
from rackinsert_ros.control.aic.motion import CartesianMotion, IgnoredUpdate, JointMotion
from rackinsert_ros.control.aic.node import Node, log_level
from rackinsert_ros.control.aic.observations import observation_message
from rackinsert_ros.errors import InputError
from rackinsert_ros.world.kinematics import Kinematics

_READS_PER_OBSERVATION = 10  # without a sleep, after which a policy waits for the next one


def factory_for(module: ModuleType, path: Path, parameters: dict[str, Any]) -> Any:
    """For the class in `module` that has the name of its file. Raises `InputError`."""
    policy = getattr(module, path.stem, None)
    if not (isinstance(policy, type) and hasattr(policy, "insert_cable")):
        raise InputError(
            f"{path} has no class {path.stem} with a method insert_cable(); "
            "AIC needs a policy to have the name of its file"
        )
    log_level(parameters)
    return lambda: AicController(policy, copy.deepcopy(parameters))


class AicController:
    """Claims `SUCCESS` or `FAIL` when `insert_cable` returns true or false."""

    def __init__(self, policy: type, parameters: dict[str, Any]) -> None:
        self._policy, self._parameters = policy, parameters

    def reset(self, task: Task) -> None:
        # The waiting call refers to the session, and not to this object, whose end can so stop it.
        self._session = session = _Session(self._policy, self._parameters, task)
        weakref.finalize(self, session.clock.stop)

    def act(self, observation: Observation) -> Command:
        return self._session.act(observation)


class _Session:
    """One call of `insert_cable`, and the callbacks that it is given."""

    def __init__(self, policy: type, parameters: dict[str, Any], task: Task) -> None:
        self._policy, self._cell, self._kinematics = policy, Cell(task), Kinematics.of(task)
        self.clock = Clock()
        self.clock.start(self._insert_cable)
        self._node = Node(self._cell, self.clock, parameters)
        self._motion: CartesianMotion | JointMotion | None = None
        self._reads, self._read_time = 0, 0

    def act(self, seen: Observation) -> Command:
        now, self._seen = round(seen.time * SECOND), seen
        self._node._tf_buffer.add(now, seen)
        is_first = self._motion is None
        self._motion = self._motion or CartesianMotion(self._cell, seen)
        if is_first or seen.image_time in (None, seen.time):  # AIC publishes with its cameras
            self._published = seen, getattr(self._motion, "reference", None)
            self._message: Message | None = None
        self.clock.run_until(now)
        command = self._motion.command(seen)
        if not self.clock.has_returned:
            return command
        return replace(command, stage="SUCCESS" if self.clock.result else "FAIL")

    def _insert_cable(self) -> object:
        simulate_time_module(self._policy, self.clock)
        limit = math.ceil(self._cell.task.time_limit)
        return self._policy(self._node).insert_cable(
            task=aic_task_interfaces.Task(
                id="task_1", time_limit=limit, **asdict(self._cell.names)
            ),
            get_observation=self._get_observation,
            move_robot=self._move_robot,
            send_feedback=self._send_feedback,
        )

    def _get_observation(self) -> Message:
        self._reads = self._reads + 1 if self._read_time == self.clock.nanoseconds else 1
        if self._reads > _READS_PER_OBSERVATION:
            stale, self._reads = self._published, 1
            while self._published is stale:
                self.clock.wait_for_tick()
        self._read_time = self.clock.nanoseconds
        if self._message is None:
            self._message = observation_message(self._cell, self._kinematics, *self._published)
        return self._message

    def _move_robot(
        self, motion_update: Message = None, joint_motion_update: Message = None
    ) -> bool:
        self.clock.poll()
        if (motion_update is None) == (joint_motion_update is None):
            self._node.warn_once("move_robot() takes either motion_update or joint_motion_update")
            return False
        motion, message = self._motion, motion_update or joint_motion_update
        if motion_update and not isinstance(motion, CartesianMotion):
            motion = CartesianMotion(self._cell, self._seen)
        if joint_motion_update and not isinstance(motion, JointMotion):
            motion = JointMotion(self._cell, self._kinematics)
        assert motion is not None
        try:
            motion.update(message, self._seen)
            self._motion = motion
        except IgnoredUpdate as reason:
            self._node.warn_once(f"a {type(message).__name__} was ignored, since {reason}")
        return True

    def _send_feedback(self, feedback: str) -> None:
        self.clock.poll()
        self._node.get_logger().info(f"feedback: {feedback}")
