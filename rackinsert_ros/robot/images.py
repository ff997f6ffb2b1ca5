"""Applies a config's `cam` entries to images: their calibration, range and noise."""

from collections.abc import Mapping
from typing import Any

import mujoco
import numpy as np
from numpy.typing import NDArray

from rackinsert_ros.errors import InputError, suggest
from rackinsert_ros.robot.config import CameraConfig, RobotConfig
from rackinsert_ros.robot.names import ids_by_name, look_up
from rackinsert_ros.robot.noise import draw
from rackinsert_ros.world.camera import Camera, fixed_view

Image = NDArray[Any]
_KINDS = {"rgb": "rgb", "d": "depth"}


class Images:
    """Each method gives one device's `rgb` and `depth`, as far as its config lists them."""

    def __init__(
        self, config: RobotConfig, model: mujoco.MjModel, noise_scale: float, hardware: bool
    ) -> None:
        self._noise_scale = noise_scale
        self._entries = {name: device.cam for name, device in config.devices.items() if device.cam}
        self._cameras: dict[tuple[str, str], Camera] = {}
        known = ids_by_name(model, mujoco.mjtObj.mjOBJ_CAMERA, model.ncam)
        for device, entries in self._entries.items():
            for index, entry in enumerate(entries):
                key = f"{device}.cam.{index}"
                if any(other.hdr_id == entry.hdr_id for other in entries[:index]):
                    raise InputError(
                        f"robot config: {key}: a second {entry.hdr_id!r} image; "
                        "give each camera a device of its own"
                    )
                if not (hardware and config.devices[device].type):
                    name = device if entry.name not in known and device in known else entry.name
                    view = fixed_view(look_up(name, known, "camera", key))
                    camera = Camera(model, view, entry.width, entry.height)
                    self._cameras[device, entry.hdr_id] = camera

    def seed(self, rng: np.random.Generator) -> None:
        self._rng = rng

    def is_rendered(self, device: str) -> bool:
        """False for a real camera. Raises `InputError` for a device that has no `cam`."""
        if device not in self._entries:
            raise InputError(f"no device {device!r} has a cam; {suggest(device, self._entries)}")
        return (device, self._entries[device][0].hdr_id) in self._cameras

    def render(self, device: str, data: mujoco.MjData) -> dict[str, Image]:
        """The model's view of `data`: clamped, and then with noise."""
        images = {}
        for entry in self._entries[device]:
            camera = self._cameras[device, entry.hdr_id]
            exact = camera.rgb(data) if entry.hdr_id == "rgb" else camera.depth(data)
            image = _clamp(exact, entry)
            size = self._noise_scale * entry.noise
            if size:
                image = image + size * draw(self._rng, entry.distribution, image.shape)
            images[_KINDS[entry.hdr_id]] = _as_stored(image, entry)
        return images

    def calibrate(self, device: str, raw: Mapping[str, Image]) -> dict[str, Image]:
        """A real camera's `raw` images, by `hdr_id`: scaled, offset, and then clamped."""
        images = {}
        for entry in self._entries[device]:
            image = _clamp(raw[entry.hdr_id] * np.float32(entry.scale) + entry.offset, entry)
            images[_KINDS[entry.hdr_id]] = _as_stored(image, entry)
        return images

    def close(self) -> None:
        for camera in self._cameras.values():
            camera.close()


def _clamp(image: Image, entry: CameraConfig) -> Image:
    return np.clip(image, *entry.range) if entry.range else image


def _as_stored(image: Image, entry: CameraConfig) -> Image:
    if entry.hdr_id == "d":
        return image.astype(np.float32)
    return image if image.dtype == np.uint8 else np.rint(image).clip(0, 255).astype(np.uint8)
