"""One trial as it was drawn: the compiled model, and what the engine must know beside it."""

from dataclasses import dataclass, field
from typing import Any

import mujoco
import numpy as np

from rackinsert_ros.pose import Array, Pose
from rackinsert_ros.world.parts import Parts
from rackinsert_ros.world.rack.draws import RackDraws


@dataclass(frozen=True, eq=False)
class Scene:
    xml: str
    model: mujoco.MjModel
    parts: Parts
    control_period: float
    start: Array
    """The arm's joint positions at time 0."""
    start_offset: Array
    """The drawn part of `start`."""
    socket_error: Pose
    """The estimate, in the true mouth's frame."""
    draws: dict[str, float]
    """The drawn values by name, in SI units, for the results."""
    data_sheet: dict[str, Any]
    """The fields of `Task` that describe the connector and name the port."""
    grasp: Pose | None = None
    """The nominal tip in the wrist frame. By default, where the model has it."""
    grasp_error: Pose = field(default_factory=Pose)
    """The true tip, in the nominal tip's frame."""
    max_joint_speed: float = np.pi
    """Of the arm's position targets, in rad/s or m/s. The default is a UR5e's."""
    latency_ticks: int = 0
    wrench_bias: tuple[float, ...] = ()
    wrench_drift: tuple[float, ...] = ()
    """Per second. Like the bias, it is a force and a torque, or empty."""
    rack: RackDraws | None = None
    """On the rack: its connector, grip and cable, for the effects."""
