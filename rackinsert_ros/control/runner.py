"""Runs a trial to its end with a controller."""

from collections.abc import Iterator

from rackinsert_ros.control.host import ControllerFactory, HostedController
from rackinsert_ros.engine.commands.checks import ControllerError
from rackinsert_ros.engine.setup import TrialSetup
from rackinsert_ros.engine.trial import Trial
from rackinsert_ros.frames import Frame, FrameLog, TrialRecord


def drive(trial: Trial, factory: ControllerFactory) -> Iterator[Frame]:
    """Every frame of the trial, from the first."""
    yield trial.frame
    try:
        controller = HostedController(factory, trial.info.task, trial.info.seed)
        while not trial.frame.ending:
            held = trial.held_command
            yield trial.step(held) if held else trial.step(*controller.act(trial.observe()))
    except ControllerError as error:
        yield trial.end("controller_error", str(error))


def run_trial(
    setup: TrialSetup, factory: ControllerFactory, seed: int, index: int = 0
) -> TrialRecord:
    trial = Trial(setup, seed, index)
    log = FrameLog(trial.info)
    for frame in drive(trial, factory):
        log.add(frame)
    return log.record()
