"""Fits the drawing's edges to the steps in brightness that all cameras see."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import least_squares

from rackinsert_ros.contract import PanelDrawing, Points, Pose
from rackinsert_ros.control.visual.views import View
from rackinsert_ros.pose import Array

_SPACING = 0.003  # m, between the points of an outline
_RANGES = (0.004, 0.003, 0.002, 0.0015)  # m to either side, in which each round looks for an edge
_STEP = 0.00025  # m, between samples across an edge
_SPAN = 4  # samples to either side, between which a step is measured
_FAINT, _CLEAR = 0.1, 0.3  # steps in log brightness: the least that is an edge, and a sure one
_MM, _TURN = 0.001, 0.02  # m and rad that move the edges about a pixel
_DAMPING = 0.2  # pixels for each such unit; it holds what the images leave open
_SHIFT_COST = 0.3  # pixels for each millimetre by which a camera disagrees with the others
_OUTLIER = 0.2  # pixels for each millimetre of a round's range, from which a miss counts for less


@dataclass(frozen=True, eq=False)
class Edges:
    """Points on outlines, as x, y on the panel, with unit normals towards the brighter side."""

    points: Array
    normals: Array

    @classmethod
    def of_ports(cls, panel: PanelDrawing) -> "Edges":
        """A housing is brighter than both its opening and the plate."""
        inner, outer = cls.along(panel.opening), cls.along(panel.housing)
        points = np.vstack((inner.points, outer.points))
        normals = np.vstack((inner.normals, -outer.normals))
        centres = list(panel.ports.values())
        return cls(
            np.vstack([points + each for each in centres]), np.tile(normals, (len(centres), 1))
        )

    @classmethod
    def along(cls, outline: Points) -> "Edges":
        """Evenly along an anticlockwise outline, with normals that point out of it."""
        corners = np.array(outline)
        sides = np.roll(corners, -1, axis=0) - corners
        lengths = np.linalg.norm(sides, axis=1)
        ends, count = np.cumsum(lengths), max(8, round(lengths.sum() / _SPACING))
        distances = (np.arange(count) + 0.5) * ends[-1] / count
        side = np.searchsorted(ends, distances)
        directions = sides[side] / lengths[side, np.newaxis]
        past_corner = distances - (ends - lengths)[side]
        points = corners[side] + directions * past_corner[:, np.newaxis]
        return cls(points, directions[:, ::-1] * (1, -1))

    def steps(self, view: View, mouth: Pose, reach: float) -> tuple[Array, Array]:
        """Offsets along the normals, up to `reach`, and each point's rise in brightness at each."""
        count = round(reach / _STEP) + _SPAN
        offsets: Array = np.arange(-count, count + 1, dtype=float) * _STEP
        lines = self.points[:, np.newaxis] + self.normals[:, np.newaxis] * offsets[:, np.newaxis]
        levels = view.sample(mouth, lines)
        rises = levels[:, 2 * _SPAN :] - levels[:, : -2 * _SPAN]
        return offsets[_SPAN:-_SPAN], np.nan_to_num(rises)


@dataclass(frozen=True, eq=False)
class Fit:
    """Where the panel is. No calibration is exact, so each camera sees it a little elsewhere."""

    views: list[View]
    mouth: Pose
    """Of the named port, in `world`."""
    shifts: Array
    """For each view, x and y along the panel, by which it sees it off. Their mean is zero."""

    def as_seen(self) -> list[tuple[View, Pose]]:
        """Each view, with where that sees the mouth."""
        poses = [self.mouth @ Pose((x, y, 0)) for x, y in self.shifts.tolist()]
        return list(zip(self.views, poses, strict=True))

    def support(self, edges: Edges, either_way: bool = False) -> float:
        """The share of the edges that the images show. `either_way` ignores which side is dark."""
        shares = []
        for view, mouth in self.as_seen():
            rises = edges.steps(view, mouth, _RANGES[-1] / 2)[1]
            shares.append(_clarity((np.abs(rises) if either_way else rises).max(axis=1)))
        return float(np.mean(shares))


def fit_edges(views: list[View], edges: Edges, mouth: Pose) -> Fit:
    """`mouth` is a first guess at the named port's, which must be within a few millimetres."""
    fit = Fit(views, mouth, np.zeros((len(views), 2)))
    for reach in _RANGES:
        fit = _improved(fit, edges, reach)
    return fit


def _improved(fit: Fit, edges: Edges, reach: float) -> Fit:
    matches = [_match(view, edges, mouth, reach) for view, mouth in fit.as_seen()]

    def changed(change: Array) -> Fit:
        move = Pose.from_rotation_vector(change[:3] * _MM, change[3:6] * _TURN)
        shifts = fit.shifts + change[6:].reshape(-1, 2) * _MM
        return Fit(fit.views, fit.mouth @ move, shifts - shifts.mean(axis=0))

    def misses(change: Array) -> Array:
        """In pixels, across each edge."""
        guess = changed(change)
        parts = [_DAMPING * change, _SHIFT_COST * guess.shifts.ravel() / _MM]
        for (view, mouth), (pixels, across) in zip(guess.as_seen(), matches, strict=True):
            expected = view.project(mouth, edges.points[np.newaxis])[0]
            parts.append(((expected - pixels) * across).sum(axis=1))
        return np.concatenate(parts)

    # The loss makes little of the edges of plugs and cables that were taken for the ports'.
    scale, unchanged = _OUTLIER * reach / _MM, np.zeros(6 + fit.shifts.size)
    return changed(least_squares(misses, unchanged, loss="cauchy", f_scale=scale, ftol=1e-2).x)


def _clarity(rises: Array) -> Array:
    """From 0 for no edge to 1 for a sure one."""
    return np.clip((rises - _FAINT) / (_CLEAR - _FAINT), 0, 1)


def _match(view: View, edges: Edges, mouth: Pose, reach: float) -> tuple[Array, Array]:
    """For each point, the pixel of the strongest edge near it, and that edge's normal in the image.

    The normal's length is 1 for a clear edge, and 0 where there is none.
    """
    offsets, rises = edges.steps(view, mouth, reach)
    strongest = rises.max(axis=1)
    peaks = np.maximum(rises - 0.7 * strongest[:, np.newaxis], 1e-9)
    is_near_peak = np.abs(offsets - offsets[rises.argmax(axis=1), np.newaxis]) <= _SPAN * _STEP
    offset = np.average(np.broadcast_to(offsets, peaks.shape), 1, peaks * is_near_peak)
    found = edges.points + edges.normals * offset[:, np.newaxis]
    further_along = found + _STEP * edges.normals[:, ::-1] * (1, -1)
    pixels, further = view.project(mouth, np.stack((found, further_along)))
    across = (further - pixels)[:, ::-1] * (1, -1)
    return pixels, across * (_clarity(strongest) / np.linalg.norm(across, axis=1))[:, np.newaxis]
