"""Serialises a whole scene as a `MarkerArray` many times over, without visiting every marker."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from rosbags.typesys.stores import ros2_jazzy as types

from rackinsert_ros.pose import Array
from rackinsert_ros.replay.bag_writer import typestore
from rackinsert_ros.replay.cdr import HEADER_BYTES, Template
from rackinsert_ros.replay.messages import MARKERS, WORLD

Marker = types.visualization_msgs__msg__Marker

_Point = types.geometry_msgs__msg__Point
_NO_DATA = np.empty(0, np.uint8)
# A stamp of zero means the latest time, so the markers suit any clock.
_HEADER = types.std_msgs__msg__Header(types.builtin_interfaces__msg__Time(0, 0), WORLD)
_DEFAULTS: dict[str, Any] = {
    "header": _HEADER,
    "action": Marker.ADD,
    "lifetime": types.builtin_interfaces__msg__Duration(0, 0),
    "frame_locked": False,
    "colors": [],
    "texture_resource": "",
    "texture": types.sensor_msgs__msg__CompressedImage(_HEADER, "", _NO_DATA),
    "uv_coordinates": [],
    "mesh_resource": "",
    "mesh_file": types.visualization_msgs__msg__MeshFile("", _NO_DATA),
    "mesh_use_embedded_materials": False,
}


def marker(
    namespace: str,
    number: int,
    kind: int,
    scale: Sequence[float],
    colour: Sequence[float],
    *,
    position: Sequence[float] = (0.0, 0.0, 0.0),
    points: ArrayLike = (),
    text: str = "",
) -> Marker:
    return Marker(
        ns=namespace,
        id=number,
        type=kind,
        pose=_pose(*position, 0.0, 0.0, 0.0, 1.0),
        scale=types.geometry_msgs__msg__Vector3(*scale),
        color=types.std_msgs__msg__ColorRGBA(*colour),
        points=[_Point(*point) for point in np.asarray(points).tolist()],
        text=text,
        **_DEFAULTS,
    )


class MarkerTemplate:
    """Rigid markers, serialised once. A message is those bytes with new poses, and a few more."""

    def __init__(self, rigid: list[Marker]) -> None:
        def serialise(_stamp_ns: int, numbers: Array) -> memoryview:
            poses = [_pose(*row) for row in numbers.reshape(-1, 7).tolist()]
            pairs = zip(rigid, poses, strict=True)
            return _serialise([replace(each, pose=pose) for each, pose in pairs])

        self._template, self._count = Template(serialise, 7 * len(rigid)), len(rigid)
        # A marker's doubles are aligned, so it ends at the same alignment wherever it starts.
        # What is serialised behind a copy of the last one therefore fits behind all of them.
        self._last = rigid[-1]
        self._last_bytes = len(_serialise([self._last]))

    def fill(self, poses: Array, more: list[Marker]) -> bytes:
        """`poses` has a row for each rigid marker: position, then quaternion."""
        data = self._template.pack(0, poses.ravel())
        count = (self._count + len(more)).to_bytes(4, "little")  # it follows the header
        added = _serialise([self._last, *more])[self._last_bytes :]
        return b"".join((data[:HEADER_BYTES], count, data[HEADER_BYTES + len(count) :], added))


def _serialise(markers: list[Any]) -> memoryview:
    array = types.visualization_msgs__msg__MarkerArray(markers)
    return typestore().serialize_cdr(array, MARKERS.type, little_endian=True)


def _pose(*values: float) -> types.geometry_msgs__msg__Pose:
    turn = types.geometry_msgs__msg__Quaternion(*values[3:])
    return types.geometry_msgs__msg__Pose(_Point(*values[:3]), turn)
