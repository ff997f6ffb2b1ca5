"""The driver's state topics. Its TCP is the flange, as on an arm with no TCP offset set."""

import numpy as np

from rackinsert_ros.engine.trial import Trial
from rackinsert_ros.frames import Frame
from rackinsert_ros.pose import Array
from rackinsert_ros.replay.messages import JOINT_STATES, Messages, TickTopic
from rackinsert_ros.replay.transforms import tool_in_base
from rackinsert_ros.ros.interfaces.ur import names
from rackinsert_ros.vectors import cross


class Broadcasters:
    """For one trial. `topics` are to be published at each of its ticks."""

    def __init__(self, build: Messages, trial: Trial) -> None:
        self._trial, self._task = trial, trial.info.task
        self._weight = self._task.tool_mass * trial.simulation.model.opt.gravity
        self._offset = np.zeros(6)
        joints = self._task.joint_names
        self.topics = [
            TickTopic(names.WRENCH, build.template(names.WRENCH, 6), self._wrench),
            TickTopic(names.TCP_POSE, build.template(names.TCP_POSE, 7), self._pose),
            TickTopic(
                JOINT_STATES, build.template(JOINT_STATES, 3 * len(joints), joints), self._joints
            ),
        ]

    def zero_sensor(self) -> None:
        """The wrench of this tick reads as zero from now on."""
        self._offset = self._offset + self._wrench(self._trial.frame)

    def _wrench(self, frame: Frame) -> Array:
        """Less the tool's weight, which the arm takes off once it knows its payload."""
        force = self._weight @ (frame.tcp_pose @ self._task.grasp.inverse()).rotation
        torque = cross(self._task.tool_center_of_mass, force.tolist())
        return frame.wrench - np.concatenate((force, torque)) - self._offset

    def _pose(self, frame: Frame) -> list[float]:
        return tool_in_base(self._task, frame).to_numbers()

    def _joints(self, frame: Frame) -> Array:
        efforts = self._trial.simulation.joint_efforts()
        return np.concatenate((frame.joint_positions, frame.joint_velocities, efforts))
