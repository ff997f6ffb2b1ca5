"""Runs and scores one trial in this process."""

from rackinsert_ros.control.host import load_controller
from rackinsert_ros.control.runner import run_trial
from rackinsert_ros.engine.setup import TrialSetup
from rackinsert_ros.engine.trial import Trial
from rackinsert_ros.frames import FrameLog
from rackinsert_ros.scoring.evaluator import evaluate
from rackinsert_ros.scoring.profile import load_profile
from rackinsert_ros.world.suite import load_suite


def scored(controller="scripted", suite="nominal", seed=0, **parameters):
    """The trial's result and its record. `suite` is a name, a path or a `TrialSetup`."""
    setup = suite if isinstance(suite, TrialSetup) else TrialSetup(suite=load_suite(suite))
    record = run_trial(setup, load_controller(str(controller), parameters), seed)
    return evaluate(record, load_profile("default")), record


def repeated(setup, record):
    """The record of a new trial, which is given the commands of `record`."""
    trial = Trial(setup, record.info.seed, record.info.index)
    log = FrameLog(trial.info)
    log.add(trial.frame)
    for request in record.history.requests()[1:]:
        log.add(trial.step(request))
    return log.record()
