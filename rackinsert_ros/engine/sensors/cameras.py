"""The suite's cameras. Unlike other sensors' readings, their images are not kept in frames.

An image follows from the seed, the tick and that tick's `qpos`, so it can be made at any time.
"""

import functools
import math
import threading
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from rackinsert_ros.contract import Observation
from rackinsert_ros.frames import Frame
from rackinsert_ros.images import Image, LazyImages
from rackinsert_ros.pose import Array, Pose
from rackinsert_ros.world.camera import Camera, MountedView
from rackinsert_ros.world.camera_settings import CameraSettings
from rackinsert_ros.world.draws import Draws
from rackinsert_ros.world.simulation import Simulation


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


@dataclass(frozen=True, eq=False)
class _TrueCamera:
    view: MountedView
    exposure: float
    noise: float


class Cameras:
    """Those of one trial. Nothing needs OpenGL until an image is read, which any thread may do.

    Attributes:
        calibrations: `Task.cameras`.
        draws: each camera's hidden draws by name, for the results.
        ticks: from one shot to the next. The first is at tick 0.
    """

    def __init__(self, simulation: Simulation, settings: CameraSettings, seed: int) -> None:
        self.calibrations = settings.calibrations()
        self.ticks = round(settings.period / simulation.scene.control_period)
        self._data, self._settings = simulation.data, settings
        self._draws = Draws(seed)
        self._true = {name: self._draw(name, simulation.parts.wrist) for name in settings.mounts}
        self.draws = self._draws.values
        self._rendering = threading.Lock()
        self._renderer = Camera(  # one for all views, since its buffers take time to make
            simulation.model,
            next(iter(self._true.values())).view,
            *settings.size,
            shadows=settings.shadows,
            multisampling=settings.multisampling,
        )

    def _draw(self, name: str, wrist: int) -> _TrueCamera:
        draws, settings, calibration = self._draws, self._settings, self.calibrations[name]
        shift = draws.gaussian_vector(f"camera_{name}_error", settings.position_error)
        tilt = math.radians(settings.orientation_error_deg)
        error = Pose.from_rotation_vector(shift, draws.gaussian_vector(f"camera_{name}_tilt", tilt))
        return _TrueCamera(
            view=MountedView(wrist, calibration.pose @ error, calibration.intrinsics),
            exposure=draws.between(f"camera_{name}_exposure", *settings.exposure),
            noise=draws.between(f"camera_{name}_noise", *settings.noise),
        )

    def is_due(self, frame: Frame) -> bool:
        return frame.tick % self.ticks == 0

    def shoot(self, tick: int, time: float, qpos: Array) -> Shot:
        """The images of the state `qpos`, each rendered at its first read."""
        images = LazyImages(self._true, functools.partial(self._rgb, tick, qpos))
        with_depth = self._true if self._settings.depth else ()
        return Shot(time, images, LazyImages(with_depth, functools.partial(self._depth, qpos)))

    def close(self) -> None:
        """Free the OpenGL buffers now. A later read reopens them."""
        self._renderer.close()

    def _rgb(self, tick: int, qpos: Array, name: str) -> Image:
        camera = self._true[name]
        with self._rendering:
            self._renderer.view = camera.view
            image = self._renderer.rgb(self._data, qpos)
        if camera.exposure == 1 and not camera.noise:
            return image
        levels = image * np.float32(camera.exposure)
        if camera.noise:
            stream = self._draws.stream(f"camera_{name}_pixels_{tick}")
            levels += np.float32(camera.noise) * stream.standard_normal(image.shape, np.float32)
        return np.rint(levels).clip(0, 255).astype(np.uint8)

    def _depth(self, qpos: Array, name: str) -> Image:
        with self._rendering:
            self._renderer.view = self._true[name].view
            return self._renderer.rgb_and_depth(self._data, qpos)[1]
