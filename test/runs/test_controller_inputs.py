"""One run holds one controller, whichever of its files changes, and whenever."""

import json
import shutil
import sqlite3
import sys
from pathlib import Path

import numpy as np
import onnx
import pytest
from support.networks import linear_network
from support.processes import CHECKOUT, run

from rackinsert_ros import Command, evaluate, load_run, sweep
from rackinsert_ros.engine.kernels import compiler
from rackinsert_ros.errors import InputError, RackInsertError
from rackinsert_ros.runs.inputs import scope
from rackinsert_ros.runs.inputs.ledger import Input, Ledger
from rackinsert_ros.runs.workers.admission import Admission
from rackinsert_ros.runs.workers.pool import Finished

BRIEF = {"suite": "uncertain", "set": {"time_limit": 0.1}, "progress": False}
MINE = """
import ctypes, json, os
from pathlib import Path
import numpy as np
import early
from rackinsert_ros import Command

HERE = Path(__file__).parent

class Mine:
    def __init__(self, native=None, log=None):
        self.weights = np.load(HERE / "weights.npy")
        if native:
            library = ctypes.CDLL(None)
            library.close(library.open(native.encode(), os.O_RDONLY))
        with open(log or "own.log", "a") as file:
            file.write("a trial\\n")

    def reset(self, task):
        import late
        cache = Path("cache.json")
        count = json.loads(cache.read_text()) if cache.exists() else 0
        Path(f"{os.getpid()}.draft").write_text(json.dumps(count + 1))
        os.replace(f"{os.getpid()}.draft", cache)
        for results in Path().glob("*/results.json"):
            results.read_bytes()

    def act(self, observation):
        return Command(observation.joint_positions + float(Path("gain.txt").read_text()))
"""
INPUTS = ("mine.py", "early.py", "late.py", "weights.npy", "gain.txt", "native.bin")


@pytest.fixture
def project(tmp_path, monkeypatch):
    folder = tmp_path / "project"
    folder.mkdir()
    monkeypatch.chdir(folder)
    for name in ("early.py", "late.py", "gain.txt", "native.bin", "unrelated.py", "old.out"):
        (folder / name).write_text("0")
    (folder / "mine.py").write_text(MINE)
    np.save(folder / "weights.npy", np.zeros(3))
    return folder


@pytest.mark.parametrize("how", [{"workers": 2}, {"sealed": True}], ids=["workers", "sealed"])
def test_each_input_is_named_once_it_changes_and_no_other_file_is(project, how):
    params = {"native": "native.bin", "log": "old.out"}
    evaluate("mine.py:Mine", params=params, trials=2, out="run", **BRIEF, **how)
    before = (project / "run/results.json").read_bytes()
    for name in INPUTS:
        original = (project / name).read_bytes()
        (project / name).write_bytes(original + b" ")
        with pytest.raises(InputError, match=f"controller differs.*{project / name} has changed"):
            evaluate(resume="run", trials=3)
        (project / name).unlink()
        with pytest.raises(InputError, match=f"{project / name} is gone"):
            evaluate(resume="run", trials=3)
        (project / name).write_bytes(original)
    assert (project / "run/results.json").read_bytes() == before
    for name in ("unrelated.py", "old.out", "cache.json"):
        (project / name).write_text("7")
    resumed = evaluate(resume="run", trials=4, progress=False)
    assert [trial["error"] for trial in resumed.trials] == [None] * 4


def test_a_moved_project_resumes_only_with_the_same_files(project, tmp_path, monkeypatch):
    evaluate("mine:Mine", out=tmp_path / "run", **BRIEF)
    other = shutil.copytree(project, tmp_path / "other")
    monkeypatch.chdir(other)
    shutil.rmtree(project)
    np.save("weights.npy", np.ones(3))
    with pytest.raises(InputError, match=f"{other}/weights.npy is not the same as {project}/w"):
        evaluate(resume=tmp_path / "run", trials=3, progress=False)
    assert len(load_run(tmp_path / "run").trials) == 1
    np.save("weights.npy", np.zeros(3))
    assert len(evaluate(resume=tmp_path / "run", trials=3, progress=False).trials) == 3


