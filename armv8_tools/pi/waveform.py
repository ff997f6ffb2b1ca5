"""Measures and draws a pin's waveform from the times, in instructions, of its edges.

A pin starts low, so even edges rise and odd ones fall. `rate` is in instructions a second.
"""

from bisect import bisect_right
from collections import Counter

_COLUMNS = 68
_MARGIN = 8


def measure(edges: list[int]) -> tuple[float, float] | None:
    """Return the mean period in instructions, and the share of it spent high.

    They are taken from the first rising edge to the last. Return None if there is only one.
    """
    rises, falls = edges[::2], edges[1::2]
    cycles = len(rises) - 1
    if cycles < 1:
        return None
    high = sum(falls[:cycles]) - sum(rises[:cycles])
    span = rises[-1] - rises[0]
    return span / cycles, high / span


def describe(pin: int, edges: list[int], end: int, rate: float) -> str:
    """Return a picture of the waveform from time 0 to `end`, with its timing under it."""
    top, bottom = _draw(edges, end)
    lines = [
        " " * _MARGIN + top.rstrip(),
        f"GPIO{pin}".ljust(_MARGIN) + bottom.rstrip(),
        " " * _MARGIN + "0" + _duration(end / rate).rjust(_COLUMNS - 1),
    ]
    timing = measure(edges)
    if timing:
        period, duty = timing
        lines += [
            f"Period      {_duration(period / rate)} ({rate / period:,.3f} Hz), "
            f"{period:,.0f} instructions",
            f"Duty cycle  {duty:.1%}",
        ]
    else:
        lines.append(f"No period: that takes 3 edges, and GPIO{pin} had {len(edges)}.")
    return "\n".join(lines)


def _draw(edges: list[int], end: int) -> tuple[str, str]:
    """Return two rows of characters; `#` marks a column with more than one edge."""
    columns = [1 + time * (_COLUMNS - 2) // end for time in edges]
    counts = Counter(columns)
    top = bottom = ""
    for column in range(_COLUMNS):
        if column in counts:
            top, bottom = top + " ", bottom + ("|" if counts[column] == 1 else "#")
        elif bisect_right(columns, column) % 2:
            top, bottom = top + "_", bottom + " "
        else:
            top, bottom = top + " ", bottom + "_"
    return top, bottom


def _duration(seconds: float) -> str:
    for unit, scale in ("s", 1), ("ms", 1e3), ("us", 1e6):
        if seconds * scale >= 1:
            return f"{seconds * scale:,.3f} {unit}"
    return f"{seconds * 1e9:.3f} ns"
