import os

import pytest
from support.bags import by_topic
from support.stored import command, stored_run, traffic_light

from rackinsert_ros.replay import viewer


@pytest.fixture(autouse=True)
def cell(tmp_path_factory, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return stored_run(tmp_path_factory, "cell", tmp_path / "runs" / "a")


def test_with_no_run_it_plays_the_first_trial_of_the_newest(
    tmp_path_factory, capsys, monkeypatch, cell
):
    older = stored_run(tmp_path_factory, "gantry", cell.with_name("b"))
    os.utime(older / "results.json", (0, 0))
    played = []
    monkeypatch.setattr(viewer, "play", lambda clip, speed: played.append((clip.title, speed)))
    assert command(capsys, "replay") == (0, "", "")
    assert command(capsys, "replay", "runs/b", "--trial", 3, "--speed", 0.5) == (0, "", "")
    assert played == [("trial 0, seed 0, port sfp0", 1), ("trial 3, seed 3, port hole_top", 0.5)]


def test_a_trial_gets_a_bag_once(capsys, cell):
    code, out, error = command(capsys, "replay", cell, "--trial", 1, "--bag")
    assert (code, error) == (0, "")
    assert "replay.launch.py run:=runs/a trial:=1" in out
    bag = cell / "trials/0001/bag"
    assert len(by_topic(bag)["/joint_states"]) == 31
    (bag / "mine").touch()
    assert command(capsys, "replay", cell, "--trial", 1, "--bag") == (0, out, "")
    assert (bag / "mine").exists()


def test_a_bag_can_go_elsewhere_but_replaces_nothing(capsys, tmp_path):
    assert command(capsys, "replay", "--bag", "mine") == (0, "bag:  mine\n", "")
    assert (tmp_path / "mine/metadata.yaml").is_file()
    assert command(capsys, "replay", "--bag", "mine")[0] == 2


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("--speed 0", "--speed: '0' is not a number from 0.01 to 100"),
        ("--speed -1", "--speed"),
        ("--speed nan", "--speed"),
        ("--trial 2", "no trial 2; choose one from 0 to 1"),
        ("--trial -1 --bag", "no trial -1"),
        ("nowhere", "name a run folder"),
        ("light.csv", "use --trace"),
        ("--trace none.csv", "cannot read"),
        ("--trace light.csv --scene light.csv", "not valid MJCF"),
        ("--trace light.csv runs/a", "leave out RUN"),
        ("--trace light.csv --bag", "leave out --trace"),
        ("--trace light.csv --video out.mp4", "would last 20000 s"),
        ("--scene scene.xml", "qpos columns"),
        ("--video out.avi", "end it in .mp4 or .gif"),
        ("--video no/out.mp4", "there is no folder"),
        ("--width 640", "add --video"),
    ],
)
def test_bad_input_gets_one_line(capsys, tmp_path, arguments, cause):
    traffic_light(tmp_path, (0, 1e4, 2e4))
    code, out, error = command(capsys, "replay", *arguments.split())
    assert (code, out, error.count("\n")) == (2, "", 1)
    assert cause in error
