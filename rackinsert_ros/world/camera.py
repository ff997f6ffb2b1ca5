"""Renders RGB and depth images, with or without a display."""

import ctypes.util
import importlib
import os
import sys
import warnings
from typing import Any, Self

import mujoco
import numpy as np
from numpy.typing import NDArray

from rackinsert_ros.errors import InputError, one_line
from rackinsert_ros.world.models import find


class Camera:
    """A model's camera by name, or a free one. `view` and `scene` are MuJoCo's own objects."""

    def __init__(
        self, model: mujoco.MjModel, camera: str | mujoco.MjvCamera, width: int, height: int
    ) -> None:
        self.view = _fixed_view(model, camera) if isinstance(camera, str) else camera
        self.scene = mujoco.MjvScene(model, maxgeom=model.ngeom + 2000)
        self._model = model
        self._options = mujoco.MjvOption()
        self._viewport = mujoco.MjrRect(0, 0, width, height)
        self._gl, self._context = _contexts(model, width, height)
        self._context.readDepthMap = mujoco.mjtDepthMap.mjDEPTH_ZEROFAR
        mujoco.mjr_resizeOffscreen(width, height, self._context)
        mujoco.mjr_setBuffer(mujoco.mjtFramebuffer.mjFB_OFFSCREEN, self._context)

    def rgb(self, data: mujoco.MjData) -> NDArray[np.uint8]:
        """Shape (height, width, 3). Poses in `data` must be current: see `mj_fwdKinematics`."""
        image = np.empty((self._viewport.height, self._viewport.width, 3), np.uint8)
        self._render(data, image, None)
        return image[::-1].copy()

    def depth(self, data: mujoco.MjData) -> NDArray[np.float32]:
        """Metres along the camera's axis, shape (height, width)."""
        buffer = np.empty((self._viewport.height, self._viewport.width), np.float32)
        self._render(data, None, buffer)
        return self._metres(buffer)

    def rgb_and_depth(self, data: mujoco.MjData) -> tuple[NDArray[np.uint8], NDArray[np.float32]]:
        """Both, for the cost of one."""
        image = np.empty((self._viewport.height, self._viewport.width, 3), np.uint8)
        buffer = np.empty(image.shape[:2], np.float32)
        self._render(data, image, buffer)
        return image[::-1].copy(), self._metres(buffer)

    def _metres(self, buffer: NDArray[np.float32]) -> NDArray[np.float32]:
        near, far = self.scene.camera[0].frustum_near, self.scene.camera[0].frustum_far
        return (near / (near / far + buffer[::-1] * (1 - near / far))).astype(np.float32)

    def _render(self, data: mujoco.MjData, rgb: NDArray | None, depth: NDArray | None) -> None:
        self._gl.make_current()
        everything = mujoco.mjtCatBit.mjCAT_ALL
        mujoco.mjv_updateScene(
            self._model, data, self._options, None, self.view, everything, self.scene
        )
        mujoco.mjr_render(self._viewport, self.scene, self._context)
        mujoco.mjr_readPixels(rgb, depth, self._viewport, self._context)

    def close(self) -> None:
        if gl := getattr(self, "_gl", None):
            self._gl = None
            gl.make_current()
            self._context.free()
            gl.free()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _fixed_view(model: mujoco.MjModel, name: str) -> mujoco.MjvCamera:
    view = mujoco.MjvCamera()
    view.type, view.fixedcamid = mujoco.mjtCamera.mjCAMERA_FIXED, find(model, "camera", name)
    return view


def _contexts(model: mujoco.MjModel, width: int, height: int) -> tuple[Any, mujoco.MjrContext]:
    """MuJoCo's own choice, except that its default on Linux needs a display."""
    module = "mujoco"
    if sys.platform == "linux" and not os.environ.get("MUJOCO_GL") and not _has_display():
        module = "mujoco.osmesa" if ctypes.util.find_library("OSMesa") else "mujoco.egl"
    try:
        with warnings.catch_warnings(action="ignore"):  # GLFW only warns; the last line raises
            gl = importlib.import_module(module).GLContext(width, height)
            gl.make_current()
            return gl, mujoco.MjrContext(model, mujoco.mjtFontScale.mjFONTSCALE_100)
    except Exception as error:  # each back end fails in a way of its own
        raise InputError(
            f"cannot render without OpenGL ({one_line(error)}); "
            "on Debian or Ubuntu, run: sudo apt install libosmesa6"
        ) from error


def _has_display() -> bool:
    """One that answers: `DISPLAY` often outlives its server, as in tmux or a container."""
    if not (os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")):
        return False
    with warnings.catch_warnings(action="ignore"):
        return bool(importlib.import_module("glfw").init())
