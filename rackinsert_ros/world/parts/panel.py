"""Where the ports are on the panel. Its frame has z into the ports, and x along their rows."""

import itertools
from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike

from rackinsert_ros.contract import PanelDrawing
from rackinsert_ros.pose import Pose
from rackinsert_ros.world.parts.connector import Connector
from rackinsert_ros.world.parts.shapes import PortShape

ROWS, COLUMNS = "AB", 4
PORT_NAMES = tuple(f"{row}{column + 1}" for row in ROWS for column in range(COLUMNS))
_ROOM_BESIDE, _ROOM_ABOVE = 0.010, 0.020  # m between plug bodies; the fingers need the second


class Panel:
    """Two rows of four ports of one connector: A1 to A4 at negative y, and B1 to B4."""

    PLATE_SETBACK = 0.001  # m behind the mouths

    def __init__(self, connector: Connector, port: PortShape) -> None:
        self._port = port
        width, height = connector.body_size
        self._pitch_x = max(port.size[0], width + _ROOM_BESIDE)
        self._pitch_y = max(port.size[1], height + _ROOM_ABOVE)
        self._columns = [(index - (COLUMNS - 1) / 2) * self._pitch_x for index in range(COLUMNS)]
        self._rows = [-self._pitch_y / 2, self._pitch_y / 2]
        centres = [(x, y) for y in self._rows for x in self._columns]
        self.ports = dict(zip(PORT_NAMES, centres, strict=True))
        self.half_size = COLUMNS / 2 * self._pitch_x + 0.085, self._pitch_y + 0.015
        self.case_depth = max(connector.depth + 0.025, 0.07)

    def drawing(self, target: str) -> PanelDrawing:
        """With the port `target` at its origin."""
        origin = np.array(self.ports[target])
        centres = _points(list(self.ports.values()) - origin)
        plate = np.multiply(((1, -1), (1, 1), (-1, 1), (-1, -1)), self.half_size)
        return PanelDrawing(
            ports=dict(zip(self.ports, centres, strict=True)),
            opening=_points(self._port.opening),
            housing=_points(self._port.housing),
            plate=_points(plate - origin),
        )

    def plate_strips(self, cutout: tuple[float, ...]) -> Iterator[tuple[float, ...]]:
        """Rectangles, each as x from, x to, y from and y to, that leave a cutout at each port."""
        half_x, half_y = self.half_size
        xs = [-half_x, *(x + edge for x in self._columns for edge in cutout[:2]), half_x]
        ys = [-half_y, *(y + edge for y in self._rows for edge in cutout[2:]), half_y]
        for index, (low, high) in enumerate(itertools.pairwise(ys)):
            has_ports = index % 2
            spans = zip(xs[::2], xs[1::2], strict=True) if has_ports else [(-half_x, half_x)]
            for left, right in spans:
                yield left, right, low, high

    def pivot(self, pose: Pose, side: int) -> list[float]:
        """Where the stand holds the panel at `pose`, on the side -1 or 1, in `world`."""
        point = Pose((side * (self.half_size[0] - 0.008), 0, self.case_depth / 2))
        return (pose @ point).position.tolist()


def _points(points: ArrayLike) -> tuple[tuple[float, ...], ...]:
    return tuple(map(tuple, (np.round(np.asarray(points), 9) + 0.0).tolist()))
