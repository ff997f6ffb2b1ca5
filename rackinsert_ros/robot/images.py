"""RGB and depth images, rendered from the model or taken from a device."""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

import mujoco
import numpy as np
from numpy.typing import NDArray

from rackinsert_ros.errors import InputError, suggest
from rackinsert_ros.robot.config import CameraConfig, RobotConfig
from rackinsert_ros.robot.names import ids_by_name, look_up
from rackinsert_ros.robot.noise import draw

if TYPE_CHECKING:
    from rackinsert_ros.world.camera import Camera

Image = NDArray[Any]
_KINDS = {"rgb": "rgb", "d": "depth"}


class Cameras:
    def __init__(
        self,
        config: RobotConfig,
        model: mujoco.MjModel,
        data: mujoco.MjData,
        noise_scale: float,
        hardware: bool,
    ) -> None:
        self._model, self._data, self._noise_scale = model, data, noise_scale
        self._renderers: dict[tuple[str, int, int], Camera] = {}
        self._entries: dict[str, list[CameraConfig]] = {}
        self._in_model: dict[tuple[str, str], str] = {}
        known = ids_by_name(model, mujoco.mjtObj.mjOBJ_CAMERA, model.ncam)
        for name, device in config.devices.items():
            for index, entry in enumerate(device.cam):
                key = f"{name}.cam.{index}"
                if any(other.hdr_id == entry.hdr_id for other in device.cam[:index]):
                    raise InputError(
                        f"robot config: {key}: a second {entry.hdr_id!r} image; "
                        "give each camera a device of its own"
                    )
                self._entries.setdefault(name, []).append(entry)
                if not (hardware and device.type):
                    camera = name if entry.name not in known and name in known else entry.name
                    look_up(camera, known, "camera", key)
                    self._in_model[name, entry.hdr_id] = camera

    def seed(self, rng: np.random.Generator) -> None:
        self._rng = rng

    def images(
        self, device: str, capture: Callable[[str], Mapping[str, Image]] | None
    ) -> dict[str, Image]:
        """`capture` gives a connected device's raw images by `hdr_id`."""
        if device not in self._entries:
            raise InputError(f"no device {device!r} has a cam; {suggest(device, self._entries)}")
        entries = self._entries[device]
        if capture is None or (device, entries[0].hdr_id) in self._in_model:
            images = [self._simulate(device, entry) for entry in entries]
        else:
            raw = capture(device)
            images = [_clamp(raw[e.hdr_id] * np.float32(e.scale) + e.offset, e) for e in entries]
        return {
            _KINDS[entry.hdr_id]: _as_stored(image, entry)
            for entry, image in zip(entries, images, strict=True)
        }

    def _simulate(self, device: str, entry: CameraConfig) -> Image:
        from rackinsert_ros.world.camera import Camera  # loads OpenGL

        view = (self._in_model[device, entry.hdr_id], entry.width, entry.height)
        if view not in self._renderers:
            self._renderers[view] = Camera(self._model, *view)
        renderer = self._renderers[view]
        render = renderer.rgb if entry.hdr_id == "rgb" else renderer.depth
        image = _clamp(render(self._data), entry)
        if size := self._noise_scale * entry.noise:
            image = image + size * draw(self._rng, entry.distribution, image.shape)
        return image

    def close(self) -> None:
        while self._renderers:
            self._renderers.popitem()[1].close()


def _clamp(image: Image, entry: CameraConfig) -> Image:
    return np.clip(image, *entry.range) if entry.range else image


def _as_stored(image: Image, entry: CameraConfig) -> Image:
    if entry.hdr_id == "d":
        return image.astype(np.float32)
    return image if image.dtype == np.uint8 else np.rint(image).clip(0, 255).astype(np.uint8)
