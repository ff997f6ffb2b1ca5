"""Writes the MJCF of one trial, from the templates in `assets/cells/board`."""

import functools

import jinja2
import mujoco
import numpy as np

from rackinsert_ros.pose import Pose
from rackinsert_ros.world.board import cable, layout, ur5e
from rackinsert_ros.world.board.connectors import CONNECTORS, GRIP_LENGTH
from rackinsert_ros.world.board.draws import TrialSpec
from rackinsert_ros.world.parts import Parts
from rackinsert_ros.world.scene import Scene
from rackinsert_ros.world.suite import HOME, JOINT_NAMES, Suite
from rackinsert_ros.world.templates import templates

TIMESTEP = 0.002


def board_scene(suite: Suite, spec: TrialSpec) -> Scene:
    """Compile one drawn trial of the board."""
    xml = cell_xml(suite, spec)
    model = mujoco.MjModel.from_xml_string(xml)
    parts = Parts(model, suite.names)
    connector = spec.connector
    return Scene(
        xml=xml,
        model=model,
        parts=parts,
        control_period=suite.control_period,
        start=model.qpos0[parts.qpos],
        start_offset=spec.start_offset,
        socket_error=spec.socket_error,
        draws=spec.draws(),
        data_sheet={
            "connector": connector.name,
            "port": spec.port,
            "plug_size": connector.size,
            "clearance": connector.clearance,
        },
        grasp=connector.grasp,
        grasp_error=spec.grasp_error,
    )


def cell_xml(suite: Suite, spec: TrialSpec) -> str:
    """A scene that needs no other file. Its `qpos0` is the trial's start."""
    start = np.add(suite.home or HOME, spec.start_offset).tolist()
    tip = spec.connector.grasp @ spec.grasp_error
    rear = ur5e.flange_pose(start) @ tip @ Pose((0, 0, -spec.connector.length - GRIP_LENGTH))
    return _template().render(
        timestep=suite.timestep or TIMESTEP,
        spec=spec,
        start=start,
        tip=tip,
        cable_shape=cable.hanging_shape(rear),
        board_pose=spec.board_pose
        or Pose.from_rotation_vector(
            (*(layout.BOARD_POSITION + spec.board_offset), 0), (0, 0, spec.board_yaw)
        ),
    )


@functools.cache
def _template() -> jinja2.Template:
    environment = templates("board")
    environment.globals |= {
        "board": layout,
        "cable": cable,
        "connectors": CONNECTORS,
        "grip_length": GRIP_LENGTH,
        "joints": JOINT_NAMES,
        "links": ur5e.LINKS,
    }
    return environment.get_template("cell.xml.j2")
