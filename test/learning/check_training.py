"""Short trainings with the real command. `make check-learning` runs this."""

import csv
import itertools
import shutil

import numpy as np
import pytest
import torch
from support.networks import score_in_environment
from support.processes import CHECKOUT, rackinsert

from rackinsert_ros import evaluate
from rackinsert_ros.cli.main import main
from rackinsert_ros.gym import OnnxPolicy
from rackinsert_ros.gym.environment import RackInsertV1
from rackinsert_ros.gym.stable_baselines import Adapter
from rackinsert_ros.training.export import write_model
from rackinsert_ros.training.options import TrainOptions
from rackinsert_ros.training.session import train
from rackinsert_ros.training.touch.lessons import Lessons
from rackinsert_ros.training.touch.moves import action_of, is_near, move_between
from rackinsert_ros.training.touch.networks import Actor, policy_model
from rackinsert_ros.training.touch.teacher import teach

TINY = {"rounds": 2, "episodes": 2, "episode_time": 2}
METHODS = {"imitation": TINY | {"updates": 3}, "ppo": TINY | {"method": "ppo"}}
REWARD = f"{CHECKOUT / 'examples/gym/reward.py'}:gentle"


def flags(method, **more):
    given = METHODS[method] | more
    return [f"--{name.replace('_', '-')}={value}" for name, value in given.items()]


def curve(folder):
    with (folder / "curve.csv").open() as file:
        return list(csv.DictReader(file))


def column(folder, name):
    return [row[name] for row in curve(folder)]


def test_a_short_training_learns_to_insert_where_the_estimate_is_exact(tmp_path):
    changes = ["errors.socket_position=0", "errors.grasp_position=0", "connectors=[usb_a]"]
    size = ["--rounds", "3", "--episodes", "8", "--updates", "400", "--episode-time", "4"]
    assert main(["train", "--out", str(tmp_path), *size, "--set", *changes]) == 0
    assert column(tmp_path, "in_control") == ["teacher", "student", "student"]
    assert column(tmp_path, "episodes") == ["8"] * 3
    policy = str(tmp_path / "policy.onnx")
    run = evaluate(policy, suite="contact", set=changes, trials=5, out=tmp_path / "run")
    assert run.summary["inserted"] >= 3


@pytest.mark.parametrize("method", METHODS)
def test_a_seed_gives_one_policy_with_any_workers_and_interruptions(tmp_path, method):
    def trained(name, **more):
        assert main(["train", "--out", str(tmp_path / name), *flags(method, **more)]) == 0
        return (tmp_path / name / "policy.onnx").read_bytes()

    whole = trained("whole", workers=1)
    assert trained("two", workers=2) == whole != trained("other", seed=1)

    rounds = train(TrainOptions(**METHODS[method]), tmp_path / "cut")
    next(rounds)
    rounds.close()
    assert (tmp_path / "cut/policy.onnx").read_bytes() != whole
    for _ in range(2):  # the second finds nothing left to do
        assert main(["train", "--resume", str(tmp_path / "cut"), "--workers", "1"]) == 0
        assert (tmp_path / "cut/policy.onnx").read_bytes() == whole
        assert column(tmp_path / "cut", "loss") == column(tmp_path / "whole", "loss")


def test_ppo_learns_from_the_users_reward_which_must_not_change(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "steady.py").write_text("def each_step(view):\n    return 0.25\n")
    assert main(["train", "--out", "run", *flags("ppo", reward="steady.py:each_step")]) == 0
    assert column(tmp_path / "run", "mean_reward") == ["5.0", "5.0"]  # 20 steps
    monkeypatch.chdir(tmp_path / "run")
    assert main(["train", "--resume", "."]) == 0
    (tmp_path / "steady.py").write_text("def each_step(view):\n    return 0.5\n")
    assert main(["train", "--resume", "."]) == 2
    assert "the reward's file has changed" in capsys.readouterr().err


def test_the_same_command_runs_once_a_rewards_mistake_is_mended(tmp_path):
    reward = tmp_path / "typo.py"
    command = ["train", "--out", tmp_path / "run", *flags("ppo", reward=f"{reward}:side")]
    reward.write_text("def side(view):\n    return view.load.side\n")
    assert "typo.py:2" in rackinsert(*command).stderr
    reward.write_text("def side(view):\n    return view.loads.side\n")
    assert rackinsert(*command).returncode == 0


def test_the_examples_reward_runs(tmp_path):
    assert main(["train", "--out", str(tmp_path), *flags("ppo", reward=REWARD)]) == 0
    assert all(0 < abs(float(each)) < 10 for each in column(tmp_path, "mean_reward"))