# As its second trial starts, another program edits the file `name`.
EDITED = """
import subprocess
from mine import Mine

class Edited(Mine):
    trials = 0

    def __init__(self, name, native=None):
        Edited.trials += 1
        if Edited.trials == 2:
            subprocess.run(["sh", "-c", 'for end in txt py bin; do echo >> "$0".$end; done', name])
            if name == "early":
                raise ValueError("whose traceback reads the source")
        super().__init__(native)
"""


@pytest.mark.parametrize(("name", "sealed"), [("gain", False), ("gain", True), ("native", False)])
def test_a_file_that_changes_in_mid_run_stops_it_before_a_trial_is_mixed_in(project, name, sealed):
    (project / "edited.py").write_text(EDITED)
    params = {"name": name, "native": "native.bin"}
    with pytest.raises(InputError, match=rf"{name}\.(txt|bin) has changed"):
        evaluate("edited.py:Edited", params=params, trials=5, out="run", sealed=sealed, **BRIEF)
    assert len(load_run("run").trials) == 1


def test_a_module_that_is_edited_after_its_import_does_not_stop_the_run(project):
    (project / "edited.py").write_text(EDITED.replace('"early"', '"edited"'))
    stored = evaluate("edited.py:Edited", params={"name": "edited"}, trials=3, **BRIEF)
    assert [trial["outcome"] for trial in stored.trials] == ["missed", "controller_error", "missed"]


def test_a_worker_that_replaces_a_crashed_one_must_import_the_same_modules(project):
    crashing = EDITED.replace('raise ValueError("', 'os._exit(1)  # ("')
    (project / "edited.py").write_text(f"import os{crashing}")
    with pytest.raises(InputError, match=r"early\.py has changed"):
        evaluate("edited.py:Edited", params={"name": "early"}, trials=3, out="run", **BRIEF)
    assert len(load_run("run").trials) == 2


def test_a_sweep_holds_one_controller_in_all_its_runs(project):
    folder = sweep("mine.py:Mine", "noise.force=0", trials=1, **BRIEF).path
    (project / "late.py").write_text("1 + 1")
    with pytest.raises(InputError, match=r"sweep's first trials: .*late\.py has changed"):
        sweep(vary="noise.force=1", resume=folder, progress=False)


WATCHED = """
import json
from rackinsert_ros.runs.inputs.watch import FileWatch
watch = FileWatch()
import cv2, mujoco, numpy, onnxruntime
onnxruntime.InferenceSession("net.onnx")
mujoco.MjModel.from_xml_path("arm.xml")
cv2.imread("template.png")
cv2.imwrite("debug.png", numpy.zeros((1, 1), "uint8"))
print(json.dumps({each.name: each.digest == "written" for each in watch.take()}))
"""


def test_files_that_libraries_open_from_native_code_are_seen(tmp_path):
    pytest.importorskip("cv2")
    model = onnx.load(linear_network(tmp_path / "whole.onnx"))
    data = "w" * 130  # whose length takes two bytes
    options = {"save_as_external_data": True, "size_threshold": 0, "location": data}
    onnx.save(model, tmp_path / "net.onnx", **options)
    (tmp_path / "arm.xml").write_text("<mujoco/>")
    (tmp_path / "template.png").write_text("no image")
    done = run(sys.executable, "-c", WATCHED, cwd=tmp_path)
    read = dict.fromkeys(["./net.onnx", f"./{data}", "./arm.xml", "./template.png"], False)
    assert json.loads(done.stdout) == read | {"./debug.png": True}, done.stderr


def test_a_shipped_controllers_modules_are_inputs_and_libraries_are_not(tmp_path):
    inputs = evaluate("compliant", out=tmp_path, **BRIEF).results["controller_inputs"]
    assert "rackinsert_ros/control/compliant.py" in inputs
    others = {name for name in inputs if not name.startswith("rackinsert_ros/control/")}
    assert others == {"config/controllers/compliant.yaml"}


def test_a_package_that_pip_built_from_a_checkout_is_the_users_own(tmp_path):
    tmp_path = tmp_path / "site-packages"
    tmp_path.mkdir()
    for package, origin in {"mine": "dir_info", "wheel": "archive_info"}.items():
        info = tmp_path / f"{package}-1.dist-info"
        info.mkdir()
        (info / "direct_url.json").write_text(json.dumps({"url": "file:///x", origin: {}}))
        (info / "RECORD").write_text(f"{package}/net.py,,\n")
        (tmp_path / package).mkdir()
        (tmp_path / package / "net.py").touch()
    found = [scope.can_be_input(tmp_path / name / "net.py") for name in ("mine", "wheel", "other")]
    assert found == [True, False, False]


