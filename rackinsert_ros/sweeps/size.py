"""The limit on a sweep's runs. It is checked first, as looking at each value takes time."""

import itertools
from collections.abc import Iterable, Sized
from typing import Any

from rackinsert_ros.errors import InputError

MAX_RUNS = 1000


def check_size(axes: Iterable[Sized]) -> None:
    """Raises `InputError` if a grid of these controllers and values has too many runs."""
    count = 1
    for axis in axes:
        count *= len(axis)
        if count > MAX_RUNS:
            raise _too_many(f"that is at least {count:,} runs")


def limited_list(items: Iterable[Any], name: str) -> list[Any]:
    """The items, which may be endless. Raises `InputError`, with their `name`, for too many."""
    listed = list(itertools.islice(items, MAX_RUNS + 1))
    if len(listed) > MAX_RUNS:
        raise _too_many(f"there are too many {name}")
    return listed


def _too_many(cause: str) -> InputError:
    return InputError(f"{cause}, and a sweep has at most {MAX_RUNS:,} runs; vary less")
