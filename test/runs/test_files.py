"""The files of a run folder, read with nothing of ours where that is possible."""

import csv

import mujoco
import numpy as np
import pytest
from support.trials import scored

from rackinsert_ros.errors import InputError
from rackinsert_ros.runs.folder.archive import load_record, save_record
from rackinsert_ros.runs.folder.reader import Run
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


def test_the_archive_keeps_every_bit(record, tmp_path):
    save_record(tmp_path / "frames.npz", record, "id", sealed=False, with_scene=True)
    loaded = load_record(tmp_path / "frames.npz")
    assert (loaded.info.to_dict(), loaded.ending) == (record.info.to_dict(), record.ending)
    np.testing.assert_equal(loaded.history.columns, record.history.columns)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('{"format_version": 4}', "format version 4.*upgrade"),
        ('{"format_version": 1, "tri', "is corrupt"),
        ("[]", "not the results of a RackInsert run"),
    ],
)
def test_results_that_cannot_be_read(tmp_path, content, message):
    (tmp_path / "results.json").write_text(content)
    with pytest.raises(InputError, match=message):
        Run(tmp_path)
