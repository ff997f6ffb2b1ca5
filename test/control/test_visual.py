"""The `visual` controller: what it finds in the images, and when it refuses to go on."""

import sys
from dataclasses import replace

import numpy as np
import pytest
from support.cameras import camera_trial
from support.display import needs_opengl
from support.processes import CHECKOUT

from rackinsert_ros import evaluate
from rackinsert_ros.control.host import load_controller
from rackinsert_ros.control.runner import drive
from rackinsert_ros.errors import InputError

OWN_CONNECTOR = """
outline: {polygon: [[0.008, -0.003], [0.006, 0.003], [-0.006, 0.003], [-0.008, -0.003]]}
depth: 0.009
clearance: 0.0003
mating_force: 10
damage_force: 60
"""


def last_frame(trial, controller="visual"):
    return list(drive(trial, load_controller(controller, {})))[-1]


@needs_opengl
@pytest.mark.parametrize("own", [False, True], ids=["shipped connector", "own connector"])
def test_it_seats_the_plug_though_the_estimate_is_nearer_to_another_port(tmp_path, own):
    (tmp_path / "own.yaml").write_text(OWN_CONNECTOR)
    trial = camera_trial(1, connectors=[str(tmp_path / "own.yaml") if own else "usb_c"])
    task = trial.info.task
    x, y, _ = (trial.frame.mouth.inverse() @ task.socket_pose).position
    distances = {name: np.hypot(x - u, y - v) for name, (u, v) in task.panel.ports.items()}
    assert min(distances, key=distances.get) != task.port
    assert last_frame(trial).ending.reason == "link_up"


@needs_opengl
def test_it_gives_up_where_it_is_if_it_sees_no_panel():
    trial = camera_trial()
    controller, seen = load_controller("visual", {})(), trial.observe()
    noise = np.random.default_rng(0).normal(100, 5, (224, 224, 3)).astype(np.uint8)
    controller.reset(trial.info.task)
    command = controller.act(replace(seen, images=dict.fromkeys(seen.images, noise)))
    assert (command.stage, command.tcp_pose) == ("FAIL", seen.tcp_pose)


def test_without_cameras_it_names_a_suite_that_has_them():
    ending = last_frame(camera_trial(suite="contact")).ending
    assert ending.reason == "controller_error"
    assert ending.message == "visual needs cameras and the rack; run it with --suite vision"


def test_without_opencv_it_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "cv2", None)
    for name in [each for each in sys.modules if each.startswith("rackinsert_ros.control.visual.")]:
        monkeypatch.delitem(sys.modules, name)
    with pytest.raises(InputError, match=r'pip install "\.\[vision\]"$'):
        load_controller("visual", {})


@needs_opengl
def test_the_example_in_the_docs_is_scored(tmp_path):
    example = CHECKOUT / "examples" / "python" / "looking.py"
    assert example.read_text() in (CHECKOUT / "docs" / "vision-tutorial.md").read_text()
    run = evaluate(f"{example}:Looking", suite="vision", out=tmp_path / "run")
    assert run.trials[0]["outcome"] == "inserted"
