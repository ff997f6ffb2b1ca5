"""What an added sensor reads, in the environment, in a controller and in a demonstration."""

from typing import ClassVar

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from support.episodes import episode

from rackinsert_ros.control.runner import run_trial
from rackinsert_ros.engine.sensors import SENSORS
from rackinsert_ros.engine.sensors.sensor import Sensor
from rackinsert_ros.errors import InputError
from rackinsert_ros.gym import as_controller, demonstration, stored_ticks
from rackinsert_ros.runs.settings import RunOptions
from rackinsert_ros.scoring.evaluator import evaluate

ID = "RackInsert-v1"
BRIEF = {"time_limit": 0.1}


class Clock(Sensor):
    fields: ClassVar = {"clock": 2, "time": 1}

    @staticmethod
    def applies(setup):
        return True

    def read(self):
        return (self.simulation.data.time, 7), (0,)


@pytest.fixture(autouse=True)
def clock():
    SENSORS.append(Clock)
    yield
    SENSORS.remove(Clock)


def by_the_clock(observation):
    return np.full(18, 10 * observation["clock"][0])


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("kind", ["scaled", "si"])
def test_a_named_reading_is_observed_unscaled(kind):
    env = gymnasium.make(ID, observation=kind, readings=["clock"])
    check_env(env.unwrapped, skip_render_check=True)
    env.reset(seed=0)
    assert env.step(np.zeros(18))[0]["clock"] == pytest.approx((0.02, 7))


def test_a_sensor_changes_nothing_for_a_policy_that_does_not_name_it():
    assert gymnasium.make(ID).reset(seed=0)[0].shape == (37,)


def test_a_controller_and_a_demonstration_get_what_the_environment_shows():
    steps = episode(gymnasium.make(ID, set=BRIEF, readings=["clock"]), by_the_clock)
    settings = RunOptions(suite="contact", set=BRIEF).resolve()
    record = run_trial(settings.setup, lambda: as_controller(by_the_clock, readings=["clock"]), 0)
    assert evaluate(record, settings.profile) == steps[-1][4]["score"]
    shown = list(demonstration(record.info.task, stored_ticks(record), readings=["clock"]))
    assert shown[1][0]["clock"].tolist() == steps[0][0]["clock"].tolist()


def test_a_wrong_name_and_one_that_would_hide_a_key_are_refused():
    with pytest.raises(InputError, match="did you mean 'clock'"):
        gymnasium.make(ID, readings=["clok"])
    with pytest.raises(InputError, match="'time' is a key of the observation"):
        gymnasium.make(ID, observation="si", readings=["time"])
