"""The rack over ROS, where a trial may outlast its controller."""

import numpy as np
import pytest
from support.launching import assert_same_signals, check_whole

from rackinsert_ros import evaluate, load_run

pytest.importorskip("rclpy")

HASTY = """
from dataclasses import replace
from rackinsert_ros.control.oracle import Oracle

class Hasty(Oracle):
    def reset(self, task):
        super().reset(task)
        self.full_depth = task.socket_depth

    def act(self, seen):
        depth = (seen.truth.socket_mouth.inverse() @ seen.truth.plug_tip).position[2]
        command = super().act(seen)
        return replace(command, stage="SUCCESS") if depth > self.full_depth - 1e-4 else command
"""


def test_a_claim_is_held_without_the_controller_until_the_plug_latches(launch, tmp_path):
    (tmp_path / "hasty.py").write_text(HASTY)
    options = {
        "controller": f"{tmp_path}/hasty.py:Hasty",
        "suite": "contact",
        "set": "arm=panda connectors=[peg]",
        "ground_truth": True,
    }
    run = launch(**options)
    here = evaluate(**options, out=tmp_path / "here")
    run.succeeds()
    assert run.outcomes == ["inserted"]
    assert run.trials == here.trials
    stages = check_whole(run.out).record(0).history.stage
    assert np.count_nonzero(stages == "SUCCESS") > 2
    assert_same_signals(load_run(run.out).signals(0), here.signals(0))
