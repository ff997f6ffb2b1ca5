"""The arrays of `RackInsert-v1` under `observation="si"`. docs/gymnasium.md has the table."""

import numpy as np

from rackinsert_ros.contract import Observation, Pose, Task
from rackinsert_ros.pose import Array


def si_state(task: Task, observation: Observation) -> dict[str, Array]:
    """What a controller is given at one tick, and what follows from that, in new arrays."""
    seated = task.socket_pose @ Pose((0, 0, task.socket_depth))
    offset = seated.inverse() @ observation.tcp_pose
    return {
        "joint_positions": observation.joint_positions.copy(),
        "joint_velocities": observation.joint_velocities.copy(),
        "wrench": observation.wrench.copy(),
        "tcp_pose": np.array(observation.tcp_pose.to_numbers()),
        "socket_pose": np.array(task.socket_pose.to_numbers()),
        "socket_depth": np.array([task.socket_depth]),
        "tcp_offset": np.concatenate((offset.position, offset.rotation_vector)),
        "time": np.array([observation.time]),
    }
