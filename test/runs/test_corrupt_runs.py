"""A run folder that was edited or half copied gets one line, from every command that reads it."""

import json
import shutil

import numpy as np
import pytest
from support.processes import CHECKOUT
from support.runs import brief_flags, content
from support.stored import command, edit_results

from rackinsert_ros import load_run
from rackinsert_ros.cli.main import main


@pytest.fixture
def run(tmp_path):
    return shutil.copytree(CHECKOUT / "test/data/run_v1", tmp_path / "run")


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda results: results.pop("versions"), "versions"),
        (lambda results: results.update(compute_time=None), "compute_time"),
        (lambda results: results["summary"].pop("wall_seconds"), "summary.wall_seconds"),
        (lambda results: results["trials"][1].update(total="99"), "trials.1: total"),
        (lambda results: results["settings"].pop("seed"), "settings.seed: missing"),
        (lambda results: results["settings"]["setup"].update(latency="1"), "settings.setup.lat"),
        (lambda results: results["trials"].pop(), "it lists 1 trials"),
    ],
)
def test_edited_results(run, capsys, change, cause):
    results = json.loads((run / "results.json").read_text())
    change(results)
    (run / "results.json").write_text(json.dumps(results))
    for name in ("score", "report", "replay"):
        code, _, error = command(capsys, name, run)
        assert code == 2
        assert f"results.json is corrupt ({cause}" in error


@pytest.mark.parametrize(
    ("change", "code"),
    [
        (lambda arrays: arrays.pop("tip"), 2),
        (lambda arrays: arrays.update(tip=arrays["tip"][:3]), 2),
        (lambda arrays: arrays.update(notes=[1]), 0),
    ],
)
def test_edited_arrays(run, capsys, change, code):
    with np.load(path := run / "trials/0000/frames.npz") as archive:
        arrays = dict(archive)
    change(arrays)
    np.savez(path, **arrays)
    assert command(capsys, "score", run)[0] == code


def test_another_trials_frames_are_not_scored(run, capsys):
    shutil.copy(run / "trials/0001/frames.npz", run / "trials/0000")
    assert "0000/frames.npz is another trial's" in command(capsys, "score", run)[2]


def test_a_corrupt_scene_stops_only_the_replay(run, capsys):
    (run / "trials/0000/scene.xml").write_bytes(b"<mujoco \xff")
    assert command(capsys, "score", run)[0] == command(capsys, "report", run)[0] == 0
    assert "0000/scene.xml is corrupt" in command(capsys, "replay", run)[2]


def test_a_path_inside_a_run_leads_to_it(run, capsys):
    assert command(capsys, "score", run / "report.html")[0] == 0
    assert f"is one trial; name its run, {run}" in command(capsys, "replay", run / "trials/0001")[2]


@pytest.fixture(scope="module")
def twins(tmp_path_factory):
    """Two runs of the same settings."""
    folder = tmp_path_factory.mktemp("twins")
    for name in "ab":
        assert main(["run", *brief_flags(folder), "--trials=6", f"--out={folder / name}"]) == 0
    return folder / "a", folder / "b"


def test_each_kind_of_corrupt_trial_is_named_and_then_run_again(twins, tmp_path, caplog):
    def spoil(results):
        trials = results["trials"]
        trials[4]["seed"] = 99
        trials[3] = trials[0]  # as release 1 stored a controller that forked

    run = edit_results(shutil.copytree(twins[0], tmp_path / "run"), spoil)
    shutil.rmtree(run / "trials/0001")
    shutil.copy(twins[1] / "trials/0002/frames.npz", run / "trials/0002")
    assert load_run(run).problems == [
        "trial 0 is listed more than once",
        "trial 1 is without a readable frames.npz",
        "trial 2 is stored with another trial's frames.npz",
        "trial 3 is missing",
        "trial 4 is from another run",
    ]
    assert "trial 3 is missing" in caplog.text
    assert [trial["index"] for trial in load_run(run).trials] == [1, 2, 4, 5]
    assert load_run(run).summary["trials"] == 4
    sound = (run / "trials/0005/frames.npz").stat().st_mtime_ns
    assert main(["run", "--resume", str(run)]) == 0
    assert content(run) == content(twins[0]) and not load_run(run).problems
    assert (run / "trials/0005/frames.npz").stat().st_mtime_ns == sound
