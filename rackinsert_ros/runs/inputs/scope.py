"""Which files can be a controller's inputs: the user's, but for caches and results."""

import sys
from pathlib import Path

from rackinsert_ros.control.user_code import PACKAGE, is_users
from rackinsert_ros.runs.folder.lock import LOCK
from rackinsert_ros.runs.folder.reader import REPORT, is_part_of_run

_NUMBA_CACHE_SUFFIXES = {".nbi", ".nbc"}
_OF_A_SWEEP = ("sweep.json", "sweep.csv", REPORT, LOCK)


def can_be_input(path: Path) -> bool:
    """`path` is absolute. Of RackInsert's own code, the shipped controllers count."""
    if "__pycache__" in path.parts or _NUMBA_CACHE_SUFFIXES.intersection(path.suffixes):
        return False
    if str(path) in sys.path and not path.exists():  # such as the zip of the standard library
        return False
    if not (is_users(path) or path.is_relative_to(PACKAGE / "control")):
        return False
    # Results change as the run goes on, and a controller may look at them.
    return not (is_part_of_run(path) or _is_part_of_sweep(path))


def _is_part_of_sweep(path: Path) -> bool:
    return path.name in _OF_A_SWEEP and path.with_name("sweep.json").exists()
