"""The dataset, read with pyarrow and ffmpeg. test/learning checks it against LeRobot itself."""

import functools
import json
import shutil
import signal
import sys

import gymnasium
import imageio_ffmpeg
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from pyarrow import parquet
from support.display import needs_opengl
from support.processes import CHECKOUT, RACKINSERT, Process, rackinsert
from support.stored import command, stored_run
from support.system import require

from rackinsert_ros import evaluate, load_run
from rackinsert_ros.control.learned import POLICY
from rackinsert_ros.errors import InputError
from rackinsert_ros.gym import (
    STATE_NAMES,
    OnnxPolicy,
    as_controller,
    dataset_keywords,
    stored_ticks,
)
from rackinsert_ros.gym.lerobot import LeRobotEnv, has_whole_state
from rackinsert_ros.runs.exports.lerobot import videos, writer
from rackinsert_ros.world.camera import check_opengl

CAMERAS = {"size": [65, 48], "depth": True}


@pytest.fixture
def oracle(tmp_path_factory):
    require("OpenGL")
    return _oracle_run(tmp_path_factory.getbasetemp())


@functools.cache
def _oracle_run(base):
    flags = {"suite": "contact", "set": {"cameras": CAMERAS}, "latency": 0.02, "record": "none"}
    out = base / "oracle-with-cameras"
    return evaluate("oracle", trials=2, ground_truth=True, out=out, progress=False, **flags).path


@pytest.fixture
def export(capsys, tmp_path):
    def run(folder, *flags):
        out = tmp_path / "data set"
        done = command(capsys, "export", folder, "--format", "lerobot", "--out", out, *flags)
        assert done[0] == 0, done[2]
        return out

    return run


def meta(dataset, name):
    return json.loads((dataset / f"meta/{name}.json").read_text())


def episodes(dataset):
    """Each one's row of the metadata, its seed, and its frames by column."""
    rows = parquet.read_table(dataset / "meta/episodes").to_pylist()
    for row, trial in zip(rows, meta(dataset, "rackinsert")["episodes"], strict=True):
        place = {key: row[f"data/{key}"] for key in ("chunk_index", "file_index")}
        file = dataset / meta(dataset, "info")["data_path"].format(**place)
        frames = parquet.read_table(file, filters=[("episode_index", "=", row["episode_index"])])
        yield row, trial["seed"], {k: np.array(v) for k, v in frames.to_pydict().items()}


def replay(dataset, seed, frames, tolerance=0.0):
    env = gymnasium.make("RackInsert-v1", **dataset_keywords(dataset) | {"cameras": ()})
    first, _ = env.reset(seed=seed)
    numbers = np.hstack((frames["observation.state"], frames["observation.environment_state"]))
    np.testing.assert_allclose(first, numbers[0], rtol=0, atol=tolerance)
    # A replay trails its trial a little, so its last action is held for a second more.
    held = [frames["action"][-1]] * meta(dataset, "info")["fps"]
    for action in (*frames["action"], *held):
        assert env.action_space.contains(action.astype(np.float32))
        *_, terminated, truncated, info = env.step(action)
        if terminated or truncated:
            break
    return info


def test_the_actions_seat_the_plug_again(export, oracle, monkeypatch):
    monkeypatch.setattr(writer, "_DATA_FILE_MB", 0.01)
    dataset = export(oracle, "--cameras", "none")
    assert len(list(dataset.glob("data/*/*.parquet"))) == 2
    tasks = parquet.read_table(dataset / "meta/tasks.parquet")["task"].to_pylist()
    assert tasks == ["Insert the rj45 plug into port A1.", "Insert the peg plug into port B3."]
    start = 0
    for row, seed, frames in episodes(dataset):
        assert replay(dataset, seed, frames)["is_success"]
        assert row["dataset_from_index"] == start
        assert frames["index"].tolist() == list(range(start, row["dataset_to_index"]))
        assert np.flatnonzero(frames["next.success"]).tolist() == [row["length"] - 1]
        start += row["length"]
    assert meta(dataset, "info")["total_frames"] == start


def test_the_state_fits_smolvla_and_is_what_lerobot_is_shown(export, oracle):
    dataset = export(oracle, "--cameras", "none")
    features = meta(dataset, "info")["features"]
    state = features["observation.state"]
    assert state["shape"] == [29]
    assert state["names"] + features["observation.environment_state"]["names"] == list(STATE_NAMES)
    assert has_whole_state(dataset) is False
    _, seed, frames = next(episodes(dataset))
    seen, _ = LeRobotEnv(**dataset_keywords(dataset)).reset(seed=seed)
    assert seen["agent_pos"].tolist() == frames["observation.state"][0].tolist()
    assert seen["environment_state"].tolist() == frames["observation.environment_state"][0].tolist()


