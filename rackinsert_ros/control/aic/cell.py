"""AIC's names and frames for the things in one of our trials."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from rackinsert_ros.contract import Observation, Task
from rackinsert_ros.pose import Array, Pose
from rackinsert_ros.vectors import cross
from rackinsert_ros.world.rack.panel import PORT_NAMES

BASE, TCP, SENSOR = "base_link", "gripper/tcp", "ati/tool_link"
_IN_TOOL0 = {"tool0": Pose(), SENSOR: Pose((0, 0, 0.0245)), TCP: Pose((0, 0, 0.1965))}
_BASE_IN_AIC_WORLD = Pose((-0.2, 0.2, 1.14), (0, 0, 1, 0))
_GRAVITY = np.array((0, 0, -9.81))


@dataclass(frozen=True)
class Names:
    """As the fields of AIC's `Task`."""

    cable_type: str
    cable_name: str
    plug_type: str
    plug_name: str
    port_type: str
    port_name: str
    target_module_name: str


def names_of(task: Task) -> Names:
    """The rack's rows B and A are AIC's rails 0 and 1. The board's ports keep their digit."""
    if task.port in PORT_NAMES:
        rail, port = "BA".index(task.port[0]), int(task.port[1:]) % 2
    else:
        port = int(task.port.endswith("1"))
        rail = port if task.connector == "sc" else 0
    kind = task.connector
    if kind == "sc":
        return Names("sfp_sc", "cable_0", kind, "sc_tip", kind, "sc_port_base", f"sc_port_{rail}")
    module = f"nic_card_mount_{rail}"
    return Names("sfp_sc", "cable_0", kind, f"{kind}_tip", kind, f"{kind}_port_{port}", module)


class Cell:
    """AIC's arm works behind its base and the rack's in front, so there the two are turned.

    Attributes:
        base: AIC's `base_link` in our `world`.
        joint_offset: our joint positions less AIC's.
        tcp: AIC's `gripper/tcp` in the frame of our nominal tip.
    """

    def __init__(self, task: Task) -> None:
        self.task, self.names = task, names_of(task)
        is_rack = task.panel is not None
        self.base = Pose(quaternion=(0, 0, 1, 0)) if is_rack else Pose()
        self.joint_offset = np.zeros(len(task.joint_names))
        self.joint_offset[0] = math.pi * is_rack
        self._to_base, to_tip = self.base.inverse(), task.grasp.inverse()
        cameras = {f"{name}_camera/optical": each.pose for name, each in task.cameras.items()}
        self._on_tool = {name: to_tip @ pose for name, pose in (_IN_TOOL0 | cameras).items()}
        self.tcp = self._on_tool[TCP]
        world = _BASE_IN_AIC_WORLD.inverse()
        self._fixed = {BASE: Pose(), "tabletop": Pose(), "world": world, "aic_world": world}
        self.port_frame = f"task_board/{self.names.target_module_name}/{self.names.port_name}_link"
        self.plug_frame = f"{self.names.cable_name}/{self.names.plug_name}_link"

    def frame_names(self, seen: Observation) -> list[str]:
        return [*self._fixed, *self._on_tool, *self._true_frames(seen)]

    def frame(self, name: str, seen: Observation) -> Pose | None:
        """In `base_link`, or None if a policy may not know it."""
        if name in self._on_tool:
            return self._to_base @ seen.tcp_pose @ self._on_tool[name]
        if name in self._fixed:
            return self._fixed[name]
        pose = self._true_frames(seen).get(name)
        return pose and self._to_base @ pose

    def _true_frames(self, seen: Observation) -> dict[str, Pose]:
        if seen.truth is None:
            return {}
        mouth = seen.truth.socket_mouth
        return {
            self.plug_frame: seen.truth.plug_tip,
            self.port_frame: mouth @ Pose((0, 0, self.task.socket_depth)),
            f"{self.port_frame}_entrance": mouth,
        }

    def tcp_pose(self, seen: Observation) -> Pose:
        """In `base_link`."""
        return self._to_base @ seen.tcp_pose @ self.tcp

    def wrench(self, seen: Observation) -> Array:
        """What acts on the tool, its weight included, in and about AIC's sensor."""
        force, torque = seen.wrench[:3], seen.wrench[3:]
        return _about_sensor(force, torque)

    def tare(self, seen: Observation) -> Array:
        """The part of `wrench` that is the tool's weight."""
        tool0 = seen.tcp_pose @ self._on_tool["tool0"]
        weight = self.task.tool_mass * _GRAVITY @ tool0.rotation
        return _about_sensor(weight, cross(self.task.tool_center_of_mass, weight.tolist()))


def _about_sensor(force: Array, torque: ArrayLike) -> Array:
    lever = cross(_IN_TOOL0[SENSOR].position.tolist(), force.tolist())
    return np.concatenate((force, np.subtract(torque, lever)))
