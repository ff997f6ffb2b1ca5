"""Seeded noise, uniform or Gaussian value by value."""

from collections.abc import Iterator, Sequence

import numpy as np

from rackinsert_ros.pose import Array

_BLOCK = 128  # ticks drawn at once: a call into the generator costs far more than a number


def draw(rng: np.random.Generator, distribution: str, shape: tuple[int, ...]) -> Array:
    """Noise of amplitude 1, or of standard deviation 1."""
    return rng.standard_normal(shape) if distribution == "gaussian" else rng.uniform(-1, 1, shape)


def noise_stream(
    rng: np.random.Generator, sizes: Array, distributions: Sequence[str]
) -> Iterator[list[float]] | None:
    """An endless series of noise vectors, or None if they would all be zero."""
    if not sizes.any():
        return None
    gaussian = np.array([each == "gaussian" for each in distributions])

    def rows() -> Iterator[list[float]]:
        shape = (_BLOCK, len(sizes))
        while True:
            unit = np.where(gaussian, draw(rng, "gaussian", shape), draw(rng, "uniform", shape))
            yield from (unit * sizes).tolist()

    return rows()
