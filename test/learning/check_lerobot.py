"""Exports under LeRobot's own loader, `lerobot-train` and `lerobot-eval`.

`make check-learning` runs this. LEROBOT_ENV names the Python environment that has LeRobot.
"""

import json
import os
import subprocess
from pathlib import Path

import gymnasium
import numpy as np
import pytest

from rackinsert_ros import evaluate, load_run
from rackinsert_ros.gym import dataset_keywords, demonstration, stored_ticks
from rackinsert_ros.runs.exports import export

OFFLINE = {"HF_HUB_OFFLINE": "1", "HF_DATASETS_OFFLINE": "1", "HF_HUB_DISABLE_TELEMETRY": "1"}
SMALL_ACT = (
    "--policy.type=act --policy.device=cpu --policy.pretrained_backbone_weights=null "
    "--policy.dim_model=32 --policy.dim_feedforward=32 --policy.n_heads=2 --policy.use_vae=false "
    "--policy.n_encoder_layers=1 --policy.chunk_size=4 --policy.n_action_steps=4 "
    "--policy.push_to_hub=false --trackio.enable=false --steps=3 --batch_size=2 --num_workers=0"
)
LOAD = """
import sys, numpy
from lerobot.datasets import LeRobotDataset, merge_datasets
whole = LeRobotDataset("local/whole", root=sys.argv[1])
merged = merge_datasets([whole, whole], "local/merged", output_dir="merged")
assert (merged.num_episodes, len(merged)) == (4, 2 * len(whole))
second = LeRobotDataset("local/merged", root="merged", episodes=[3])
frames = [second[index] for index in range(len(second))]
numpy.savez("frames.npz", **{key: [each[key] for each in frames] for key in frames[0]})
"""
NORMALISE = """
import torch
from lerobot.configs import FeatureType, NormalizationMode
from lerobot.datasets import LeRobotDataset, delete_episodes
from lerobot.policies import make_policy_config
from lerobot.processor import NormalizerProcessorStep
from lerobot.utils.feature_utils import dataset_to_policy_features
whole = LeRobotDataset("local/whole", root="data")
part = delete_episodes(whole, [0], output_dir="part", repo_id="local/part")
features = dataset_to_policy_features(whole.features)
for policy in ("smolvla", "pi0", "pi05"):
    assert features["observation.state"].shape[0] <= make_policy_config(policy).max_state_dim
for dataset in (whole, part):
    for mode in NormalizationMode:
        modes = dict.fromkeys(FeatureType, mode)
        step = NormalizerProcessorStep(features, modes, dataset.meta.stats)
        for key, feature in features.items():
            extremes = torch.tensor([[-1.0], [1.0]]).expand(2, *feature.shape)
            largest = step._apply_transform(extremes, key, feature.type).abs().max()
            assert largest < 40.01, (key, mode, largest)
"""


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    flags = {"suite": "contact", "set": {"cameras": {"size": 64}}, "trials": 2, "progress": False}
    return evaluate("tactile", out=tmp_path_factory.mktemp("tactile") / "run", **flags)


@pytest.fixture
def lerobot(tmp_path):
    """Runs a program of LeRobot's environment in `tmp_path`, which also holds its caches."""
    assert "LEROBOT_ENV" in os.environ, "set LEROBOT_ENV, or run: make check-learning"
    programs = Path(os.environ["LEROBOT_ENV"], "bin").absolute()

    def call(program, *arguments):
        env = os.environ | OFFLINE | {"HF_HOME": str(tmp_path / "cache")}
        command = [programs / program, *arguments]
        done = subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr[-4000:]

    return call


def test_its_loader_and_its_merge_keep_every_frame(run, lerobot, tmp_path):
    export(run, "lerobot", tmp_path / "data", action_repeat=5, cameras=["left", "center"])
    lerobot("python", "-c", LOAD, "data")
    frames, record = np.load(tmp_path / "frames.npz"), run.record(1)
    steps = demonstration(record.info.task, stored_ticks(record), action_repeat=5, cameras=())
    for index, (state, action) in enumerate(list(steps)[:-1]):
        np.testing.assert_array_equal(frames["observation.state"][index], state[:29])
        np.testing.assert_array_equal(frames["observation.environment_state"][index], state[29:])
        np.testing.assert_array_equal(frames["action"][index], action)
    assert set(frames["task"]) == {"Insert the peg plug into port B3."}
    assert frames["next.success"][-1]
    seen, _ = gymnasium.make("RackInsert-v1", **dataset_keywords(tmp_path / "data")).reset(seed=1)
    for camera in ("left", "center"):
        image = 255 * frames[f"observation.images.{camera}"][0].transpose(1, 2, 0)
        assert np.abs(image - seen[f"image_{camera}"]).mean() < 5


def test_the_state_fits_its_policies_and_its_normaliser_keeps_values_small(run, lerobot, tmp_path):
    export(run, "lerobot", tmp_path / "data", cameras=[])
    lerobot("python", "-c", NORMALISE)


@pytest.mark.parametrize("cameras", [[], ["center"]])
def test_a_policy_trains_and_has_the_same_trial_in_both_evaluations(
    run, lerobot, tmp_path, cameras
):
    export(run, "lerobot", tmp_path / "data", action_repeat=5, cameras=cameras)
    dataset = "--dataset.repo_id=local/data", "--dataset.root=data"
    lerobot("lerobot-train", *dataset, *SMALL_ACT.split(), "--output_dir=trained")
    policy = "trained/checkpoints/last/pretrained_model"
    lerobot(
        "lerobot-eval",
        *(f"--policy.path={policy}", "--env.type=rackinsert", "--env.dataset=data"),
        '--env.keywords={"set": {"time_limit": 0.5}}',
        *("--eval.n_episodes=1", "--eval.batch_size=1", "--seed=7", "--output_dir=evaluated"),
    )
    (task,) = json.loads((tmp_path / "evaluated/eval_info.json").read_text())["per_task"]
    lerobot(
        "rackinsert",
        *("run", "--controller", "lerobot_env_rackinsert.controller:LeRobotController"),
        *("--param", f"policy={policy}", "dataset=data", "--controller-timeout", "0"),
        *("--suite", "data/meta/rackinsert_suite.yaml", "--set", "time_limit=0.5"),
        *("--seed", "7", "--out", "scored"),
    )
    keywords = dataset_keywords(tmp_path / "data") | {"set": {"time_limit": 0.5}, "cameras": ()}
    env, record = (
        gymnasium.make("RackInsert-v1", **keywords),
        load_run(tmp_path / "scored").record(0),
    )
    env.reset(seed=7)
    steps = demonstration(record.info.task, stored_ticks(record), action_repeat=5, cameras=())
    reward = sum(env.step(action)[1] for _, action in steps)
    assert task["metrics"]["sum_rewards"] == [pytest.approx(reward, rel=1e-3)]
