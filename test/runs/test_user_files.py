import shutil

import pytest

from rackinsert_ros.runs.settings import RunOptions
from rackinsert_ros.runs.workers import user_files
from rackinsert_ros.runs.workers.loading import ControllerSource
from rackinsert_ros.runs.workers.python_objects import PythonObjects, pack
from rackinsert_ros.runs.workers.user_files import PlacedFiles, UserFiles

SENT = {"mine.py", "a.bin", "lib/__init__.py", "lib/net.py"}
NOT_SENT = {".env", ".git/config", "env/pyvenv.cfg", "old/results.json", "rackinsert_ros/x.py"}


@pytest.fixture(scope="module")
def settings():
    return RunOptions().resolve()


@pytest.fixture
def project(tmp_path, monkeypatch):
    for name in (*SENT, *NOT_SENT, "../weights.bin"):
        (tmp_path / "project" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "project" / name).write_text("0123456789")
    monkeypatch.chdir(tmp_path / "project")
    return tmp_path / "project"


def source(name, **parameters):
    return ControllerSource(name, parameters, PythonObjects())


@pytest.mark.parametrize("name", ["{}/mine.py:Mine", "lib.net:Net"])
def test_the_controllers_folder_is_sent_without_secrets_and_runs(settings, project, name):
    files = UserFiles.read(settings, source(name.format(project), text="x" * 5000))
    assert set(files.contents) == {project / name for name in SENT}


@pytest.mark.parametrize("name", ["tactile", "json.decoder:JSONDecoder", "numpy:ndarray"])
def test_nothing_is_sent_of_an_installed_controller(settings, project, name):
    assert not UserFiles.read(settings, source(name)).contents


def test_data_gives_way_to_code_with_a_warning(settings, project, monkeypatch, caplog):
    monkeypatch.setattr(user_files, "MAX_BYTES", 35)
    files = UserFiles.read(settings, source(f"{project}/mine.py:Mine"))
    assert {path.suffix for path in files.contents} == {".py"} and len(files.contents) == 3
    assert f"{project}/a.bin is not sent" in caplog.text


def test_a_node_uses_its_own_files_only_if_they_are_the_same(settings, project, tmp_path):
    weights = tmp_path / "weights.bin"
    given = source(f"{project}/mine.py:Mine", nets=[str(weights)], log="/var/log")
    files = UserFiles.read(settings, given)
    assert PlacedFiles(files, tmp_path / "node").source(given) == given
    weights.write_text("an older network")
    placed = PlacedFiles(files, tmp_path / "node")
    shutil.rmtree(project)
    parameters = placed.source(given).parameters
    assert parameters == {"nets": [f"{tmp_path}/node{weights}"], "log": "/var/log"}
    assert (placed.working_folder / "../weights.bin").read_text() == "0123456789"


def test_a_path_object_in_the_parameters_leads_to_the_nodes_copy(settings, project, tmp_path):
    weights = tmp_path / "weights.bin"
    options, objects = pack(None, {"nets": {"first": weights}, "log": tmp_path / "log"})
    given = ControllerSource("tactile", options["param"], objects)
    files = UserFiles.read(settings, given)
    weights.unlink()
    _, parameters = PlacedFiles(files, tmp_path / "node").source(given).objects.unpack()
    assert parameters["nets"]["first"].read_text() == "0123456789"
    assert parameters["log"] == tmp_path / "log"
