"""The actions that drive the position servos, and the observations in SI units."""

import copy
import pickle
import runpy
import sys

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env, data_equivalence
from support.episodes import episode
from support.processes import CHECKOUT, run
from support.robots import seven_joint_suite

from rackinsert_ros import Kinematics, Pose, evaluate
from rackinsert_ros.errors import InputError
from rackinsert_ros.gym import STATE_NAMES, as_controller
from rackinsert_ros.runs.settings import RunOptions

ID = "rackinsert_ros.gym:RackInsert-v1"
EXAMPLE = CHECKOUT / "examples/gym/servo.py"
GANTRY = CHECKOUT / "examples/gantry/suite.yaml"
KEYWORDS = {"suite": "random", "action": "cartesian", "observation": "si"}
STILL = np.zeros(6, np.float32)
EXAMPLE_POLICY = runpy.run_path(str(EXAMPLE))["policy"]


def servo(observation):
    """It is in this file, which a worker cannot import."""
    return EXAMPLE_POLICY(observation)


def make(**keywords):
    return gymnasium.make(ID, **KEYWORDS | keywords)


@pytest.fixture
def brief(tmp_path):
    path = tmp_path / "brief.yaml"
    path.write_text("extends: uncertain\ntime_limit: 0.1\n")
    return path


def hold(env, action, ticks):
    return [env.step(action) for _ in range(ticks)][-1][0]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "options",
    [
        {"suite": "uncertain"},
        {"action": "joint", "reward": "sparse", "suite": "nominal", "latency": 0.04},
        {"suite": GANTRY},
        {"observation": "scaled", "action": "joint"},
        {"action": "impedance"},
    ],
)
def test_passes_check_env(options):
    check_env(make(**options).unwrapped, skip_render_check=True)


def test_joint_positions_pass_check_env_but_for_being_in_radians():
    with pytest.warns(UserWarning, match="normalized") as warnings:
        check_env(make(action="joint_position").unwrapped, skip_render_check=True)
    assert len(warnings) == 1


def test_the_example_inserts():
    done = run(sys.executable, EXAMPLE)
    assert (done.returncode, done.stderr, done.stdout.count("inserted")) == (0, "", 3)


def test_an_insertion_has_the_same_score_under_evaluate(tmp_path):
    steps = episode(make(latency=0.02), servo, seed=5)
    controller = as_controller(servo, latency=0.02, **KEYWORDS)
    (expected,) = evaluate(controller, seed=5, out=tmp_path / "run").trials
    _, _, terminated, truncated, info = steps[-1]
    assert (terminated, truncated, info["is_success"]) == (True, False, True)
    assert info["score"] == expected
    assert not any("score" in step[4] or step[4]["is_success"] for step in steps[:-1])


@pytest.mark.parametrize(
    ("keywords", "policy"),
    [
        ({"action": "joint", "observation": "scaled", "action_repeat": 2}, lambda seen: seen[:6]),
        ({"action": "joint_position"}, lambda seen: seen["joint_positions"] + 0.001),
        ({"action": "impedance", "impedance": "fixed"}, lambda seen: -10 * seen["tcp_offset"]),
    ],
)
def test_each_kind_of_action_has_the_same_trial_under_evaluate(brief, tmp_path, keywords, policy):
    keywords = KEYWORDS | keywords | {"suite": brief}
    score = episode(make(**keywords), policy)[-1][4]["score"]
    assert evaluate(as_controller(policy, **keywords), out=tmp_path / "run").trials == [score]
    assert score["ending"] == "time_limit"
    assert score["path_length"] > 1e-4


@pytest.mark.parametrize("kind", ["cartesian", "joint", "joint_position"])
def test_a_near_start_is_reached_on_the_servos(kind):
    env = make(action=kind, start="near")
    seen, _ = env.reset(seed=0)
    before_mouth = -0.01 - seen["socket_depth"][0]
    assert seen["tcp_offset"] == pytest.approx((0, 0, before_mouth, 0, 0, 0), abs=5e-4)
    assert seen["joint_targets"] == pytest.approx(seen["joint_positions"], abs=1e-3)


def test_both_kinds_of_observation_show_the_same_target():
    speeds = np.array((1, 0.8, 0.6, -0.4, 0.2, -1))
    in_si = make(action="joint")
    scaled = make(action="joint", observation="scaled")
    in_si.reset(seed=0)
    scaled.reset(seed=0)
    seen = hold(in_si, speeds, 2)
    task = in_si.unwrapped.task
    target = Kinematics.of(task).forward(seen["joint_targets"])
    offset = (target.position - seen["tcp_pose"][:3]) @ task.socket_pose.rotation
    first = STATE_NAMES.index("target_offset_x")
    assert np.abs(offset).max() > 0.001
    assert 0.02 * hold(scaled, speeds, 2)[first : first + 3] == pytest.approx(offset, abs=1e-6)


def test_an_impedance_shows_its_target_in_world():
    env = make(action="impedance", impedance="fixed")
    before = env.reset(seed=0)[0]["tcp_target"]
    after = hold(env, np.eye(6)[2], 2)["tcp_target"]
    inwards = env.unwrapped.task.socket_pose.rotation[:, 2]
    assert after[:3] - before[:3] == pytest.approx(0.004 * inwards)


def test_a_joint_target_stops_at_the_end_of_its_range():
    env = make(action="joint_position")
    env.reset(seed=0)
    seen = env.step(np.full(6, 100.0))[0]
    assert seen["joint_targets"].tolist() == env.action_space.high.tolist()
    assert env.action_space.high == pytest.approx(np.pi * np.array((2, 2, 1, 2, 2, 2)), abs=1e-3)


