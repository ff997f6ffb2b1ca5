"""Finds the port in the first images, and leaves the rest to `tactile`."""

from dataclasses import replace

import numpy as np
from scipy.ndimage import map_coordinates
from scipy.optimize import differential_evolution
from scipy.spatial.transform import Rotation

from rackinsert_ros import Pose
from rackinsert_ros.control.tactile import Tactile


def find_port(task, observation):
    """The pose at which the drawing's rims look bright, and what is beside them dark."""
    panel = task.panel
    inner, outer = np.max(panel.opening, axis=0), np.max(panel.housing, axis=0)
    cross = np.array([(1, 0), (-1, 0), (0, 1), (0, -1)])
    spots = [*cross * (inner + outer) / 2, (0, 0), (0, 0), *cross[2:] * (outer + 0.002)]
    points = np.array([(x + u, y + v, 0) for x, y in panel.ports.values() for u, v in spots])
    signs = np.tile([1, 1, 1, 1, -1, -1, -1, -1], len(panel.ports))
    wrist = observation.tcp_pose @ task.grasp.inverse()
    greys = {name: np.log(20.0 + image.max(axis=2)) for name, image in observation.images.items()}

    def cost(errors):  # a column for each guess: a shift and a rotation vector
        turns = Rotation.from_rotvec(errors[3:].T).as_matrix()
        guesses = points @ turns.transpose(0, 2, 1) + errors[:3].T[:, np.newaxis]
        total = 0
        for name, camera in task.cameras.items():
            estimate = (wrist @ camera.pose).inverse() @ task.socket_pose  # in the optical frame
            x, y, z = ((guesses @ estimate.rotation.T + estimate.position) @ camera.intrinsics.T).T
            total -= signs @ map_coordinates(greys[name], (y / z, x / z), order=1, mode="nearest")
        return total

    bounds = [(-0.03, 0.03)] * 3 + [(-0.18, 0.18)] * 3
    options = {"popsize": 60, "maxiter": 120, "recombination": 0.9, "polish": False}
    best = differential_evolution(cost, bounds, vectorized=True, updating="deferred", **options).x
    return task.socket_pose @ Pose.from_rotation_vector(best[:3], best[3:])


class Looking:
    def reset(self, task):
        self.task, self.tactile = task, Tactile()

    def act(self, observation):
        if observation.time == 0:
            self.tactile.reset(replace(self.task, socket_pose=find_port(self.task, observation)))
        return self.tactile.act(observation)
