import csv
import shutil

import mujoco
import numpy as np
import pytest
from support.stored import GANTRY, stored_run

from rackinsert_ros.errors import InputError
from rackinsert_ros.replay import views
from rackinsert_ros.replay.sources import trace_clip, trial_clip
from rackinsert_ros.runs.folder.reader import Run


@pytest.fixture
def cell(tmp_path_factory, tmp_path):
    return stored_run(tmp_path_factory, "cell", tmp_path / "cell")


def keep_columns(trace, path, wanted):
    with trace.open() as source, path.open("w") as copy:
        reader = csv.DictReader(source)
        writer = csv.DictWriter(copy, [*filter(wanted, reader.fieldnames)], extrasaction="ignore")
        writer.writeheader()
        writer.writerows(reader)
    return path


def test_a_trial_that_was_not_recorded_replays_the_same(cell):
    recorded = trial_clip(Run(cell), 1, None, pytest.fail)
    (cell / "trials/0001/trace.csv").unlink()
    (cell / "trials/0001/scene.xml").unlink()
    unrecorded = trial_clip(Run(cell), 1, None, pytest.fail)
    assert np.ptp(recorded.depth) > 0.005
    for name in ("time", "qpos", "stage", "depth", "force", "mouth", "verdict"):
        np.testing.assert_array_equal(getattr(unrecorded, name), getattr(recorded, name))


@pytest.mark.parametrize("kind", ["cell", "gantry"])
def test_a_trace_in_its_run_shows_what_the_trial_does(tmp_path_factory, tmp_path, kind):
    run = stored_run(tmp_path_factory, kind, tmp_path / "run")
    trial = trial_clip(Run(run), 0, None, pytest.fail)
    trace = trace_clip(run / "trials/0000/trace.csv", None, pytest.fail)
    assert trace.stage == trial.stage
    for name in ("time", "qpos", "depth", "force", "mouth", "inward"):
        np.testing.assert_allclose(getattr(trace, name), getattr(trial, name), atol=1e-8)


def test_the_columns_of_rackinsert_c_replay_with_their_scene(cell, tmp_path):
    folder, ours = cell / "trials/0001", ("stage", "force", "touched", "off_limits")
    path = keep_columns(folder / "trace.csv", tmp_path / "c.csv", lambda name: name not in ours)
    clip = trace_clip(path, folder / "scene.xml", pytest.fail)
    depth = 1e3 * Run(cell).trial(1)["axial_depth"]
    assert clip.readings(clip.last) == {
        "time": "0.60 s",
        "stage": "APPROACH",
        "depth": f"{depth:.1f} mm",
        "force": "-",
    }


def test_the_scene_gives_the_depth_that_a_trace_lacks(cell):
    folder = cell / "trials/0001"
    path = keep_columns(folder / "trace.csv", folder / "b.csv", lambda n: n[:4] in ("time", "qpos"))
    clip = trace_clip(path, None, pytest.fail)
    assert clip.depth[-1] == pytest.approx(Run(cell).trial(1)["axial_depth"], abs=1e-8)


def test_a_trace_in_a_scene_with_other_names_looks_at_the_tip(tmp_path_factory, tmp_path):
    run = stored_run(tmp_path_factory, "gantry", tmp_path / "run")
    path = shutil.copy(run / "trials/0000/trace.csv", tmp_path / "t.csv")
    clip = trace_clip(path, GANTRY / "scene.xml", pytest.fail)
    np.testing.assert_allclose(clip.mouth, Run(run).record(0).history.tip[-1, :3], atol=1e-8)


def test_a_scene_of_another_trial_gets_a_warning(cell):
    warnings = []
    trace_clip(cell / "trials/0001/trace.csv", cell / "trials/0000/scene.xml", warnings.append)
    assert len(warnings) == 1
    assert "give --scene the scene.xml of that trial" in warnings[0]


def test_a_trace_is_not_shown_in_a_scene_that_was_guessed_wrong(cell, tmp_path):
    path = shutil.copy(cell / "trials/0001/trace.csv", tmp_path / "t.csv")
    with pytest.raises(InputError, match=r"in the nominal scene, .* give --scene"):
        trace_clip(path, None, pytest.fail)


def test_a_scene_that_does_not_fit_is_refused(cell, tmp_path):
    with pytest.raises(InputError, match=r"has \d+ qpos columns, and .*scene.xml has 6"):
        trace_clip(cell / "trials/0000/trace.csv", GANTRY / "scene.xml", pytest.fail)
    (tmp_path / "t.csv").write_text("time,qpos_0\n0,0\n")
    with pytest.raises(InputError, match="has 1 qpos columns, and the nominal scene has"):
        trace_clip(tmp_path / "t.csv", None, pytest.fail)


def test_the_close_up_goes_round_what_would_hide_the_port(tmp_path):
    (tmp_path / "t.csv").write_text("time,qpos_0\n0,0\n")
    (tmp_path / "scene.xml").write_text(
        '<mujoco><visual><global azimuth="0"/></visual><worldbody>'
        '<geom type="box" pos="-0.04 0 0" size="0.002 0.05 0.2"/>'
        '<site name="socket_mouth"/><site name="socket_bottom" pos="0 0 -0.02"/>'
        '<body pos="0 0 1"><joint/><geom size="0.01"/><site name="plug_tip"/></body>'
        "</worldbody></mujoco>"
    )
    clip = trace_clip(tmp_path / "t.csv", None, pytest.fail)
    data, scene = mujoco.MjData(clip.model), mujoco.MjvScene(clip.model, 10)
    mujoco.mjv_updateCamera(clip.model, data, views.close_up(clip), scene)
    x, y, _ = (scene.camera[0].pos + scene.camera[1].pos) / 2
    assert x > -0.04 or abs(y * 0.04 / x) > 0.05
    assert np.hypot(x, y) < 0.12
