import numpy as np

from rackinsert_ros import Command
from rackinsert_ros.engine.setup import TrialSetup
from rackinsert_ros.engine.trial import Trial
from rackinsert_ros.runs.workers.journal import Journal

STAGE = "S" * 32  # the longest


def test_a_long_trial_is_rebuilt_exactly_and_so_is_a_short_one_after_it(tmp_path):
    with (tmp_path / "journal").open("w+b") as file:
        supervisors, workers = Journal(file.fileno()), Journal(file.fileno())
        for ticks in (700, 3):
            trial = Trial(TrialSetup(), seed=0)
            home = trial.frame.command
            workers.begin_trial()
            for tick in range(ticks):
                workers.add(trial.step(Command(home + 0.01 * np.sin(tick / 20), stage=STAGE), tick))
            history = supervisors.rebuild(TrialSetup(), 0, 0, "it hung").history
            assert history.compute_time[1:].tolist() == list(range(ticks))
            assert history.stage[1:].tolist() == [STAGE] * ticks
            assert np.array_equal(history.qpos[-1], trial.frame.qpos)