def test_the_suite_chooses_the_scoring_profile(tmp_path):
    suite = tmp_path / "suite.yaml"
    suite.write_text("time_limit: 0.1\nscoring: generous.yaml")
    (tmp_path / "generous.yaml").write_text("extends: default\nlateral_tolerance: 0.009")
    profile = make(suite=suite).unwrapped._settings.profile
    assert profile == RunOptions(suite=str(suite)).resolve().profile
    assert profile.lateral_tolerance == 0.009


def test_rewards_of_an_insertion():
    sparse = [step[1] for step in episode(make(reward="sparse"), servo)]
    assert sparse == [0] * (len(sparse) - 1) + [1]
    dense = [step[1] for step in episode(make(), servo)]
    assert sum(dense[:-1]) == pytest.approx(1, abs=0.03)
    assert dense[-1] == pytest.approx(1, abs=0.01)


def test_the_time_limit_truncates(brief):
    env = make(suite=brief)
    steps = episode(env, lambda _: STILL)
    _, _, terminated, truncated, info = steps[-1]
    assert (len(steps), terminated, truncated) == (5, False, True)
    assert (info["score"]["outcome"], info["score"]["completed"]) == ("missed", False)
    with pytest.raises(gymnasium.error.ResetNeeded):
        env.step(STILL)


def test_diverging_physics_terminates_with_a_loss():
    env = make()
    env.reset(seed=0)
    env.unwrapped._episode.trial.simulation.data.qvel[0] = np.nan
    observation, reward, terminated, truncated, info = env.step(STILL)
    assert (reward, terminated, truncated) == (-1, True, False)
    assert info["score"]["outcome"] == "diverged"
    assert observation in env.observation_space


@pytest.mark.parametrize("axis", range(6))
def test_a_cartesian_action_is_a_velocity_in_the_socket_frame(axis):
    env = make()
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
    env = make(action=kind)
    speeds = np.array((1, 0.8, 0.6, -0.4, 0.2, -1))
    goal = env.reset(seed=1)[0]["joint_targets"] + 0.2 * 0.5 * speeds
    hold(env, speeds if kind == "joint" else goal, 10)
    seen = hold(env, STILL if kind == "joint" else goal, 25)
    assert seen["joint_positions"] == pytest.approx(goal, abs=1e-3)


def test_observations_hide_what_a_controller_is_not_told():
    seen, info = make(suite="uncertain").reset(seed=2)
    assert 1e-4 < abs(np.hypot(*seen["tcp_offset"][:2]) - info["lateral_error"]) < 0.01


def test_unseeded_resets_follow_from_the_last_seed_and_can_be_repeated():
    env = make()
    env.reset(seed=3)
    second, third = env.reset(), env.reset()
    assert len({3, second[1]["seed"], third[1]["seed"]}) == 3
    assert data_equivalence(env.reset(seed=third[1]["seed"]), third, exact=True)
    env.reset(seed=3)
    assert data_equivalence(env.reset(), second, exact=True)


@pytest.mark.parametrize("action", [np.zeros(5), 0.0, [0, 0, 0, 0, 0, np.nan]])
def test_a_bad_action_is_refused_and_costs_no_tick(action):
    env = make().unwrapped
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
        ({"impedance": "fixed"}, "position servos, which have no impedance"),
        ({"observation": "raw"}, "'si'"),
        ({"readings": ["clock"]}, "no added sensor reads 'clock'"),
        ({"hardware": True}, "needs a robot config"),
    ],
)
def test_bad_options_are_named(options, words):
    with pytest.raises(InputError, match=words):
        make(**options)


@pytest.mark.starts_processes
def test_async_vector_env_equals_sync_across_episodes(brief):
    def play(mode, **vector_kwargs):
        envs = gymnasium.make_vec(ID, 2, mode, vector_kwargs, **KEYWORDS | {"suite": brief})
        envs.action_space.seed(0)
        steps = [envs.reset(seed=7), *(envs.step(envs.action_space.sample()) for _ in range(8))]
        envs.close()
        return steps

    steps = play("async", context="spawn")
    for ours, theirs in zip(steps, play("sync"), strict=True):
        np.testing.assert_equal(ours, theirs)
    assert steps[5][4]["score"]["seed"].tolist() == [7, 8]


@pytest.mark.filterwarnings("ignore:.*out of date")
def test_v0_names_the_keywords_that_replace_it():
    with pytest.raises(gymnasium.error.DeprecatedEnv, match="From RackInsert-v0") as refusal:
        gymnasium.make("rackinsert_ros.gym:RackInsert-v0", wrist_camera=True)
    for name, value in KEYWORDS.items():
        assert f'{name}="{value}"' in str(refusal.value)
    assert "# From RackInsert-v0\n" in (CHECKOUT / "CHANGELOG.md").read_text(encoding="utf-8")


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_goes_on_exactly_as_the_original_and_apart_from_it(brief, duplicate):
    env = make(suite=brief, latency=0.02)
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
    env = make(suite=seven_joint_suite(tmp_path), action=kind)
    assert env.action_space.shape == (size,)
    before = env.reset(seed=0)[0]
    after = hold(env, np.full(size, 0.1, env.action_space.dtype), 5)
    assert after in env.observation_space
    assert (after["joint_positions"] != before["joint_positions"]).tolist() == [True] * 7
