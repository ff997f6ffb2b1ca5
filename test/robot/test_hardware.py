"""What `Robot` does for every device: calibration, sharing, the slow reset, and safety."""

import contextlib
import ctypes
import re
import threading
import time

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.bench_device import TYPE, Bench
from support.devices import TIMEOUT, assert_raises_in_time, step_until
from support.processes import wait_for
from support.robots import REACH, TURN, one_device, small_model

from rackinsert_ros.errors import InputError, RackInsertError
from rackinsert_ros.robot import Robot, RobotConfig, SafetyError

MODEL = small_model()
FORCE = {"name": "wrench", "hdr_id": "wrench", "scale": 2, "force_limit": 10}
# The device starts at turn = 0.5 and reach = 0.1.
ARM = {
    "interface": {"type": TYPE, "start": [100, -0.25]},
    "timeout": 60,
    "sensor": [
        {"name": "turn_angle", "hdr_id": 1, "scale": -2, "noise": 1},
        {"name": "reach", "hdr_id": 0, "scale": 0.002, "offset": -0.1, "range": [0, 0.5]},
        {"name": "tip", "hdr_id": -1},
        FORCE,
    ],
    "actuator": [
        TURN | {"hdr_id": 1, "scale": -0.5, "noise": 1},
        REACH | {"hdr_id": 0, "scale": 500, "offset": 50},
    ],
}
HERE = [0.5, 0.1]


def connect(devices=None, **options):
    config = RobotConfig.model_validate({"noise_scale": 1, "devices": devices or {"arm": ARM}})
    options = {"hardware": True, "confirm": lambda _: True} | options
    return Robot(MODEL, config, signals={"wrench": np.zeros(6)}, **options)


def in_model_units(commands):
    reach, turn = np.transpose(commands)
    return np.column_stack((turn / -0.5, (reach - 50) / 500))


def state(turn, reach):
    return [*MODEL.qpos0[:7], turn, reach]


@pytest.fixture(autouse=True)
def _forget_devices():
    Bench.opened.clear()


def test_nothing_connects_unless_asked_and_connecting_moves_nothing():
    connect(hardware=False).step(HERE)
    assert not Bench.opened
    with connect() as robot:
        robot.get_sensors()
    assert Bench.opened[0].events == ["connect", "stop", "close"]


def test_readings_are_calibrated_without_noise_and_projected_into_the_model():
    with connect() as robot:
        tip = [0.1 * np.cos(0.5), 0.1 * np.sin(0.5), 1]
        assert robot.get_sensors().values[:5] == pytest.approx([0.5, 0.1, *tip])
        assert robot.data.site("tip").xpos == pytest.approx(tip)
        assert robot.measured == ("turn_angle", "reach", "wrench")
        Bench.opened[0].values[0] = 1000
        assert robot.get_sensors()["reach"] == robot.data.joint("reach").qpos == 0.5


@pytest.mark.parametrize("mode", ["position", "velocity"])
@settings(max_examples=25, deadline=None, database=None)
@given(st.lists(st.tuples(*[st.floats(-1e9, 1e9)] * 2), min_size=1, max_size=12), st.booleans())
def test_no_command_that_reaches_a_device_breaks_a_limit(mode, commands, normalized):
    with connect(mode=mode, normalized=normalized, dt=0.2) as robot:
        for command in commands:
            robot.step(command)
    path = np.vstack((HERE, in_model_units(Bench.opened[-1].commands)))
    for entry, targets in zip((TURN, REACH), path.T, strict=True):
        for key, values in (("pos_range", targets), ("vel_range", np.diff(targets) / 0.2)):
            assert entry[key][0] - 1e-9 <= values.min() <= values.max() <= entry[key][1] + 1e-9


def test_commands_are_never_sent_faster_than_the_control_rate():
    with connect({"arm": ARM | {"interface": ARM["interface"] | {"paced": True}}}) as robot:
        start = time.monotonic()
        for _ in range(11):
            robot.apply(HERE)
        assert time.monotonic() - start >= 9.5 * robot.dt


def test_robots_share_a_connection_until_the_last_closes():
    with connect() as first:
        with connect() as second:
            first.step([0.5, 0.1])
            for _ in range(10):
                second.step([2, 0.1])
            assert first.get_sensors()["turn_angle"] == pytest.approx(1.1)
            assert first.apply([0.5, 0.1]) == pytest.approx([1.08, 0.1])  # not a jump back
        (device,) = Bench.opened
        assert "stop" not in device.events
        with pytest.raises(InputError, match="already connected"):
            connect({"arm": ARM | {"interface": ARM["interface"] | {"paced": True}}})
    assert device.events[-2:] == ["stop", "close"]
    with pytest.raises(InputError, match="is closed"):
        first.get_sensors()


