"""What happens before each trial on hardware: the guarded reset, and zeroing the wrist sensor."""

import copy
import subprocess
import sys

import gymnasium
import numpy as np
import pytest
from support.bench_device import Bench
from support.devices import PEERS, in_private_network, needs
from support.driving import HOME
from support.rack import Rig
from support.real_arms import ARM, DEPTH, SEATED, SOCKET, trial_on, ur5e, wired, with_entry
from support.robots import SEVEN_JOINTS, seven_joint_suite

from rackinsert_ros import Command, Pose
from rackinsert_ros.engine.checks import check_setup
from rackinsert_ros.engine.hardware_session import HardwareSession
from rackinsert_ros.engine.setup import TrialSetup
from rackinsert_ros.engine.trial import Trial
from rackinsert_ros.errors import InputError, RackInsertError
from rackinsert_ros.robot import RobotConfig, SafetyError
from rackinsert_ros.robot.config import DeviceConfig
from rackinsert_ros.world.suite import load_suite

BIAS = np.array([15, 0, 20, 0.3, -0.2, 0.1])  # 25 N


def withdrawn(device):
    joints = np.array([device.values[index] for index in range(6)])
    return DEPTH - (SOCKET.inverse() @ ARM.forward(joints)).position[2]


@pytest.mark.parametrize("weight_removed", [True, False])
def test_the_sensor_is_zeroed_before_each_trial(feel, session, caplog, weight_removed):
    config = ur5e(HOME, weight_removed=weight_removed)
    simulated = Trial(TrialSetup(), 0).frame.wrench
    weight = 0 if weight_removed else simulated
    for bias in (BIAS, 1.2 * BIAS):  # it drifts
        feel(lambda _, bias=bias: bias + weight)
        trial = trial_on(config, session)
        assert trial.frame.wrench == pytest.approx(simulated, abs=0.5)  # which has the cable's pull
        assert trial.step(Command(trial.frame.command)).forces.max() < 1e-6
    (warning,) = caplog.messages
    assert "from the modelled weight" in warning

    feel(lambda _: bias + weight + np.array([0, 0, -15, 0, 0, 0]))
    assert trial.step(Command(trial.frame.command)).forces.max() == pytest.approx(15)


@pytest.mark.parametrize("hardware", [True, False])
@pytest.mark.parametrize("weight_removed", [True, False])
def test_a_force_limit_counts_the_tools_weight_alike_in_simulation_and_on_hardware(
    feel, session, hardware, weight_removed
):
    weight = Trial(TrialSetup(), 0).frame.wrench
    limit = np.linalg.norm(weight[:3]) / 2
    config = with_entry(ur5e(weight_removed=weight_removed), "sensor", 6, force_limit=limit)
    feel(lambda _: np.zeros(6) if weight_removed else weight)
    setup = TrialSetup(robot=config, hardware=hardware, unattended=hardware)
    if not weight_removed:
        with pytest.raises(SafetyError, match="over its force_limit"):
            Trial(setup, 0, hardware=session)
        return
    trial = Trial(setup, 0, hardware=session)
    assert trial.step(Command(trial.frame.command)).ending is None
    assert trial.frame.wrench == pytest.approx(weight, abs=0.5)  # a controller still gets it


@pytest.mark.parametrize("bias", [0 * BIAS, BIAS, -BIAS])
def test_a_latched_plug_stops_the_reset(feel, session, bias):
    def latch(device):
        pull = 50_000 * max(withdrawn(device) - 0.001, 0)  # 50 N/mm, after 1 mm of play
        return bias + np.array([0, 0, pull, 0, 0, 0])

    feel(latch)
    with pytest.raises(SafetyError, match="reset_force_limit of 20 N; unlatch"):
        trial_on(ur5e(SEATED), session)
    (device,) = Bench.opened
    assert device.events[-1] == "stop"
    assert 20 < (latch(device) - bias)[2] < 24


def test_a_plug_that_was_left_pressing_is_drawn_out(feel, session):
    def seat(device):
        out = withdrawn(device)
        pressing = 40 * np.clip(1 - out / 0.001, 0, 1)
        friction = 12 * (0.001 < out < DEPTH)
        return BIAS + np.array([0, 0, friction - pressing, 0, 0, 0])

    feel(seat)
    config = ur5e(HOME)
    trial = trial_on(config, session)
    for _ in range(50):
        frame = trial.step(Command(SEATED))
    assert frame.forces.max() == pytest.approx(40, abs=0.1)
    assert trial_on(config, session).frame.joint_positions == pytest.approx(HOME)


def test_a_plug_that_was_left_pulling_on_its_latch_is_not_moved(feel, session):
    config = ur5e(HOME)
    trial_on(config, session)
    (device,) = Bench.opened
    sent = len(device.commands)
    feel(lambda _: [0, 0, 25, 0, 0, 0])
    with pytest.raises(SafetyError, match="reset_force_limit"):
        trial_on(config, session)
    assert len(device.commands) == sent


