"""Random draws that do not depend on each other, nor on their order."""

import zlib

import numpy as np
from numpy.typing import ArrayLike

from rackinsert_ros.pose import Array


class Draws:
    """Each quantity has a random stream of its own, keyed by its name, so none moves another.

    `values` keeps every draw, in SI units.
    """

    def __init__(self, seed: int) -> None:
        self._seed = seed
        self.values: dict[str, float] = {}

    def stream(self, name: str) -> np.random.Generator:
        return np.random.default_rng([zlib.crc32(name.encode()), self._seed])

    def between(self, name: str, low: float, high: float) -> float:
        self.values[name] = self.stream(name).uniform(low, high)
        return self.values[name]

    def index(self, name: str, count: int) -> int:
        self.values[name] = index = int(self.stream(name).integers(count))
        return index

    def vector(self, name: str, half_widths: ArrayLike) -> Array:
        """Three values, each within plus or minus its half-width, kept as NAME_x, _y and _z."""
        return self._keep(name, self.stream(name).uniform(-1, 1, 3) * np.asarray(half_widths))

    def gaussian_vector(self, name: str, sigma: float) -> Array:
        """Three values of this standard deviation, kept as those of `vector` are."""
        return self._keep(name, sigma * self.stream(name).standard_normal(3))

    def _keep(self, name: str, vector: Array) -> Array:
        vector = vector + 0.0  # which has no -0.0
        self.values |= {
            f"{name}_{axis}": value for axis, value in zip("xyz", vector.tolist(), strict=True)
        }
        return vector
