"""The suite's cameras. Unlike other sensors' readings, their images are not kept in frames.

An image follows from the seed, the tick and that tick's `qpos`, so it can be made at any time.
"""

import functools
import math
import threading
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import mujoco
import numpy as np

from rackinsert_ros.contract import Observation
from rackinsert_ros.frames import TrialInfo
from rackinsert_ros.images import Image, LazyImages
from rackinsert_ros.pose import Array, Pose
from rackinsert_ros.world.camera import Camera, MountedView
from rackinsert_ros.world.camera_settings import CameraSettings
from rackinsert_ros.world.draws import Draws
from rackinsert_ros.world.scene import SceneModel


@dataclass(frozen=True, eq=False)
class Shot:
    """All cameras' images of one instant. Its arrays are shared, so they must not be changed."""

    time: float
    images: Mapping[str, Image]
    depths: Mapping[str, Image]

    def added_to(self, observation: Observation) -> Observation:
        """With copies, which are made as they are read."""
        return replace(
            observation,
            images=LazyImages(self.images, lambda name: self.images[name].copy()),
            depths=LazyImages(self.depths, lambda name: self.depths[name].copy()),
            image_time=self.time,
        )


def draw_true_cameras(settings: CameraSettings, draws: Draws) -> dict[str, dict[str, Any]]:
    """`TrialInfo.true_cameras`: how each camera differs from what the controller is told."""
    cameras = {}
    for name, calibration in settings.calibrations().items():
        shift = draws.gaussian_vector(f"camera_{name}_error", settings.position_error)
        tilt = math.radians(settings.orientation_error_deg)
        error = Pose.from_rotation_vector(shift, draws.gaussian_vector(f"camera_{name}_tilt", tilt))
        cameras[name] = {
            "pose": (calibration.pose @ error).to_dict(),
            "exposure": draws.between(f"camera_{name}_exposure", *settings.exposure),
            "noise": draws.between(f"camera_{name}_noise", *settings.noise),
        }
    return cameras


class Cameras:
    """Those of one trial. Nothing needs OpenGL until an image is read, which any thread may do.

    Args:
        scene: the trial's.
        data: the state of all that no `qpos` moves.
        settings: the suite's.
        info: the trial's, with the cameras' true mounts.

    Attributes:
        ticks: from one shot to the next. The first is at tick 0.
    """

    def __init__(
        self, scene: SceneModel, data: mujoco.MjData, settings: CameraSettings, info: TrialInfo
    ) -> None:
        self.ticks = round(settings.period / info.task.control_period)
        self._data = data
        self._settings = settings
        self._draws = Draws(info.seed)
        self._true = info.true_cameras
        self._views = {
            name: MountedView(
                scene.parts.wrist, Pose(**camera["pose"]), info.task.cameras[name].intrinsics
            )
            for name, camera in self._true.items()
        }
        self._rendering = threading.Lock()
        self._renderer = Camera(  # one for all views, since its buffers take time to make
            scene.model,
            next(iter(self._views.values())),
            *settings.size,
            shadows=settings.shadows,
            multisampling=settings.multisampling,
        )

    def shoot(self, tick: int, time: float, qpos: Array) -> Shot:
        """The images of the state `qpos`, each rendered at its first read."""
        images = LazyImages(self._true, functools.partial(self._rgb, tick, qpos))
        with_depth = self._true if self._settings.depth else ()
        return Shot(time, images, LazyImages(with_depth, functools.partial(self._depth, qpos)))

    def close(self) -> None:
        """Free the OpenGL buffers now. A later read reopens them."""
        self._renderer.close()

    def _rgb(self, tick: int, qpos: Array, name: str) -> Image:
        exposure = self._true[name]["exposure"]
        noise = self._true[name]["noise"]
        with self._rendering:
            self._renderer.view = self._views[name]
            image = self._renderer.rgb(self._data, qpos)
        if exposure == 1 and not noise:
            return image
        levels = image * np.float32(exposure)
        if noise:
            stream = self._draws.stream(f"camera_{name}_pixels_{tick}")
            levels += np.float32(noise) * stream.standard_normal(image.shape, np.float32)
        return np.rint(levels).clip(0, 255).astype(np.uint8)

    def _depth(self, qpos: Array, name: str) -> Image:
        with self._rendering:
            self._renderer.view = self._views[name]
            return self._renderer.rgb_and_depth(self._data, qpos)[1]
