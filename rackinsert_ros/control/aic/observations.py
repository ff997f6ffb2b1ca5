"""AIC's `Observation` message, from one of ours."""

import array
from collections.abc import Mapping
from typing import Any

import numpy as np
from aic_control_interfaces.msg import ControllerState, TargetMode
from aic_model_interfaces import msg as aic_model_interfaces
from sensor_msgs.msg import CameraInfo, Image, JointState

from rackinsert_ros.contract import CameraCalibration, Observation
from rackinsert_ros.control.aic.cell import Cell
from rackinsert_ros.control.aic.conversions import (
    Message,
    header,
    pose_message,
    twist_message,
    wrench_message,
)
from rackinsert_ros.control.aic.robot_frames import BASE, SENSOR, finger_position
from rackinsert_ros.pose import Pose
from rackinsert_ros.spatial import both_axes, jacobian_at, pose_error

_CAMERAS = ("left", "center", "right")


class LazyImage(Image):
    """Is rendered when its `data` is first read."""

    __slots__ = ("_camera", "_images")

    def render_from(self, images: Mapping[str, Any], camera: str) -> None:
        self._images, self._camera = images, camera
        del self._data

    def __getattr__(self, name: str) -> Any:
        if name != "_data":
            raise AttributeError(f"an Image has no attribute {name!r}")
        self.data = array.array("B", self._images[self._camera].tobytes())  # type: ignore[misc]
        return self._data

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy or a pickle is a plain `Image`."""
        names = self.get_fields_and_field_types()
        return Image, (), (None, {name: getattr(self, name) for name in names})


def observation_message(
    cell: Cell, seen: Observation, stamp: int, reference: Pose | None
) -> Message:
    """AIC's `Observation`.

    Args:
        cell: the trial's.
        seen: our observation.
        stamp: its time on the policy's clock, in nanoseconds.
        reference: the pose that the controller pulls to, or None while it follows joints.
    """
    positions = cell.joint_positions(seen)
    gripper = finger_position(cell.task) / 2  # as AIC reports it
    joints = JointState(
        header=header(stamp, BASE),
        name=[*cell.task.joint_names, "gripper"],
        position=[*positions.tolist(), gripper],
        velocity=[*seen.joint_velocities.tolist(), 0.0],
    )
    if cell.ur5e:  # else they stay empty, which is how ROS says that they are not known
        joints.effort = [*cell.ur5e.holding_torques(positions, seen.wrench).tolist(), 0.0]
    cameras = {}
    for name in _CAMERAS:
        frame, calibration = f"{name}_camera/optical", cell.task.cameras.get(name)
        image = cameras[f"{name}_image"] = LazyImage(header=header(stamp, frame), encoding="rgb8")
        info = cameras[f"{name}_camera_info"] = CameraInfo(header=header(stamp, frame))
        if calibration:
            _describe(image, info, calibration)
            image.render_from(seen.images, name)
    return aic_model_interfaces.Observation(
        wrist_wrench=wrench_message(header(stamp, SENSOR), cell.wrench(seen)),
        joint_states=joints,
        controller_state=_controller_state(cell, seen, stamp, reference),
        **cameras,
    )


def _describe(image: Message, info: Message, camera: CameraCalibration) -> None:
    image.width = info.width = camera.width
    image.height = info.height = camera.height
    image.step = 3 * camera.width
    info.distortion_model, info.d = "plumb_bob", [0.0] * 5
    info.k, info.r = camera.intrinsics.flatten(), np.eye(3).flatten()
    info.p = np.column_stack((camera.intrinsics, np.zeros(3))).flatten()


def _controller_state(cell: Cell, seen: Observation, stamp: int, reference: Pose | None) -> Message:
    tcp = cell.tcp_pose(seen)
    lever = seen.tcp_pose.rotation @ cell.tcp.position
    jacobian = jacobian_at(cell.kinematics.jacobian(seen.joint_positions), lever)
    twist = jacobian @ seen.joint_velocities @ both_axes(cell.base.rotation)
    mode = TargetMode.MODE_CARTESIAN if reference else TargetMode.MODE_JOINT
    return ControllerState(
        header=header(stamp),
        tcp_pose=pose_message(tcp),
        tcp_velocity=twist_message(twist),
        reference_tcp_pose=pose_message(reference or tcp),
        tcp_error=pose_error(reference or tcp, tcp),
        target_mode=TargetMode(mode=mode),
        fts_tare_offset=wrench_message(header(stamp, SENSOR), cell.tare(seen)),
    )
