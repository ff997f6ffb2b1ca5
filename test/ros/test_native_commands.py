"""The native interface beyond positions: other commands, the stage, and nodes on simulated time."""

import json
import shlex
import sys

import numpy as np
import pytest
from support.launching import Pilot, assert_same_signals, check_whole, read_bag, short_suite

from rackinsert_ros import Command, evaluate, load_run

pytest.importorskip("rclpy")
from geometry_msgs.msg import TwistStamped, WrenchStamped
from rclpy.duration import Duration
from std_msgs.msg import Float64MultiArray, String

from rackinsert_ros.engine.commands.checks import ControllerError
from rackinsert_ros.ros.interfaces.native.command_messages import from_json, to_json

EVERY_KIND = """
import numpy as np
from rackinsert_ros import Command

class EveryKind:
    def __init__(self, speed): self.speed = speed
    def reset(self, task): pass
    def act(self, seen):
        way = seen.truth.socket_mouth.position - seen.truth.plug_tip.position
        twist = np.append(self.speed * way, (0, 0, 0.1))
        log = {"way": way, "odd": float("nan"), "sum": sum(map(np.sum, seen.readings.values()))}
        return [
            Command(tcp_twist=twist, log=log, stage="TWIST"),
            Command(joint_velocities=seen.wrench / 100, gripper=False),
            Command(tcp_pose=seen.tcp_pose, stiffness=[50] * 6, wrench=[0, 0, 3, 0, 0, 0]),
            Command(seen.joint_positions, stiffness=[300] * 6, damping=[5] * 6, log=log),
            Command(seen.joint_positions + 0.001),
            Command(joint_torques=seen.wrench / 7),
        ][round(seen.time / 0.02) // 3 % 6]
"""
TIMER = """
import sys, time, rclpy
from sensor_msgs.msg import JointState
rclpy.init()
node = rclpy.create_node("mine")
time.sleep(float(sys.argv[2]))  # loading a policy
commands, states = node.create_publisher(JointState, "joint_command", 10), []
node.create_subscription(JointState, "joint_states", lambda state: states.append(state), 10)

def on_timer():
    if states:
        now = node.get_clock().now().to_msg()
        assert states[-1].header.stamp == now
        command = JointState(name=states[-1].name, position=[now.nanosec / 1e10] * 6)
        command.position[1:] = states[0].position[1:]
        command.header.stamp = now
        commands.publish(command)

node.create_timer(float(sys.argv[1]), on_timer)
rclpy.spin(node)
"""


def test_a_hosted_controller_gets_the_same_trial_with_every_kind_of_command(launch, tmp_path):
    (tmp_path / "kinds.py").write_text(EVERY_KIND)
    controller = f"{tmp_path}/kinds.py:EveryKind"
    changes = "time_limit=0.6 friction=[0.3, 0.5]"
    run = launch(
        controller=controller,
        suite="uncertain",
        set=changes,
        param="speed=0.1",
        ground_truth="true",
    )
    here = evaluate(
        controller,
        suite="uncertain",
        set=changes,
        params={"speed": 0.1},
        ground_truth=True,
        out=tmp_path / "here",
    )
    run.succeeds()
    assert run.trials == here.trials
    assert run.trials[0]["duration"] == 0.6
    ours, theirs = load_run(run.out).signals(0), here.signals(0)
    assert {"log/way", "log/sum", "requested/joint_torques"} < ours.keys() == theirs.keys()
    assert_same_signals(ours, theirs)
    bag = read_bag(run.out, 0)
    tips = [message.position[:3] for _, message in bag["/readings/true_plug_tip"]]
    assert np.array_equal(tips, check_whole(run.out).record(0).history.tip[:, :3])


