"""A plug's cross-section: a convex polygon, in metres."""

import functools
import math
from typing import Annotated, Self

import numpy as np
from pydantic import Field, model_validator

from rackinsert_ros.config import Config
from rackinsert_ros.pose import Array
from rackinsert_ros.world.parts.settings import metres_up_to

MIN_WIDTH, MAX_WIDTH = 0.001, 0.06
ROUND_SIDES = 12  # of a round port. Its plug has three times as many, and so fits at any roll.
Width = Annotated[float, Field(ge=MIN_WIDTH), metres_up_to(MAX_WIDTH)]


class Outline(Config):
    """Exactly one of the three. x is the long side."""

    rectangle: tuple[Width, Width] | None = None
    circle: Width | None = None  # the diameter
    polygon: (
        Annotated[tuple[tuple[float, float], ...], Field(min_length=3, max_length=32)] | None
    ) = None

    @model_validator(mode="after")
    def _one_convex_shape(self) -> Self:
        if sum(shape is not None for shape in (self.rectangle, self.circle, self.polygon)) != 1:
            raise ValueError("give exactly one of rectangle, circle and polygon")
        if self.polygon is not None:
            size = np.ptp(self.polygon, axis=0)
            if not MIN_WIDTH <= size.min() <= size.max() <= MAX_WIDTH:
                raise ValueError(
                    f"the polygon is {size[0]:g} x {size[1]:g} m; "
                    f"give metres, from {MIN_WIDTH} to {MAX_WIDTH} across"
                )
            turns = _turns(self.corners())
            if len(turns) < 3 or turns.min() <= 0 or not math.isclose(turns.sum(), 2 * math.pi):
                raise ValueError("the polygon must be convex, with its corners in order round it")
        return self

    def corners(self) -> Array:
        """Anticlockwise, about the centre of their bounding box, in shape (n, 2)."""
        if self.rectangle:
            return np.multiply(((1, -1), (1, 1), (-1, 1), (-1, -1)), self.rectangle) / 2
        if self.circle:
            return _regular(3 * ROUND_SIDES, self.circle / 2)
        points = np.array(self.polygon)
        points -= (points.min(axis=0) + points.max(axis=0)) / 2
        points = points[np.abs(points - np.roll(points, 1, axis=0)).max(axis=1) > 1e-9]
        points = points[np.abs(_turns(points)) > 1e-6]  # a point on a straight side is no corner
        return points if _turns(points).sum() > 0 else points[::-1]

    def port_corners(self) -> Array:
        """The smallest opening that the plug fits."""
        if self.circle:
            return _regular(ROUND_SIDES, self.circle / 2 / math.cos(math.pi / ROUND_SIDES))
        return self.corners()

    def symmetry(self) -> int:
        """In how many rolls the plug fits, or 0 for any."""
        return _symmetry(self)


@functools.lru_cache(maxsize=64)
def _symmetry(outline: Outline) -> int:
    if outline.circle:
        return 0
    corners = outline.corners() @ (1, 1j)
    corners -= corners.mean()
    fits = (
        np.allclose(np.roll(corners, -shift), corners * corners[shift] / corners[0], atol=1e-5)
        and math.isclose(abs(corners[shift]), abs(corners[0]), abs_tol=1e-5)
        for shift in range(len(corners))
    )
    return sum(fits)


def outward_normals(corners: Array) -> Array:
    """Of each side, which goes from its corner to the next."""
    sides = np.roll(corners, -1, axis=0) - corners
    return sides[:, ::-1] * (1, -1) / np.linalg.norm(sides, axis=1, keepdims=True)


def widened(corners: Array, distances: Array) -> Array:
    """The corners once each side has moved outwards by its distance."""
    normals = outward_normals(corners)
    levels = (normals * corners).sum(axis=1) + distances
    both_normals = np.stack((np.roll(normals, 1, axis=0), normals), axis=1)
    both_levels = np.stack((np.roll(levels, 1), levels), axis=1)
    return np.linalg.solve(both_normals, both_levels[..., np.newaxis])[..., 0]


def _turns(corners: Array) -> Array:
    """The angle by which the outline turns left at each corner."""
    sides = (np.roll(corners, -1, axis=0) - corners) @ (1, 1j)
    return np.angle(sides * np.roll(sides, 1).conjugate())


def _regular(count: int, radius: float) -> Array:
    angles = 2 * np.pi * (np.arange(count) + 0.5) / count
    return radius * np.column_stack((np.cos(angles), np.sin(angles)))
