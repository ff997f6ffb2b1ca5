"""A stored trial's images, made again: in Python, a bag, a video, the viewer and the report."""

import base64
import io
import re

import numpy as np
import pytest
from PIL import Image
from rosbags.highlevel import AnyReader
from support.cameras import camera_trial
from support.display import Display, needs_opengl
from support.processes import CHECKOUT, RACKINSERT, Process, rackinsert
from support.stored import command

from rackinsert_ros import Command, evaluate, load_run
from rackinsert_ros.errors import InputError

pytestmark = needs_opengl
CHANGES = {"time_limit": 0.12, "cameras": {"size": 64, "depth": True}}
TURN = Command(joint_velocities=[0.5] * 6)


class Turning:
    def reset(self, task):
        pass

    def act(self, observation):
        return TURN


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    out = tmp_path_factory.mktemp("images") / "run"
    return evaluate(Turning, suite="vision", set=CHANGES, seed=2, out=out)


@pytest.fixture(scope="module")
def seen():
    """The observations of that run's trial."""
    trial = camera_trial(2, **CHANGES)
    observations = [trial.observe()]
    while not trial.frame.ending:
        trial.step(TURN)
        observations.append(trial.observe())
    return observations


def difference(picture, image):
    """In grey levels, once the picture has the image's size."""
    return np.abs(np.asarray(picture.convert("RGB").resize((64, 64)), float) - image).mean()


def test_a_bag_has_each_image_once_with_its_ticks_stamp(run, seen, tmp_path, capsys):
    assert command(capsys, "replay", run.path, "--bag", tmp_path / "bag", "--cameras")[0] == 0
    with AnyReader([tmp_path / "bag"]) as reader:
        found = {}
        for connection, time, data in reader.messages():
            if connection.topic.startswith("/cameras/right/"):
                message = reader.deserialize(data, connection.msgtype)
                assert message.header.stamp.nanosec == time - 10**9
                found[connection.topic.split("/")[-1], time - 10**9] = message
    kinds = ("camera_info", "image_raw", "depth")
    assert found.keys() == {(kind, time) for kind in kinds for time in (0, 10**8)}
    assert found["image_raw", 10**8].data.tobytes() == seen[5].images["right"].tobytes()
    assert found["depth", 0].data.tobytes() == seen[0].depths["right"].tobytes()
    assert found["depth", 0].encoding == "32FC1"


def test_a_video_has_them_under_the_scene(run, seen, tmp_path, capsys):
    flags = "--cameras", "--width=420", "--video", tmp_path / "a.gif"
    assert command(capsys, "replay", run.path, *flags)[0] == 0
    with Image.open(tmp_path / "a.gif") as video:
        video.seek(video.n_frames - 1)
        right = video.crop((281, 169, 419, 307))
    assert (
        difference(right, seen[-1].images["right"]) < 8 < difference(right, seen[0].images["right"])
    )


def test_the_viewer_has_them_in_its_corner(run, seen):
    arguments = ("replay", run.path, "--cameras", "--speed", 0.01)
    with Display("900x600") as display, Process(*RACKINSERT, *arguments, env=display.env) as viewer:

        def shows_them():
            for window in display.xdotool("search", "--onlyvisible", "--name", "MuJoCo"):
                words = display.xdotool("getwindowgeometry", "--shell", window)
                place = {key: int(value) for key, value in (word.split("=") for word in words)}
                left, bottom = place["X"] + 200, place["Y"] + place["HEIGHT"]
                picture = display.picture().crop((left + 1, bottom - 199, left + 199, bottom - 1))
                return min(difference(picture, each.images["center"]) for each in seen) < 8
            return False

        viewer.wait_until(shows_them, "the images")


def test_the_report_has_the_last_ones_of_a_failed_trial(run, seen):
    page = (run.path / "report.html").read_text(encoding="utf-8")
    found = re.findall(r'<img src="data:image/jpeg;base64,([^"]+)" alt="What the (\w+)', page)
    assert [name for _, name in found] == ["left", "center", "right"]
    for text, name in found:
        picture = Image.open(io.BytesIO(base64.b64decode(text)))
        last, first = (difference(picture, seen[tick].images[name]) for tick in (-1, 0))
        assert last < 6 < first


def test_without_opengl_the_report_says_why_it_has_none(run, tmp_path):
    no_opengl = {"MUJOCO_GL": "glfw", "DISPLAY": None, "WAYLAND_DISPLAY": None}
    done = rackinsert("report", run.path, "--out", tmp_path / "page.html", env=no_opengl)
    assert done.returncode == 0, done.stderr
    assert "sudo apt install libosmesa6" in (tmp_path / "page.html").read_text(encoding="utf-8")


def test_a_trial_without_cameras_has_none():
    plain = load_run(CHECKOUT / "test" / "data" / "run_v1")
    with pytest.raises(InputError, match="trial 0 had no cameras"):
        plain.images(0)
