"""What a report, the terminal and Python show of a run's failures."""

import base64
import io
import re
import shutil
import subprocess
from dataclasses import replace

import mujoco
import numpy as np
import pytest
import shapely
from PIL import Image
from support.pages import Page, values_of
from support.processes import CHECKOUT
from support.stored import edit_results, stored_run
from support.system import environment_with, needs_system

from rackinsert_ros import Command, Pose, evaluate, load_run
from rackinsert_ros.diagnosis.plug_path import PlugPath
from rackinsert_ros.errors import InputError
from rackinsert_ros.report.mouth_chart import mouth_chart
from rackinsert_ros.report.pictures import NO_PICTURES
from rackinsert_ros.report.run_report import write_report
from rackinsert_ros.report.sections import cross_section
from rackinsert_ros.world import opengl


@pytest.fixture
def run(tmp_path_factory, tmp_path):
    return load_run(stored_run(tmp_path_factory, "gantry", tmp_path / "run"))


def drawn(chart, style):
    """The rings of one mark, in mm."""
    mark = next(each for each in chart.marks if each.style == f"shape {style}")
    rings = (values_of(chart, replace(mark, path=ring)) for ring in mark.path.split("z")[:-1])
    return [shapely.Polygon(np.transpose(ring)) for ring in rings]


def pictures_in(page):
    sources = (each["src"] for tag, each in page.elements if tag == "img")
    return [Image.open(io.BytesIO(base64.b64decode(each.partition(",")[2]))) for each in sources]


def test_a_scene_of_ones_own_is_diagnosed_and_drawn(run):
    assert {each.kind for each in run.failures.values()} == {"on_rim"}
    index, found = next(iter(run.failures.items()))
    contact = found.first_contact
    draws = run.trial(index)["draws"]
    assert (contact.x, contact.y) == pytest.approx(
        (draws["socket_error_x"], draws["socket_error_y"]), abs=1e-4
    )
    stored = run.in_scene(index)
    chart = mouth_chart(stored.scene, PlugPath(stored.record), found.tick)
    (plug,) = drawn(chart, "first")
    assert plug.centroid.coords[0] == pytest.approx((1e3 * contact.x, 1e3 * contact.y), abs=0.05)
    opening = min(drawn(chart, "walls"), key=lambda ring: ring.area)
    assert np.subtract(opening.bounds[2:], opening.bounds[:2]) == pytest.approx(
        np.subtract(plug.bounds[2:], plug.bounds[:2]) + 1, abs=0.1
    )
    page = Page(run.path / "report.html")
    assert f"offset {1e3 * contact.offset:.2f} mm" in page.text
    assert "Too few" in page.text


def test_a_keyed_plug_is_drawn_the_way_round_that_it_fits():
    stored = load_run(CHECKOUT / "test/data/run_v2_rack").in_scene(0)
    chart = mouth_chart(stored.scene, PlugPath(stored.record), -1)
    (plug,) = drawn(chart, "plug")
    opening = min(drawn(chart, "walls"), key=lambda ring: ring.distance(plug) + ring.area)
    expected = shapely.Polygon(1e3 * np.array(stored.record.info.task.panel.opening))
    assert opening.hausdorff_distance(expected) < 0.05
    assert opening.buffer(0.05).contains(plug)
    assert plug.area > 0.9 * opening.area


def test_a_cut_keeps_concave_and_separate_outlines():
    model = mujoco.MjModel.from_xml_string(
        """<mujoco><worldbody>
        <geom type="box" size="2 1 1"/><geom type="box" size="1 1 1" pos="1 2 0"/>
        <geom type="cylinder" size="1 1" pos="9 0 0"/><geom type="sphere" size="1" pos="20 0 0.6"/>
        <geom type="capsule" size="1 2" pos="30 0 1"/><geom type="box" size="1 1 1" pos="0 9 5"/>
        </worldbody></mujoco>"""
    )
    data = mujoco.MjData(model)
    mujoco.mj_kinematics(model, data)
    parts = shapely.get_parts(cross_section(model, data, range(model.ngeom), Pose()))
    areas = [part.area for part in sorted(parts, key=lambda part: part.centroid.x)]
    assert areas == pytest.approx([12, np.pi, 0.64 * np.pi, np.pi], rel=0.06)


