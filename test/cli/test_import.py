import csv
import json
import re
import shutil
from dataclasses import replace

import numpy as np
import pytest
from rosbags.rosbag2 import CompressionFormat, CompressionMode
from support.driver_bags import (
    EPOCH,
    JOINTS,
    WRENCH,
    Motion,
    joint_messages,
    joint_state,
    wrench_messages,
    write_bag,
    write_config,
)
from support.pages import Page
from support.processes import CHECKOUT
from support.stored import command

import rackinsert_ros
from rackinsert_ros.config import read_yaml
from rackinsert_ros.errors import InputError
from rackinsert_ros.pose import Pose

SECOND = 10**9
MATING_FORCE = 32  # N, in the cell that stands for the real one. The shipped file has 20
BIAS = np.array((25, -8, 40, 1, 0, -2))
FIGURES = ("total", "duration", "axial_force", "side_force", "axial_depth", "lateral_error")


def simulate(folder, connector):
    changes = {"connectors": [str(connector)], "errors.socket_position": 0}
    return rackinsert_ros.evaluate(
        "tactile", suite="contact", set=changes, seed=82, out=folder / "run", progress=False
    )


@pytest.fixture(scope="module")
def truth(tmp_path_factory):
    folder = tmp_path_factory.mktemp("truth")
    shipped = (CHECKOUT / "assets/connectors/rj45.yaml").read_text()
    stiffer = re.sub(r"mating_force: \d+", f"mating_force: {MATING_FORCE}", shipped)
    (folder / "rj45.yaml").write_text(stiffer)
    return simulate(folder, folder / "rj45.yaml")


@pytest.fixture(scope="module")
def motion(truth):
    return Motion.of(truth.record(0)).after_rest(1.0).and_back()


def imported_in(folder, truth, messages, config=None, bag=None, **flags):
    robot = write_config(folder / "cell.yaml", truth.record(0), **config or {})
    bag = bag or write_bag(folder / "bag", messages)
    flags = {"suite": "contact", "out": folder / "real", "progress": False} | flags
    return rackinsert_ros.import_bag(bag, robot=robot, **flags)


@pytest.fixture
def imported(truth, tmp_path):
    return lambda *arguments, **flags: imported_in(tmp_path, truth, *arguments, **flags)


def plain(motion):
    return joint_messages(motion) + wrench_messages(motion)


@pytest.fixture(scope="module")
def clean(truth, motion, tmp_path_factory):
    return imported_in(tmp_path_factory.mktemp("clean"), truth, plain(motion))


def warnings_of(run):
    return "\n".join(run.results["imported"]["warnings"])


def assert_same(run, clean, tolerance=1e-3):
    (trial,) = run.trials
    for name in FIGURES:
        assert trial[name] == pytest.approx(clean.trials[0][name], rel=tolerance), name


def test_an_insertion_is_found_and_scored_as_it_happened(truth, clean):
    (trial,) = clean.trials
    (real,) = truth.trials
    assert trial["outcome"] == real["outcome"] == "inserted"
    assert trial["bag_time"] == pytest.approx(1.0, abs=0.2)
    assert trial["seated_time"] == pytest.approx(real["seated_time"], abs=0.7)
    assert trial["axial_force"] == pytest.approx(real["axial_force"], abs=1.5)
    assert clean.results["estimated_from_kinematics"]
    assert not warnings_of(clean)


def test_the_real_recorders_bag_scores_as_the_run_on_hardware_did(tmp_path, capsys):
    """In a lock-step rehearsal, whose stamps run far slower than the recorder's clock."""
    data = CHECKOUT / "test/data/rehearsal_bag"
    flags = ("--suite", "contact", "--robot", data / "cell.yaml", "--out", tmp_path / "run")
    code, output, _ = command(capsys, "import", data / "bag", *flags)
    assert code == 0
    assert "warning" not in output
    (trial,) = rackinsert_ros.load_run(tmp_path / "run").trials
    live = json.loads((data / "on_hardware.json").read_text())
    assert trial["outcome"] == live["outcome"] == "inserted"
    for name in ("axial_depth", "lateral_error"):
        assert trial[name] == pytest.approx(live[name], abs=1e-4)
    for name in ("peak_force", "axial_force", "side_force", "seated_time", "total"):
        assert trial[name] == pytest.approx(live[name], abs=0.3), name
    assert trial["bending_moment"] == pytest.approx(live["bending_moment"], abs=0.02)


