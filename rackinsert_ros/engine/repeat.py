"""Simulates a stored trial again, from its seed and its commands."""

from rackinsert_ros.engine.setup import TrialSetup
from rackinsert_ros.engine.trial import Trial
from rackinsert_ros.errors import InputError
from rackinsert_ros.frames import FrameLog, TrialRecord
from rackinsert_ros.world.cells import stored_scene


def simulate_again(setup: TrialSetup, record: TrialRecord) -> FrameLog:
    """The frames that a stored trial's seed and commands give here and now."""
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
    return log
