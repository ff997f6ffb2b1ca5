"""Bags from both writers, read and played by an installed ROS 2."""

import json
import re
import shutil

import pytest
from support import bags
from support.bags import START_NS, TICKS, raw_messages
from support.processes import Process, run
from support.ros import Probe, isolated_domain

from rackinsert_ros.replay import bag as trial_bag
from rackinsert_ros.replay.bag_writer import write_with_rosbag2, write_with_rosbags
from rackinsert_ros.replay.messages import SECOND, nanoseconds

pytestmark = pytest.mark.ros_install


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    pytest.importorskip("rosbag2_py")
    if not shutil.which("ros2"):
        pytest.skip("needs the ros2 command")
    found = {}
    for name, write in {"rosbag2_py": write_with_rosbag2, "rosbags": write_with_rosbags}.items():
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(trial_bag, "write_messages", write)
            found[name] = bags.bag_of(bags.store_trial(tmp_path_factory.mktemp(name))[0])
    return found


@pytest.fixture(params=["rosbag2_py", "rosbags"])
def bag(request, written):
    return written[request.param]


@pytest.fixture
def playing(bag):
    """A probe, and the player, which is paused and loops."""
    command = ("ros2", "bag", "play", bag, "--start-paused", "--loop")
    with isolated_domain() as env, Process(*command, env=env), Probe(env) as probe:
        yield probe


def control(probe, service, **fields):
    from rosbag2_interfaces import srv

    return probe.call(getattr(srv, service), f"/rosbag2_player/{service.lower()}", **fields)


def scenes(probe):
    from visualization_msgs.msg import MarkerArray

    return probe.collect(MarkerArray, "scene/markers", latched=True)


def seconds(scene):
    return float(re.search(r"([\d.]+) s,", scene.markers[-1].text)[1])


def test_both_writers_store_the_same_messages(written):
    ours, theirs = (raw_messages(written[name]) for name in ("rosbags", "rosbag2_py"))
    assert ours == theirs
    assert "ros_distro: rosbags" not in (written["rosbag2_py"] / "metadata.yaml").read_text()


def test_rosbag2_py_is_used_where_it_is_installed(written, tmp_path):
    bag = bags.bag_of(bags.store_trial(tmp_path)[0])
    assert (bag / "metadata.yaml").read_text() == (
        written["rosbag2_py"] / "metadata.yaml"
    ).read_text()


def test_ros2_bag_info_reads_it_after_a_move(bag, tmp_path):
    done = run("ros2", "bag", "info", shutil.copytree(bag, tmp_path / "moved"))
    assert (done.returncode, done.stderr) == (0, "")
    assert re.search(r"Storage id: +mcap", done.stdout)
    assert re.search(r"Duration: +2\.50*s", done.stdout)
    assert f"/joint_states | Type: sensor_msgs/msg/JointState | Count: {TICKS} " in done.stdout


def test_a_late_subscriber_gets_the_scene_and_the_task(playing):
    from std_msgs.msg import String
    from tf2_msgs.msg import TFMessage

    assert control(playing, "Burst", num_messages=100).actually_burst == 100
    urdf, task = (playing.collect(String, name, True) for name in ("robot_description", "task"))
    fixed, shown = playing.collect(TFMessage, "tf_static", True), scenes(playing)
    playing.wait_for(lambda: urdf and task and fixed and shown, "what was sent before")
    assert "shoulder_pan_joint" in urdf[0].data
    assert json.loads(task[0].data)["trial"] == 0
    assert "tool0" in [each.child_frame_id for each in fixed[0].transforms]
    assert {"plug", "cable", "cell", "target"} <= {marker.ns for marker in shown[-1].markers}


def test_a_seek_and_a_loop_each_bring_the_whole_scene(playing, bag):
    from builtin_interfaces.msg import Time
    from std_msgs.msg import String

    shown, urdf = scenes(playing), playing.collect(String, "robot_description", True)
    control(playing, "Burst", num_messages=20)
    playing.wait_for(lambda: shown and urdf, "the first picture")
    shown.clear()
    urdf.clear()
    place = Time(sec=START_NS // SECOND + 2, nanosec=200_000_000)
    assert control(playing, "Seek", time=place).success
    control(playing, "Burst", num_messages=20)
    playing.wait_for(lambda: shown, "a picture after the seek")
    control(playing, "Resume")
    playing.wait_for(lambda: urdf and seconds(shown[-1]) < 2, "the second round")
    assert seconds(shown[0]) >= (nanoseconds(place) - START_NS) / SECOND
    whole = len(bags.by_topic(bag)["/scene/markers"][0][1].markers)
    assert {len(scene.markers) for scene in shown} == {whole}
