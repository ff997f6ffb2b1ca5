"""What a trial's bag holds. test/install/test_rosbag2.py has the real ROS 2 tools read it."""

import itertools
import json
import shutil
import struct

import mujoco
import numpy as np
import pytest
from rosbags.highlevel import AnyReader
from ruamel.yaml import YAML
from support import bags
from support.bags import START_NS, TICKS, bag_of, by_topic, markers_in, raw_messages, xyz, xyzw
from support.processes import CHECKOUT

from rackinsert_ros import Pose
from rackinsert_ros.engine.trial import Trial
from rackinsert_ros.errors import InputError
from rackinsert_ros.replay import bag as trial_bag
from rackinsert_ros.replay.bag import export_bag
from rackinsert_ros.replay.bag_writer import Channel, Message, typestore, write_with_rosbags
from rackinsert_ros.replay.messages import FIRST_START_NS, SECOND
from rackinsert_ros.runs.folder.reader import Run

TICK_NS = 20_000_000
SITES = ("/sites/plug_tip", "/sites/socket_mouth", "/sites/socket_bottom")
EVERY_TICK = ("/clock", "/joint_states", "/wrench", "/tcp_pose", *SITES)
LATCHED = {"/task", "/task/socket_pose", "/score"}
LATCHED |= {"/robot_description", "/tf_static", "/scene/markers"}


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    return bags.store_trial(tmp_path_factory.mktemp("stored"))


@pytest.fixture(scope="module")
def bag(stored):
    return bag_of(stored[0])


@pytest.fixture(scope="module")
def topics(bag):
    return by_topic(bag)


def durabilities(bag):
    with AnyReader([bag]) as reader:
        offers = {each.topic: each.ext.offered_qos_profiles for each in reader.connections}
    assert {qos.reliability.name for [qos] in offers.values()} == {"RELIABLE"}
    return {topic: qos.durability.name for topic, [qos] in offers.items()}


def store_brief_trial(folder, **options):
    (folder / "brief.yaml").write_text("time_limit: 0.1")
    return bags.store_trial(folder, suite=str(folder / "brief.yaml"), **options)


def test_it_has_every_tick_and_command(stored, topics):
    _, log, result = stored
    stamps = [START_NS + tick * TICK_NS for tick in range(TICKS)]
    assert set(topics) == {*EVERY_TICK, *LATCHED, "/joint_command", "/stage", "/tf"}
    for name in EVERY_TICK:
        assert [time for time, _ in topics[name]] == stamps
    assert [time for time, _ in topics["/joint_command"]] == stamps[:-1]
    positions = [message.position for _, message in topics["/joint_states"]]
    assert np.array_equal(positions, [frame.observation.joint_positions for frame in log.frames])
    commands = [message.position for _, message in topics["/joint_command"]]
    assert np.array_equal(commands, [frame.command for frame in log.frames[1:]])
    assert json.loads(topics["/score"][0][1].data) == result


def test_stages_have_a_topic_and_every_frame_id_is_a_frame(stored, topics):
    stages = [stage for stage, _ in itertools.groupby(frame.stage for frame in stored[1].frames)]
    assert [message.data for _, message in topics["/stage"]] == stages[1:]
    headers = (getattr(each, "header", None) for topic in topics.values() for _, each in topic)
    assert {header.frame_id for header in headers if header} == {"", "world", "tool0"}


def test_it_records_its_qos(bag, topics):
    wanted = {name: "TRANSIENT_LOCAL" if name in LATCHED else "VOLATILE" for name in topics}
    assert durabilities(bag) == wanted


