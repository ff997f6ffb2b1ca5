import copy
import pickle
import runpy
import sys

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env, data_equivalence
from support.processes import CHECKOUT, run
from support.robots import seven_joint_suite

from rackinsert_ros import Command, Pose
from rackinsert_ros.control.runner import run_trial
from rackinsert_ros.errors import InputError
from rackinsert_ros.runs.settings import RunOptions
from rackinsert_ros.scoring.evaluator import evaluate

ID = "rackinsert_ros.gym:RackInsert-v0"
EXAMPLE = CHECKOUT / "examples/gym/servo.py"
GANTRY = CHECKOUT / "examples/gantry/suite.yaml"
STILL = np.zeros(6, np.float32)
servo = runpy.run_path(str(EXAMPLE))["policy"]


@pytest.fixture
def brief(tmp_path):
    path = tmp_path / "brief.yaml"
    path.write_text("extends: uncertain\ntime_limit: 0.1\n")
    return path


def episode(env, policy, seed=0):
    """The return of each `step`."""
    steps = [env.step(policy(env.reset(seed=seed)[0]))]
    while not any(steps[-1][2:4]):
        steps.append(env.step(policy(steps[-1][0])))
    return steps


def hold(env, action, ticks):
    return [env.step(action) for _ in range(ticks)][-1][0]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "options",
    [
        {"suite": "uncertain"},
        {"action": "joint", "reward": "sparse", "suite": "nominal", "latency": 0.04},
        {"suite": GANTRY},
    ],
)
def test_passes_check_env(options):
    check_env(gymnasium.make(ID, **options).unwrapped, skip_render_check=True)


def test_joint_positions_pass_check_env_but_for_being_in_radians():
    with pytest.warns(UserWarning, match="normalized") as warnings:
        check_env(gymnasium.make(ID, action="joint_position").unwrapped, skip_render_check=True)
    assert len(warnings) == 1


def test_the_example_inserts():
    done = run(sys.executable, EXAMPLE)
    assert (done.returncode, done.stderr, done.stdout.count("inserted")) == (0, "", 3)


def test_an_episode_is_the_trial_of_its_seed_with_the_same_score():
    steps = episode(gymnasium.make(ID, latency=0.02), servo, seed=5)
    commands = [Command(step[0]["joint_targets"]) for step in steps]
    commands[-1] = Command(commands[-1].joint_positions, stage="SUCCESS")

    class Repeat:
        def reset(self, task):
            self.left = iter(commands)

        def act(self, observation):
            return next(self.left)

    settings = RunOptions(suite="random", latency=0.02).resolve()
    expected = evaluate(run_trial(settings.setup, Repeat, seed=5), settings.profile)
    _, _, terminated, truncated, info = steps[-1]
    assert (terminated, truncated, info["is_success"]) == (True, False, True)
    assert info["score"] == expected | {"last_stage": ""}
    assert expected["outcome"] == "inserted"
    assert not any("score" in step[4] or step[4]["is_success"] for step in steps[:-1])


def test_the_suite_chooses_the_scoring_profile(tmp_path):
    suite = tmp_path / "suite.yaml"
    suite.write_text("time_limit: 0.1\nscoring: generous.yaml")
    (tmp_path / "generous.yaml").write_text("extends: default\nlateral_tolerance: 0.009")
    profile = gymnasium.make(ID, suite=suite).unwrapped._settings.profile
    assert profile == RunOptions(suite=str(suite)).resolve().profile
    assert profile.lateral_tolerance == 0.009


def test_rewards_of_an_insertion():
    sparse = [step[1] for step in episode(gymnasium.make(ID, reward="sparse"), servo)]
    assert sparse == [0] * (len(sparse) - 1) + [1]
    dense = [step[1] for step in episode(gymnasium.make(ID), servo)]
    assert sum(dense[:-1]) == pytest.approx(1, abs=0.03)
    assert dense[-1] == pytest.approx(1, abs=0.01)


def test_pressing_on_the_rim_earns_less_than_hovering(tmp_path):
    (suite := tmp_path / "suite.yaml").write_text("time_limit: 4")
    env = gymnasium.make(ID, suite=suite)

    def aiming_at(height):
        def policy(seen):
            error = seen["tcp_offset"] - (0, 0.002, -seen["socket_depth"][0] - height, 0, 0, 0)
            return np.clip(-error * np.repeat((40, 8), 3), -1, 1)

        return episode(env, policy)

    hovering, pressing = aiming_at(0.003), aiming_at(-0.0003)
    assert pressing[-1][4]["score"]["peak_force"] > 20
    assert 0 < sum(step[1] for step in pressing) < sum(step[1] for step in hovering) < 1


def test_the_time_limit_truncates(brief):
    env = gymnasium.make(ID, suite=brief)
    steps = episode(env, lambda _: STILL)
    _, _, terminated, truncated, info = steps[-1]
    assert (len(steps), terminated, truncated) == (5, False, True)
    assert (info["score"]["outcome"], info["score"]["completed"]) == ("missed", False)
    with pytest.raises(gymnasium.error.ResetNeeded):
        env.step(STILL)


