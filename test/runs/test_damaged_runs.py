"""A run folder that was edited or half copied gets one line, from every command that reads it."""

import json
import shutil

import numpy as np
import pytest
from support.processes import CHECKOUT
from support.stored import command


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
        assert f"results.json is damaged ({cause}" in error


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


def test_a_damaged_scene_stops_only_the_replay(run, capsys):
    (run / "trials/0000/scene.xml").write_bytes(b"<mujoco \xff")
    assert command(capsys, "score", run)[0] == command(capsys, "report", run)[0] == 0
    assert "0000/scene.xml is damaged" in command(capsys, "replay", run)[2]


def test_a_path_inside_a_run_leads_to_it(run, capsys):
    assert command(capsys, "score", run / "report.html")[0] == 0
    assert f"is one trial; name its run, {run}" in command(capsys, "replay", run / "trials/0001")[2]
