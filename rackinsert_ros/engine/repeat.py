"""Simulates a stored trial again, from its seed and its commands."""

import numpy as np

from rackinsert_ros.engine.setup import TrialSetup
from rackinsert_ros.engine.trial import Trial
from rackinsert_ros.errors import InputError
from rackinsert_ros.frames import FrameLog, History, TrialRecord
from rackinsert_ros.pose import Array
from rackinsert_ros.world.cells import stored_scene

SAME_TRIAL = 5e-4  # m of drift, about a port's clearance, beyond which it is another trial


def simulate_again(setup: TrialSetup, record: TrialRecord) -> FrameLog:
    """The frames that a stored trial's seed and commands give here and now.

    Raises:
        InputError: it ran on hardware, or it now goes another way than the stored one.
    """
    if setup.hardware:
        raise InputError(
            f"trial {record.info.index} ran on hardware, so it cannot be simulated again; "
            "replay its trace, if it was recorded"
        )
    scene = stored_scene(setup.suite, record.info)
    trial = Trial(setup, record.info.seed, record.info.index, scene=scene)
    log = FrameLog(trial.info)
    log.add(trial.frame)
    history = record.history
    for row, request in enumerate(history.requests()[1:], start=1):
        if trial.frame.ending:
            break
        if request:
            log.add(trial.step(request))
        else:
            log.add(trial.repeat(history.ctrl[row], str(history.stage[row])))
    if not trial.frame.ending:
        log.add(trial.end(record.ending.reason, record.ending.message))
    part, gap = largest_drift(log.record().history, history)
    if gap > SAME_TRIAL:
        raise InputError(
            f"simulated again, the {part} of trial {record.info.index} is up to {1e3 * gap:.2f} mm "
            "from where it was; use the library versions and the kind of machine that made the "
            "run, or run its controller again here with --record all"
        )
    return log


def largest_drift(again: History, stored: History) -> tuple[str, float]:
    """Which of "plug" and "port" is furthest from where it was at any tick, and how far, in m."""
    rows = min(len(again.time), len(stored.time))

    def gap(now: Array, then: Array) -> float:
        return float(np.linalg.norm(now[:rows, :3] - then[:rows, :3], axis=1).max())

    plug = gap(again.tip, stored.tip)
    port = max(gap(again.mouth, stored.mouth), gap(again.bottom, stored.bottom))
    if port > plug:
        return "port", port
    return "plug", plug
