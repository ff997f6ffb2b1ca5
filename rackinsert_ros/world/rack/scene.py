"""Puts the panel, an arm and the tool together for one trial."""

import functools
import logging
import math
import re
import warnings

import mujoco
import numpy as np

from rackinsert_ros.errors import InputError, one_line
from rackinsert_ros.pose import Pose
from rackinsert_ros.world.parts import Parts
from rackinsert_ros.world.rack import tool
from rackinsert_ros.world.rack.arm import arm_model, flange_site
from rackinsert_ros.world.rack.arm_checks import check_arm
from rackinsert_ros.world.rack.arm_file import Arm
from rackinsert_ros.world.rack.connector import Connector
from rackinsert_ros.world.rack.draws import RackDraws, draw_rack
from rackinsert_ros.world.rack.panel import Panel
from rackinsert_ros.world.rack.panel_offset import fit_panel
from rackinsert_ros.world.rack.placement import Placement, check_panel_stands
from rackinsert_ros.world.rack.shapes import plug_vertices, port_shape
from rackinsert_ros.world.rack.start_pose import Obstacle, StartSearch
from rackinsert_ros.world.scene import Scene
from rackinsert_ros.world.suite import Names, Suite
from rackinsert_ros.world.templates import templates

TIMESTEP = 0.004
_SAME_PLACE = 1e-6  # m
# MuJoCo gives each of these twice, as a warning and in its log. The arm is attached with no prefix,
# to keep its names. That may spoil the text of a model with top-level defaults, which our arms
# lack, and a replay builds a user's arm again. The cell's options rightly replace the arm's.
_EXPECTED_WARNINGS = "(?s).*(Attaching a spec with an empty prefix|Attach conflict)"
logging.getLogger("mujoco").addFilter(
    lambda record: not re.match(_EXPECTED_WARNINGS, record.getMessage())
)


def rack_scene(suite: Suite, seed: int) -> Scene:
    """Draw the trial of `seed` and compile it.

    Raises:
        InputError: If the arm's files cannot serve, the suite could put the panel into the table,
            or the arm has no start pose for this seed.
    """
    arm = suite.arm
    assert arm is not None
    check_arm(arm)
    placement = _placement(arm)
    for connector in suite.connectors:
        assert isinstance(connector, Connector)
        check_panel_stands(suite.panel, connector, suite.clearance_scale, placement)
    return _scene(suite, arm, seed, draw_rack(suite, seed, placement))


def stored_rack_scene(suite: Suite, seed: int, estimate: Pose) -> Scene:
    """The scene of a trial that has run, whose `Task.socket_pose` was `estimate`.

    A run does not store where the panel was fitted to its arm, so `estimate` says where it stood.
    """
    arm = suite.arm
    assert arm is not None
    draws = draw_rack(suite, seed, _placement(arm))
    panel = Panel(draws.connector, port_shape(draws.connector, suite.clearance_scale))
    shift = estimate.position - _estimate(draws, panel).position
    if arm.panel_offset is None and np.linalg.norm(shift) > _SAME_PLACE:
        draws = draws.with_panel_shifted(shift)
    return _scene(suite, arm, seed, draws)


def _estimate(draws: RackDraws, panel: Panel) -> Pose:
    return draws.panel_pose @ Pose((*panel.ports[draws.port], 0)) @ draws.socket_error


def _scene(suite: Suite, arm: Arm, seed: int, draws: RackDraws) -> Scene:
    connector = draws.connector
    model, xml, parts, panel = _build(suite, arm, draws)
    grasp = tool.nominal_grasp(connector)
    estimate = _estimate(draws, panel)
    path = [estimate @ draws.start_tip, estimate @ Pose((0, 0, connector.depth))]
    start = StartSearch(model, parts, grasp, arm_model(arm).home).find(path)
    if isinstance(start, Obstacle):
        x, y, z = estimate.position
        tilt = math.degrees(draws.values["panel_tilt"])
        raise InputError(
            f"the arm {arm.name} has no start pose for the port of seed {seed}, at {x:.2f}, "
            f"{y:.2f}, {z:.2f} m and a tilt of {tilt:.0f} degrees: {start.message}"
        )
    return Scene(
        xml=xml,
        model=model,
        parts=parts,
        control_period=suite.control_period,
        start=start,
        start_offset=np.zeros(len(start)),
        socket_error=draws.socket_error,
        draws=draws.values,
        data_sheet={
            "connector": connector.name,
            "port": draws.port,
            "plug_size": connector.size,
            "plug_outline": tuple(map(tuple, connector.outline.corners().round(9).tolist())),
            "clearance": min(connector.clearance) * suite.clearance_scale,
            "mating_force": connector.mating_force,
            "damage_force": connector.damage_force,
            "panel": panel.drawing(draws.port),
        },
        grasp=grasp,
        grasp_error=draws.grasp_error,
        max_joint_speed=arm.max_joint_speed,
        latency_ticks=draws.latency_ticks,
        wrench_bias=draws.wrench_bias,
        wrench_drift=draws.wrench_drift,
        rack=draws,
    )


@functools.cache
def _placement(arm: Arm) -> Placement:
    if arm.panel_offset is not None:
        return Placement(arm.panel_offset)
    suite = Suite.model_validate({"cell": "rack", "arm": arm, "connectors": ["rj45"]})
    draws = draw_rack(suite, 0)
    model, _, parts, _ = _build(suite, arm, draws)
    grasp = tool.nominal_grasp(draws.connector)
    return fit_panel(StartSearch(model, parts, grasp, arm_model(arm).home))


def _build(suite: Suite, arm: Arm, draws: RackDraws) -> tuple[mujoco.MjModel, str, Parts, Panel]:
    connector = draws.connector
    port = port_shape(connector, suite.clearance_scale)
    panel, grasp = Panel(connector, port), tool.nominal_grasp(connector)
    values = {
        "timestep": suite.timestep or TIMESTEP,
        "draws": draws,
        "connector": connector,
        "cable": draws.cable,
        "port": port,
        "panel": panel,
        "tool": tool,
        "tip": grasp @ draws.grasp_error,
        "plug_vertices": plug_vertices(connector),
    }
    cell, gripper = (
        mujoco.MjSpec.from_string(templates("rack").get_template(name).render(values))
        for name in ("cell.xml.j2", "tool.xml.j2")
    )
    model, xml = _assemble(cell, arm, gripper, draws)
    names = Names(
        joints=arm_model(arm).joints,
        socket_mouth=f"port/{draws.port}/mouth",
        socket_bottom=f"port/{draws.port}/bottom",
    )
    return model, xml, Parts(model, names), panel


def _assemble(
    cell: mujoco.MjSpec, arm: Arm, gripper: mujoco.MjSpec, draws: RackDraws
) -> tuple[mujoco.MjModel, str]:
    """The model and its text."""
    robot = arm_model(arm).spec.copy()
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", _EXPECTED_WARNINGS)
            flange_site(robot, arm).attach_body(gripper.body("tool0"), "", "")
            cell.worldbody.add_frame().attach_body(robot.body(arm_model(arm).base), "", "")
            if draws.cable:  # a tendon draws it; its force is an effect
                colour = (*draws.connector.colour, 1)
                cable = cell.add_tendon(name="cable", width=0.0022, rgba=colour)
                cable.wrap_site("cable/plug")
                cable.wrap_site("cable/anchor")
            return cell.compile(), cell.to_xml()
    except ValueError as error:
        raise InputError(f"cannot put {arm.path} into the cell: {one_line(error)}") from error
