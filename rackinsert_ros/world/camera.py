"""Renders RGB and depth images of a model, with or without a display."""

import functools
import weakref
from typing import Self

import mujoco
import numpy as np
from numpy.typing import NDArray

from rackinsert_ros.pose import Array
from rackinsert_ros.world import opengl
from rackinsert_ros.world.models import find

Rgb = NDArray[np.uint8]
Depth = NDArray[np.float32]

_SPARE_GEOMS = 2000  # for what is drawn besides the model's geoms, such as sites and tendons


class Camera:
    """One view of a model, at one size.

    Making one is cheap, and needs no OpenGL until its first image, so a process may fork until
    then. Any thread may use it, and it need not be closed. It poses a copy of the state that it is
    given, so an image never disturbs a simulation.

    Args:
        model: The scene.
        view: The name of one of the model's cameras, or a free camera.
        width: In pixels.
        height: In pixels.
        shadows: In software they take most of an image's time.
        multisampling: Smooths edges as the model asks. In software it doubles the rest of the time.

    `view` (as an `MjvCamera`) and `shadows` are attributes, and may change between images.

    Raises:
        InputError: The model has no such camera or, at the first image, there is no OpenGL.
        RackInsertError: At an image, if the process was forked from one that had rendered.
    """

    def __init__(
        self,
        model: mujoco.MjModel,
        view: str | mujoco.MjvCamera,
        width: int,
        height: int,
        *,
        shadows: bool = True,
        multisampling: bool = True,
    ) -> None:
        self.view = fixed_view(find(model, "camera", view)) if isinstance(view, str) else view
        self.shadows = shadows
        self._model = model
        self._size = width, height
        self._multisampling = multisampling
        self._key = object()  # stands for this camera in `opengl`, without keeping it alive
        weakref.finalize(self, opengl.release, self._key).atexit = False

    def rgb(self, data: mujoco.MjData, qpos: Array | None = None) -> Rgb:
        """The colours, of shape (height, width, 3), top row first.

        Args:
            data: The state to show. Its poses need not be up to date with its `qpos`.
            qpos: Shown in place of `data.qpos`.
        """
        return self.rgb_and_depth(data, qpos)[0]

    def rgb_and_depth(self, data: mujoco.MjData, qpos: Array | None = None) -> tuple[Rgb, Depth]:
        """As `rgb`, and also the depth: metres along the camera's axis, shape (height, width)."""
        return opengl.call(lambda: self._render(self._posed(data, qpos)))

    def close(self) -> None:
        """Free the OpenGL context now, and not when it is collected. An image reopens it."""
        opengl.release(self._key)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @functools.cached_property
    def _data(self) -> mujoco.MjData:
        return mujoco.MjData(self._model)

    @functools.cached_property
    def _scene(self) -> mujoco.MjvScene:
        return mujoco.MjvScene(self._model, maxgeom=self._model.ngeom + _SPARE_GEOMS)

    def _posed(self, data: mujoco.MjData, qpos: Array | None) -> mujoco.MjData:
        posed = self._data
        posed.qpos = data.qpos if qpos is None else qpos
        posed.mocap_pos = data.mocap_pos
        posed.mocap_quat = data.mocap_quat
        posed.sensordata = data.sensordata  # a rangefinder's beam is drawn
        mujoco.mj_fwdKinematics(self._model, posed)
        return posed

    def _render(self, data: mujoco.MjData) -> tuple[Rgb, Depth]:
        model, scene = self._model, self._scene
        width, height = self._size
        context = opengl.context(self._key, model, self._size, self._multisampling)
        everything = mujoco.mjtCatBit.mjCAT_ALL
        mujoco.mjv_updateScene(model, data, mujoco.MjvOption(), None, self.view, everything, scene)
        scene.flags[mujoco.mjtRndFlag.mjRND_SHADOW] = self.shadows

        viewport = mujoco.MjrRect(0, 0, width, height)
        colours = np.empty((height, width, 3), np.uint8)
        nearness = np.empty((height, width), np.float32)  # 1 at the near plane, 0 at the far one
        mujoco.mjr_render(viewport, scene, context)
        mujoco.mjr_readPixels(colours, nearness, viewport, context)

        near, far = scene.camera[0].frustum_near, scene.camera[0].frustum_far
        depth = near / (near / far + nearness[::-1] * (1 - near / far))
        return colours[::-1].copy(), depth.astype(np.float32)


def default_view(model: mujoco.MjModel) -> mujoco.MjvCamera:
    """The free camera with which MuJoCo's viewer opens the model."""
    view = mujoco.MjvCamera()
    mujoco.mjv_defaultFreeCamera(model, view)
    return view


def fixed_view(index: int) -> mujoco.MjvCamera:
    """The view of the model's camera with this index."""
    view = mujoco.MjvCamera()
    view.type = mujoco.mjtCamera.mjCAMERA_FIXED
    view.fixedcamid = index
    return view
