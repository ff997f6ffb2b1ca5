"""The files of a run folder, read with nothing of ours where that is possible."""

import csv
import shutil

import mujoco
import numpy as np
import pytest
from support.processes import CHECKOUT
from support.trials import scored

from rackinsert_ros.errors import InputError
from rackinsert_ros.runs.folder.archive import load_record, save_record
from rackinsert_ros.runs.folder.reader import Run
from rackinsert_ros.runs.folder.scene_copy import copy_scene
from rackinsert_ros.runs.folder.trace import write_trace


@pytest.fixture(scope="module")
def record():
    return scored("compliant", "uncertain", 0)[1]


@pytest.fixture
def rows(record, tmp_path):
    write_trace(tmp_path / "trace.csv", record.history)
    with (tmp_path / "trace.csv").open(newline="") as file:
        return list(csv.DictReader(file))


def test_a_trace_starts_with_the_columns_of_rackinsert_c(record, rows):
    model = mujoco.MjModel.from_xml_string(record.info.scene_xml)
    assert list(rows[0]) == [
        *("time", "state"),
        *(f"ctrl_{index}" for index in range(model.nu)),
        *(f"qpos_{index}" for index in range(model.nq)),
        *("plug_tip_x", "plug_tip_y", "plug_tip_z"),
        *("lateral_error", "axial_depth", "plug_port_distance"),
        *("stage", "force", "touched", "off_limits"),
    ]
    assert [row["time"] for row in rows[:2]] == ["0.000000", "0.020000"]
    codes = {row["stage"]: int(row["state"]) for row in rows}
    original = {"APPROACH": 0, "HOVER": 1, "ALIGN": 2, "INSERT": 3, "SUCCESS": 4}
    assert codes == {"": 0, "TOUCH": 6, "TILT": 7, "SEARCH": 8} | original


def test_each_row_is_one_instant_of_the_stored_scene(record, rows):
    model = mujoco.MjModel.from_xml_string(record.info.scene_xml)
    data = mujoco.MjData(model)
    for row in rows:
        data.qpos[:] = [float(row[f"qpos_{index}"]) for index in range(model.nq)]
        mujoco.mj_kinematics(model, data)
        tip = [float(row[f"plug_tip_{axis}"]) for axis in "xyz"]
        assert data.site("plug_tip").xpos == pytest.approx(tip, abs=1e-8)


@pytest.mark.parametrize("recorded", [True, False])
def test_the_archive_keeps_every_bit(record, tmp_path, recorded):
    save_record(tmp_path / "frames.npz", record, recorded)
    loaded = load_record(tmp_path / "frames.npz", record.info.scene_xml)
    assert (loaded.info.to_dict(), loaded.ending) == (record.info.to_dict(), record.ending)
    expected = vars(record.history) | ({} if recorded else {"qpos": None})
    np.testing.assert_equal(vars(loaded.history), expected)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('{"format_version": 2}', "format version 2.*upgrade"),
        ('{"format_version": 1, "tri', "is damaged"),
        ("[]", "not the results of a RackInsert run"),
    ],
)
def test_results_that_cannot_be_read(tmp_path, content, message):
    (tmp_path / "results.json").write_text(content)
    with pytest.raises(InputError, match=message):
        Run(tmp_path)


def test_a_copied_scene_needs_none_of_the_originals(tmp_path):
    own = tmp_path / "own"
    (own / "cells").mkdir(parents=True)
    (own / "meshes").mkdir()
    (own / "meshes" / "part.obj").write_text("v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\n")
    (own / "meshes" / "private.obj").write_text("")
    shutil.copy(CHECKOUT / "examples/gantry/scene.xml", own / "cells" / "gantry.xml")
    (own / "cells" / "main.xml").write_text(
        '<mujoco><compiler meshdir="../meshes"/><include file="gantry.xml"/>'
        '<asset><mesh file="part.obj"/></asset></mujoco>'
    )
    copy = copy_scene(own / "cells" / "main.xml", tmp_path / "copy")
    shutil.rmtree(own)
    model = mujoco.MjModel.from_xml_path(str(copy))
    assert (model.nmesh, model.njnt) == (1, 6)
    assert not list(tmp_path.rglob("private.obj"))


def test_an_included_file_is_followed_whatever_its_suffix_and_encoding(tmp_path):
    (tmp_path / "part.obj").write_text("v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\n")
    assets = '<mujoco><!-- 5 µm --><asset><mesh file="part.obj"/></asset></mujoco>'
    (tmp_path / "assets.mjcf").write_text(assets, "latin-1")
    (tmp_path / "main.xml").write_text('<mujoco><include file="assets.mjcf"/></mujoco>')
    copy = copy_scene(tmp_path / "main.xml", tmp_path / "copy")
    assert mujoco.MjModel.from_xml_path(str(copy)).nmesh == 1