def test_a_stalled_arm_ends_the_trial_before_the_target_is_far_ahead(session):
    trial = trial_on(ur5e(HOME), session)
    Bench.opened[0].follows = False
    start = trial.frame.tcp_pose
    while not trial.frame.ending:
        ahead = 0.05 * (trial.frame.time + 0.02)  # at 50 mm/s
        trial.step(Command(tcp_pose=start @ Pose((0, 0, ahead))))
    assert trial.frame.ending.reason == "safety_stop"
    assert ahead < 0.02


def test_closing_one_session_leaves_another_connected(session):
    trial = trial_on(ur5e(HOME), session)
    with HardwareSession() as other:
        trial_on(ur5e(interface={"label": "other"}), other)
    assert ["close" in device.events for device in Bench.opened] == [False, True]
    assert not trial.step(Command(trial.frame.command)).ending


def test_an_arm_of_seven_joints_on_hardware(tmp_path, session):
    config = wired(SEVEN_JOINTS, [f"#{index}" for index in range(7)], [0.01] * 7)
    (tmp_path / "robot.yaml").write_text(config.model_dump_json(exclude_defaults=True))
    files = {"suite": seven_joint_suite(tmp_path), "robot": tmp_path / "robot.yaml"}
    options = {"hardware": True, "unattended": True, "action": "joint", "observation": "si"}
    with gymnasium.make("rackinsert_ros.gym:RackInsert-v1", **files, **options) as env:
        env.reset(seed=0)
        speeds = np.linspace(0.1, 0.7, 7, dtype=np.float32)
        assert env.step(speeds)[0]["joint_velocities"] == pytest.approx(0.5 * speeds)
        with pytest.raises(RackInsertError, match="cannot be copied"):
            copy.deepcopy(env)


def with_camera(interface, width=8, **cameras):
    """A setup whose one camera, `wrist`, is a device."""
    cam = [{"name": "wrist", "width": width, "height": 6}]
    device = DeviceConfig.model_validate({"interface": interface, "timeout": 60, "cam": cam})
    config = ur5e(HOME)
    config = config.model_copy(update={"devices": config.devices | {"wrist": device}})
    mounts = {"wrist": {"position": [0.05, 0, 0], "quaternion": [0, 0, 0, 1]}}
    suite = load_suite("nominal", None, {"cameras": {"size": [8, 6], "mounts": mounts} | cameras})
    return TrialSetup(suite=suite, robot=config, hardware=True, unattended=True)


@needs("pyrealsense2")
@in_private_network
def test_a_trial_has_the_images_of_a_realsense(tmp_path, session):
    recording = tmp_path / "camera.db3"
    subprocess.run([sys.executable, PEERS / "realsense_recorder.py", recording], check=True)
    setup = with_camera({"type": "realsense", "recording_file": str(recording)})
    check_setup(setup, 0)
    trial = Trial(setup, 0, hardware=session)
    for time in [0] * 5 + [0.1]:
        seen = trial.observe()
        assert seen.image_time == time
        assert np.array_equal(seen.images["wrist"], np.tile((200, 100, 10), (6, 8, 1)))
        trial.step(Command(seen.joint_positions))


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"width": 16}, "camera 'wrist' needs a device of that name, .* width 8 and height 6"),
        ({"depth": True}, "depth is not aligned"),
    ],
)
def test_cameras_that_hardware_cannot_give_are_refused_before_it_connects(changes, message):
    with pytest.raises(InputError, match=message):
        check_setup(with_camera({"type": "realsense"}, **changes), 0)


def test_a_frail_connector_lowers_the_resets_limit(feel, session):
    frail = {"outline": {"circle": 0.004}, "depth": DEPTH, "clearance": 0.0002}
    frail |= {"mating_force": 2, "damage_force": 10}
    feel(lambda device: [0, 0, 9 * (len(device.commands) > 5), 0, 0, 0])
    with pytest.raises(SafetyError, match=r"along the plug is over 8 N, .* damage_force of 10 N"):
        trial_on(ur5e(port="A1"), session, "contact", connectors=[frail])


@pytest.mark.parametrize("force", [(18, 0, 0), (13, -13, 0)])
def test_the_reset_stops_short_of_the_side_force_that_breaks_the_connector(feel, session, force):
    config = ur5e(connector="usb_c", port="A1")
    feel(lambda device: np.multiply((*force, 0, 0, 0), len(device.commands) > 5))
    with pytest.raises(SafetyError, match=r"across the plug is over 17 N, .* side_force_limit"):
        trial_on(config, session, "contact")
    (device,) = Bench.opened
    assert (len(device.commands), device.events[-1]) == (6, "stop")


def test_without_the_weight_a_simulated_arm_stops_at_the_force_that_is_scored():
    arm = {"sensor": [{"name": "wrench", "force_limit": 20}]}
    rig = Rig("rj45", robot=RobotConfig.model_validate({"arm": arm, "weight_removed": True}))
    rig.move((0.003, 0.003, -0.002), seconds=2).move((0.003, 0.003, -0.0002), seconds=1)
    rig.exert(2, 30, seconds=6, hold=0)
    assert rig.ending == "safety_stop"
    assert rig.result()["peak_force"] == pytest.approx(20, abs=0.5)