def test_reset_asks_first_and_moves_slowly_to_a_clamped_goal():
    def confirm(question):
        assert not Bench.opened[0].commands
        assert "turn_motor goes furthest, from 0.500 to -1.000" in question
        return True

    with connect(confirm=confirm) as robot:
        reading = robot.reset(state(-5, 0))  # 0 is a goal like any other
    assert (reading.time, *reading.values[:2]) == pytest.approx((0, -1, 0))
    speeds = np.diff([HERE, *in_model_units(Bench.opened[0].commands)], axis=0) / robot.dt
    assert 0.09 < np.abs(speeds).max() <= 0.1


def test_a_declined_reset_moves_nothing():
    with connect(confirm=lambda _: False) as robot:
        with pytest.raises(RackInsertError, match="not confirmed"):
            robot.reset()
        assert not Bench.opened[0].commands
        assert robot.apply(HERE) == pytest.approx(HERE)


def test_an_arm_that_does_not_follow_the_reset_is_stopped():
    with connect() as robot:
        Bench.opened[0].follows = False
        with pytest.raises(SafetyError, match="'turn_motor' did not follow"):
            robot.reset(state(1, 0.1))
        assert Bench.opened[0].events[-1] == "stop"


@pytest.mark.parametrize(
    ("goal", "name", "most"),
    [([2, 0.1], "turn_motor", 0.02), ([0.5, 0.5], "reach_motor", 0.005)],
    ids=["hinge", "slide"],
)
def test_an_arm_that_stalls_while_it_still_reports_is_stopped(goal, name, most):
    velocity = 0.1 * np.sign(np.subtract(goal, HERE))
    with connect(mode="velocity") as robot:
        (device,) = Bench.opened
        device.follows = False
        with pytest.raises(SafetyError, match=f"'{name}' did not follow its targets"):
            step_until(robot, velocity, lambda reading: reading.time > 1)
        assert device.events[-1] == "stop"
    ahead = np.abs(in_model_units(device.commands)[-1] - HERE).max()
    assert most < ahead < most + 0.1 * (0.15 + 2 * robot.dt)


def test_an_arm_that_trails_its_targets_at_full_speed_is_not_stopped():
    def trail():
        late = device.commands[:-6]  # by 0.12 s
        device.values |= dict(enumerate(late[-1] if late else ()))

    with connect() as robot:
        (device,) = Bench.opened
        device.follows, device.on_read = False, trail
        for goal in ([2, 0.5], [-1, 0]):
            step_until(robot, goal, lambda seen, goal=goal: np.allclose(seen.values[:2], goal))


def test_an_arm_that_is_pushed_off_its_target_is_stopped_unless_the_config_allows_it():
    loose = ARM | {"actuator": [ARM["actuator"][0] | {"following_error": 0.3}]}
    with connect({"arm": loose}) as robot:
        (device,) = Bench.opened
        robot.step([0.5])
        device.values[1] = -0.35
        assert robot.get_sensors()["turn_angle"] == 0.7
        device.values[1] = -0.45
        wait_for(lambda: "stop" in device.events)


def test_an_arm_that_has_had_no_command_may_be_guided_by_hand():
    with connect() as robot:
        Bench.opened[0].values[1] = -0.5
        assert robot.get_sensors()["turn_angle"] == 1
        assert robot.step([1, 0.1])["turn_angle"] == 1


def test_a_bias_comes_off_the_readings_and_off_what_the_force_limit_sees():
    with connect() as robot:
        (device,) = Bench.opened
        device.values["wrench"] = [0, 0, 4, 0, 0, 0]
        robot.set_bias("wrench", [0, 0, 8, 0, 0, 0])
        assert not robot.get_sensors()["wrench"].any()
        with pytest.raises(InputError, match="6 finite values"):
            robot.set_bias("wrench", [np.nan] * 6)
        device.values["wrench"] = [0, 0, -2, 0, 0, 0]
        with pytest.raises(SafetyError, match=r"12\.0 N"):
            robot.get_sensors()


def test_an_arm_outside_its_range_must_be_reset_before_it_is_commanded():
    with connect({"arm": ARM | {"interface": {"type": TYPE, "start": [100, -1.1]}}}) as robot:
        with pytest.raises(RackInsertError, match="'turn_motor' is outside its pos_range"):
            robot.step(HERE)
        assert not Bench.opened[0].commands
        robot.reset(state(2, 0.1))
        assert robot.step([2, 0.1])["turn_angle"] == pytest.approx(2)