def test_the_arm_meets_the_plug_despite_noisy_joints(stored, topics):
    run, log, _ = stored
    simulation = Trial(Run(run).setup, 0).simulation
    fixed = topics["/tf_static"][0][1].transforms
    for time, message in topics["/tf"]:
        simulation.data.qpos = log.frames[(time - START_NS) // TICK_NS].qpos
        mujoco.mj_kinematics(simulation.model, simulation.data)
        parents = {each.child_frame_id: each for each in (*fixed, *message.transforms)}
        frame, pose = "tool0", Pose()
        while link := parents.get(frame):
            step = Pose(xyz(link.transform.translation), xyzw(link.transform.rotation))
            frame, pose = link.header.frame_id, step @ pose
        assert frame == "world"
        wrist = simulation.data.site_xpos[simulation.parts.wrist]
        assert pose.position == pytest.approx(wrist, abs=1e-9)


def test_from_any_point_on_the_whole_scene_comes_within_a_second(topics):
    gaps = dict.fromkeys(("/scene/markers", "/tf"), 2 * TICK_NS)
    for name, gap in (gaps | dict.fromkeys(("/robot_description", "/tf_static"), SECOND)).items():
        times = [time for time, _ in topics[name]]
        assert (times[0], times[-1]) == (START_NS, topics["/clock"][-1][0])
        assert np.diff(times).max() <= gap
    scenes = {tuple((m.ns, m.id) for m in each.markers) for _, each in topics["/scene/markers"]}
    [scene] = scenes
    wanted = {"robot", "plug", "cell", "cable", "ports", "target", "estimate"}
    assert {name for name, _ in scene} == wanted | {"path", "force", "status"}


def test_a_picture_follows_its_clock_which_after_a_seek_makes_rviz_start_afresh(bag):
    clock = None
    for topic, time, _ in raw_messages(bag):
        clock = time if topic == "/clock" else clock
        assert topic not in ("/tf", "/scene/markers") or time == clock


def test_the_config_listens_to_the_bags_topics_in_a_way_that_matches(bag):
    config = YAML(typ="safe").load(CHECKOUT / "config" / "rackinsert.rviz")
    displays = config["Visualization Manager"]["Displays"]
    heard = [value for each in displays for key, value in each.items() if key.endswith("Topic")]
    assert len(heard) == 3
    for topic in heard:
        wanted = topic["Durability Policy"].upper().replace(" ", "_")
        assert durabilities(bag)[f"/{topic['Value']}"] == wanted


def test_it_is_complete_by_itself_and_has_no_path_of_this_machine(tmp_path):
    home = tmp_path / "private place"
    home.mkdir()
    bags.awkward_suite(home)
    (home / "broken.py").write_text(
        "class Broken:\n"
        "    def reset(self, task): pass\n"
        "    def act(self, observation): open(__file__ + '.weights')\n"
    )
    options = {"suite": str(home / "suite.yaml"), "controller": f"{home}/broken.py:Broken"}
    run, _, result = bags.store_trial(home, **options)
    assert str(home) in result["error"]
    moved = shutil.move(bag_of(run), tmp_path / "elsewhere")
    shutil.rmtree(home)

    files = [file.read_bytes() for file in moved.iterdir()]
    content = b"".join(files + [data for _, _, data in raw_messages(moved)])
    for private in ("private", tmp_path, f"{CHECKOUT}/", "file://", "package://", "wedge"):
        assert str(private).encode() not in content
    topics = by_topic(moved)
    assert "broken.py.weights" in json.loads(topics["/score"][0][1].data)["error"]
    meshes = [m for m in topics["/scene/markers"][0][1].markers if m.type == m.TRIANGLE_LIST]
    assert len(meshes[0].points) == 4 * 3


def test_a_users_messages_join_in_order_even_of_a_type_that_is_not_installed(tmp_path):
    number = Channel("/debug/gain", "std_msgs/msg/Float64", latched=True)
    own = Channel("/debug/state", "my_msgs/msg/State")
    data = bytes(typestore().serialize_cdr(typestore().types[number.type](0.5), number.type))
    extra = [Message(own, START_NS + 2 * TICK_NS, data), Message(number, START_NS + TICK_NS, data)]
    bag = bag_of(store_brief_trial(tmp_path, extra=extra)[0])
    found = raw_messages(bag)
    assert [each for each in found if each[0].startswith("/debug")] == [
        (each.channel.name, each.time_ns, data) for each in reversed(extra)
    ]
    assert [time for _, time, _ in found] == sorted(time for _, time, _ in found)
    assert durabilities(bag)["/debug/gain"] == "TRANSIENT_LOCAL"


def test_a_users_own_type_is_defined_in_the_bag(tmp_path, monkeypatch):
    folder = tmp_path / "share" / "tuning_msgs" / "msg"
    folder.mkdir(parents=True)
    (folder / "Gains.msg").write_text("# Größen\nuint8 SOFT=1\nGain[] gains\n", encoding="utf-8")
    (folder / "Gain.msg").write_text("float32 value 1.0\n")
    monkeypatch.setenv("AMENT_PREFIX_PATH", str(tmp_path), prepend=":")
    data = b"\0\1\0\0" + struct.pack("<Iff", 2, 0.5, 4.0)
    message = Message(Channel("/gains", "tuning_msgs/msg/Gains"), START_NS, data)
    write_with_rosbags(tmp_path / "bag", [message])
    [(_, read)] = by_topic(tmp_path / "bag")["/gains"]
    assert [gain.value for gain in read.gains] == [0.5, 4.0]


def test_a_stored_trial_gives_the_bag_that_the_recorder_writes(stored, topics, tmp_path):
    run = Run(stored[0])
    export_bag(tmp_path / "new" / "again", run, run.in_scene(0))
    assert [path.name for path in (tmp_path / "new").iterdir()] == ["again"]
    again = by_topic(tmp_path / "new" / "again")
    shift = START_NS - FIRST_START_NS
    for name, messages in topics.items():
        assert [time + shift for time, _ in again[name]] == [time for time, _ in messages]
    for name in ("/score", "/robot_description"):
        assert again[name][0][1].data == topics[name][0][1].data
    for (_, a), (_, b) in zip(again["/joint_states"], topics["/joint_states"], strict=True):
        assert np.array_equal(a.position, b.position)
    *_, last = (m for m in raw_messages(tmp_path / "new" / "again") if m[0] == "/scene/markers")
    assert "missed, score" in markers_in(last[2])["status", 0].text


def test_an_export_overwrites_nothing_and_leaves_no_part(stored, bag, tmp_path, monkeypatch):
    run = Run(stored[0])
    trial = run.in_scene(0)
    with pytest.raises(InputError, match="already exists"):
        export_bag(bag, run, trial)
    with pytest.raises(InputError, match=r"cannot write .*; choose another folder"):
        export_bag(run.path / "results.json" / "bag", run, trial)

    def interrupted(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(trial_bag.SceneView, "markers", interrupted)
    with pytest.raises(KeyboardInterrupt):
        export_bag(tmp_path / "bag", run, trial)
    assert not list(tmp_path.iterdir())
