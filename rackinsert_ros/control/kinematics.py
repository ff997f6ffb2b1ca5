"""The kinematics that the engine uses for Cartesian commands, for controllers to use too."""

from rackinsert_ros.world.kinematics import Kinematics

__all__ = ["Kinematics"]
