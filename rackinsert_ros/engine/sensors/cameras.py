"""The suite's cameras. Unlike other sensors' readings, their images are not kept in frames.

An image follows from the seed, the tick and that tick's `qpos`, so it can be made at any time.
"""

import functools
import math
import statistics
import threading
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import mujoco
import numpy as np
from numpy.typing import NDArray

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


def standard_noise(stream: np.random.Generator, count: int) -> NDArray[np.float32]:
    """`count` independent Gaussian values, of mean 0 and sigma 1.

    Each is one of 65,536 equally likely quantiles, the outermost at 4.3 sigma. That is far finer
    than a grey level, and several times as fast as `stream.standard_normal`.
    """
    words = stream.bit_generator.random_raw(math.ceil(count / 4))
    return _quantiles().take(words.view(np.uint16)[:count], mode="wrap")  # the fastest mode


@functools.cache
def _quantiles() -> NDArray[np.float32]:
    shares = (np.arange(2**16) + 0.5) / 2**16
    return np.array(list(map(statistics.NormalDist().inv_cdf, shares.tolist())), np.float32)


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
        self._renderer = Camera(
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
        """Give up the OpenGL buffers now. A later read reopens them."""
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
            grain = standard_noise(stream, image.size).reshape(image.shape)
            grain *= np.float32(noise)
            levels += grain
        np.rint(levels, out=levels)
        return levels.clip(0, 255, out=levels).astype(np.uint8)

    def _depth(self, qpos: Array, name: str) -> Image:
        with self._rendering:
            self._renderer.view = self._views[name]
            return self._renderer.depth(self._data, qpos)
