"""Serialises a whole scene as a `MarkerArray` many times over, without visiting every marker."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from rosbags.typesys.stores import ros2_jazzy as types

from rackinsert_ros.pose import Array
from rackinsert_ros.replay.bag_writer import typestore
from rackinsert_ros.replay.messages import MARKERS, WORLD

Marker = types.visualization_msgs__msg__Marker

_Point = types.geometry_msgs__msg__Point
_HEADER_BYTES = 4  # CDR aligns from the end of its header; the markers' count comes next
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
        zeros, ones = (
            _serialise([replace(each, pose=_pose(*[value] * 7)) for each in rigid])
            for value in (0.0, 1.0)
        )
        self._bytes, self._count = bytearray(zeros), len(rigid)
        self._doubles = _doubles(self._bytes)
        self._pose_slots = np.flatnonzero(_doubles(ones) != self._doubles)
        # A marker's doubles are aligned, so it ends at the same alignment wherever it starts.
        # What is serialised behind a copy of the last one therefore fits behind all of them.
        self._last = rigid[-1]
        self._last_bytes = len(_serialise([self._last]))

    def fill(self, poses: Array, more: list[Marker]) -> bytes:
        """`poses` has a row for each rigid marker: position, then quaternion."""
        self._doubles[self._pose_slots] = poses.astype("<f8").view("<u8").ravel()
        count = self._count + len(more)
        self._bytes[_HEADER_BYTES : _HEADER_BYTES + 4] = count.to_bytes(4, "little")
        return b"".join((self._bytes, _serialise([self._last, *more])[self._last_bytes :]))


def _serialise(markers: list[Any]) -> memoryview:
    array = types.visualization_msgs__msg__MarkerArray(markers)
    return typestore().serialize_cdr(array, MARKERS.type, little_endian=True)


def _doubles(data: bytearray | memoryview) -> np.ndarray:
    """A view of every place where a double can be, as bit patterns."""
    return np.frombuffer(data, "<u8", (len(data) - _HEADER_BYTES) // 8, _HEADER_BYTES)


def _pose(*values: float) -> types.geometry_msgs__msg__Pose:
    turn = types.geometry_msgs__msg__Quaternion(*values[3:])
    return types.geometry_msgs__msg__Pose(_Point(*values[:3]), turn)
