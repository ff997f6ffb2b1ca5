"""Several simulated trials that tick together."""

from collections.abc import Sequence

from rackinsert_ros.contract import Command
from rackinsert_ros.engine.setup import TrialSetup
from rackinsert_ros.engine.ticker import Ticker
from rackinsert_ros.engine.trial import Trial
from rackinsert_ros.errors import InputError


class Batch:
    """Each of its `trials` goes exactly as it would alone, and ends by itself.

    Args:
        setup: of every trial.
        seeds: one for each.
        threads: on how many the ticks run.

    Raises:
        InputError: the setup is for hardware, or its files cannot serve.
    """

    def __init__(self, setup: TrialSetup, seeds: Sequence[int], threads: int = 1) -> None:
        if setup.hardware:
            raise InputError("there is one robot, so trials on hardware cannot run as a batch")
        self._ticker = Ticker(len(seeds), threads)
        self.trials = [
            Trial(setup, seed, index, place=(self._ticker, index))
            for index, seed in enumerate(seeds)
        ]

    def step(self, commands: Sequence[Command | None]) -> None:
        """Run one control period, with a command for each trial. One that has ended needs none."""
        for trial, command in zip(self.trials, commands, strict=True):
            if not trial.ending:
                trial.send(command)  # type: ignore[arg-type]  # None is the controller's error
        running = [trial for trial in self.trials if not trial.ending]
        errors = self._ticker.tick()
        for trial in running:
            trial.collect(errors)
