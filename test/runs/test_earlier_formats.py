"""What releases 1 and 2 stored opens whole, and stays as it is. Never make these folders anew.

Release 2 wrote `run_v2_vision` with `rackinsert run --suite vision --controller tactile --set
time_limit=0.8 cameras.size=48 --record none`, and rendered `run_v2_vision_images.npz` from it. It
wrote `sweep_v2` with `rackinsert sweep --suite contact --controller tactile --vary
errors.socket_position=0.001,0.004 --trials 1 --set time_limit=0.2 --sealed --record none`.
"""

import csv
import json
import shutil

import mujoco
import numpy as np
import pytest
from support.display import needs_opengl
from support.pages import Page
from support.processes import CHECKOUT
from support.stored import command, edit_results, stored_run

from rackinsert_ros import load_run, load_sweep
from rackinsert_ros.replay.sources import trial_clip
from rackinsert_ros.world.models import names_of

DATA = CHECKOUT / "test/data"
RUNS = ["run_v1", "run_v1_uncertain", "run_v2_rack", "run_v2_vision"]
OTHER_VERSION = "is of benchmark version 1"


def copy_of(name, folder):
    return shutil.copytree(DATA / name, folder / name)


def files_in(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def posed(trial, row):
    data = mujoco.MjData(trial.scene.model)
    data.qpos = trial.record.history.qpos[row]
    mujoco.mj_kinematics(trial.scene.model, data)
    return data


@pytest.mark.parametrize("name", RUNS)
def test_no_command_changes_a_run(name, tmp_path, capsys):
    run = copy_of(name, tmp_path)
    before = files_in(run)
    last = load_run(run).trials[-1]["index"]
    assert command(capsys, "score", run)[0] == 0
    assert command(capsys, "export", run, "--out", tmp_path / "trials.csv")[0] == 0
    assert command(capsys, "report", run, "--out", tmp_path / "page.html")[0] == 0
    assert "benchmark version 1" in Page(tmp_path / "page.html").text
    code, _, error = command(capsys, "replay", run, "--trial", last, "--bag", tmp_path / "bag")
    assert code == 0
    assert f"trial {last} is a reconstruction" in error
    code, _, error = command(capsys, "run", "--resume", run, "--trials", 9)
    assert code == 2
    assert OTHER_VERSION in error
    assert files_in(run) == before


@pytest.mark.parametrize("name", RUNS)
def test_scoring_again_gives_the_stored_results(name, capsys):
    """A key that they lacked would make `score` say that the run was edited."""
    scored = json.loads(command(capsys, "score", DATA / name, "--json")[1])
    for now, then in zip(scored["trials"], load_run(DATA / name).trials, strict=True):
        assert now.keys() == then.keys()
        assert now.get("overloaded") == then.get("overloaded")
        assert now["total"] == pytest.approx(then["total"], abs=1e-9)


@pytest.mark.parametrize("name", RUNS)
def test_the_plug_and_every_port_are_where_they_were(name):
    run = load_run(DATA / name)
    trial = run.in_scene(run.trials[-1]["index"])
    history = trial.record.history
    for row in range(0, len(history.time), 10):
        assert posed(trial, row).site("plug_tip").xpos == pytest.approx(
            history.tip[row, :3], abs=1e-6
        )
    data = posed(trial, -1)
    assert data.site_xpos[trial.scene.parts.mouth] == pytest.approx(history.mouth[-1, :3], abs=1e-9)
    assert len(trial.record.info.other_ports) >= 7
    for port, stored in trial.record.info.other_ports.items():
        assert data.site(f"port/{port}/bottom").xpos == pytest.approx(stored.bottom, abs=1e-9)


@pytest.mark.parametrize(("name", "tolerance"), [("run_v1", 1e-6), ("run_v2_rack", 1e-4)])
def test_rebuilt_joints_are_those_that_were_recorded(name, tolerance, tmp_path):
    run = copy_of(name, tmp_path)
    recorded = load_run(run).in_scene(0)
    (run / "trials/0000/scene.xml").unlink()
    rebuilt = load_run(run).in_scene(0)
    assert not recorded.visible_reconstruction
    assert rebuilt.visible_reconstruction.startswith("trial 0 is a reconstruction")
    joints = names_of(rebuilt.scene.model, "joint")
    assert len(joints) >= 8
    for row in range(len(recorded.record.history.time)):
        then = posed(recorded, row)
        now = posed(rebuilt, row)
        for joint in joints:
            assert now.joint(joint).qpos == pytest.approx(then.joint(joint).qpos, abs=tolerance)


def test_a_clip_says_that_it_is_a_reconstruction():
    warnings = []
    clip = trial_clip(load_run(DATA / "run_v2_vision"), 0, None, warnings.append)
    assert clip.title.endswith("(reconstruction)")
    assert [text.partition(":")[0] for text in warnings] == ["trial 0 is a reconstruction"]


@needs_opengl
def test_rebuilt_images_are_close_to_those_of_release_2(monkeypatch):
    monkeypatch.setattr(  # to that release's source of noise
        "rackinsert_ros.engine.sensors.cameras.standard_noise",
        lambda stream, count: stream.standard_normal(count, np.float32),
    )
    images = load_run(DATA / "run_v2_vision").images(0)
    assert images.reconstruction.startswith("trial 0 is a reconstruction")
    theirs = np.load(DATA / "run_v2_vision_images.npz")
    for name, other, tick in (("first", "last", 0), ("last", "first", -1)):
        ours = np.array(list(images.at(tick).images.values()), float)
        # In grey levels. Other noise alone would make it over 1.
        assert np.abs(ours - theirs[name]).mean() < 0.5
        assert np.abs(ours - theirs[other]).mean() > 5


@needs_opengl
def test_a_report_says_that_its_images_are_a_reconstruction(tmp_path, capsys):
    run = copy_of("run_v2_vision", tmp_path)
    edit_results(run, lambda results: results["settings"].update(record="all"))
    (run / "trials/0000/trace.csv").touch()  # a report draws only recorded trials
    assert command(capsys, "report", run)[0] == 0
    page = Page(run / "report.html")
    assert sum(tag == "img" for tag, _ in page.elements) == 3
    assert "trial 0 is a reconstruction" in page.text


def test_one_version_is_not_ranked_against_another(tmp_path_factory, tmp_path, capsys):
    new = stored_run(tmp_path_factory, "cell", tmp_path / "new")
    page = tmp_path / "page.html"
    code, out, error = command(capsys, "report", new, DATA / "run_v1_uncertain", "--out", page)
    assert (code, out) == (2, "")
    assert f"run_v1_uncertain {OTHER_VERSION}" in error
    assert not page.exists()


def test_runs_of_releases_1_and_2_are_of_one_version(tmp_path, capsys):
    page = tmp_path / "page.html"
    assert command(capsys, "report", DATA / "run_v1", DATA / "run_v2_rack", "--out", page)[0] == 0
    assert "Benchmark version 1" in Page(page).text


def test_a_sweep_has_its_rows_and_its_report(tmp_path, capsys):
    folder = copy_of("sweep_v2", tmp_path)
    before = files_in(folder)
    with (folder / "sweep.csv").open() as table:
        stored = list(csv.DictReader(table))
    rows = load_sweep(folder).rows
    assert [row["errors.socket_position"] for row in rows] == [0.001, 0.004]
    for now, then in zip(rows, stored, strict=True):
        assert {key: "" if now[key] is None else str(now[key]) for key in then} == then
    assert command(capsys, "report", folder, "--out", tmp_path / "page.html")[0] == 0
    assert "benchmark version 1" in Page(tmp_path / "page.html").text
    assert files_in(folder) == before


@pytest.mark.parametrize(
    "more", ["", "--trials=2", "--vary=errors.socket_position=0.002", "--controller=compliant"]
)
def test_a_sweep_does_not_resume_and_keeps_its_seed(more, tmp_path, capsys):
    folder = copy_of("sweep_v2", tmp_path)
    before = files_in(folder)
    code, _, error = command(capsys, "sweep", "--resume", folder, *more.split())
    assert code == 2
    assert OTHER_VERSION in error
    assert files_in(folder) == before