@pytest.mark.parametrize(
    ("file", "key"), [("meta/info.json", "features"), ("config.json", "input_features")]
)
def test_datasets_and_policies_of_release_2_get_the_whole_state(tmp_path, file, key):
    (tmp_path / "meta").mkdir()
    assert has_whole_state(tmp_path) is None
    (tmp_path / file).write_text(json.dumps({key: {"observation.state": {"shape": [37]}}}))
    seen, _ = LeRobotEnv(whole_state=has_whole_state(tmp_path)).reset(seed=0)
    state, _ = gymnasium.make("RackInsert-v1").reset(seed=0)
    assert seen["agent_pos"].tolist() == seen["environment_state"].tolist() == state.tolist()


@pytest.mark.parametrize(("cell", "latency"), [("board", 0.02), ("rack", 0.0)])
def test_a_dataset_of_release_2_gives_the_environment_that_its_policies_know(cell, latency):
    """The folders hold the descriptions that release 2 wrote, and each episode's first state."""
    dataset = CHECKOUT / f"test/data/dataset_v2_{cell}"
    keywords = dataset_keywords(dataset)
    assert keywords["latency"] == latency
    env = LeRobotEnv(whole_state=has_whole_state(dataset), **keywords)
    states = json.loads((dataset / "first_states.json").read_text())
    constants = slice(STATE_NAMES.index("socket_depth"), None)
    stored = meta(dataset, "rackinsert")["episodes"][1]
    seen, _ = env.reset(seed=stored["seed"])
    assert stored["connector"] in env.task_description
    assert seen["agent_pos"][constants] == pytest.approx(states[1][constants], abs=1e-6)


def test_the_keywords_of_a_dataset_of_release_2_serve_evaluate(tmp_path):
    keywords = dataset_keywords(CHECKOUT / "test/data/dataset_v2_rack")
    policy = OnnxPolicy(POLICY)
    controller = as_controller(policy, **keywords | policy.keywords)
    assert evaluate(controller, seed=4, out=tmp_path / "run").trials[0]["outcome"] == "inserted"


def test_lerobot_is_refused_observations_that_it_has_no_names_for():
    with pytest.raises(InputError, match="leave out observation and readings"):
        LeRobotEnv(observation="si")


def test_no_value_becomes_huge_however_it_is_normalised(export, oracle):
    dataset = export(oracle, "--cameras", "none")
    row, _, frames = next(episodes(dataset))
    assert np.ptp(frames["observation.environment_state"], axis=0).min() == 0
    extremes = np.array([[-1.0], [1.0]])
    for name in ("observation.state", "observation.environment_state", "action"):
        whole = meta(dataset, "stats")[name]
        # LeRobot's tools that split a dataset combine those of the episodes.
        of_episode = {key: row[f"stats/{name}/{key}"] for key in whole}
        for stats in (whole, of_episode):
            assert np.abs((extremes - stats["mean"]) / stats["std"]).max() <= 40.001
            for low, high in (("min", "max"), ("q01", "q99"), ("q10", "q90")):
                scaled = 2 * (extremes - stats[low]) / np.subtract(stats[high], stats[low]) - 1
                assert np.abs(scaled).max() <= 40.001
    depth = frames["observation.state"][:, STATE_NAMES.index("tip_z")]
    for key, value in (("std", depth.std()), ("min", depth.min()), ("max", depth.max())):
        assert row[f"stats/observation.state/{key}"][2] == pytest.approx(value)


def test_a_datasets_keywords_go_with_the_flags_of_its_run(export, oracle, tmp_path):
    keywords = dataset_keywords(export(oracle, "--cameras", "none"))
    controller = as_controller(lambda _: np.zeros(18), **keywords)
    changes = {"cameras": CAMERAS, "time_limit": 0.1}
    run = evaluate(controller, suite="contact", set=changes, out=tmp_path / "run")
    assert run.setup.latency == 0.02


KILLED_EXPORT = """
import os, signal, sys
from rackinsert_ros.cli.main import main
from rackinsert_ros.runs.exports.lerobot.writer import DatasetWriter
DatasetWriter._info = lambda *_: os.kill(os.getpid(), signal.SIGKILL)
main(["export", sys.argv[1], "--format", "lerobot", "--cameras", "none", "--out", sys.argv[2]])
"""


def test_the_next_export_clears_what_a_killed_one_left(export, oracle, tmp_path):
    with Process(sys.executable, "-c", KILLED_EXPORT, oracle, tmp_path / "killed") as process:
        assert process.popen.wait() == -signal.SIGKILL, process.stderr
    assert list(tmp_path.rglob("*.parquet"))
    export(oracle, "--cameras", "none")
    assert [path.name for path in tmp_path.iterdir()] == ["data set"]


