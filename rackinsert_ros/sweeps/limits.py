"""Finds where a success rate falls below 90%, along a key whose values are numbers."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

from rackinsert_ros.sweeps.keys import label

REQUIRED_RATE = 0.9


@dataclass(frozen=True)
class Sample:
    """The success rate at one value, with its 95% interval."""

    value: Any
    rate: float
    low: float
    high: float


@dataclass(frozen=True)
class Limit:
    """Where a curve crosses the required rate, by a straight line between two tested values.

    `earliest` and `latest` are where the intervals' lower and upper ends cross it. Each is None
    if that is not among the tested values.
    """

    side: Literal["above", "below"]  # of `value`, on which the rate is too low
    value: float
    earliest: float | None
    latest: float | None


def is_number(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def find_limits(samples: Sequence[Sample]) -> list[Limit]:
    """The first crossing on each side of a value at which the rate holds.

    That is the smallest value if the rate holds there, or else the largest, or else the best.
    """
    samples = sorted(samples, key=lambda sample: sample.value)
    best = max(range(len(samples)), key=lambda place: samples[place].rate)
    holding = (place for place in (0, -1, best) if samples[place].rate >= REQUIRED_RATE)
    start = next(holding, None)
    if start is None:
        return []
    sides: dict[Literal["above", "below"], list[Sample]] = {
        "below": samples[start::-1],
        "above": samples[start:],
    }
    limits = []
    for side, onward in sides.items():
        value, earliest, latest = (_crossing(onward, name) for name in ("rate", "low", "high"))
        if value is not None:
            limits.append(Limit(side, value, earliest, latest))
    return limits


def verdict(samples: Sequence[Sample]) -> str:
    """What one sample or more say of the required rate, in words."""
    rate = f"{REQUIRED_RATE:.0%}"
    failing = [sample for sample in samples if sample.rate < REQUIRED_RATE]
    if not failing:
        return f"at least {rate} at every value"
    if len(failing) == len(samples):
        return f"under {rate} at every value"
    if not all(is_number(sample.value) for sample in samples):
        return f"under {rate} at {', '.join(label(sample.value) for sample in failing)}"
    return f"under {rate} " + ", and ".join(map(_in_words, find_limits(samples)))


def _in_words(limit: Limit) -> str:
    text = f"{limit.side} {_rounded(limit.value)}"
    if limit.earliest == limit.latest == limit.value:  # the suite draws nothing
        return text
    low, high = limit.earliest, limit.latest
    if limit.side == "below":
        low, high = high, low
    if low is not None and high is not None:
        return f"{text} ({_rounded(low)} to {_rounded(high)})"
    if low is not None:
        return f"{text} (at least {_rounded(low)})"
    if high is not None:
        return f"{text} (at most {_rounded(high)})"
    return f"{text} (too few trials to bound it)"


def _rounded(value: float) -> str:
    """To three digits, as 1500 and not 1.5e+03."""
    return label(float(f"{value:.3g}"))


def _crossing(samples: Sequence[Sample], measure: str) -> float | None:
    points = [(sample.value, getattr(sample, measure)) for sample in samples]
    if points[0][1] < REQUIRED_RATE:
        return None
    for (value, rate), (next_value, next_rate) in itertools.pairwise(points):
        if next_rate < REQUIRED_RATE:
            return value + (next_value - value) * (rate - REQUIRED_RATE) / (rate - next_rate)
    return None