@pytest.mark.parametrize("name", ["run_v1", "run_v1_uncertain", "run_v2_rack"])
def test_a_failure_of_an_earlier_format_is_diagnosed_and_drawn(name, tmp_path):
    folder = shutil.copytree(CHECKOUT / "test/data" / name, tmp_path / "run")
    assert load_run(folder).diagnosis(1).kind == "inserted"
    edit_results(folder, lambda results: results["trials"][1].update(outcome="partial"))
    page = Page(write_report(load_run(folder)))
    styles = {each.get("class") for _, each in page.elements}
    assert {"shape walls", "shape plug", "line searched"} <= styles
    assert "trial 1 is a reconstruction" in page.text


def test_a_failure_whose_frames_are_corrupt_is_still_counted(run):
    index = next(iter(run.failures))
    (run.path / f"trials/{index:04d}/frames.npz").write_bytes(b"")
    page = Page(write_report(load_run(run.path)))
    assert page.row("could not be read") == ["1", str(index)]


def test_a_scene_that_was_changed_costs_only_the_drawings(run):
    scene = run.path / run.results["scene_copy"]
    ball = '<body><freejoint/><geom type="sphere" size="0.1"/></body></worldbody>'
    text = re.sub("<keyframe>.*</keyframe>", "", scene.read_text(), flags=re.DOTALL)
    scene.write_text(text.replace("</worldbody>", ball))
    page = Page(write_report(run))
    assert "the scene has changed" in page.text
    assert page.row("stayed on the rim")[0] == str(len(run.failures))


def test_a_plug_that_rests_at_one_spot_can_be_drawn(run):
    stored = run.in_scene(0)
    stored.record.history.tip[:] = stored.record.history.tip[-1]
    chart = mouth_chart(stored.scene, PlugPath(stored.record), 0)
    assert next(mark.path for mark in chart.marks if "searched" in mark.style).endswith("h0")


def test_the_summary_counts_what_happened_in_a_run_that_records_nothing(tmp_path, capfd):
    class Idle:
        def reset(self, task):
            if task.connector == "sc":
                raise ValueError("no fibre")

        def act(self, observation):
            return Command(observation.joint_positions, stage="FAIL")

    run = evaluate(Idle, suite="random", trials=6, record="none", workers=1, out=tmp_path / "run")
    errors = sum(trial["connector"] == "sc" for trial in run.trials)
    summary = capfd.readouterr().err
    assert f"never touched ({6 - errors})" in summary
    assert f"controller error ({errors})" in summary
    page = Page(run.path / "report.html")
    assert page.row("controller error: ValueError: no fibre")[0] == str(errors)
    assert sum(each.get("class") == "shape plug" for _, each in page.elements) == 6


@needs_system("OpenGL")
def test_the_cell_and_each_failure_are_pictured_by_another_process(run, monkeypatch):
    monkeypatch.delenv(NO_PICTURES)
    monkeypatch.setattr(opengl, "call", lambda _: pytest.fail("this process could not fork again"))
    pictures = pictures_in(Page(write_report(run)))
    assert len(pictures) == 1 + len(run.failures)
    assert all(np.std(picture) > 10 for picture in pictures)


@needs_system("OpenGL")
def test_a_run_has_pictures_by_default_and_leaves_no_process(tmp_path, monkeypatch):
    monkeypatch.delenv(NO_PICTURES)
    started = []
    popen = subprocess.Popen.__init__

    def noting(process, *arguments, **keywords):
        popen(process, *arguments, **keywords)
        started.append(process)

    monkeypatch.setattr(subprocess.Popen, "__init__", noting)
    run = evaluate("scripted", set={"time_limit": 0.1}, out=tmp_path / "run", progress=False)
    assert len(pictures_in(Page(run.path / "report.html"))) == 2  # the cell, and the failure
    with pytest.raises(InputError):
        evaluate("absent.py:Controller", out=tmp_path / "other", progress=False)
    renderers = [each for each in started if "stills" in str(each.args)]
    assert [each.returncode is not None for each in renderers] == [True, True]


def test_without_opengl_the_page_is_whole_and_says_what_to_install(run, monkeypatch):
    monkeypatch.delenv(NO_PICTURES)
    for variable, value in environment_with(frozenset()).items():
        monkeypatch.setenv(variable, value)
    for variable in ("DISPLAY", "WAYLAND_DISPLAY", "MUJOCO_GL"):
        monkeypatch.delenv(variable, raising=False)
    page = Page(write_report(run))
    assert not pictures_in(page)
    assert "sudo apt install libosmesa6" in page.text
    assert sum(each.get("class") == "shape plug" for _, each in page.elements) == len(run.failures)
