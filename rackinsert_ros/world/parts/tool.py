"""The gripper's hold on the plug. Every figure is an estimate, in SI units."""

from rackinsert_ros.pose import Pose
from rackinsert_ros.world.parts.connector import Connector

PLUG_REAR = 0.152  # from tool0
BODY_LENGTH = 0.030  # of the plug's body, behind its mating part
PAD_CENTRE = 0.011  # from the plug's rear
PAD_RADIUS = 0.010  # the lever at which the pads' friction resists turning
PAD_STIFFNESS = 1e5
PAD_TURN_STIFFNESS = 40.0
SLIP_JOINTS = ("plug/slip_x", "plug/slip_z", "plug/slip_turn")


def nominal_grasp(connector: Connector) -> Pose:
    """The plug's tip in tool0."""
    return Pose((0, 0, PLUG_REAR + BODY_LENGTH + connector.length))


def plug_rear(connector: Connector) -> Pose:
    """Where the cable leaves the plug, in the frame of its tip."""
    return Pose((0, 0, -connector.length - BODY_LENGTH))