def test_so_is_one_that_colcon_built(tmp_path):
    (tmp_path / ".colcon_install_layout").touch()
    assert scope.can_be_input(tmp_path / "mine/lib/python3.12/site-packages/mine/net.py")


LOADING = """
import glob, json, os, sqlite3, subprocess, time
from pathlib import Path
import numpy as np
from rackinsert_ros import Command

class Loading:
    def reset(self, task):
        key = task.socket_pose.position[0]
        {}

    def act(self, observation):
        return Command(observation.joint_positions, stage="FAIL")
"""


def run_loading(project, statements, **flags):
    """Run a controller that has these statements in its `reset`."""
    body = "\n        ".join(statements.splitlines())
    (project / "loading.py").write_text(LOADING.format(body))
    stored = evaluate("loading:Loading", out="run", **BRIEF | flags)
    assert {trial["error"] for trial in stored.trials} == {None}
    return stored


def resume(trials, **flags):
    stored = evaluate(resume="run", trials=trials, progress=False, **flags)
    assert [trial["error"] for trial in stored.trials] == [None] * trials


NEWEST = 'Path(max(glob.glob("weights*"))).read_bytes()'
IF_THERE = 'if os.path.exists("weights2.json"): Path("weights2.json").read_text()'


@pytest.mark.parametrize("statements", [NEWEST, IF_THERE], ids=["newest", "if there"])
def test_a_file_that_has_appeared_is_refused_even_if_it_was_made_earlier(project, statements):
    (project / "elsewhere").write_text("1")
    run_loading(project, statements)
    (project / "elsewhere").rename("weights2.json")
    with pytest.raises(InputError, match=r"weights2\.json is newer than they are; take it away"):
        resume(3)
    assert len(load_run("run").trials) == 1
    (project / "weights2.json").unlink()
    resume(3)


def test_so_is_one_that_appears_between_the_runs_of_a_sweep(project):
    (project / "loading.py").write_text(LOADING.format(NEWEST))
    folder = sweep("loading.py:Loading", "noise.force=0", trials=1, **BRIEF).path
    (project / "weights2.json").touch()
    with pytest.raises(InputError, match=r"sweep's first trials: .*weights2\.json is newer"):
        sweep(vary="noise.force=1", resume=folder, progress=False)


@pytest.mark.parametrize("moved", [False, True])
def test_a_later_trial_may_be_the_first_to_read_an_old_file(project, monkeypatch, moved):
    for connector in ("sfp", "sc"):
        (project / f"{connector}.gains").write_text("1")
    first = run_loading(project, 'Path(f"{task.connector}.gains").read_text()').results
    if moved:
        monkeypatch.chdir(shutil.copytree(project, project.with_name("other")))
        shutil.rmtree(project)
    resume(6)
    last = load_run("run").results
    counts = [sum(".gains" in name for name in each["controller_inputs"]) for each in (first, last)]
    assert counts == [1, 2]


def test_a_cache_that_an_interrupted_trial_left_is_no_new_input(project):
    caching = 'cache = Path(f"plan{key}")\ncache.read_text() if cache.exists() else cache.touch()'
    run_loading(project, caching)
    evaluate("loading.py:Loading", out="lost", trials=2, **BRIEF)
    resume(2)


def set_gain(value, journal="delete"):
    database = sqlite3.connect("gains.db")
    database.execute(f"pragma journal_mode = {journal}")
    database.executescript(f"create table if not exists t (v); insert into t values ({value})")
    database.close()


@pytest.mark.parametrize(
    "statements",
    [
        'sqlite3.connect("gains.db").execute("select v from t").fetchall()',
        'sqlite3.connect("file:gains.db?mode=ro", uri=True).execute("select v from t").fetchall()',
        'np.memmap("gains.db")[0]',
    ],
    ids=["sqlite", "uri", "memmap"],
)
def test_a_file_that_could_be_written_and_is_only_read_is_an_input(project, statements):
    set_gain(1)
    run_loading(project, statements)
    set_gain(2)
    with pytest.raises(InputError, match=r"gains\.db has changed"):
        resume(2)


