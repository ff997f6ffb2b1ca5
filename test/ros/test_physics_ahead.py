"""Under latency the simulator node runs its physics ahead of the command. No result changes."""

import numpy as np
import pytest
from support.launching import assert_same_signals, check_whole

from rackinsert_ros import evaluate, load_run
from rackinsert_ros.errors import RackInsertError

# Its log's entries come, go and grow across the batches of frames.
FALTERING = """
from dataclasses import replace
from rackinsert_ros.control.tactile import Tactile

class Faltering(Tactile):
    def act(self, observation):
        tick = round(observation.time / 0.02)
        if tick == 125:
            raise ValueError("my own mistake")
        log = [{"größe": -0.0}, None, {"größe": [5e-324, float("-inf")], "late": tick}][tick // 60]
        return replace(super().act(observation), log=log)
"""


def test_tactile_seats_a_plug_of_contact_as_in_process(launch, tmp_path):
    options = {"controller": "tactile", "suite": "contact", "set": "latency=0.04"}
    run = launch(**options)
    here = evaluate(**options, out=tmp_path / "here")
    run.succeeds()
    assert run.outcomes == ["inserted"]
    assert run.trials == here.trials
    assert_same_signals(load_run(run.out).signals(0), here.signals(0))


def test_a_controller_that_fails_leaves_no_trace_of_the_tick_that_ran_ahead(launch, tmp_path):
    (tmp_path / "mine.py").write_text(FALTERING, encoding="utf-8")
    options = {
        "controller": f"{tmp_path}/mine.py:Faltering",
        "suite": "contact",
        "set": "latency=0.02",
    }
    run = launch(**options)
    with pytest.raises(RackInsertError, match="my own mistake"):
        evaluate(**options, out=tmp_path / "here")
    here = load_run(tmp_path / "here")
    run.fails(1, "ended in controller_error", "my own mistake")
    assert run.trials == here.trials
    assert run.trials[0]["duration"] == 2.5
    signals = load_run(run.out).signals(0)
    assert_same_signals(signals, here.signals(0))
    expected = [[0, np.nan], [np.nan, np.nan], [5e-324, -np.inf]]
    np.testing.assert_array_equal(signals["log/größe"][[59, 60, 120]], expected)
    check_whole(run.out)
