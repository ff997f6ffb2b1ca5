"""The `visual` controller: what it finds in the images, and when it refuses to go on."""

import sys
from dataclasses import replace

import numpy as np
import pytest
from support.cameras import camera_trial
from support.display import needs_opengl
from support.processes import CHECKOUT

from rackinsert_ros import Pose, evaluate
from rackinsert_ros.control.host import load_controller
from rackinsert_ros.control.runner import drive
from rackinsert_ros.control.visual.close_ups import close_up
from rackinsert_ros.control.visual.solids import plug_and_gripper
from rackinsert_ros.errors import InputError
from rackinsert_ros.images import LazyImages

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
def test_it_finds_an_inverted_port_in_the_middle_of_a_switch():
    trial = camera_trial(1, panel={"layout": "switch_48"}, ports=["30"])
    assert last_frame(trial).ending.reason == "link_up"


def lined_up(trial, edit=lambda image: image):
    """Run until `tactile` goes in. Gives the log, and the plug's tip in the port's frame."""
    controller = load_controller("visual", {})()
    controller.reset(trial.info.task)
    log = {}
    while trial.frame.stage != "TOUCH":
        seen = trial.observe()
        images = LazyImages(seen.images, lambda name, seen=seen: edit(seen.images[name]))
        command = controller.act(replace(seen, images=images))
        log |= command.log or {}
        frame = trial.step(command)
        assert not frame.touched
        assert not frame.off_limits
    return log, frame.mouth.inverse() @ frame.tip


@needs_opengl
@pytest.mark.parametrize(
    "seed", [6, 9, 93], ids=["plug slips on the way", "all grey", "rows look alike"]
)
def test_it_lines_the_plug_up_with_the_port_whatever_the_grasp(seed):
    trial = camera_trial(seed, "frontier")
    assert np.hypot(*trial.simulation.scene.grasp_error.position[:2]) > 0.0012
    log, tip = lined_up(trial)
    assert log["grasp_measured"] == 1
    assert np.hypot(*tip.position[:2]) < 0.0008
    assert np.degrees(np.hypot(*tip.rotation_vector[:2])) < 1.5


@needs_opengl
@pytest.mark.parametrize("spread", [0, 60], ids=["blank", "cluttered"])
def test_it_keeps_the_nominal_grasp_if_the_plug_is_hidden(spread):
    patch = np.random.default_rng(0).normal(120, spread, (60, 60, 3)).clip(0, 255)

    def hide_plug(image):
        image[164:, 82:142] = patch
        return image

    trial = camera_trial(3)
    log, _ = lined_up(trial, hide_plug)
    assert log["grasp_measured"] == 0
    nominal_tip = trial.frame.mouth.inverse() @ trial.frame.tcp_pose
    assert np.hypot(*nominal_tip.position[:2]) < 0.001


@needs_opengl
def test_it_measures_the_grasp_in_larger_images_too():
    log, tip = lined_up(camera_trial(6, "frontier", cameras={"size": [480, 360]}))
    assert log["grasp_measured"] == 1
    assert np.hypot(*tip.position[:2]) < 0.0008


@pytest.mark.parametrize("turn", [(0, 0, 0), (-1, 0, 0), (1, 0, 0), (0, 3, 0)])
def test_there_is_a_close_up_only_if_the_camera_points_at_the_plug(turn):
    task = camera_trial().info.task
    camera = task.cameras["center"]
    camera = replace(camera, pose=camera.pose @ Pose.from_rotation_vector((0, 0, 0), turn))
    images = [np.zeros((224, 224, 3), np.uint8)] * 2
    assert (close_up(task, camera, images) is None) == any(turn)


@needs_opengl
@pytest.mark.parametrize("connector", ["sfp", "rj45", "peg"])
def test_the_tasks_plug_and_gripper_are_those_that_mujoco_renders(connector):
    exact = {"depth": True, "position_error": 0, "orientation_error_deg": 0}
    trial = camera_trial(0, "frontier", connectors=[connector], cameras=exact, cable=None)
    task = trial.info.task
    error = trial.frame.tcp_pose.inverse() @ trial.frame.tip
    errors = np.array([(*error.position, *error.rotation_vector)])
    plug, gripper = plug_and_gripper(task)
    for name, camera in task.cameras.items():
        depth = trial.observe().depths[name]
        seen = close_up(task, camera, [np.dstack([depth] * 3)])
        sight = seen.sight(gripper, Pose(), np.zeros((1, 6)), seen.rays())
        nearness = seen.sight(plug, task.grasp, errors, seen.rays(), sight).nearness[0]
        rendered = seen.colours[..., 0].ravel()
        is_tool = seen.is_used.ravel() & ((rendered < 0.27) | (nearness > 0))
        agrees = abs(rendered * nearness - 1) < 0.004
        assert agrees[is_tool].mean() > 0.97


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
    assert example.read_text() in (CHECKOUT / "docs" / "cameras.md").read_text()
    run = evaluate(f"{example}:Looking", suite="vision", out=tmp_path / "run")
    assert run.trials[0]["outcome"] == "inserted"