def test_velocities_impedance_and_stages_from_a_users_node(launch, ros_env):
    run = launch(controller="external", trials=2)
    with Pilot(ros_env) as pilot:
        twists, stage, whole, stiffness, damping, push = publishers = [
            pilot.node.create_publisher(kind, topic, 10)
            for kind, topic in (
                (TwistStamped, "twist_command"),
                (String, "stage"),
                (String, "command"),
                (Float64MultiArray, "impedance/stiffness"),
                (Float64MultiArray, "impedance/damping"),
                (WrenchStamped, "impedance/wrench"),
            )
        ]
        pilot.wait_for(lambda: all(each.get_subscription_count() for each in publishers))

        def send(publisher, message):
            publisher.publish(message)
            pilot.wait_for(lambda: publisher.wait_for_all_acked(Duration(seconds=1)))

        def twist():
            message = TwistStamped(header=pilot.tick().header)
            message.twist.linear.z = 0.05
            pilot.answer(message, twists)

        pilot.answer(pilot.command(pilot.first_tick(0), "", position=[], velocity=[0.1] * 6))
        send(stage, String(data="RISE"))
        twist()
        send(stiffness, Float64MultiArray(data=[400.0] * 6))
        send(damping, Float64MultiArray(data=[2.0] * 6))
        wrench = WrenchStamped()
        wrench.wrench.force.z = 3.0
        send(push, wrench)
        twist()
        stamp = pilot.tick().header.stamp
        values = {"stamp": {"sec": stamp.sec, "nanosec": stamp.nanosec}, "log": {"gain": 2}}
        send(whole, String(data=json.dumps(values | {"joint_velocities": [0] * 6})))
        pilot.wait_for(lambda: pilot.states[-1].header.stamp != stamp)
        send(stage, String(data="SUCCESS"))  # with no command behind it
        state = pilot.first_tick(1)
        backwards = {"name": state.name[::-1], "effort": [6.0, 5.0, 4.0, 3.0, 2.0, 1.0]}
        pilot.answer(pilot.command(state, "FAIL", position=[], **backwards))
    run.succeeds()
    first, second = (load_run(run.out).signals(index) for index in range(2))
    assert first["stage"].tolist() == ["", "RISE", "RISE", "RISE", "SUCCESS", ""]
    assert first["requested/joint_velocities"][0].tolist() == [0.1] * 6
    assert first["requested/tcp_twist"][1:3, 2].tolist() == [0.05] * 2
    assert np.isnan(first["requested/stiffness"][:4, 0]).tolist() == [True, True, False, True]
    impedance = [first[f"requested/{name}"][2, 2] for name in ("stiffness", "damping", "wrench")]
    assert impedance == [400, 2, 3]
    assert first["log/gain"][3] == 2
    assert "requested/stiffness" not in second
    assert second["requested/joint_torques"][0].tolist() == [1, 2, 3, 4, 5, 6]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[1]", "no JSON object"),
        ("{", "cannot read the command"),
        pytest.param("[" * 100_000, "cannot read the command", id="nested too deeply"),
        ('{"stamp": {"sec": Infinity, "nanosec": 0}}', "cannot read the command"),
        ('{"stamp": 3}', "cannot read the command"),
        ('{"tcp_pose": [1, 2]}', "cannot read the command"),
        ('{"stifness": []}', "did you mean 'stiffness'"),
    ],
)
def test_a_command_that_cannot_be_read_is_the_controllers_fault(text, cause):
    with pytest.raises(ControllerError, match=cause):
        from_json(text)


def test_a_commands_json_keeps_every_bit_and_agrees_with_the_standard_librarys():
    special = [-0.0, 5e-324, 1e22, np.inf, -np.inf, np.nan]
    numbers = np.append(np.random.default_rng(0).normal(size=50) ** 51, special)
    ours = to_json(3_000_000_007, Command(np.zeros(6), log={"größe": numbers}))
    for text in (ours, json.dumps(json.loads(ours))):
        stamp, command = from_json(text)
        assert stamp == 3_000_000_007
        assert np.array(command.log["größe"]).tobytes() == numbers.tobytes()


@pytest.mark.parametrize(("ticks", "delay"), [(1, 0), (5, 2)])
def test_a_timer_on_simulated_time_is_stepped(launch, tmp_path, ticks, delay):
    (tmp_path / "timer.py").write_text(TIMER)
    command = shlex.join([sys.executable, str(tmp_path / "timer.py"), str(ticks / 50), str(delay)])
    suite = short_suite(tmp_path, 0.6)
    run = launch(controller_cmd=command, use_sim_time="true", suite=suite, trials=2)
    run.succeeds()
    for index in range(2):
        requested = load_run(run.out).signals(index)["requested/joint_positions"][:30, 0]
        assert requested == pytest.approx(np.arange(30) // ticks * ticks * 0.002)