@pytest.mark.parametrize("journal", ["delete", "wal"])
def test_a_database_that_a_later_trial_writes_is_none(project, journal):
    set_gain(1, journal)
    statements = (
        'if hasattr(Loading, "db"): Loading.db.executescript("insert into t values (2)")\n'
        'else: Loading.db = sqlite3.connect("gains.db")'
    )
    run_loading(project, statements, trials=2, workers=1)
    resume(3)


@pytest.mark.parametrize("path", ['"native.bin"', 'Path(__file__).parent / "native.bin"'])
def test_a_file_that_only_a_string_in_the_code_names_is_an_input(project, monkeypatch, path):
    folder = project
    if "__file__" in path:
        folder = project.parent
        monkeypatch.chdir(folder)
    (project / "loading.py").write_text(LOADING.format(f'subprocess.run(["cat", {path}])'))
    evaluate(f"{project}/loading.py:Loading", out=folder / "run", **BRIEF)
    (project / "native.bin").write_text("1")
    with pytest.raises(InputError, match=r"native\.bin has changed"):
        resume(2)


def test_so_is_one_that_a_notebook_names(project):
    cell = {"__name__": "__main__"}
    exec(LOADING.format('subprocess.run(["cat", "native.bin"])'), cell)
    evaluate(cell["Loading"], out="run", **BRIEF)
    (project / "native.bin").write_text("1")
    with pytest.raises(InputError, match=r"native\.bin has changed"):
        evaluate(cell["Loading"], out="run", resume=True, trials=2, **BRIEF)


def test_what_the_controllers_own_program_writes_is_no_input(project):
    planning = 'subprocess.run(f"echo {key} > plan.txt", shell=True)\nPath("plan.txt").read_text()'
    run_loading(project, planning, trials=3, workers=1)
    resume(4)


def test_a_trial_that_read_another_workers_cache_waits_for_that_workers_word():
    def finished(index, digest):
        return Finished(None, {"index": index}, [Input("cache", "/cache", digest)])

    def admit(last_digest):
        ledger = Ledger([Input("cache", "/cache", "old")])
        stored = []
        admission = Admission(ledger, ledger.add, lambda each: stored.append(each.result["index"]))
        admission.add(finished(2, "new"), under_way={0, 1})
        admission.add(finished(1, "old"), under_way={0, 3})
        assert stored == []
        admission.add(finished(0, last_digest), under_way={3, 4})
        return stored

    assert admit("written") == [2, 1, 0]
    with pytest.raises(InputError, match="/cache has changed"):
        admit("old")


def test_numbas_cache_and_our_kernels_are_no_inputs(project):
    jitted = "import numba\n@numba.njit(cache=True)\ndef double(x): return 2 * x"
    (project / "jitted.py").write_text(jitted)
    # The engine is loaded by now, so that only this function goes to that folder.
    statements = 'import numba\nnumba.config.CACHE_DIR = "numba"\nimport jitted\njitted.double(1)'
    inputs = run_loading(project, statements).results["controller_inputs"]
    assert list(project.glob("numba/*/*.nbc"))
    assert {Path(each["path"]).name for each in inputs.values()} == {"loading.py", "jitted.py"}
    assert not scope.can_be_input(Path(compiler.__file__))


def test_a_scene_that_is_edited_in_mid_run_stops_it_and_resuming_takes_the_copy(tmp_path):
    gantry = shutil.copytree(CHECKOUT / "examples/gantry", tmp_path / "gantry")
    scene = gantry / "scene.xml"

    class Editing:
        def reset(self, task):
            scene.write_text(scene.read_text() + "<!-- edited -->")

        def act(self, observation):
            return Command(observation.joint_positions, stage="FAIL")

    flags = {"out": tmp_path / "run", "trials": 2, "record": "all", "progress": False}
    with pytest.raises(RackInsertError, match=r"scene\.xml changed while trials ran.*resume"):
        evaluate(Editing, suite=gantry / "suite.yaml", **flags)
    resumed = evaluate(Editing, resume=True, **flags)
    assert ["edited" in resumed.record(index).info.scene_xml for index in (0, 1)] == [False, False]
