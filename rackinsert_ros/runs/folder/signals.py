"""A stored trial as a controller's author reads it: each observation beside its answer."""

import numpy as np
from numpy.typing import NDArray

from rackinsert_ros.frames import LOG, REQUESTED, History

# A stored row holds the command that led to it, which answered the row before.
_ANSWERS = ("stage", "command", "ctrl", "compute_time")
_ANSWER_GROUPS = (f"{REQUESTED}/", f"{LOG}/")


def signals_of(history: History) -> dict[str, NDArray]:
    """Arrays by name. Row k holds observation k, and the command and log that answered it."""
    return {
        name: _one_row_up(column) if _is_answer(name) else column
        for name, column in history.columns.items()
    }


def _is_answer(name: str) -> bool:
    return name in _ANSWERS or name.startswith(_ANSWER_GROUPS)


def _one_row_up(column: NDArray) -> NDArray:
    """Nothing answered the last observation, so its row is NaN, or empty text."""
    nothing = np.full_like(column[:1], "" if column.dtype.kind == "U" else np.nan)
    return np.concatenate((column[1:], nothing))
