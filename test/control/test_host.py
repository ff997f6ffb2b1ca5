"""Loading a user's controller, and what its faults do to a trial."""

import json
import sys

import pytest
from support.processes import rackinsert
from support.trials import scored

from rackinsert_ros import load_run
from rackinsert_ros.control.host import load_controller
from rackinsert_ros.errors import InputError

SOURCE = """
from rackinsert_ros import Command, Pose
import sys

class Mine:
    def __init__(self, seen=None):
        self.seen = seen
    def reset(self, task):
        {reset}
    def act(self, o):
        if o.time < 0.05:
            return Command(joint_positions=o.joint_positions)
        {act}
"""
DONE = "return Command(o.joint_positions, stage='SUCCESS')"


def written(folder, act=DONE, reset="pass", name="my controller.py"):
    (folder / name).write_text(SOURCE.format(act=act, reset=reset))
    return f"{folder / name}:Mine"


@pytest.mark.parametrize(
    ("act", "message"),
    [
        ("1 / 0", "ZeroDivisionError"),
        ("sys.exit(0)", "SystemExit"),
        ("raise KeyboardInterrupt", "KeyboardInterrupt"),
        ("raise GeneratorExit", "GeneratorExit"),
        ("return None", "returned NoneType"),
        ("return Command()", "either joint_positions or tcp_pose"),
        ("return Command(o.joint_positions, o.tcp_pose)", "not both"),
        ("return Command([0] * 7)", "shape (6,), not (7,)"),
        ("return Command([float('nan')] * 6)", "finite"),
        ("return Command(['a'] * 6)", "6 numbers"),
        ("return Command(tcp_pose=(0, 0, 0))", "give a Pose"),
        ("return Command(tcp_pose=Pose((0, 0, float('inf'))))", "finite"),
        ("return Command(tcp_pose=Pose((0, 0, 0), (0, 0, 0, 0)))", "unit quaternion"),
        ("return Command(o.joint_positions, stage='=1+1')", "must be a letter"),
        ("return Command(o.joint_positions, stage='A' * 33)", "must be a letter"),
    ],
)
def test_a_fault_ends_the_trial_where_it_is(tmp_path, act, message):
    result, _ = scored(written(tmp_path, act))
    assert (result["outcome"], result["total"], result["duration"]) == ("controller_error", 0, 0.06)
    assert message in result["error"]


def test_ctrl_c_is_no_fault_of_the_controller(tmp_path):
    with pytest.raises(KeyboardInterrupt):
        scored(written(tmp_path, "import signal; signal.raise_signal(signal.SIGINT)"))


def test_an_error_is_stored_short_and_steers_no_terminal(tmp_path):
    name = written(tmp_path, "raise ValueError(chr(27) + '[2J' + chr(0x9B) + 'x' * 20_000_000)")
    done = rackinsert("run", "--controller", name, "--out=run", cwd=tmp_path)
    assert "ValueError: \\x1b[2J\\x9bxxx" in done.stderr and "in act" in done.stdout
    assert not {"\x1b", "\x9b"} & set(done.stdout + done.stderr)
    results = json.loads((tmp_path / "run/results.json").read_text())
    assert len(json.dumps(results["trials"])) < 12_000


@pytest.mark.parametrize("sealed", [(), ("--sealed",)])
def test_a_forked_child_ends_with_the_controllers_code(tmp_path, sealed):
    """One leaves by `sys.exit`, and one by returning."""
    name = written(tmp_path, reset="import os; os.fork() or sys.exit(); os.fork()")
    done = rackinsert("run", "--controller", name, "--trials=3", "--out=run", *sealed, cwd=tmp_path)
    assert (done.returncode, done.stderr) == (0, "")
    assert [trial["index"] for trial in load_run(tmp_path / "run").trials] == [0, 1, 2]


