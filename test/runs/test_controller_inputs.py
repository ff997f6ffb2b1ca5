"""One run holds one controller, whichever of its files or objects changes, and whenever."""

import functools
import json
import shutil
import sys

import numpy as np
import onnx
import pytest
from support.networks import linear_network
from support.processes import CHECKOUT, run

from rackinsert_ros import Command, evaluate, load_run, sweep
from rackinsert_ros.errors import InputError, RackInsertError
from rackinsert_ros.runs.inputs import scope
from rackinsert_ros.runs.inputs.ledger import Ledger
from rackinsert_ros.runs.workers.python_objects import pack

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


def test_a_package_that_pip_built_from_a_checkout_is_the_users_own(tmp_path, monkeypatch):
    monkeypatch.setattr(scope, "_site_folders", lambda: [tmp_path])
    for package, origin in {"mine": "dir_info", "wheel": "archive_info"}.items():
        info = tmp_path / f"{package}-1.dist-info"
        info.mkdir()
        (info / "direct_url.json").write_text(json.dumps({"url": "file:///x", origin: {}}))
        (info / "RECORD").write_text(f"{package}/net.py,,\n")
        (tmp_path / package).mkdir()
        (tmp_path / package / "net.py").touch()
    found = [scope.can_be_input(tmp_path / name / "net.py") for name in ("mine", "wheel", "other")]
    assert found == [True, False, False]


NOTEBOOK = """
import dataclasses, enum
import numpy as np

STEP = 0.001
TABLE = np.arange(1000.0)
STAGES = {"down", "in", "out"}
UNUSED = 1

class Side(enum.Enum):
    LEFT = "left"

@dataclasses.dataclass
class Gains:
    force: float = 2.0

def scaled(factor):
    return lambda value: factor * value

double = scaled(2.5)

def limit(margin=0.25):
    return margin + 11

def helper(value):
    return [double(value) + STEP + limit() for _ in STAGES]

class Base:
    @property
    def depth(self):
        return 0.007
    @staticmethod
    def side():
        return Side.LEFT

class Mine(Base):
    gains = Gains()
    def reset(self, task): ...
    def act(self, observation):
        return helper(TABLE[0]) or super().depth or Mine
"""


def notebook_inputs(text, cell="<cell 1>"):
    namespace = {"__name__": "__main__"}
    exec(compile(text, cell, "exec"), namespace)
    return pack(namespace["Mine"], None)[1].inputs


@pytest.mark.parametrize(
    ("old", "new", "named"),
    [
        ("0.001", "0.002", "STEP"),
        ("arange(1000.0)", "arange(1000.0) ** 1.01", "TABLE"),
        ('"out"', '"up"', "STAGES"),
        ('"left"', '"right"', "Side"),
        ("2.0", "3.0", "Gains"),
        ("2.5", "3.5", "double"),
        ("0.25", "0.5", "limit"),
        ("+ 11", "+ 12", "limit"),
        ("+ STEP", "- STEP", "helper"),
        ("0.007", "0.008", "Base"),
        ("TABLE[0]", "TABLE[1]", "Mine"),
    ],
)
def test_what_changed_in_a_notebook_is_named(old, new, named):
    ledger = Ledger(notebook_inputs(NOTEBOOK))
    with pytest.raises(InputError, match=f": {named} has changed"):
        ledger.add(notebook_inputs(NOTEBOOK.replace(old, new)))


def test_cells_that_are_run_again_in_another_kernel_are_the_same(tmp_path):
    again = "# moved down\n\n" + NOTEBOOK.replace("UNUSED = 1", "UNUSED = 2")
    assert notebook_inputs(again, "<cell 9>") == notebook_inputs(NOTEBOOK)
    shown = "from rackinsert_ros.runs.workers.python_objects import pack\n"
    shown += "print(pack(Mine, None)[1].inputs)"
    printed = {
        run(sys.executable, "-c", NOTEBOOK + shown, env={"PYTHONHASHSEED": seed}).stdout
        for seed in (1, 2)
    }
    assert len(printed) == 1 and "STAGES" in printed.pop()


def test_an_array_or_a_partials_argument_that_changed_is_refused(tmp_path):
    def controller(gain, table):
        from support.controllers import Wander

        return Wander()

    keywords = {"out": tmp_path, **BRIEF}
    evaluate(functools.partial(controller, 1), params={"table": np.zeros(500)}, **keywords)
    keywords |= {"resume": True, "trials": 2}
    with pytest.raises(InputError, match=r"params\.table has changed"):
        evaluate(functools.partial(controller, 1), params={"table": np.ones(500)}, **keywords)
    with pytest.raises(InputError, match="controller has changed"):
        evaluate(functools.partial(controller, 2), params={"table": np.zeros(500)}, **keywords)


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
