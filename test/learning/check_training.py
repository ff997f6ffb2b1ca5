"""Short trainings with the real command. `make check-learning` runs this."""

import csv

import numpy as np
import pytest
import torch
from support.networks import score_in_environment
from support.processes import rackinsert

from rackinsert_ros import evaluate
from rackinsert_ros.cli.main import main
from rackinsert_ros.gym import OnnxPolicy
from rackinsert_ros.gym.environment import RackInsertV1
from rackinsert_ros.training.episodes import collect
from rackinsert_ros.training.export import write_onnx
from rackinsert_ros.training.student import Student

TINY = ["--rounds", "2", "--episodes", "2", "--updates", "3", "--episode-time", "0.5"]


def curve(folder):
    with (folder / "curve.csv").open() as file:
        return list(csv.DictReader(file))


def test_a_short_training_learns_to_insert_where_the_estimate_is_exact(tmp_path):
    changes = ["errors.socket_position=0", "errors.grasp_position=0", "connectors=[usb_a]"]
    size = ["--rounds", "4", "--episodes", "12", "--updates", "600", "--episode-time", "3.5"]
    assert main(["train", "--out", str(tmp_path), *size, "--set", *changes]) == 0
    assert [row["in_control"] for row in curve(tmp_path)] == ["teacher"] + ["student"] * 3
    policy = str(tmp_path / "policy.onnx")
    run = evaluate(policy, suite="contact", set=changes, trials=5, out=tmp_path / "run")
    assert run.summary["inserted"] >= 3


def test_a_seed_gives_one_policy_with_any_number_of_workers(tmp_path):
    files = []
    for seed, workers in ("01", "02", "11"):
        out = tmp_path / (seed + workers)
        assert main(["train", "--out", str(out), "--seed", seed, "--workers", workers, *TINY]) == 0
        files.append((out / "policy.onnx").read_bytes())
    assert files[0] == files[1] != files[2]


def test_it_begins_from_demonstrations_and_replaces_no_policy(tmp_path):
    run = evaluate("tactile", suite="contact", trials=2, out=tmp_path / "run")
    (run.path / "trials" / "0001" / "frames.npz").unlink()
    command = ["train", "--out", tmp_path / "new", "--demonstrations", run.path, *TINY]
    assert rackinsert(*command).returncode == 0
    assert [row["in_control"] for row in curve(tmp_path / "new")] == ["demonstrations", "student"]
    assert curve(tmp_path / "new")[0]["episodes"] == "1"
    again = rackinsert(*command)
    assert again.returncode == 2
    assert "holds a policy already" in again.stderr


def test_it_trains_with_cameras(tmp_path):
    flags = ["--suite", "vision", "--cameras", "left,right", "--workers", "1"]
    assert main(["train", "--out", str(tmp_path), *flags, *TINY]) == 0
    policy, brief = tmp_path / "policy.onnx", {"time_limit": 0.3}
    assert policy.stat().st_size < 3e6
    run = evaluate(str(policy), suite="vision", set=brief, out=tmp_path / "run")
    assert run.trials == [score_in_environment(policy, 0, suite="vision", set=brief)]


def test_it_can_leave_a_suites_cameras_out(tmp_path):
    flags = ["--suite", "vision", "--cameras", "none", "--workers", "1"]
    assert main(["train", "--out", str(tmp_path), *flags, *TINY]) == 0
    blind = RackInsertV1(suite="vision", cameras=[]).reset(seed=0)[0]
    assert np.isfinite(OnnxPolicy(tmp_path / "policy.onnx")(blind)).all()


@pytest.mark.parametrize(("suite", "cameras"), [("contact", []), ("vision", ["left", "right"])])
def test_the_file_acts_step_by_step_as_the_network_did_on_whole_episodes(tmp_path, suite, cameras):
    keywords = {"suite": suite, "cameras": cameras, "action_repeat": 2}
    lesson = collect(keywords, None, 0.4, seed=0)
    student = Student([lesson], updates=5, seed=0)
    student.fit([lesson], updates=5)
    images = {f"image_{name}": (224, 224, 3) for name in cameras}
    write_onnx(student, images, {}, tmp_path / "policy.onnx")
    with torch.no_grad():
        expected = student.actor(student.inputs([lesson])).clamp(-1, 1)

    env, policy = RackInsertV1(**keywords), OnnxPolicy(tmp_path / "policy.onnx")
    observations = [env.reset(seed=0)[0], *(env.step(each)[0] for each in lesson.actions[:-1])]
    actions = np.array([policy(each) for each in observations])
    assert actions == pytest.approx(expected.numpy(), abs=1e-3 if cameras else 1e-5)
