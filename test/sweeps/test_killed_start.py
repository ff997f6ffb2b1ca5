"""A sweep or a run that is killed while it makes its folders goes on with the same command."""

import shutil
import signal
import sys

import pytest
from support.processes import CHECKOUT, run
from support.stored import GANTRY, command

from rackinsert_ros import load_run, load_sweep

FLAGS = (
    *("--suite", GANTRY / "suite.yaml", "--trials=1"),
    *("--controller", f"{CHECKOUT}/examples/python/straight.py:Straight"),
)
SWEEP = ("sweep", *FLAGS, "--vary", "time_limit=0.1,0.2")
# The command, killed just before an event of Python's audit hooks on a path with some ending.
KILLED_AT = """
import os, signal, sys
from rackinsert_ros.cli.main import main

fatal_event, ending = sys.argv[1:3]

def hook(event, arguments):
    if event == fatal_event and str(arguments[0]).endswith(ending):
        os.kill(os.getpid(), signal.SIGKILL)

sys.addaudithook(hook)
main(sys.argv[3:])
"""


def kill_at(event, ending, *arguments):
    done = run(sys.executable, "-c", KILLED_AT, event, ending, *arguments)
    assert done.returncode == -signal.SIGKILL, done.stderr


@pytest.mark.parametrize(
    ("event", "ending"),
    [("os.rename", "0.2/.results.json.part"), ("os.rename", ".sweep.json.part")],
)
def test_a_killed_sweep_starts_again_with_the_new_settings(event, ending, tmp_path, capfd):
    kill_at(event, ending, *SWEEP, "--seed=1", "--out", tmp_path)
    assert "without --resume" in command(capfd, "sweep", "--resume", tmp_path)[2]
    assert command(capfd, *SWEEP, "--seed=2", "--out", tmp_path)[0] == 0
    assert [each.trials[0]["seed"] for each in load_sweep(tmp_path).runs] == [2, 2]
    assert not list(tmp_path.rglob("*.part"))


def test_a_sweep_that_is_killed_while_it_adds_a_value_loses_nothing(tmp_path, capfd):
    assert command(capfd, *SWEEP, "--out", tmp_path)[0] == 0
    before = load_sweep(tmp_path).rows
    adding = ("sweep", "--resume", tmp_path, "--vary", "time_limit=0.3")
    kill_at("os.rename", ".sweep.json.part", *adding)
    assert load_sweep(tmp_path).rows == before
    assert command(capfd, *adding)[0] == 0
    assert load_sweep(tmp_path).rows[:2] == before
    assert load_sweep(tmp_path).rows[2]["trials"] == 1

    for name in ("sweep.json", "sweep.csv", "report.html"):
        (tmp_path / name).unlink()
    assert "already holds a run" in command(capfd, *SWEEP, "--out", tmp_path)[2]
    assert len(list(tmp_path.rglob("frames.npz"))) == 3


@pytest.mark.parametrize(
    ("event", "ending"), [("os.mkdir", "/scene"), ("os.rename", ".results.json.part")]
)
def test_a_killed_run_starts_again(event, ending, tmp_path, capfd):
    arguments = ("run", *FLAGS, "--set", "time_limit=0.1", "--out", tmp_path)
    kill_at(event, ending, *arguments)
    assert command(capfd, *arguments)[0] == 0
    assert len(load_run(tmp_path).trials) == 1


def test_a_scene_folder_of_the_users_is_kept(tmp_path, capfd):
    shutil.copytree(GANTRY, tmp_path / "scene")
    (tmp_path / "trials").mkdir()
    for _ in range(2):
        assert "already holds scene" in command(capfd, "run", *FLAGS, "--out", tmp_path)[2]
    assert (tmp_path / "scene/suite.yaml").exists()
