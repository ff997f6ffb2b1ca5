"""The shape in which the cable hangs at the start, from a post to the rear of the plug."""

import numpy as np

from rackinsert_ros.pose import Array, Pose

VERTICES = 13
LENGTH = 0.66
RADIUS = 0.002  # as in AIC
MASS_PER_METRE = 0.05  # as in AIC
POST = np.array((-0.76, 0.19, 0.44))  # where the cable leaves its clip, heading along x

_SEGMENT = LENGTH / (VERTICES - 1)
_LEAVES_PLUG = np.array((-0.94, 0.0, -0.34))  # out between the fingers, and under the palm


def hanging_shape(plug_rear: Pose) -> Array:
    """Vertices from post to plug, shape (VERTICES, 3). Both end segments are clamped."""
    along_post, along_plug = np.array((1.0, 0, 0)), plug_rear.rotation @ _LEAVES_PLUG
    start, end = POST, plug_rear.position + _SEGMENT * along_plug
    t = np.linspace(0, 1, 65)[:, np.newaxis]
    taut = (
        (1 - t) ** 3 * start
        + 3 * (1 - t) ** 2 * t * (start + _SEGMENT * along_post)
        + 3 * (1 - t) * t**2 * (end + _SEGMENT * along_plug)
        + t**3 * end
    )
    sags = np.linspace(0, LENGTH / 2, 34)
    droop = 4 * t * (1 - t) * np.array((0, 0, -1.0))
    lengths = _distances(taut + sags[:, np.newaxis, np.newaxis] * droop)[:, -1]
    curve = taut + np.interp(LENGTH - 2 * _SEGMENT, np.maximum.accumulate(lengths), sags) * droop
    distances = _distances(curve)
    even = np.linspace(0, distances[-1], VERTICES - 2)
    free = np.column_stack([np.interp(even, distances, axis) for axis in curve.T])
    return np.vstack((POST - _SEGMENT * along_post, free, plug_rear.position))


def _distances(curves: Array) -> Array:
    """Arc length up to each point."""
    steps = np.diff(curves, axis=-2, prepend=curves[..., :1, :])
    return np.linalg.norm(steps, axis=-1).cumsum(axis=-1)
