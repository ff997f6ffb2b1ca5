"""Renders RGB and depth images of a model, with or without a display."""

import functools
import math
import weakref
from dataclasses import dataclass
from typing import NamedTuple, Self

import mujoco
import numpy as np
from numpy.typing import NDArray

from rackinsert_ros.errors import InputError
from rackinsert_ros.pose import Array, Pose
from rackinsert_ros.world import opengl
from rackinsert_ros.world.models import find, names_of
from rackinsert_ros.world.render_needs import RenderNeeds

Rgb = NDArray[np.uint8]
Depth = NDArray[np.float32]

_NEAR, _FAR = 0.01, 20.0  # m, between which a mounted view sees
_SMALL_IMAGE_FACETS = "small_image_facets"  # a model's custom numbers: slices and stacks
_SMALL_FOCAL_LENGTH = 300  # pixels; a mounted view with no more than this has small images


@dataclass(frozen=True, eq=False)
class MountedView:
    """A pinhole camera that is fixed to a site, and that the model need not have."""

    site: int
    pose: Pose  # the optical frame in the site's: z forward, x right and y down
    intrinsics: Array  # 3 x 3, in pixels; the top left pixel has its centre at 0, 0


class Window(NamedTuple):
    """A part of an image, in pixels from its top left. It ends before `right` and `bottom`."""

    left: int
    top: int
    right: int
    bottom: int

    @property
    def viewport(self) -> mujoco.MjrRect:
        """Of its size, in the corner of the buffers."""
        return mujoco.MjrRect(0, 0, self.right - self.left, self.bottom - self.top)


