"""The frames of AIC's robot. The figures are those of its URDF and of ur_description."""

import math

import mujoco
import numpy as np
from numpy.typing import ArrayLike

from rackinsert_ros.config import share_folder
from rackinsert_ros.contract import Task
from rackinsert_ros.pose import Array, Pose

BASE = "base_link"
TOOL = "tool0"
SENSOR = "ati/tool_link"
TCP = "gripper/tcp"
QUARTER = math.pi / 2
HALF_TURN = Pose(quaternion=(0, 0, 1, 0))  # about z
SENSOR_IN_TOOL = Pose((0, 0, 0.0245))
_BASE_IN_WORLD = Pose((-0.2, 0.2, 1.14)) @ HALF_TURN
_FINGER_POSITIONS = {"sfp": 0.0073, "sc": 0.00655}  # m from the middle
_LINKS = (
    "shoulder_link",
    "upper_arm_link",
    "forearm_link",
    "wrist_1_link",
    "wrist_2_link",
    "wrist_3_link",
)


def origin(position: ArrayLike = (0, 0, 0), angles: ArrayLike = (0, 0, 0)) -> Pose:
    """A pose as URDF gives it: metres, and the roll, pitch and yaw about fixed axes in radians."""
    quaternion = np.empty(4)
    mujoco.mju_euler2Quat(quaternion, np.array(angles, float), "XYZ")
    return Pose(position, np.roll(quaternion, -1))


def finger_position(task: Task) -> float:
    """How far each of AIC's fingers is from the middle, in metres, with the task's plug."""
    return _FINGER_POSITIONS.get(task.connector, 0.0)


def fixed_frames() -> dict[str, Pose]:
    """Those that never move, in `base_link`."""
    return {
        "world": _BASE_IN_WORLD.inverse(),
        "aic_world": _BASE_IN_WORLD.inverse(),
        "tabletop": Pose(),
        BASE: Pose(),
        "base": HALF_TURN,
        "base_link_inertia": HALF_TURN,
    }


def tool_frames(task: Task) -> dict[str, Pose]:
    """Those that are fixed to the flange, in `tool0`. The cameras are the task's."""
    finger = finger_position(task)
    frames = {
        TOOL: Pose(),
        "flange": origin(angles=(0, -QUARTER, -QUARTER)),
        "ft_frame": origin(angles=(math.pi, 0, 0)),
        "cam_mount/cam_mount_link": Pose((0, 0, -0.0265)),
        "ati/base_link": Pose(),
        SENSOR: SENSOR_IN_TOOL,
        "gripper/hande_base_link": SENSOR_IN_TOOL,
        "gripper/hande_finger_link_l": SENSOR_IN_TOOL @ Pose((finger, 0, 0)),
        "gripper/hande_finger_link_r": SENSOR_IN_TOOL @ Pose((-finger, 0, 0)),
        TCP: SENSOR_IN_TOOL @ Pose((0, 0, 0.172)),
    }
    optical_in_sensor = origin(angles=(-QUARTER, 0, -QUARTER))
    sensor_in_camera = Pose((0.02174, 0, 0.0145))
    for name, camera in task.cameras.items():
        sensor = camera.pose @ optical_in_sensor.inverse()
        frames[f"{name}_camera/camera_link"] = sensor @ sensor_in_camera.inverse()
        frames[f"{name}_camera/sensor_link"] = sensor
        frames[f"{name}_camera/optical"] = camera.pose
    return frames


class Ur5e:
    """AIC's arm, without a tool. Joint positions are AIC's, in radians."""

    link_names = _LINKS

    def __init__(self) -> None:
        self._model = mujoco.MjModel.from_xml_path(str(share_folder() / "assets/arms/ur5e.xml"))

    def link_pose(self, name: str, positions: Array) -> Pose:
        """The pose in `base_link` of one of `link_names`. That of the last is also `tool0`'s."""
        link = self._at(positions).body(name)
        return Pose(link.xpos, np.roll(link.xquat, -1))

    def holding_torques(self, positions: Array, wrench: Array) -> Array:
        """The torques, in N m, that hold the arm still against its weight and a load.

        Args:
            positions: of the joints.
            wrench: what acts on the flange, in and about `tool0`.
        """
        data = self._at(positions)
        mujoco.mj_comPos(self._model, data)
        mujoco.mj_comVel(self._model, data)
        torques = np.zeros(len(positions))
        mujoco.mj_rne(self._model, data, 0, torques)
        flange = data.body(_LINKS[-1])
        force, torque = -wrench.reshape(2, 3) @ flange.xmat.reshape(3, 3).T
        mujoco.mj_applyFT(self._model, data, force, torque, flange.xpos, flange.id, torques)
        return torques

    def _at(self, positions: Array) -> mujoco.MjData:
        data = mujoco.MjData(self._model)  # a new one, since a policy's threads may ask at once
        data.qpos = positions
        mujoco.mj_kinematics(self._model, data)
        return data
