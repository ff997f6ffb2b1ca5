"""Makes a `Controller` of an AIC policy. Import it only after `checkout.prepare_imports`."""

import copy
import functools
import math
import weakref
import zlib
from dataclasses import asdict, replace
from pathlib import Path
from types import ModuleType
from typing import Any

from aic_task_interfaces import msg as aic_task_interfaces

from rackinsert_ros.contract import Command, Observation, Task
from rackinsert_ros.control.aic.cell import Cell
from rackinsert_ros.control.aic.clock import SECOND, Clock
from rackinsert_ros.control.aic.conversions import Message
from rackinsert_ros.control.aic.motion import CartesianMotion, IgnoredUpdate, JointMotion
from rackinsert_ros.control.aic.node import Node, log_level
from rackinsert_ros.control.aic.observations import observation_message
from rackinsert_ros.errors import InputError

Motion = CartesianMotion | JointMotion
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
        self._policy = policy
        self._parameters = parameters
        self._session: _Session | None = None

    def reset(self, task: Task) -> None:
        self._task = task
        self._session = None

    def act(self, observation: Observation) -> Command:
        if self._session is None:
            self._session = _Session(self._policy, self._parameters, self._task, observation)
            # The waiting call does not refer to this object, whose end can therefore stop it.
            weakref.finalize(self, self._session.clock.stop)
        return self._session.act(observation)


def _date_of(task: Task) -> int:
    """How far `time.time` is ahead of the node's clock, in nanoseconds.

    It repeats with the seed. It differs between trials, or files that a policy names by the time
    would replace each other.
    """
    seconds = zlib.crc32(task.socket_pose.position.tobytes()) % 2**30
    return seconds * SECOND


class _Session:
    """One call of `insert_cable`, and the callbacks that it is given."""

    def __init__(
        self, policy: type, parameters: dict[str, Any], task: Task, first: Observation
    ) -> None:
        self._policy = policy
        self._cell = Cell(task, first)
        self.clock = Clock(self._insert_cable, _date_of(task))
        subscribers = {
            "/aic_controller/pose_commands": functools.partial(self._receive, CartesianMotion),
            "/aic_controller/joint_commands": functools.partial(self._receive, JointMotion),
        }
        self._node = Node(self._cell, self.clock, parameters, subscribers)
        self._motion: Motion = CartesianMotion(self._cell, first)
        self._is_first_tick = True
        self._refusal: InputError | None = None
        self._reads = 0
        self._read_time = 0

    def act(self, seen: Observation) -> Command:
        self._seen = seen
        self._node._tf_buffer.add(seen)
        # AIC publishes an observation with each set of images.
        if self._is_first_tick or seen.image_time in (None, seen.time):
            self._published = seen, getattr(self._motion, "reference", None)
            self._message: Message | None = None
        self.clock.run_until(seen.time)
        if self._is_first_tick:
            self._node.check_overrides()
            self._is_first_tick = False
        if self._refusal:  # raised here, where the policy cannot catch it
            raise self._refusal
        command = self._motion.command(seen)
        if not self.clock.has_returned:
            return command
        return replace(command, stage="SUCCESS" if self.clock.result else "FAIL")

    def _insert_cable(self) -> object:
        policy = self._policy(self._node)
        self.clock.begin_trial()
        limit = math.ceil(self._cell.task.time_limit)
        return policy.insert_cable(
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
            seen, reference = self._published
            stamp = self.clock.stamp(seen.time)
            self._message = observation_message(self._cell, seen, stamp, reference)
        return self._message

    def _move_robot(
        self, motion_update: Message = None, joint_motion_update: Message = None
    ) -> bool:
        if (motion_update is None) == (joint_motion_update is None):
            self.clock.poll()
            self._node.warn_once("move_robot() takes either motion_update or joint_motion_update")
            return False
        mode = CartesianMotion if motion_update else JointMotion
        if mode is JointMotion and self._cell.ur5e is None:
            self._refusal = InputError(
                "a JointMotionUpdate is for AIC's UR5e, and this suite has another arm; "
                "use a suite with arm: ur5e"
            )
            return False
        if not isinstance(self._motion, mode):  # which stops the arm, even if the update is bad
            self._motion = mode(self._cell, self._seen)
        self._receive(mode, motion_update or joint_motion_update)
        return True

    def _receive(self, mode: type[Motion], message: Message) -> None:
        """As AIC's controller does on the topic for `mode`."""
        self.clock.poll()
        try:
            if not isinstance(self._motion, mode):
                raise IgnoredUpdate("the controller is in the other mode; move_robot() switches it")
            self._motion.update(message, self._seen)
        except IgnoredUpdate as reason:
            self._node.warn_once(f"a {type(message).__name__} was ignored, since {reason}")

    def _send_feedback(self, feedback: str) -> None:
        self.clock.poll()
        self._node.get_logger().info(f"feedback: {feedback}")
