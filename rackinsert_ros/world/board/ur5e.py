"""The UR5e's links, in the frames of ROS's `ur_description`.

Lengths are Universal Robots' Denavit-Hartenberg parameters. Masses, centres of mass, the inertia
tensors' diagonals and the limits are from `config/ur5e` of their ROS 2 description:
https://github.com/UniversalRobots/Universal_Robots_ROS2_Description
"""

from collections.abc import Iterable
from dataclasses import dataclass
from math import pi

from rackinsert_ros.pose import Pose
from rackinsert_ros.vectors import Vector


@dataclass(frozen=True)
class Link:
    """A link turns about its own z."""

    name: str
    origin: Pose  # in its parent, at a joint angle of 0
    mass: float
    center_of_mass: Vector
    inertia: Vector
    size: str  # the joint's, as a default class of the model
    limit: float = 2 * pi

    def pose(self, angle: float) -> Pose:
        return self.origin @ Pose.from_rotation_vector((0, 0, 0), (0, 0, angle))


_at = Pose.from_rotation_vector
LINKS = (
    Link(
        "shoulder_link",
        _at((0, 0, 0.1625), (0, 0, pi)),
        3.761,
        (0, -0.00193, -0.02561),
        (0.00700210, 0.00657286, 0.00648091),
        "large",
    ),
    Link(
        "upper_arm_link",
        _at((0, 0, 0), (pi / 2, 0, 0)),
        8.058,
        (-0.2125, 0, 0.11336),
        (0.01505885, 0.33388086, 0.33247207),
        "large",
    ),
    Link(
        "forearm_link",
        Pose((-0.425, 0, 0)),
        2.846,
        (-0.2422, 0, 0.0265),
        (0.00399632, 0.07879254, 0.07848510),
        "large",
        limit=pi,
    ),
    Link(
        "wrist_1_link",
        Pose((-0.3922, 0, 0.1333)),
        1.37,
        (0, -0.01634, -0.0018),
        (0.00165491, 0.00126279, 0.00135962),
        "small",
    ),
    Link(
        "wrist_2_link",
        _at((0, -0.0997, 0), (pi / 2, 0, 0)),
        1.3,
        (0, 0.01634, -0.0018),
        (0.00135617, 0.00096614, 0.00127827),
        "small",
    ),
    Link(
        "wrist_3_link",
        _at((0, 0.0996, 0), (-pi / 2, 0, 0)),
        0.365,
        (0, 0, -0.001159),
        (0.00018694, 0.00018908, 0.00025756),
        "small",
    ),
)


def flange_pose(joint_positions: Iterable[float]) -> Pose:
    """tool0 in base_link, before there is a model to ask."""
    pose = Pose()
    for link, angle in zip(LINKS, joint_positions, strict=True):
        pose @= link.pose(angle)
    return pose