def test_the_traceback_shows_the_users_lines_alone(tmp_path):
    result, _ = scored(written(tmp_path, reset="task.socket"))
    assert result["duration"] == 0
    assert result["error"].count("File ") == 1
    assert 'my controller.py", line 9, in reset' in result["error"]


def test_trials_share_neither_an_instance_nor_parameters(tmp_path):
    factory = load_controller(written(tmp_path), {"seen": []})
    factory().seen.append(1)
    assert factory().seen == []


def test_changing_what_it_is_given_changes_nothing_of_the_trial(tmp_path):
    spoil = "o.tcp_pose.position[:] = o.wrench[:] = 0; "
    spoiler = written(tmp_path, spoil + DONE, "task.socket_pose.position[:] = 0", "spoiler.py")
    assert scored(spoiler)[0] == scored(written(tmp_path))[0]


def test_a_module_in_the_working_directory(tmp_path, monkeypatch):
    written(tmp_path, name="host_test_module.py")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    assert scored("host_test_module:Mine")[0]["completed"]


def test_a_file_named_like_a_library_does_not_replace_it(tmp_path):
    assert scored(written(tmp_path, name="random.py"))[0]["completed"]
    assert hasattr(sys.modules["random"], "shuffle")


@pytest.mark.parametrize(
    ("name", "source", "message"),
    [
        ("complient", "", "did you mean 'compliant'"),
        ("mine.py", "", "file.py:Class"),
        ("absent.py:Mine", "", "there is no file"),
        ("absent_module:Mine", "", "No module named 'absent_module'"),
        ("mine.py:Mien", "class Mine:\n  act = 1", "did you mean 'Mine'"),
        ("mine.py:Mine", "class Mine:\n  act = 1", r"give it a method reset\(\)"),
        ("mine.py:Mine", "\nimport absent_module", r"ModuleNotFoundError at .*mine.py:2"),
        ("mine.py:Mine", "from . import other", "name it as package.module:Class"),
        ("folder/mine:Mine", "", "needs its .py"),
        ("mine.py:Mine", "class Mine(", "SyntaxError.*line 1"),
    ],
)
def test_a_controller_that_cannot_be_loaded(tmp_path, monkeypatch, name, source, message):
    (tmp_path / "mine.py").write_text(source)
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError, match=message):
        load_controller(name, {})


@pytest.mark.parametrize("target", ["o.joint_positions", "tcp_pose=o.tcp_pose"])
def test_a_stage_from_an_enum_is_stored_as_its_text(tmp_path, target):
    stage = "import enum; stage = enum.Enum('Stage', {'DONE': 'SUCCESS'}, type=str).DONE"
    result, _ = scored(written(tmp_path, f"{stage}; return Command({target}, stage=stage)"))
    assert result["last_stage"] == "SUCCESS"


@pytest.mark.parametrize(
    ("act", "cause"),
    [
        ("raise ValueError('no fit:' + chr(10) + '  (3,)')", "ValueError: no fit: (3,)"),
        ("raise ExceptionGroup('both', [OSError()])", "ExceptionGroup: both (1 sub-exception)"),
    ],
)
def test_the_last_line_of_an_error_names_it(tmp_path, act, cause):
    assert scored(written(tmp_path, act))[0]["error"].splitlines()[-1] == cause


@pytest.mark.parametrize("name", ["policy.py:Mine", "policy:Mine"])
def test_a_controller_imports_as_a_script_would(tmp_path, name):
    """Its neighbours come before installed libraries, and a child process can import it."""
    (tmp_path / "pytest.py").write_text("MINE = True")
    child = "multiprocessing.get_context('spawn').Process(target=self.reset, args=[None])"
    act = (
        f"import multiprocessing, pytest; child = {child}; child.start(); child.join(); "
        f"assert pytest.MINE and child.exitcode == 0; {DONE}"
    )
    written(tmp_path, act, name="policy.py")
    done = rackinsert("run", "--controller", name, cwd=tmp_path)
    assert (done.returncode, done.stderr) == (0, "")
