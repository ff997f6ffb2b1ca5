"""Draws one trial of the rack from its seed."""

import math
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from rackinsert_ros.pose import Array, Pose
from rackinsert_ros.world.draws import Draws
from rackinsert_ros.world.rack.appearance import Colours, Lighting, draw_colours, draw_lighting
from rackinsert_ros.world.rack.connector import Connector
from rackinsert_ros.world.rack.panel import PORT_NAMES
from rackinsert_ros.world.rack.placement import Placement, panel_pose
from rackinsert_ros.world.rack.settings import PanelRanges
from rackinsert_ros.world.suite import Suite

_AS_DRAWN = Placement()


@dataclass(frozen=True, eq=False)
class Cable:
    pull: float  # N
    stiffness: float  # N m^2
    side: int  # of the plug, along its x, on which the cable leaves
    anchor: Array  # its far end, in `world`


@dataclass(frozen=True, eq=False)
class RackDraws:
    connector: Connector
    port: str
    occupied: list[str]
    panel_pose: Pose
    friction: float
    grip: float
    cable: Cable | None
    socket_error: Pose  # the estimate, in the true mouth's frame
    grasp_error: Pose  # the true tip, in the nominal tip's frame
    start_tip: Pose  # the nominal tip at time 0, in the estimate's frame
    latency_ticks: int
    wrench_bias: tuple[float, ...]
    wrench_drift: tuple[float, ...]
    lighting: Lighting
    colours: Colours
    values: dict[str, float]

    def with_panel_shifted(self, shift: Array) -> "RackDraws":
        """The same trial, with the panel and the cable's reel moved by `shift`, in m in `world`."""
        cable = self.cable and replace(self.cable, anchor=self.cable.anchor + shift)
        return replace(self, panel_pose=Pose(shift) @ self.panel_pose, cable=cable)


def draw_rack(suite: Suite, seed: int, placement: Placement = _AS_DRAWN) -> RackDraws:
    """Everything that varies in the trial of `seed`, with the panel moved by `placement`."""
    draws, errors, noise = Draws(seed), suite.errors, suite.noise
    connector = suite.connectors[draws.index("connector", len(suite.connectors))]
    assert isinstance(connector, Connector)
    ports = suite.ports or PORT_NAMES
    port = ports[draws.index("port", len(ports))]
    chances = draws.stream("occupied").random(len(PORT_NAMES))
    occupied = [
        name
        for name, chance in zip(PORT_NAMES, chances, strict=True)
        if name != port and chance < suite.panel.occupied
    ]
    draws.values |= {f"occupied_{name}": float(name in occupied) for name in PORT_NAMES}
    panel = _draw_panel(suite.panel, draws, placement)
    low, high = (round(each / suite.control_period) for each in suite.latency)
    latency_ticks = low + int(draws.stream("latency").integers(high - low + 1))
    draws.values["latency"] = latency_ticks * suite.control_period
    start = draws.vector("start", suite.panel.start_position) - (0, 0, suite.panel.start_distance)

    def error(name: str, position: ArrayLike, degrees: ArrayLike) -> Pose:
        shift = draws.vector(f"{name}_error", position)
        return Pose.from_rotation_vector(shift, draws.vector(f"{name}_tilt", np.radians(degrees)))

    def wrench(name: str, force: float, torque: float) -> tuple[float, ...]:
        forces, torques = (
            draws.vector(f"force_{name}", force),
            draws.vector(f"torque_{name}", torque),
        )
        return (*forces.tolist(), *torques.tolist())

    return RackDraws(
        connector=connector,
        port=port,
        occupied=occupied,
        panel_pose=panel,
        friction=draws.between("friction", *suite.friction),
        grip=draws.between("grip", *suite.grip),
        cable=_cable(suite, draws, panel),
        socket_error=error("socket", errors.socket_position, errors.socket_orientation_deg),
        grasp_error=error("grasp", errors.grasp_position, errors.grasp_orientation_deg),
        start_tip=Pose(start),
        latency_ticks=latency_ticks,
        wrench_bias=wrench("bias", noise.force_bias, noise.torque_bias),
        wrench_drift=wrench("drift", noise.force_drift, noise.torque_drift),
        lighting=draw_lighting(suite.appearance, draws),
        colours=draw_colours(suite.appearance, draws, connector),
        values=draws.values,
    )


def _draw_panel(panel: PanelRanges, draws: Draws, placement: Placement) -> Pose:
    tilt = draws.between("panel_tilt", *map(math.radians, panel.tilt_deg))
    yaw = draws.between("panel_yaw", -math.radians(panel.yaw_deg), math.radians(panel.yaw_deg))
    roll = draws.between("panel_roll", -math.radians(panel.roll_deg), math.radians(panel.roll_deg))
    drawn = panel_pose(panel, draws.vector("panel", panel.position), tilt, yaw, roll)
    return placement.place(drawn, tilt)


def _cable(suite: Suite, draws: Draws, panel: Pose) -> Cable | None:
    if suite.cable is None:
        return None
    side = 2 * draws.index("cable_side", 2) - 1
    anchor = draws.vector("cable_anchor", (0.04, 0.1, 0.04)) + np.array((side * 0.35, 0, -0.09))
    return Cable(
        pull=draws.between("cable_pull", *suite.cable.pull),
        stiffness=draws.between("cable_stiffness", *suite.cable.stiffness),
        side=side,
        anchor=(panel @ Pose(anchor)).position,
    )