FAULTS = {
    "are stale": lambda device: setattr(device, "age", 61),
    "is lost": lambda device: setattr(device, "linked", False),
    "division by zero": lambda device: setattr(device, "on_read", lambda: 1 / 0),
    "no finite reading": lambda device: device.values.update({0: np.nan}),
    "12.0 N, over its": lambda device: device.values.update(wrench=[0, 6, 0, 0, 0, 0]),
}


@pytest.mark.parametrize("message", FAULTS)
def test_a_fault_stops_the_arm_for_good_while_the_caller_is_busy(message):
    with connect() as robot, connect() as other:
        robot.step(HERE)
        (device,) = Bench.opened
        FAULTS[message](device)
        wait_for(lambda: "stop" in device.events)
        for call in (robot.get_sensors, robot.reset, lambda: other.step(HERE)):
            with pytest.raises(SafetyError, match=message):
                call()
    assert device.events == ["connect", "command", "stop", "close"]
    with connect() as robot:
        assert robot.step(HERE)["turn_angle"] == 0.5


@pytest.mark.parametrize("value", [np.nan, np.inf])
def test_a_non_finite_command_stops_the_arm(value):
    with connect() as robot:
        for command in ([value, 0.1], HERE):
            with pytest.raises(SafetyError, match="not finite"):
                robot.step(command)
            assert Bench.opened[0].events == ["connect", "stop"]


def test_a_device_that_hangs_stops_the_others_in_time():
    tracker = {
        "interface": {"type": TYPE, "start": [0], "label": "tracker"},
        "timeout": TIMEOUT,
        "sensor": [{"name": "turn_speed", "hdr_id": 0}],
    }
    release = threading.Event()
    with connect({"arm": ARM, "tracker": tracker}) as robot, contextlib.ExitStack() as stack:
        stack.callback(release.set)
        arm, hung = Bench.opened
        cause = assert_raises_in_time(robot, HERE, lambda: setattr(hung, "on_read", release.wait))
        assert cause == "'tracker' failed: no answer in 2 s"
        assert arm.events[-1] == "stop"


def test_a_pause_of_our_own_process_is_not_the_devices_fault():
    def pause_once():
        device.on_read = lambda: None
        ctypes.PyDLL(None).usleep(1_100_000)  # holds Python's lock, as some C code does
        time.sleep(0.01)

    with connect({"arm": ARM | {"timeout": 1}}) as robot:
        (device,) = Bench.opened
        device.on_read = pause_once
        assert robot.step(HERE)["turn_angle"] == 0.5


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"interface": {"type": "tbd"}}, "no device has an interface type"),
        ({"interface": {"type": "frnka"}}, "did you mean 'franka'?"),
        ({"interface": {"type": "no_such_module:Arm"}}, "cannot load 'no_such_module:Arm'"),
        ({"interface": {"type": "pathlib:Path"}}, "must be a subclass"),
        ({"interface": {"type": TYPE, "strat": []}}, "did you mean 'start'?"),
        ({"sensor": [{"name": "turn", "hdr_id": 9}]}, "sensor.0.hdr_id: the device has no channel"),
        ({"sensor": [{"name": "tip", "hdr_id": [0, 1]}]}, "gives 2 values, but the model takes 3"),
        ({"sensor": [FORCE | {"hdr_id": -1}]}, "nothing would watch its force_limit"),
        ({"sensor": [{"name": n, "hdr_id": 0} for n in ("turn", "turn_speed")]}, "for both"),
        ({"actuator": [TURN | {"hdr_id": 0}, REACH | {"hdr_id": 0}]}, "is driven twice"),
        ({"actuator": [TURN | {"hdr_id": 0, "mode": "PWM"}]}, "write 'Position'"),
        ({"actuator": [{"name": "turn_motor", "hdr_id": 0}]}, "give a pos_range and a vel_range"),
    ],
)
def test_bad_wiring_is_refused_and_leaves_nothing_open(change, message):
    with pytest.raises(InputError, match=re.escape(message)):
        connect({"arm": ARM | change})
    assert all(device.events == ["connect", "stop", "close"] for device in Bench.opened)


def test_a_package_adds_a_device_through_an_entry_point(tmp_path, monkeypatch):
    (package := tmp_path / "bench-1.0.dist-info").mkdir()
    (package / "METADATA").write_text("Name: bench\nVersion: 1.0\n")
    (package / "entry_points.txt").write_text(f"[rackinsert_ros.devices]\nbench = {TYPE}\n")
    monkeypatch.syspath_prepend(tmp_path)
    sensors = [{"name": "turn", "hdr_id": 0}]
    config = one_device(interface={"type": "bench", "start": [0.7]}, timeout=60, sensor=sensors)
    with Robot(MODEL, config, hardware=True) as robot:
        assert robot.get_sensors()["turn"] == 0.7