class Camera:
    """One view of a model, at one size.

    Making one is cheap, and needs no OpenGL until its first image, so a process may fork until
    then. Any thread may use it, and it need not be closed. It poses a copy of the state that it is
    given, so an image never disturbs a simulation.

    Args:
        model: The scene.
        view: The name of one of the model's cameras, a free camera, or a `MountedView`.
        width: In pixels.
        height: In pixels.
        shadows: In software they take most of an image's time.
        multisampling: Smooths colours' edges as the model asks. In software it doubles the rest.
        detail: The share that it uses of the model's slices and stacks of round shapes, and of the
            side of its shadow maps. A view from afar needs less than all.

    `view` (never as a name) and `shadows` are attributes, and may change between images.

    Raises:
        InputError: The model has no such camera or, at the first image, there is no OpenGL.
        RackInsertError: At an image, if the process was forked from one that had rendered.
    """

    def __init__(
        self,
        model: mujoco.MjModel,
        view: str | mujoco.MjvCamera | MountedView,
        width: int,
        height: int,
        *,
        shadows: bool = True,
        multisampling: bool = True,
        detail: float = 1.0,
    ) -> None:
        self.view = fixed_view(find(model, "camera", view)) if isinstance(view, str) else view
        self.shadows = shadows
        self._model = model
        self._size = width, height
        self._whole = Window(0, 0, width, height)
        self._multisampling = multisampling
        self._detail = detail
        self._key = object()  # stands for this camera in `opengl`, without keeping it alive
        weakref.finalize(self, opengl.release, self._key).atexit = False

    def rgb(
        self, data: mujoco.MjData, qpos: Array | None = None, window: Window | None = None
    ) -> Rgb:
        """The colours, of shape (height, width, 3), top row first.

        Args:
            data: The state to show. Its poses need not be up to date with its `qpos`.
            qpos: Shown in place of `data.qpos`.
            window: Gives only that part of the image, which in software takes less time.
        """
        return opengl.call(lambda: self._render_rgb(self._posed(data, qpos), window or self._whole))

    def depth(self, data: mujoco.MjData, qpos: Array | None = None) -> Depth:
        """Metres along the camera's axis, at each pixel's centre, in shape (height, width).

        The background is at the far plane.

        Args:
            data: As for `rgb`.
            qpos: As for `rgb`.
        """
        return opengl.call(lambda: self._render_depth(self._posed(data, qpos)))

    def close(self) -> None:
        """Give up its OpenGL buffers now, and not when it is collected. An image reopens them."""
        opengl.release(self._key)
        vars(self).pop("_needs", None)  # the model's assets may be changed before the next image

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @functools.cached_property
    def _needs(self) -> RenderNeeds:
        return RenderNeeds.of(self._model)

    def _posed(self, data: mujoco.MjData, qpos: Array | None) -> mujoco.MjData:
        posed = _spare_data(self._model)
        posed.qpos = data.qpos if qpos is None else qpos
        posed.mocap_pos = data.mocap_pos
        posed.mocap_quat = data.mocap_quat
        posed.sensordata = data.sensordata  # a rangefinder's beam is drawn
        mujoco.mj_fwdKinematics(self._model, posed)
        return posed

    def _render_rgb(self, data: mujoco.MjData, window: Window) -> Rgb:
        width, height = self._size
        shadow_size = self._reduced(self._model.vis.quality.shadowsize) if self.shadows else 0
        form = opengl.Format(width, height, self._multisampling, shadow_size, self._facets())
        buffers = self._render(data, form, window, with_sky=True)
        viewport = window.viewport
        colours = np.empty((viewport.height, viewport.width, 3), np.uint8)
        mujoco.mjr_readPixels(colours, None, viewport, buffers.context)
        return colours[::-1].copy()

    def _render_depth(self, data: mujoco.MjData) -> Depth:
        """Never with multisampling, which gives the depth of one sample, off the pixel's centre."""
        width, height = self._size
        form = opengl.Format(
            width, height, multisampling=False, shadow_size=0, facets=self._facets()
        )
        # The sky would be a wall, nearer than the far plane.
        buffers = self._render(data, form, self._whole, with_sky=False)
        nearness = np.empty((height, width), np.float32)  # 1 at the near plane, and 0 at the far
        mujoco.mjr_readPixels(None, nearness, self._whole.viewport, buffers.context)
        near = buffers.scene.camera[0].frustum_near
        far = buffers.scene.camera[0].frustum_far
        return near / (near / far + nearness[::-1] * (1 - near / far))

    def _render(
        self, data: mujoco.MjData, form: opengl.Format, window: Window, with_sky: bool
    ) -> opengl.Buffers:
        """Gives the buffers that hold the image."""
        buffers = opengl.context(self._key, self._model, self._needs, form)
        scene = buffers.scene
        everything = mujoco.mjtCatBit.mjCAT_ALL
        view = self.view
        shown = mujoco.MjvOption()
        if isinstance(view, MountedView):
            view = self._aim(scene, view, data)
            # Its image must follow from `qpos` alone.
            shown.flags[mujoco.mjtVisFlag.mjVIS_RANGEFINDER] = False
        mujoco.mjv_updateScene(self._model, data, shown, None, view, everything, scene)
        scene.flags[mujoco.mjtRndFlag.mjRND_SHADOW] = form.shadow_size > 0
        scene.flags[mujoco.mjtRndFlag.mjRND_SKYBOX] = with_sky
        if window != self._whole:
            self._crop(scene, window)
        mujoco.mjr_render(window.viewport, scene, buffers.context)
        return buffers

    def _crop(self, scene: mujoco.MjvScene, window: Window) -> None:
        """Narrow the frustum of the scene's cameras to the window."""
        width, height = self._size
        for eye in scene.camera:
            pixel_height = (eye.frustum_top - eye.frustum_bottom) / height
            pixel_width = 2 * eye.frustum_width / width or pixel_height  # 0 stands for square
            eye.frustum_center += pixel_width * (window.left + window.right - width) / 2
            eye.frustum_width = pixel_width * (window.right - window.left) / 2
            eye.frustum_bottom += pixel_height * (height - window.bottom)
            eye.frustum_top -= pixel_height * window.top

    def _facets(self) -> tuple[int, int]:
        """Of round shapes. In software, facets that are narrower than a pixel take much time."""
        if isinstance(self.view, MountedView):
            focal_length = self.view.intrinsics.diagonal().max()
            has_fewer = _SMALL_IMAGE_FACETS in names_of(self._model, "numeric")
            if has_fewer and focal_length <= _SMALL_FOCAL_LENGTH:
                return _small_image_facets(self._model)
        quality = self._model.vis.quality
        return self._reduced(quality.numslices), self._reduced(quality.numstacks)

    def _reduced(self, count: int) -> int:
        """To an even number, since a capsule's two ends share its stacks."""
        return min(count, 2 * math.ceil(self._detail * count / 2))

    def _aim(
        self, scene: mujoco.MjvScene, view: MountedView, data: mujoco.MjData
    ) -> mujoco.MjvCamera:
        """Set the scene's own cameras, and return the view with which MuJoCo leaves them alone."""
        width, height = self._size
        (fx, _, cx), (_, fy, cy), _ = view.intrinsics.tolist()
        site_rotation = data.site_xmat[view.site].reshape(3, 3)
        position = data.site_xpos[view.site] + site_rotation @ view.pose.position
        rotation = site_rotation @ view.pose.rotation
        for eye in scene.camera:
            eye.orthographic = False
            eye.pos = position
            eye.forward, eye.up = rotation[:, 2], -rotation[:, 1]
            eye.frustum_near, eye.frustum_far = _NEAR, _FAR
            eye.frustum_center = _NEAR * ((width - 1) / 2 - cx) / fx
            eye.frustum_width = _NEAR * width / 2 / fx  # half of it
            eye.frustum_top = _NEAR * (cy + 0.5) / fy
            eye.frustum_bottom = _NEAR * (cy + 0.5 - height) / fy
        own = mujoco.MjvCamera()
        own.type = mujoco.mjtCamera.mjCAMERA_USER
        return own


def _small_image_facets(model: mujoco.MjModel) -> tuple[int, int]:
    numbers = model.numeric(_SMALL_IMAGE_FACETS).data.tolist()
    if len(numbers) != 2 or not all(4 <= each <= 1000 for each in numbers):
        raise InputError(
            f"the scene's {_SMALL_IMAGE_FACETS} is {numbers}; give slices and stacks, "
            "each from 4 to 1000"
        )
    return round(numbers[0]), round(numbers[1])


@functools.lru_cache(maxsize=1)
def _spare_data(model: mujoco.MjModel) -> mujoco.MjData:
    """For the OpenGL thread to pose. One for each camera would be much of a trial's memory."""
    return mujoco.MjData(model)


def check_opengl() -> None:
    """Render one pixel. Raises `InputError`, with the command that mends it, without OpenGL."""
    model = mujoco.MjModel.from_xml_string("<mujoco/>")
    with Camera(model, default_view(model), 1, 1, shadows=False) as camera:
        camera.rgb(mujoco.MjData(model))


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