@pytest.mark.parametrize(("number", "group"), [(signal.SIGINT, True), (signal.SIGTERM, False)])
def test_an_interrupted_export_leaves_nothing(oracle, tmp_path, number, group):
    stalled = tmp_path / "ffmpeg"  # it says that it has begun, and waits to be let go
    stalled.write_text(
        f'#!/bin/sh\ntouch "$0.begun"\nuntil [ -e "$0.go" ]; do sleep 0.02; done\n'
        f'exec "{imageio_ffmpeg.get_ffmpeg_exe()}" "$@"\n'
    )
    stalled.chmod(0o755)
    (folder := tmp_path / "out").mkdir()
    flags = ["--format", "lerobot", "--out", folder / "data"]
    env = {"IMAGEIO_FFMPEG_EXE": stalled}
    with Process(*RACKINSERT, "export", oracle, *flags, env=env) as process:
        process.wait_until((tmp_path / "ffmpeg.begun").exists)
        process.signal(number, group)
        (tmp_path / "ffmpeg.go").touch()
        assert (process.finish(), process.stderr) == (1, "rackinsert: interrupted\n")
    assert not list(folder.iterdir())


def test_several_processes_write_the_same_dataset_as_one(export, oracle, tmp_path):
    def files(folder):
        paths = (path for path in folder.rglob("*") if path.is_file())
        return {path.relative_to(folder): path.read_bytes() for path in paths}

    check_opengl()  # having rendered, this process makes no forks
    done = rackinsert("export", oracle, "--format", "lerobot", "--out", tmp_path / "forked")
    assert done.returncode == 0, done.stderr
    assert files(tmp_path / "forked") == files(export(oracle))


def test_a_folder_that_fills_during_an_export_is_kept(capsys, oracle, tmp_path, monkeypatch):
    out = tmp_path / "data"
    monkeypatch.setattr(
        writer.DatasetWriter, "_info", lambda *_: (out / "mine").mkdir(parents=True)
    )
    flags = ["--format", "lerobot", "--cameras", "none", "--out", out]
    code, _, error = command(capsys, "export", oracle, *flags)
    assert code == 2
    assert "exists" in error
    assert [path.name for path in tmp_path.rglob("*")] == ["data", "mine"]


def test_videos_hold_what_the_environment_shows(export, oracle):
    dataset = export(oracle, "--action-repeat", "5", "--cameras", "left", "--impedance", "fixed")
    env = LeRobotEnv(**dataset_keywords(dataset))
    assert meta(dataset, "info")["fps"] == env.metadata["render_fps"] == 10
    films = []
    for row, seed, frames in episodes(dataset):
        file = f"videos/observation.images.left/chunk-000/file-00{row['episode_index']}.mp4"
        _, *images = imageio_ffmpeg.read_frames(str(dataset / file))
        films.append(np.frombuffer(b"".join(images), np.uint8).reshape(row["length"], 48, 65, 3))
        observation, _ = env.reset(seed=seed)
        assert [env.task_description] == row["tasks"]
        assert frames["action"].shape[1:] == env.action_space.shape == (6,)
        assert np.abs(films[-1][0] - observation["pixels"]["left"].astype(int)).mean() < 4
        assert np.abs(films[-1][-1] - films[-1][0].astype(int)).mean() > 8
    pixels = np.concatenate(films).reshape(-1, 3) / 255
    stats = meta(dataset, "stats")["observation.images.left"]
    for name, found in (("mean", pixels.mean(0)), ("std", pixels.std(0))):
        assert np.ravel(stats[name]) == pytest.approx(found, abs=0.01)


def grey_video(frames, repeat):
    return videos.Video(lambda k: np.full((16, 16, 3), 20 * k, np.uint8), (16, 16), frames, repeat)


@pytest.mark.starts_processes
@pytest.mark.parametrize(("frames", "repeat"), [(1, 5), (10, 5), (11, 3)])
def test_an_image_fills_the_frames_until_the_next(tmp_path, frames, repeat):
    path = tmp_path / "grey.mp4"
    _, counts = videos.write_video(path, grey_video(frames, repeat), fps=50)
    about, *images = imageio_ffmpeg.read_frames(str(path))
    levels = [20 * (frame - frame % repeat) for frame in range(frames)]
    assert about["fps"] == 50
    assert [image[0] for image in images] == pytest.approx(levels, abs=2)
    assert counts[0].tolist() == (16 * 16 * np.bincount(levels, minlength=256)).tolist()