def test_it_begins_from_demonstrations_and_replaces_no_policy(tmp_path):
    run = evaluate("tactile", suite="contact", trials=2, out=tmp_path / "run")
    (run.path / "trials" / "0001" / "frames.npz").unlink()
    command = ["train", "--out", tmp_path / "new", *flags("imitation", demonstrations=run.path)]
    assert rackinsert(*command).returncode == 0
    assert column(tmp_path / "new", "in_control") == ["demonstrations", "student"]
    assert curve(tmp_path / "new")[0]["episodes"] == "1"
    again = rackinsert(*command)
    assert again.returncode == 2
    assert "holds a training already" in again.stderr


def test_a_resumed_training_needs_its_demonstrations_only_for_the_first_round(tmp_path, capsys):
    run = evaluate("tactile", suite="contact", trials=1, out=tmp_path / "run")
    options = TrainOptions(**METHODS["imitation"], demonstrations=str(run.path), workers=1)
    list(train(options, tmp_path / "whole"))
    rounds = train(options, tmp_path / "cut")
    next(rounds)
    rounds.close()
    (tmp_path / "begun").mkdir()
    shutil.copy(tmp_path / "cut/training.json", tmp_path / "begun")
    moved = run.path.rename(tmp_path / "moved")

    assert main(["train", "--resume", str(tmp_path / "cut")]) == 0
    assert main(["train", "--resume", str(tmp_path / "begun")]) == 2
    assert f"still needs its demonstrations, {run.path}; put them back" in capsys.readouterr().err
    moved.rename(run.path)
    assert main(["train", "--resume", str(tmp_path / "begun")]) == 0
    policies = {
        (tmp_path / name / "policy.onnx").read_bytes() for name in ("whole", "cut", "begun")
    }
    assert len(policies) == 1


def test_it_trains_with_cameras(tmp_path):
    given = flags("imitation", suite="vision", cameras="left,right", workers=1)
    assert main(["train", "--out", str(tmp_path), *given]) == 0
    assert column(tmp_path, "scenes") == ["2", "4"]
    policy = tmp_path / "policy.onnx"
    brief = {"time_limit": 0.3}
    assert policy.stat().st_size < 5e6
    run = evaluate(str(policy), suite="vision", set=brief, out=tmp_path / "run")
    assert run.trials == [score_in_environment(policy, 0, suite="vision", set=brief)]


def test_it_can_leave_a_suites_cameras_out(tmp_path):
    given = flags("imitation", suite="vision", cameras="none", episode_time=3)
    assert main(["train", "--out", str(tmp_path), *given]) == 0
    blind = RackInsertV1(suite="vision", cameras=[]).reset(seed=0)[0]
    assert np.isfinite(OnnxPolicy(tmp_path / "policy.onnx")(blind)).all()


def taught_steps(lessons):
    """Each step's observations, states and moves, with the teacher in control."""
    envs = Adapter(lessons)
    lessons.begin_round()
    observations = envs.reset()
    while not lessons.is_round_over:
        moves = teach(lessons.states, lessons.steps, lessons.privileged)
        yield observations, lessons.states, moves
        observations, *_ = envs.step(moves.numpy())


def test_the_teacher_inserts():
    lessons = Lessons(TrainOptions(episodes=3))
    assert list(taught_steps(lessons))
    assert [each.name for each in lessons.outcomes] == ["inserted"] * 3


def test_a_move_is_read_back_from_the_motion():
    steps = list(taught_steps(Lessons(TrainOptions(episodes=1))))
    errors = [
        move_between(state, later, 0.1) - move
        for (_, state, move), (_, later, _) in itertools.pairwise(steps)
        if is_near(state).item()
    ]
    assert torch.cat(errors).abs().median(dim=0).values.max() < 0.15


def test_the_file_acts_as_the_network_does_in_training(tmp_path):
    actor = Actor()
    torch.nn.init.normal_(actor.last.weight, std=0.02)
    write_model(policy_model(actor, 0.0, 5), tmp_path / "policy.onnx")
    policy = OnnxPolicy(tmp_path / "policy.onnx")
    lessons = Lessons(TrainOptions(episodes=1))
    observations, _ = lessons.reset()
    for _ in range(25):
        moves = actor(torch.from_numpy(observations))[0].detach().clamp(-1, 1)
        expected = action_of(moves, lessons.states)[0].numpy()
        assert policy(lessons.states[0].numpy()) == pytest.approx(expected, abs=1e-4)
        observations, *_ = lessons.step(moves.numpy())
    assert lessons.steps.item() > 5  # it has been near for so long
