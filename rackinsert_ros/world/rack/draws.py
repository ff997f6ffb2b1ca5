"""Draws one trial of the rack from its seed."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from rackinsert_ros.pose import Array, Pose
from rackinsert_ros.world.draws import Draws
from rackinsert_ros.world.rack.appearance import Colours, Lighting, draw_colours, draw_lighting
from rackinsert_ros.world.rack.connector import Connector
from rackinsert_ros.world.rack.panel import PORT_NAMES
from rackinsert_ros.world.rack.settings import PanelRanges
from rackinsert_ros.world.suite import Suite

_FLANGE_TO_MOUTH = 0.21  # m, about
_UPRIGHT_RISE = 0.13  # m; an arm reaches forwards more easily when its wrist is higher
_FLAT = Pose((0, 0, 0), (math.sqrt(0.5), math.sqrt(0.5), 0, 0))  # rows along y, and z down


Offset = tuple[float, float, float]
"""Of the panel, in m: further out, higher, and further back along its ports' axis."""
NO_OFFSET = (0.0, 0.0, 0.0)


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


def draw_rack(suite: Suite, seed: int, offset: Offset = NO_OFFSET) -> RackDraws:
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
    panel = moved(_draw_panel(suite.panel, draws), offset)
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


def _draw_panel(panel: PanelRanges, draws: Draws) -> Pose:
    tilt = draws.between("panel_tilt", *map(math.radians, panel.tilt_deg))
    yaw = draws.between("panel_yaw", -math.radians(panel.yaw_deg), math.radians(panel.yaw_deg))
    roll = draws.between("panel_roll", -math.radians(panel.roll_deg), math.radians(panel.roll_deg))
    return panel_pose(panel, draws.vector("panel", panel.position), tilt, yaw, roll)


def panel_pose(panel: PanelRanges, shift: ArrayLike, tilt: float, yaw: float, roll: float) -> Pose:
    """The panel tilts about where the flange will be, so that every tilt is within reach."""
    rise = _UPRIGHT_RISE * math.sin(tilt)
    flange = np.add(shift, (panel.reach, panel.sideways, panel.height + rise))
    turned = Pose.from_rotation_vector(flange, (0, 0, math.radians(panel.heading_deg) + yaw))
    tilted = turned @ Pose.from_rotation_vector((0, 0, 0), (0, -tilt, 0)) @ _FLAT
    return tilted @ Pose.from_rotation_vector((0, 0, _FLANGE_TO_MOUTH), (0, 0, roll))


def moved(panel: Pose, offset: Offset) -> Pose:
    reach, height, setback = offset
    return Pose((reach, 0, height)) @ panel @ Pose((0, 0, setback))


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
