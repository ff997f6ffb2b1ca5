"""Finds the part of a fixed view in which things move. The rest need be rendered only once."""

import itertools

import mujoco
import numpy as np
from numpy.typing import NDArray

from rackinsert_ros.pose import Array
from rackinsert_ros.world.camera import Window
from rackinsert_ros.world.opengl import new_scene

_STRIP = 16  # pixels; a window is made of whole strips
_NOT_STATIC = mujoco.mjtCatBit.mjCAT_DYNAMIC.value | mujoco.mjtCatBit.mjCAT_DECOR.value

# A box from -1 to 1 is cut into slices along z, since one that is long and slanted fits badly.
_SLICES = 8
_CUTS = itertools.pairwise(np.linspace(-1, 1, _SLICES + 1))
_CORNERS = np.array([list(itertools.product((-1, 1), (-1, 1), ends)) for ends in _CUTS])


class Motion:
    """Follows one view, without shadows, from state to state.

    Args:
        model: the scene.
        view: a free camera that stays where it is.
        width: of its images, in pixels.
        height: likewise.
    """

    def __init__(
        self, model: mujoco.MjModel, view: mujoco.MjvCamera, width: int, height: int
    ) -> None:
        self._model = model
        self._view = view
        self._whole = Window(0, 0, width, height)
        self._scene = new_scene(model)
        self._is_boxed = _shows_only_in_boxes(model)
        self._previous: list[Window] = [self._whole]

    def window(self, data: mujoco.MjData) -> Window | None:
        """Outside it, the image of `data` is that of the call before. The first is the whole image.

        Args:
            data: the state, with its poses up to date.

        Returns:
            None if nothing that can move is in sight, or was.
        """
        if not self._is_boxed:
            return self._whole
        present = self._covering(self._boxes(data))
        windows = self._previous + present
        self._previous = present
        if not windows:
            return None
        lefts, tops, rights, bottoms = zip(*windows, strict=True)
        return Window(min(lefts), min(tops), max(rights), max(bottoms))

    def _boxes(self, data: mujoco.MjData) -> Array:
        """Round all that can move: x, y and z of the eight corners of n boxes, in shape (3, 8, n).

        They are in the optical frame, scaled so that x / z and y / z are pixels from the centre.
        """
        scene = self._scene
        options = mujoco.MjvOption()
        mujoco.mjv_updateScene(self._model, data, options, None, self._view, _NOT_STATIC, scene)
        geoms = scene.geoms[: scene.ngeom]
        positions = np.reshape([geom.pos for geom in geoms], (-1, 1, 3))
        rotations = np.reshape([geom.mat for geom in geoms], (-1, 3, 3))
        bounds = np.reshape([self._bounds(geom) for geom in geoms], (-1, 1, 6))
        in_geoms = bounds[..., :3] + bounds[..., 3:] * _CORNERS.reshape(-1, 3)
        in_world = positions + in_geoms @ rotations.transpose(0, 2, 1)

        eye = mujoco.mjv_averageCamera(*scene.camera)
        field = (eye.frustum_top - eye.frustum_bottom) / eye.frustum_near
        focal_length = self._whole.bottom / field
        right = np.cross(eye.forward, eye.up)
        axes = np.array((focal_length * right, -focal_length * eye.up, eye.forward))
        seen = (in_world - eye.pos) @ axes.T
        return seen.reshape(-1, 8, 3).T.copy()

    def _bounds(self, geom: mujoco.MjvGeom) -> Array:
        """Its box in its own frame: the centre, and then half of each side."""
        if geom.objtype == mujoco.mjtObj.mjOBJ_GEOM.value:
            return self._model.geom_aabb[geom.objid]
        x, y, z = geom.size
        return np.array((0, 0, 0, x, y, z + x))  # a capsule's size leaves out its ends

    def _covering(self, boxes: Array) -> list[Window]:
        """The one window that has all that shows of the boxes, or none if they are out of sight."""
        x, y, z = boxes
        _, _, width, height = self._whole
        columns = _strips_reached(x, z, width)
        rows = _strips_reached(y, z, height)
        is_in_sight = columns.any(axis=1) & rows.any(axis=1) & (z > 0).any(axis=0)
        if not is_in_sight.any():
            return []
        left, right = _span(columns[is_in_sight], width)
        top, bottom = _span(rows[is_in_sight], height)
        return [Window(left, top, right, bottom)]


def _shows_only_in_boxes(model: mujoco.MjModel) -> bool:
    """Whether all that moves has a box, and changes only the pixels that the box projects onto."""
    has_moving_light = model.body_weldid[model.light_bodyid].any() or model.light_mode.any()
    has_mirror = model.mat_reflectance.any()
    has_soft_shape = model.nflex or model.nskin
    return not (has_moving_light or has_mirror or has_soft_shape or model.vis.global_.orthographic)


def _strips_reached(sideways: Array, forward: Array, pixels: int) -> NDArray[np.bool_]:
    """Whether a box may show in a strip of the image, in shape (boxes, strips).

    It does not divide by `forward`, so it holds for a box that reaches behind the camera too.
    """
    edges = np.arange(0, pixels + _STRIP, _STRIP) - pixels / 2
    is_past = sideways[..., np.newaxis] > forward[..., np.newaxis] * edges
    begins_after = is_past[..., 1:].all(axis=0)
    ends_before = ~is_past[..., :-1].any(axis=0)
    return np.asarray(~(begins_after | ends_before))


def _span(strips: NDArray[np.bool_], pixels: int) -> tuple[int, int]:
    """The first pixel of the strips that any box reaches, and the one after their last."""
    reached = np.flatnonzero(strips.any(axis=0)).tolist()
    return reached[0] * _STRIP, min((reached[-1] + 1) * _STRIP, pixels)
