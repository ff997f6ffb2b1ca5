"""One of our trials as AIC describes it: its names, its frames and its wrist sensor."""

import math

import numpy as np
from numpy.typing import ArrayLike

from rackinsert_ros.contract import Observation, Task
from rackinsert_ros.control.aic.names import names_of
from rackinsert_ros.control.aic.robot_frames import (
    HALF_TURN,
    SENSOR_IN_TOOL,
    TCP,
    TOOL,
    Ur5e,
    fixed_frames,
    tool_frames,
)
from rackinsert_ros.control.aic.true_frames import board_frames, plug_frames
from rackinsert_ros.pose import Array, Pose
from rackinsert_ros.spatial import both_axes, pose_error
from rackinsert_ros.vectors import cross
from rackinsert_ros.world.kinematics import Kinematics

_GRAVITY = np.array((0, 0, -9.81))
_PLUG_MASSES = {"sfp": 0.02, "sc": 0.04}  # kg, in AIC's models
_SAME_ARM = 0.005  # m and rad at the flange, which allows for a calibrated UR5e


class Cell:
    """AIC's arm works behind its base. Where ours works in front, its base counts as turned.

    Args:
        task: the trial's.
        first: its first observation, at which the sensor is tared.

    Attributes:
        base: AIC's `base_link` in our `world`.
        joint_offset: our joint positions less AIC's.
        tcp: AIC's `gripper/tcp` in the frame of our nominal tip.
        ur5e: AIC's arm, or None if the trial has another.
    """

    def __init__(self, task: Task, first: Observation) -> None:
        self.task = task
        self.names = names_of(task.connector, task.port)
        self.kinematics = Kinematics.of(task)
        self.base = Pose()
        self.joint_offset = np.zeros(len(task.joint_names))
        if task.socket_pose.position[0] > 0 and self._turns_about_base():
            self.base = HALF_TURN
            self.joint_offset[0] = math.pi
        self._to_base = self.base.inverse()

        to_tip = task.grasp.inverse()
        self._fixed = fixed_frames()
        self._on_tool = {name: to_tip @ pose for name, pose in tool_frames(task).items()}
        self._on_board = board_frames(task)
        self._on_plug = plug_frames(self.names)
        self.tcp = self._on_tool[TCP]
        self.ur5e = self._matching_ur5e()

        # AIC tares before it attaches the plug, and keeps the result in `base_link`.
        to_base = both_axes(self.tcp_pose(first).rotation)
        plug_mass = _PLUG_MASSES.get(task.connector, 0.0)
        self._tool_weight = to_base @ self._weight(task.tool_mass, task.tool_center_of_mass, first)
        self._plug_weight = to_base @ self._weight(plug_mass, task.grasp.position, first)

    def frame_names(self, seen: Observation) -> list[str]:
        """All that `frame` knows."""
        names = [*self._fixed, *self._on_tool]
        if self.ur5e:
            names += self.ur5e.link_names
        if seen.truth:
            names += [*self._on_board, *self._on_plug]
        return names

    def frame(self, name: str, seen: Observation) -> Pose | None:
        """In `base_link`, or None if a policy may not know it."""
        if name in self._on_tool:
            return self._to_base @ seen.tcp_pose @ self._on_tool[name]
        if name in self._fixed:
            return self._fixed[name]
        if self.ur5e and name in self.ur5e.link_names:
            return self.ur5e.link_pose(name, self.joint_positions(seen))
        if seen.truth and name in self._on_board:
            return self._to_base @ seen.truth.socket_mouth @ self._on_board[name]
        if seen.truth and name in self._on_plug:
            return self._to_base @ seen.truth.plug_tip @ self._on_plug[name]
        return None

    def is_ground_truth(self, name: str) -> bool:
        """Whether the frame exists only with `--ground-truth`."""
        return name in self._on_board or name in self._on_plug

    def are_rigid(self, first: str, second: str) -> bool:
        """Whether the transform between two frames never changes."""
        groups = (self._fixed | self._on_board, self._on_tool, self._on_plug)
        return first == second or any(first in group and second in group for group in groups)

    def joint_positions(self, seen: Observation) -> Array:
        """As AIC counts them."""
        return seen.joint_positions - self.joint_offset

    def tcp_pose(self, seen: Observation) -> Pose:
        """In `base_link`."""
        return self._to_base @ seen.tcp_pose @ self.tcp

    def wrench(self, seen: Observation) -> Array:
        """What acts on the tool, its weight included, in and about AIC's sensor."""
        return _about_sensor(seen.wrench[:3], seen.wrench[3:])

    def tare(self, seen: Observation) -> Array:
        """AIC's `fts_tare_offset`: the tool's weight without the plug, in the sensor's axes."""
        return (self._tool_weight - self._plug_weight) @ both_axes(self.tcp_pose(seen).rotation)

    def load(self, seen: Observation) -> Array:
        """`wrench` less the tare and less the plug's weight, which our arm carries unasked."""
        return self.wrench(seen) - self._tool_weight @ both_axes(self.tcp_pose(seen).rotation)

    def _weight(self, mass: float, centre: ArrayLike, seen: Observation) -> Array:
        """Of a mass at `centre` in `tool0`, in and about the sensor."""
        tool = seen.tcp_pose @ self._on_tool[TOOL]
        force = mass * _GRAVITY @ tool.rotation
        return _about_sensor(force, np.cross(np.asarray(centre), force))

    def _turns_about_base(self) -> bool:
        """Whether half a turn of the first joint is the same as half a turn of the base."""
        positions = np.zeros(len(self.task.joint_names))
        with_turned_base = HALF_TURN @ self.kinematics.forward(positions)
        positions[0] = math.pi
        error = pose_error(self.kinematics.forward(positions), with_turned_base)
        return bool(np.abs(error).max() <= _SAME_ARM)

    def _matching_ur5e(self) -> Ur5e | None:
        """An arm is AIC's if the same joint positions put its flange in the same place."""
        if len(self.joint_offset) != len(Ur5e.link_names):
            return None
        ur5e = Ur5e()
        positions = np.ones(len(self.joint_offset))
        tip = self.kinematics.forward(positions + self.joint_offset)
        flange = self._to_base @ tip @ self._on_tool[TOOL]
        error = pose_error(ur5e.link_pose(ur5e.link_names[-1], positions), flange)
        if np.abs(error).max() > _SAME_ARM:
            return None
        return ur5e


def _about_sensor(force: Array, torque: ArrayLike) -> Array:
    lever = cross(SENSOR_IN_TOOL.position.tolist(), force.tolist())
    return np.concatenate((force, np.subtract(torque, lever)))
