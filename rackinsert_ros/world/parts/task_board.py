"""Places a task board for one trial."""

import math

import numpy as np

from rackinsert_ros.pose import Pose
from rackinsert_ros.world.parts.fixture import Fixture, FixtureRequest
from rackinsert_ros.world.parts.fixture_file import TaskBoardFile
from rackinsert_ros.world.parts.shapes import port_shape
from rackinsert_ros.world.templates import render

MOUTH_HEIGHT = 0.13  # m
_FACING_UP = (1, 0, 0, 0)  # a mouth's quaternion, with z pointing down into the port


def place_task_board(request: FixtureRequest) -> Fixture:
    """Draw where the board stands, and where each module is on its rail."""
    suite = request.suite
    draws = request.draws
    board = suite.fixture
    assert isinstance(board, TaskBoardFile)
    x = board.position[0] + draws.within("board_x", suite.layout.board_position)
    y = board.position[1] + draws.within("board_y", suite.layout.board_position)
    yaw = draws.within("board_yaw", math.radians(suite.layout.board_yaw_deg))
    travel = {"card": suite.layout.card_slide, "adapter": suite.layout.adapter_slide}
    slides = {
        module.name: draws.within(f"slide_{module.name}", travel[module.kind])
        for module in board.modules
    }

    module = next(each for each in board.modules if request.port in each.ports)
    along_rail = slides[module.name] + module.ports[request.port]
    target = Pose((along_rail, module.rail, MOUTH_HEIGHT), _FACING_UP)
    pose = Pose.from_rotation_vector((x, y, 0), (0, 0, yaw))
    if request.mouth is not None:
        pose = request.mouth @ target.inverse()

    connectors = {each.name: each for each in (*board.connectors, request.connector)}
    shapes = {name: port_shape(each, suite.clearance_scale) for name, each in connectors.items()}
    xml = render(
        "task_board",
        pose=pose,
        modules=board.modules,
        slides=slides,
        shapes=shapes,
        target=request.port,
        top=MOUTH_HEIGHT,
    )
    meshes = {name: mesh for shape in shapes.values() for name, mesh in shape.meshes.items()}
    anchor = np.array(board.cable_anchor)
    side = -1 if anchor[0] < board.position[0] else 1
    return Fixture(xml, meshes, pose @ target, anchor, side)
