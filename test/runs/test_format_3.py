"""Runs in format version 3. Every release must open them, whole. Never make them anew.

Release 3 wrote both with `rackinsert run --controller oracle --ground-truth`: `run_v3_vision` with
`--suite vision --set cameras.size=48 --trials 2`, and `run_v3_pick` with `--suite pick --record
none`. Only the path of the checkout was edited.
"""

import json
import shutil

import mujoco
import pytest
from support.display import needs_opengl
from support.pages import Page
from support.processes import CHECKOUT
from support.stored import command

from rackinsert_ros import load_run
from rackinsert_ros.replay.sources import trial_clip

DATA = CHECKOUT / "test/data"
each_run = pytest.mark.parametrize("name", ["run_v3_vision", "run_v3_pick"])


@each_run
def test_it_scores_as_it_did(name, capsys):
    run = load_run(DATA / name)
    assert run.results["format_version"] == 3
    assert not run.problems
    code, out, _ = command(capsys, "score", DATA / name, "--json")
    assert code == 0
    for now, then in zip(json.loads(out)["trials"], run.trials, strict=True):
        assert now.keys() == then.keys()  # or `score` would say that the run was edited
        for key, value in then.items():
            expected = pytest.approx(value, abs=1e-9) if isinstance(value, float) else value
            assert now[key] == expected, key


@each_run
def test_it_replays_without_a_reconstruction(name):
    run = load_run(DATA / name)
    last = run.trials[-1]["index"]
    warnings = []
    clip = trial_clip(run, last, None, warnings.append)
    assert warnings == []
    assert clip.verdict.startswith("inserted")


def test_the_plug_is_where_it_was():
    trial = load_run(DATA / "run_v3_vision").in_scene(1)
    history = trial.record.history
    data = mujoco.MjData(trial.scene.model)
    for row in (0, -1):
        data.qpos = history.qpos[row]
        mujoco.mj_kinematics(trial.scene.model, data)
        assert data.site("plug_tip").xpos == pytest.approx(history.tip[row, :3], abs=1e-6)


@needs_opengl
def test_it_has_its_images():
    images = load_run(DATA / "run_v3_vision").images(1)
    assert not images.reconstruction
    assert [image.shape for image in images.at(0).images.values()] == [(48, 48, 3)] * 3


def test_a_job_reports_its_goals(tmp_path, capsys):
    copy = shutil.copytree(DATA / "run_v3_pick", tmp_path / "run")
    goals = load_run(copy).trial(0)["goals"]
    assert [(goal["kind"], goal["done"]) for goal in goals] == [
        ("pick", True),
        ("insert", True),
        ("release", True),
    ]
    assert command(capsys, "report", copy, "--out", tmp_path / "page.html")[0] == 0
    assert "release A" in Page(tmp_path / "page.html").text
