"""A whole job through both interfaces."""

import json
import re
import shlex
import sys
from unittest import mock

import pytest
from support.bags import markers_in
from support.launching import Pilot, assert_same_signals, check_whole, read_bag
from support.processes import CHECKOUT
from support.ros import Probe

from rackinsert_ros import evaluate, load_run
from rackinsert_ros.cli.main import main
from rackinsert_ros.replay.messages import COMMAND, SECOND, nanoseconds, pose_of

pytest.importorskip("rclpy")
from geometry_msgs.msg import PoseArray
from sensor_msgs.msg import JointState
from std_msgs.msg import String
from visualization_msgs.msg import MarkerArray

from rackinsert_ros.ros.interfaces.native.command_receiver import CommandReceiver

KNUCKLE = "robotiq_85_left_knuckle_joint"
FINGER = "robotiq_hande_left_finger_joint"


def test_a_class_gets_the_same_job_as_in_process(launch, tmp_path):
    options = {
        "controller": "oracle",
        "suite": "repatch",
        "set": "time_limit=0.6",
        "ground_truth": True,
    }
    run = launch(**options)
    here = evaluate(**options, out=tmp_path / "here")
    run.succeeds()
    assert run.trials == here.trials
    check_whole(run.out)
    assert_same_signals(load_run(run.out).signals(0), here.signals(0))


def test_a_native_node_reads_the_work_order_and_moves_the_fingers(launch, ros_env):
    arguments = {"suite": "pick", "set": "latency=[0,0]", "record_topics": "gripper_command"}
    run = launch(controller="external", **arguments)
    with Pilot(ros_env) as pilot:
        poses = pilot.collect(PoseArray, "task/goal_poses", latched=True)
        states = pilot.collect(JointState, "gripper_states")
        gripper = pilot.node.create_publisher(JointState, "gripper_command", 10)
        pilot.wait_for(lambda: poses and states and pilot.tasks, "the job's topics")
        pilot.wait_for(lambda: gripper.get_subscription_count() == 2, "both subscribers")
        goals = json.loads(pilot.tasks[0].data)["goals"]
        assert [goal["kind"] for goal in goals] == ["pick", "insert", "release"]
        assert [pose_of(pose).to_dict() for pose in poses[0].poses] == [g["pose"] for g in goals]

        pictures = []
        pilot.node.create_subscription(
            MarkerArray, "scene/markers", lambda data: pictures.append(data), 1, raw=True
        )
        pilot.hold()
        gripper.publish(JointState(name=[FINGER], position=[0.011]))
        pilot.hold(20)
        opening = dict(zip(states[-1].name, states[-1].position, strict=True))
        expected = {"gripper_opening": 0.022, FINGER: 0.011, KNUCKLE: 0.7929 * 28 / 50}
        assert opening == pytest.approx(expected, rel=0.01)

        pilot.wait_for(lambda: pictures, "the live view")
        assert markers_in(pictures[-1])["work_order", 0].text == "[ ] pick A"

        state = pilot.tick()
        gripper.publish(JointState(name=["gripper_opening"], position=[22.0]))
        pilot.commands.publish(pilot.command(state))
        pilot.wait_for(lambda: run.trials, "the trial's end")
    run.finish()
    assert re.match("gripper_command: .* metres, from 0 to 0.05", run.trials[0]["error"])
    bag = read_bag(run.out, 0)
    ((time, command),) = bag["/gripper_command"]
    assert time == 1_020_000_000
    assert (command.name, command.position.tolist()) == (["gripper_opening"], [0.022])


def test_without_lock_step_an_overtaken_command_still_moves_the_fingers():
    session = mock.Mock()
    receiver = CommandReceiver(session, lockstep=False)
    send = next(call.args[1] for call in session.subscribe.mock_calls if call.args[0] is COMMAND)
    receiver.expect(SECOND)
    send(String(data=json.dumps({"tcp_twist": [0] * 6, "gripper_opening": 0.02})))
    send(String(data=json.dumps({"tcp_twist": [1] * 6})))
    command, _ = receiver.take()
    assert (command.tcp_twist, command.gripper_opening) == ([1] * 6, 0.02)


def test_the_example_reaches_for_the_plug_on_the_ur_interface(launch, ros_env):
    command = shlex.join([sys.executable, str(CHECKOUT / "examples" / "ros" / "ur_pick.py")])
    with Probe(ros_env) as probe:
        states = probe.collect(JointState, "joint_states")
        run = launch(interface="ur", suite="pick", set="time_limit=0.8", controller_cmd=command)
        probe.wait_for(
            lambda: states and nanoseconds(states[-1].header.stamp) > 1.2 * SECOND, "moving fingers"
        )
    run.succeeds()
    assert "Traceback" not in run.stderr
    record = load_run(run.out).record(0)
    assert record.history.stage[-1] == "REACH"
    openings = record.history.group("readings")["gripper_opening"][:, 0]
    assert openings[-1] == pytest.approx(record.info.task.plug_body[0] + 0.01, abs=1e-4)
    assert states[-1].name[:4] == ["elbow_joint", KNUCKLE, FINGER, "shoulder_lift_joint"]
    seconds = nanoseconds(states[-1].header.stamp) / SECOND - 1
    tick = round(seconds / record.info.task.control_period)
    assert states[-1].position[2] == pytest.approx(openings[tick] / 2)


@pytest.mark.parametrize(
    "words",
    [
        ["rehearse", "--suite", "patch_vision", "--controller", "technician"],
        ["import", "bag", "--suite", "pick", "--robot", "ur5e_ros"],
    ],
)
def test_what_stands_for_hardware_refuses_a_job(words, tmp_path, capsys):
    assert main([*words, "--out", str(tmp_path / "run")]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert "whether a job's goals hold" in line
    assert not (tmp_path / "run").exists()
