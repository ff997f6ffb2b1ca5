"""`replay.launch.py` under the real `ros2 launch`."""

import os
import shutil
import signal
import sys
from pathlib import Path

import numpy as np
import pytest
from support import bags
from support.display import Display
from support.processes import CHECKOUT, Process, run
from support.ros import Probe, isolated_domain, need_packages

from rackinsert_ros.replay.bag_writer import Channel, Message, write_messages
from rackinsert_ros.replay.messages import nanoseconds

pytestmark = pytest.mark.ros_install
LAUNCH = ("ros2", "launch", CHECKOUT / "launch" / "replay.launch.py")


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    need_packages("ros2launch", "launch_ros", "ros2bag", "robot_state_publisher")
    folder = tmp_path_factory.mktemp("replay") / "my {runs} $(var x)"
    folder.mkdir()
    return bags.store_trial(folder)[0]


@pytest.fixture
def env(tmp_path):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    with isolated_domain() as domain:
        yield domain | {"PATH": path, "ROS_LOG_DIR": tmp_path / "log"}


class Viewer:
    """Listens to what RViz does."""

    def __init__(self, probe):
        from rosgraph_msgs.msg import Clock
        from std_msgs.msg import String
        from tf2_msgs.msg import TFMessage
        from visualization_msgs.msg import MarkerArray

        self.clock = probe.collect(Clock, "clock", reliable=False)
        self.urdf = probe.collect(String, "robot_description", latched=True)
        self.fixed = probe.collect(TFMessage, "tf_static", latched=True)
        self.moving = probe.collect(TFMessage, "tf")
        count = probe.node.count_publishers
        probe.wait_for(lambda: count("clock") and count("scene/markers"), "the player")
        self.scenes = probe.collect(MarkerArray, "scene/markers", latched=True)

    def has_all(self):
        return all(vars(self).values())

    @property
    def texts(self):
        return [scene.markers[-1].text for scene in self.scenes]


def test_paused_it_shows_the_scene_at_start_and_then_plays_to_the_score(stored, env):
    from rosbag2_interfaces.srv import Resume

    words = (f"run:={stored}", "start:=1.19", "paused:=true", "rviz:=false")
    with Process(*LAUNCH, *words, env=env) as launch, Probe(env) as probe:
        viewer = Viewer(probe)
        probe.client(Resume, "/rosbag2_player/resume")
        probe.wait_for(lambda: viewer.has_all() and "paused; to play" in launch.stdout, "a picture")
        [text], [moving] = viewer.texts, viewer.moving
        assert "\n1.20 s" in text
        stamp = bags.START_NS + 1_200_000_000
        assert nanoseconds(viewer.clock[-1].clock) == stamp
        assert {nanoseconds(each.header.stamp) for each in moving.transforms} == {stamp}

        probe.call(Resume, "/rosbag2_player/resume")
        probe.wait_for(lambda: "score" in viewer.texts[-1], "the score")
        assert launch.finish() == 0
        assert "[ERROR]" not in launch.stdout

    # robot_state_publisher agrees with the bag on the fixed frames, and adds no moving ones.
    recorded = bags.by_topic(bags.bag_of(stored))
    assert [each.data for each in viewer.urdf] == [recorded["/robot_description"][0][1].data]
    offsets = {t.child_frame_id: t.transform for t in recorded["/tf_static"][0][1].transforms}
    for each in (each for message in viewer.fixed for each in message.transforms):
        expected = bags.xyz(offsets[each.child_frame_id].translation)
        assert bags.xyz(each.transform.translation) == pytest.approx(expected, abs=1e-6)
    stamps = [nanoseconds(message.transforms[0].header.stamp) for message in viewer.moving]
    assert stamps == [time for time, _ in recorded["/tf"] if time >= stamp][: len(stamps)]


def test_a_run_without_bags_loops_keeps_others_out_and_ends_on_ctrl_c(stored, env, tmp_path):
    copy = shutil.copytree(stored, tmp_path / "run", ignore=shutil.ignore_patterns("bag"))
    words = (f"run:={copy}", "loop:=true", "rate:=2", "rviz:=false")
    with Process(*LAUNCH, *words, env=env) as launch, Probe(env) as probe:
        launch.wait_until(lambda: "robot_state_publisher" in launch.stdout, "the start")
        second = run(*LAUNCH, *words, env=env)  # meanwhile, the first waits for its viewer
        assert second.returncode == 1
        assert "set another ROS_DOMAIN_ID" in second.stdout

        viewer = Viewer(probe)
        probe.wait_for(lambda: sum("\n0.00 s" in text for text in viewer.texts) > 1, "a new round")
        assert "\n0.00 s" in viewer.texts[0]
        assert any("score" in text for text in viewer.texts)
        launch.signal(signal.SIGINT, group=True)
        launch.finish()
        assert "Traceback" not in launch.stdout + launch.stderr


@pytest.mark.parametrize(
    ("word", "message"),
    [
        ("speed:=2", "unknown launch argument 'speed'"),
        ("rate:=0", "rate: write a number"),
        ("trial:=4", "has no trial 4"),
        ("start:=9", "the trial ends at 2.5 s"),
        ("run:=nowhere", "name a run folder"),
        ("run:=cut", "copy it again"),
        ("run:=foreign", "has no scene"),
        ("rviz:=true", "or watch without RViz"),
    ],
)
def test_bad_input_gets_one_line_and_starts_nothing(stored, env, tmp_path, word, message):
    [file] = shutil.copytree(bags.bag_of(stored), tmp_path / "cut").glob("*.mcap")
    file.write_bytes(file.read_bytes()[:100])
    write_messages(tmp_path / "foreign", [Message(Channel("/a", "std_msgs/msg/Empty"), 1, b"")])
    no_screen = dict.fromkeys(("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"))
    done = run(*LAUNCH, f"run:={stored}", "rviz:=false", word, env=env | no_screen, cwd=tmp_path)
    [line] = (line for line in done.stdout.splitlines() if not line.startswith("[INFO]"))
    assert (done.returncode, message in line) == (1, True), line
    assert "process started" not in done.stdout


def has_cable_and_arm(picture):
    """The cable is a marker, and orange. The caps of the arm are in the URDF, and steel blue."""
    red, green, blue = np.asarray(picture.convert("RGB"), int).transpose(2, 0, 1)
    orange = (red > 200) & (abs(green - 140) < 30) & (blue < 60)
    steel = (abs(green - red - 35) < 12) & (abs(blue - green - 25) < 12)
    return orange.sum() > 500 and steel.sum() > 3000


def test_rviz2_loads_the_config_and_draws_the_scene(stored, env):
    need_packages("rviz2")
    with Display() as screen:
        drawing = env | screen.env | {"LIBGL_ALWAYS_SOFTWARE": "1", "QT_QPA_PLATFORM": "xcb"}
        with Process(*LAUNCH, f"run:={stored}", "paused:=true", env=drawing) as launch:
            launch.wait_until(lambda: has_cable_and_arm(screen.picture()), "the scene")
            assert "[ERROR]" not in launch.stdout
            launch.signal(signal.SIGINT, group=True)
            launch.finish()
