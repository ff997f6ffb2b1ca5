"""A seed of a released suite is the same trial for ever. Never write `draws_v1.json` again."""

import json

import numpy as np
import pytest
from support.processes import CHECKOUT

from rackinsert_ros.engine.setup import TrialSetup
from rackinsert_ros.engine.trial import Trial
from rackinsert_ros.world.suite import load_suite

PINNED = json.loads((CHECKOUT / "test/data/draws_v1.json").read_bytes())


@pytest.mark.parametrize("pinned", PINNED, ids=lambda each: f"{each['suite']}-{each['seed']}")
def test_a_seed_draws_what_it_drew_in_release_1(pinned):
    trial = Trial(TrialSetup(suite=load_suite(pinned["suite"])), pinned["seed"])
    info, seen = trial.info, trial.frame.observation
    assert (info.task.connector, info.port) == (pinned["connector"], pinned["port"])
    assert info.draws == pytest.approx(pinned["draws"], abs=1e-12)
    mouths = {name: port.mouth.position for name, port in info.other_ports.items()}
    mouths[info.port] = trial.frame.target.mouth.position
    assert mouths.keys() == pinned["mouths"].keys()
    for name, position in mouths.items():
        np.testing.assert_allclose(position, pinned["mouths"][name], atol=1e-9)
    # The first reading holds the start pose, and the first draws of the noise.
    np.testing.assert_allclose(seen.joint_positions, pinned["joint_positions"], atol=1e-9)
    np.testing.assert_allclose(seen.wrench, pinned["wrench"], atol=1e-6)
