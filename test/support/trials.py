"""Runs and scores one trial in this process."""

from rackinsert_ros.control.host import load_controller
from rackinsert_ros.control.runner import run_trial
from rackinsert_ros.engine.setup import TrialSetup
from rackinsert_ros.scoring.evaluator import evaluate
from rackinsert_ros.scoring.profile import load_profile
from rackinsert_ros.world.suite import load_suite


def scored(controller="scripted", suite="nominal", seed=0, **parameters):
    """The trial's result and its record. `suite` is a name, a path or a `TrialSetup`."""
    setup = suite if isinstance(suite, TrialSetup) else TrialSetup(suite=load_suite(suite))
    record = run_trial(setup, load_controller(str(controller), parameters), seed)
    return evaluate(record, load_profile("default")), record
