"""The states of a stored run's successes, for a student to copy."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rackinsert_ros.errors import InputError
from rackinsert_ros.gym import demonstration, stored_ticks
from rackinsert_ros.runs.folder.reader import Run


class Shown(NamedTuple):
    """One trial."""

    states: NDArray[np.float32]  # of `RackInsert-v1`, with a row for each step
    step_time: float  # s
    lateral_error: float  # m, at the end


def demonstrated(run: Run, step_time: float) -> list[Shown]:
    """The readable trials of a run that inserted, in steps of about `step_time` seconds.

    Raises:
        InputError: there are none, or they are whole jobs.
    """
    if run.settings.setup.suite.job is not None:
        raise InputError(
            f"{run.path} is of whole jobs, and rackinsert train learns one insertion; "
            "give a run of a suite such as contact"
        )
    shown = []
    for trial in run.trials:
        if trial["outcome"] != "inserted" or trial["index"] in run.corrupt:
            continue
        record = run.in_scene(trial["index"]).record
        task = record.info.task
        repeat = max(round(step_time / task.control_period), 1)
        steps = demonstration(task, stored_ticks(record), action_repeat=repeat, cameras=())
        states = np.array([state for state, _ in steps])
        shown.append(Shown(states, repeat * task.control_period, trial["lateral_error"]))
    if not shown:
        raise InputError(f"no trial of {run.path} inserted the plug, so it demonstrates nothing")
    return shown
