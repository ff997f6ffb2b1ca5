"""The keywords of `as_controller` that describe a trial are applied, or refused."""

import gymnasium
import numpy as np
import pytest

from rackinsert_ros import evaluate, sweep
from rackinsert_ros.errors import InputError, RackInsertError
from rackinsert_ros.gym import as_controller

BRIEF = {"time_limit": 0.2}
KEYWORDS = {"suite": "contact", "set": BRIEF, "latency": 0.04, "impedance": "fixed"}


def push(_):
    return np.array([0, 0, 1, 0, 0, 0], np.float32)


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_evaluate_runs_the_episode_that_the_keywords_describe():
    env = gymnasium.make("RackInsert-v1", **KEYWORDS)
    observation, info = env.reset(seed=0)
    while "score" not in info:
        observation, _, _, _, info = env.step(push(observation))
    run = evaluate(as_controller(push, **KEYWORDS))
    assert run.settings.suite == "contact"
    assert run.setup.latency == 0.04
    assert run.trials == [info["score"]]


def test_flags_may_add_to_the_keywords_and_say_the_same_in_other_words(tmp_path):
    (tmp_path / "mine.yaml").write_text("extends: contact\n")
    controller = as_controller(push, **KEYWORDS | {"suite": tmp_path / "mine.yaml"})
    run = evaluate(controller, suite="contact", set="connectors=[sc]", latency="0.04")
    assert run.setup.suite.time_limit == 0.2
    assert run.trials[0]["connector"] == "sc"


@pytest.mark.parametrize("flag", [{"suite": "frontier"}, {"set": "time_limit=1"}, {"latency": 0}])
def test_a_flag_that_contradicts_a_keyword_is_refused(tmp_path, flag):
    with pytest.raises(InputError, match=f"as_controller has {next(iter(flag))}=.* contradicts"):
        evaluate(as_controller(push, **KEYWORDS), **flag)
    assert not any(tmp_path.iterdir())


def test_a_sweep_takes_the_keywords_and_what_it_varies_wins():
    result = sweep(as_controller(push, **KEYWORDS), {"time_limit": [0.1]}, trials=1)
    (run,) = result.runs
    assert run.settings.suite == "contact"
    assert run.setup.latency == 0.04
    assert run.trials[0]["duration"] == pytest.approx(0.1)


def test_a_sweep_refuses_policies_that_ask_for_different_trials():
    policies = {"late": as_controller(push, latency=0.04), "prompt": as_controller(push)}
    with pytest.raises(InputError, match="differ in as_controller's latency"):
        sweep(policies, {"time_limit": [0.1]}, trials=1)


def test_a_controller_that_is_made_in_a_worker_runs_only_in_the_trials_of_its_keywords():
    def make():
        return as_controller(push, **KEYWORDS)

    flags = {"suite": "contact", "set": BRIEF}
    assert evaluate(make, latency=0.04, **flags).trials[0]["ending"] == "time_limit"
    with pytest.raises(RackInsertError, match="the run's latency differs"):
        evaluate(make, **flags)
    with pytest.raises(RackInsertError, match=r"cannot apply .* give it to the run"):
        evaluate(make, sealed=True, **flags)