def shuffled_with_a_gripper(motion):
    rng = np.random.default_rng(0)
    messages = []
    for time, row in motion.sampled(motion.joints, 100):
        order = rng.permutation(7)
        names = np.array([*motion.names, "finger_joint"])[order].tolist()
        messages.append((JOINTS, time, joint_state(time, names, np.append(row, 0.3)[order])))
        messages.append((JOINTS, time + 1, joint_state(0, ["conveyor"], [1.0])))
    return messages + wrench_messages(motion)


def prefixed_in_a_namespace(motion):
    decoy = replace(motion, wrenches=motion.wrenches * 0 + 9)
    return [
        *joint_messages(motion, topic=f"/cell{JOINTS}", prefix="ur_"),
        *wrench_messages(motion, topic=f"/cell{WRENCH}", frame="ur_tool0_controller"),
        *wrench_messages(decoy, rate=1, topic="/cell/compliance/target_wrench"),
        *wrench_messages(decoy, rate=1, topic=WRENCH),
    ]


def stamped(joints, wrench):
    return lambda m: joint_messages(m, stamp=joints) + wrench_messages(m, stamp=wrench)


def jumping(by):
    return lambda time: time + by * SECOND * (time > EPOCH + 3 * SECOND)


def recorded_slowly_and_in_bursts(motion):
    return [(topic, 3 * time // 10**8 * 10**8, each) for topic, time, each in plain(motion)]


def biased(motion):
    return plain(replace(motion, wrenches=motion.wrenches + BIAS))


def zeroed_as_it_sets_off(motion):
    bias = np.outer(motion.times < 1.01, BIAS)
    wrenches = motion.wrenches + bias
    wrenches[1] = wrenches[0]
    return plain(replace(motion, wrenches=wrenches))


def with_a_nan(motion):
    lost = replace(motion.until(2), joints=motion.joints[:2] * np.nan)
    lost = replace(lost, wrenches=lost.wrenches * np.nan)
    return plain(motion) + joint_messages(lost, rate=3) + wrench_messages(lost, rate=3)


@pytest.mark.parametrize(
    "messages_of",
    [
        shuffled_with_a_gripper,
        prefixed_in_a_namespace,
        biased,
        with_a_nan,
        recorded_slowly_and_in_bursts,
        pytest.param(stamped(lambda _: 0, lambda _: 0), id="zero stamps"),
        pytest.param(stamped(lambda _: EPOCH, lambda _: EPOCH), id="frozen stamps"),
        pytest.param(stamped(int, lambda time: time - 37 * SECOND), id="two clocks"),
        pytest.param(stamped(jumping(3600), jumping(3600)), id="jump ahead"),
        pytest.param(stamped(jumping(-2), jumping(-2)), id="jump back"),
    ],
)
def test_the_same_motion_gives_the_same_trial(imported, motion, clean, messages_of):
    assert_same(imported(messages_of(motion)), clean)


def test_other_rates(imported, motion, clean):
    run = imported(joint_messages(motion, rate=62.5) + wrench_messages(motion, rate=333))
    assert_same(run, clean, tolerance=0.05)


def test_a_sensor_that_is_zeroed_as_the_plug_sets_off(imported, motion, clean):
    (trial,) = imported(zeroed_as_it_sets_off(motion)).trials
    assert trial["axial_force"] == pytest.approx(clean.trials[0]["axial_force"], abs=1.5)


def test_a_spike_between_two_ticks_counts(imported, motion):
    messages = plain(motion)
    (spike,) = [m for topic, time, m in messages if (topic, time) == (WRENCH, EPOCH + 3010 * 10**6)]
    spike.wrench.force.z -= 300
    run = imported(messages)
    assert run.trials[0]["peak_force"] > 290
    assert "over the connector's damage_force of 70 N" in warnings_of(run)
    assert not rackinsert_ros.check(run, max_damage=0.01)
    assert (run.trials[0]["outcome"], run.trials[0]["overloaded"]) == ("inserted", True)
    assert json.loads((run.path / "results.json").read_text())["summary"]["damaged"] == 1
    page = Page(run.path / "report.html")
    assert "Damaged 100.0% 1 of 1" in page.text
    assert "inserted (overloaded)" in page.text


@pytest.mark.parametrize(
    ("wait", "force", "load"), [(2, (80, 0, 0), "side_force"), (12, (0, 0, -80), "axial_force")]
)
def test_a_seated_plug_that_is_overloaded_later_is_damaged(imported, truth, wait, force, load):
    seated = Motion.of(truth.record(0))
    resting = seated.wrenches[-1]
    overload = resting + np.append(force, (0, 0, 0))
    motion = seated.then(wait).then(0.1, wrench=overload).then(0.1).then(0.1, wrench=resting)
    run = imported(joint_messages(motion.then(3), 25) + wrench_messages(motion.then(3), 25))
    assert run.trials[0][load] > 70
    assert run.trials[0]["duration"] < motion.times[-1] + 0.5
    assert not rackinsert_ros.check(run, max_damage=0)


def test_the_wrench_is_moved_from_the_pendants_tcp(imported, motion, clean):
    tcp = Pose.from_rotation_vector((0.01, 0.02, 0.2), (0.3, -1.0, 2.0))
    force = motion.wrenches[:, :3]
    torque = motion.wrenches[:, 3:] - np.cross(tcp.position, force)
    at_tcp = replace(motion, wrenches=np.hstack((force @ tcp.rotation, torque @ tcp.rotation)))
    run = imported(plain(at_tcp), {"tcp": tcp.to_dict()})
    assert_same(run, clean)
    assert run.trials[0]["bending_moment"] == pytest.approx(clean.trials[0]["bending_moment"])


@pytest.mark.parametrize(
    ("form", "part"),
    [
        ({"storage": "sqlite3"}, ""),
        ({"storage": "sqlite3", "little_endian": False}, "bag.db3"),
        ({"compression": (CompressionMode.STORAGE, CompressionFormat.ZSTD)}, "bag.mcap"),
        ({"compression": (CompressionMode.FILE, CompressionFormat.ZSTD)}, "metadata.yaml"),
    ],
)
def test_each_way_of_storing(imported, motion, clean, tmp_path, form, part):
    folder = tmp_path / "trial #3? 100%41"
    folder.mkdir()
    bag = write_bag(tmp_path / "bag", plain(motion), **form).rename(folder / "bag")
    assert_same(imported([], bag=bag / part), clean)


def test_a_bag_that_is_split_within_a_trial(imported, motion, clean, tmp_path):
    split = EPOCH + 3 * SECOND
    first = write_bag(tmp_path / "first", [each for each in plain(motion) if each[1] < split])
    second = write_bag(tmp_path / "second", [each for each in plain(motion) if each[1] >= split])
    (second / "second.mcap").rename(first / "second.mcap")
    metadata = read_yaml(first / "metadata.yaml", untyped=True)
    metadata["rosbag2_bagfile_information"]["relative_file_paths"].append("second.mcap")
    (first / "metadata.yaml").write_text(json.dumps(metadata))
    assert_same(imported([], bag=first), clean)


def test_several_attempts_are_a_trial_each(imported, truth, motion):
    whole = Motion.of(truth.record(0))
    tips = truth.signals(0)["tip"][:, :3] - truth.signals(0)["mouth"][:, :3]
    depths = tips @ Pose.from_numbers(truth.signals(0)["mouth"][0]).rotation[:, 2]
    jam = whole.until(np.argmax(depths > 0.007)).and_back()
    short = whole.until(np.argmax(depths > -0.008)).and_back()
    run = imported(plain(motion.then(40).followed_by(jam).followed_by(short).followed_by(whole)))
    outcomes = [trial["outcome"] for trial in run.trials]
    assert outcomes == ["inserted", "partial", "missed", "inserted"]
    assert {trial["ending"] for trial in run.trials} == {"completed"}


def test_a_bag_that_begins_with_a_seated_plug_does_not_count_that(imported, motion):
    deepest = len(motion.times) // 2
    way_out = Motion(
        motion.names,
        motion.times[deepest:] - motion.times[deepest],
        motion.joints[deepest:],
        motion.wrenches[deepest:],
    )
    assert len(imported(plain(way_out.followed_by(motion))).trials) == 1


def test_a_plug_that_is_left_half_out_is_not_inserted(imported, truth):
    whole = Motion.of(truth.record(0))
    kinematics = rackinsert_ros.Kinematics.of(truth.record(0).info.task)
    back = kinematics.forward(whole.joints[-1]) @ Pose((0, 0, -0.006))
    left = whole.then(1.0).then(0.5, kinematics.inverse(back, whole.joints[-1])).then(2.0)
    assert [trial["outcome"] for trial in imported(plain(left)).trials] == ["partial"]


def test_a_wrong_socket_pose_is_pointed_out(imported, truth, motion):
    mouth = Pose.from_numbers(truth.record(0).history.mouth[0]) @ Pose((0, 0, 0.05))
    run = imported(plain(motion), {"socket_pose": mouth.to_dict()})
    assert [trial["outcome"] for trial in run.trials] == ["missed"]
    assert re.search(
        r"ends (49|50)\.\d mm short of the bottom.*check socket_pose", warnings_of(run)
    )


def test_the_time_limit_applies(imported, motion):
    run = imported(plain(motion), set={"time_limit": 1.0})
    assert (run.trials[0]["ending"], run.trials[0]["duration"]) == ("time_limit", 1.0)
    assert "--set time_limit=" in warnings_of(run)


@pytest.mark.parametrize("seconds", [0, 2])
def test_without_a_wrench_no_points_are_given_for_gentleness(imported, motion, clean, seconds):
    wrenches = [each for each in wrench_messages(motion) if each[1] < EPOCH + seconds * SECOND]
    run = imported(joint_messages(motion) + wrenches)
    assert run.trials[0]["outcome"] == "inserted"
    assert run.trials[0]["total"] < clean.trials[0]["total"] - 5
    assert "the bag has no wrench" in warnings_of(run)
    assert "the bag has no wrench" in (run.path / "report.html").read_text()
    with pytest.raises(InputError, match="nothing in it shows damage"):
        rackinsert_ros.check(run, max_damage=0.01)


def test_a_gap_is_bridged_and_said(imported, motion):
    kept = [each for each in plain(motion) if not 1.5 < (each[1] - EPOCH) / SECOND < 2.0]
    assert "the bag has no joints for 0.50 s" in warnings_of(imported(kept))


def two_arms(motion):
    still = replace(motion, joints=motion.joints * 0 + motion.joints[0])
    return joint_messages(still, prefix="left_") + joint_messages(motion, prefix="right_")


def test_one_of_two_arms_is_chosen(imported, motion):
    assert imported(two_arms(motion), prefix="right_").trials[0]["outcome"] == "inserted"


@pytest.mark.parametrize(
    ("messages_of", "message"),
    [
        (wrench_messages, "no message of the type sensor_msgs/msg/JointState"),
        (lambda m: joint_messages(replace(m, names=("a", *m.names[1:]))), "shoulder_pan_joint"),
        (two_arms, "--prefix 'left_' or .* --prefix 'right_'"),
        (lambda m: joint_messages(m) + wrench_messages(m, frame="sensor"), "frame 'sensor'"),
    ],
)
def test_a_bag_that_cannot_serve_leaves_no_run(imported, motion, tmp_path, messages_of, message):
    with pytest.raises(InputError, match=message):
        imported(messages_of(motion.until(2)))
    assert sorted(path.name for path in tmp_path.iterdir()) == ["bag", "cell.yaml"]


def test_a_config_for_rtde_serves_if_the_wrench_is_at_the_flange(imported, motion, clean, tmp_path):
    config = {"extends": "ur5e", "devices": {}}
    with pytest.raises(InputError, match="extend ur5e_ros"):
        imported([], config, bag=write_bag(tmp_path / "at_tcp", plain(motion.until(2))))
    messages = joint_messages(motion) + wrench_messages(motion, frame="tool0")
    assert_same(imported(messages, config), clean)


def test_a_single_message_is_a_miss(imported, motion):
    run = imported(plain(motion.until(1)))
    assert [trial["outcome"] for trial in run.trials] == ["missed"]
    assert "never moves towards a port" in warnings_of(run)


def test_a_long_wait_in_the_port_with_a_drifting_sensor_is_not_scored(imported, truth):
    seated = Motion.of(truth.record(0))
    waiting = seated.then(200, wrench=seated.wrenches[-1] - (0, 0, 10, 0, 0, 0))
    (trial,) = imported(joint_messages(waiting, 25) + wrench_messages(waiting, 25)).trials
    assert (trial["outcome"], trial["ending"]) == ("inserted", "completed")
    assert trial["duration"] < seated.times[-1] + 1.5


def test_messages_that_are_still_in_sqlites_journal_are_not_lost(imported, motion, tmp_path):
    bag = write_bag(tmp_path / "bag", plain(motion.until(2)), "sqlite3")
    (bag / "bag.db3-wal").write_bytes(b"frames")
    with pytest.raises(InputError, match="not yet in the bag"):
        imported([], bag=bag)


@pytest.mark.parametrize("storage", ["mcap", "sqlite3"])
def test_a_bag_that_was_cut_short_is_refused(imported, motion, tmp_path, storage):
    bag = write_bag(tmp_path / "bag", plain(motion), storage)
    (file,) = bag.glob("bag.*")
    file.write_bytes(file.read_bytes()[: file.stat().st_size // 2])
    with pytest.raises(InputError, match="cannot read the bag"):
        imported([], bag=bag)


def test_the_run_stands_alone_for_every_command(clean, tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(clean.path, "real")
    assert "the same as results.json, exactly" in command(capsys, "score", "real")[1]
    assert command(capsys, "report", "real")[0] == 0
    assert "gave up" not in (tmp_path / "real/report.html").read_text()
    assert command(capsys, "check", "real", "--min-success", 1, "--max-damage", 0)[0] == 0
    assert command(capsys, "check", "real", "--no-worse-than", clean.path)[0] == 0
    for _ in range(2):
        assert command(capsys, "export", "real", "--out", "trials.csv")[0] == 0
    (row,) = csv.DictReader((tmp_path / "trials.csv").read_text().splitlines())
    assert row["outcome"] == "inserted"
    assert command(capsys, "replay", "real", "--bag", "again")[0] == 0

    code, _, errors = command(capsys, "run", "--resume", "real", "--trials", 2)
    assert code == 2
    assert "was imported from a bag" in errors
    assert json.loads((tmp_path / "real/results.json").read_text())["finished"]


def test_a_comparison_shows_how_to_correct_the_connector(clean, truth, tmp_path, capsys):
    model = simulate(tmp_path, "rj45")
    page = tmp_path / "comparison.html"
    _, output, errors = command(capsys, "report", clean.path, model.path, "--out", page)
    advice = re.search(r"change mating_force from 20 to about (\d+)", output)
    assert int(advice[1]) == pytest.approx(MATING_FORCE, abs=2)
    assert page.read_text().count('aria-label="force along the plug, N against depth, mm"') == 2
    assert "their trials are not paired" in errors
    assert "shared seed" not in (output + page.read_text()).lower()

    _, output, _ = command(capsys, "report", clean.path, truth.path, "--out", page)
    assert f"its mating_force of {MATING_FORCE} fits" in output
    with pytest.raises(InputError, match="one is of hardware"):
        rackinsert_ros.check(clean, no_worse_than=truth)