def test_diverging_physics_terminates_with_a_loss():
    env = gymnasium.make(ID)
    env.reset(seed=0)
    env.unwrapped._trial.simulation.data.qvel[0] = np.nan
    observation, reward, terminated, truncated, info = env.step(STILL)
    assert (reward, terminated, truncated) == (-1, True, False)
    assert info["score"]["outcome"] == "diverged"
    assert observation in env.observation_space


@pytest.mark.parametrize("axis", range(6))
def test_a_cartesian_action_is_a_velocity_in_the_socket_frame(axis):
    env = gymnasium.make(ID)
    env.reset(seed=1)
    before = hold(env, STILL, 15)["tcp_offset"]
    hold(env, -5 * np.eye(6)[axis], 10)  # which is clipped to -1
    after = hold(env, STILL, 25)["tcp_offset"]
    start, end = (Pose.from_rotation_vector((0, 0, 0), each[3:]) for each in (before, after))
    moved = np.r_[after[:3] - before[:3], (end @ start.inverse()).rotation_vector]
    expected = -0.2 * np.eye(6)[axis] * np.repeat((0.1, 0.5), 3)
    assert moved[:3] == pytest.approx(expected[:3], abs=2e-4)
    assert moved[3:] == pytest.approx(expected[3:], abs=2e-3)


@pytest.mark.parametrize("kind", ["joint", "joint_position"])
def test_joint_actions_move_each_joint(kind):
    env = gymnasium.make(ID, action=kind)
    speeds = np.array((1, 0.8, 0.6, -0.4, 0.2, -1))
    goal = env.reset(seed=1)[0]["joint_targets"] + 0.2 * 0.5 * speeds
    hold(env, speeds if kind == "joint" else goal, 10)
    seen = hold(env, STILL if kind == "joint" else goal, 25)
    assert seen["joint_positions"] == pytest.approx(goal, abs=1e-3)


def test_observations_hide_what_a_controller_is_not_told():
    seen, info = gymnasium.make(ID, suite="uncertain").reset(seed=2)
    assert 1e-4 < abs(np.hypot(*seen["tcp_offset"][:2]) - info["lateral_error"]) < 0.01


def test_unseeded_resets_follow_from_the_last_seed_and_can_be_repeated():
    env = gymnasium.make(ID)
    env.reset(seed=3)
    second, third = env.reset(), env.reset()
    assert len({3, second[1]["seed"], third[1]["seed"]}) == 3
    assert data_equivalence(env.reset(seed=third[1]["seed"]), third, exact=True)
    env.reset(seed=3)
    assert data_equivalence(env.reset(), second, exact=True)


@pytest.mark.parametrize("action", [np.zeros(5), 0.0, [0, 0, 0, 0, 0, np.nan]])
def test_a_bad_action_is_refused_and_costs_no_tick(action):
    env = gymnasium.make(ID).unwrapped
    env.reset(seed=0)
    with pytest.raises(ValueError, match="6 finite numbers"):
        env.step(action)
    assert env.step(STILL)[0]["time"] == 0.02


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"rewards": "dense"}, "did you mean 'reward'"),
        ({"action": "torque"}, "'cartesian'"),
        ({"suite": "uncertian"}, "did you mean 'uncertain'"),
        ({"latency": 0.03}, "multiple of the control period"),
        ({"suite": GANTRY, "wrist_camera": True}, "no camera 'wrist'"),
    ],
)
def test_bad_options_are_named(options, words):
    with pytest.raises(InputError, match=words):
        gymnasium.make(ID, **options)


def test_async_vector_env_equals_sync_across_episodes(brief):
    def play(mode, **vector_kwargs):
        envs = gymnasium.make_vec(ID, 2, mode, vector_kwargs, suite=brief)
        envs.action_space.seed(0)
        steps = [envs.reset(seed=7), *(envs.step(envs.action_space.sample()) for _ in range(8))]
        envs.close()
        return steps

    steps = play("async", context="spawn")
    for ours, theirs in zip(steps, play("sync"), strict=True):
        np.testing.assert_equal(ours, theirs)
    assert steps[5][4]["score"]["seed"].tolist() == [7, 8]


def test_reset_refuses_options():
    with pytest.raises(InputError, match=r"has no options, and got \{'suite': 'nominal'\}"):
        gymnasium.make(ID).reset(seed=0, options={"suite": "nominal"})


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_goes_on_exactly_as_the_original_and_apart_from_it(brief, duplicate):
    env = gymnasium.make(ID, suite=brief, latency=0.02)
    env.reset(seed=3)
    env.reset()
    action = np.ones(6)
    hold(env, action, 2)
    action[:] = -1  # which must not rewrite the past
    twin = duplicate(env)

    def rest(each):
        return [*(each.step(action) for _ in range(3)), each.reset()]

    np.testing.assert_equal(rest(twin), rest(env))


@pytest.mark.parametrize(("kind", "size"), [("cartesian", 6), ("joint", 7), ("joint_position", 7)])
def test_an_arm_of_seven_joints(tmp_path, kind, size):
    env = gymnasium.make(ID, suite=seven_joint_suite(tmp_path), action=kind)
    assert env.action_space.shape == (size,)
    before = env.reset(seed=0)[0]
    after = hold(env, np.full(size, 0.1, env.action_space.dtype), 5)
    assert after in env.observation_space
    assert (after["joint_positions"] != before["joint_positions"]).tolist() == [True] * 7