def test_a_missing_ffmpeg_is_named(tmp_path, monkeypatch):
    def missing():
        raise RuntimeError

    monkeypatch.setattr(imageio_ffmpeg, "get_ffmpeg_exe", missing)
    with pytest.raises(InputError, match="apt install ffmpeg"):
        videos.write_video(tmp_path / "grey.mp4", grey_video(1, 1), fps=50)


@pytest.mark.parametrize(
    ("keywords", "images"),
    [
        ({}, set()),
        pytest.param(
            {"render_mode": "rgb_array", "render_size": (32, 24)}, {"overview"}, marks=needs_opengl
        ),
        pytest.param(
            {"set": {"cameras": CAMERAS}, "cameras": ["left"]}, {"left"}, marks=needs_opengl
        ),
    ],
)
def test_the_environment_for_lerobot_passes_gymnasiums_checker(keywords, images):
    env = LeRobotEnv(action_repeat=4, **keywords)
    check_env(env, skip_render_check=True)
    assert set(env.reset(seed=0)[0].get("pixels", ())) == images
    assert env._max_episode_steps == 375


def test_successes_of_a_users_scene_are_kept_and_replay(export, tmp_path_factory, tmp_path):
    run = load_run(stored_run(tmp_path_factory, "gantry", tmp_path / "run"))
    seeds = [trial["seed"] for trial in run.trials if trial["outcome"] == "inserted"]
    assert 1 < len(seeds) < len(run.trials)
    (run.path / f"trials/{seeds[0]:04d}/frames.npz").write_text("damaged")
    dataset = export(run.path, "--successes")
    assert [seed for _, seed, _ in episodes(dataset)] == seeds[1:]
    # The servos forced some pegs past the rim, which an impedance cannot repeat.
    centred = min(episodes(dataset), key=lambda each: run.trial(each[1])["lateral_error"])
    assert replay(dataset, *centred[1:])["is_success"]


def test_a_run_of_release_1_is_rebuilt(export):
    dataset = export(CHECKOUT / "test/data/run_v1")
    assert "reconstruction" in meta(dataset, "rackinsert")["episodes"][0]["reconstruction"]
    # Its observations are rebuilt from the stored tip, so they are close and not equal.
    assert replay(dataset, *next(episodes(dataset))[1:], tolerance=2e-4)["is_success"]


def test_a_run_of_release_1_gives_the_actions_that_came_before_its_latency(export, tmp_path):
    run = shutil.copytree(CHECKOUT / "test/data/run_v1", tmp_path / "run")
    results = json.loads((run / "results.json").read_text())
    results["settings"]["setup"]["latency"] = 0.2  # two of its control periods
    (run / "results.json").write_text(json.dumps(results))
    record = load_run(run).in_scene(0).record
    _, first_command = stored_ticks(record)[0]
    assert first_command.joint_positions.tolist() == record.history.command[3].tolist()
    assert dataset_keywords(export(run))["latency"] == 0.2
    with pytest.raises(InputError, match=r"run\.in_scene\(0\)\.record"):
        stored_ticks(load_run(run).record(0))


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--out full", "exists"),
        ("--out a --action-repeat 3", "one of 1, 2, 5, 10, 25, 50"),
        ("--out a --action-repeat x", "action_repeat"),
        ("--out a --cameras centre", "did you mean 'center'"),
        ("--out a --impedance soft", "variable"),
        ("--out a.csv --format csv --cameras left", "only to --format lerobot"),
    ],
)
def test_bad_input_gets_one_line_and_leaves_nothing(
    capsys, oracle, tmp_path, monkeypatch, flags, cause
):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "full/mine").mkdir(parents=True)
    code, _, error = command(capsys, "export", oracle, "--format", "lerobot", *flags.split())
    assert (code, error.count("\n")) == (2, 1)
    assert cause in error
    assert [path.name for path in tmp_path.rglob("*")] == ["full", "mine"]


def test_a_folder_that_is_no_export_has_no_keywords(tmp_path):
    with pytest.raises(InputError, match="rackinsert export"):
        dataset_keywords(tmp_path)
    (tmp_path / "meta").mkdir()
    for text, cause in (("[]", "rackinsert export"), ('{"keywords": {', "export the run again")):
        (tmp_path / "meta/rackinsert.json").write_text(text)
        with pytest.raises(InputError, match=cause):
            dataset_keywords(tmp_path)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_dataset_of_many_episodes_has_keywords(tmp_path, encoding):
    episode = {"index": 0, "seed": 0, "connector": "sc", "outcome": "inserted", "total": 90.0}
    text = json.dumps({"keywords": {"latency": 0.02}, "episodes": [episode] * 5000}, indent=2)
    (tmp_path / "meta").mkdir()
    (tmp_path / "meta/rackinsert.json").write_text(text, encoding)
    assert dataset_keywords(tmp_path) == {"latency": 0.02}
