"""Seeded noise, uniform or Gaussian value by value."""

from collections.abc import Iterator, Sequence

import numpy as np

from rackinsert_ros.pose import Array

_BLOCK = 128  # ticks drawn at once: a call into the generator costs far more than a number


def draw(rng: np.random.Generator, distribution: str, shape: tuple[int, ...]) -> Array:
    """Noise of amplitude 1, or of standard deviation 1."""
    return rng.standard_normal(shape) if distribution == "gaussian" else rng.uniform(-1, 1, shape)


def noise_blocks(
    rng: np.random.Generator, sizes: Array, distributions: Sequence[str]
) -> Iterator[Array]:
    """An endless series of new arrays, each with a row of noise for many ticks.

    Args:
        rng: what it is drawn from.
        sizes: of each column: the amplitude, or the standard deviation.
        distributions: of each column: `uniform` or `gaussian`.
    """
    is_gaussian = np.array([each == "gaussian" for each in distributions])
    shape = (_BLOCK, len(sizes))
    while True:
        unit = np.where(is_gaussian, draw(rng, "gaussian", shape), draw(rng, "uniform", shape))
        yield unit * sizes


def noise_stream(
    rng: np.random.Generator, sizes: Array, distributions: Sequence[str]
) -> Iterator[list[float]] | None:
    """The rows of `noise_blocks`, or None if they would all be zero."""
    if not sizes.any():
        return None
    return (row for block in noise_blocks(rng, sizes, distributions) for row in block.tolist())
