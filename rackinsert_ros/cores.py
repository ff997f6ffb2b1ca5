"""Counts the cores that work may be shared out among."""

import os


def usable_cores() -> int:
    """How many this process may run on, which `taskset` or a container can make fewer than all."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1
