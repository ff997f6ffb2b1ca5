import re

import mujoco
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.display import needs_opengl
from support.robots import MODEL, REACH, TURN, one_device, sliders, small_model

from rackinsert_ros.errors import InputError
from rackinsert_ros.robot import Robot, SafetyError

ARM = one_device(
    sensor=[{"name": "turn_angle"}, {"name": "reach"}, {"name": "reach/velocity"}, {"name": "tip"}],
    actuator=[TURN, REACH],
)


def state(robot, **joints):
    qpos = robot.model.qpos0.copy()
    for name, value in joints.items():
        qpos[robot.model.joint(name).qposadr] = value
    return qpos


def test_commands_and_readings_are_in_the_order_of_the_config():
    robot = Robot(small_model(), ARM)
    for _ in range(100):
        reading = robot.step([np.pi / 2, 0.25])
    assert reading.time == pytest.approx(2)
    assert reading.values == pytest.approx([np.pi / 2, 0.25, 0, 0, 0.25, 1], abs=1e-4)
    assert reading["tip"] == pytest.approx([0, 0.25, 1], abs=1e-4)


def test_without_a_config_the_robot_is_the_whole_model(tmp_path):
    (tmp_path / "m.xml").write_text(MODEL.replace('name="reach_motor" ', ""))
    robot = Robot(tmp_path / "m.xml", normalized=True)
    assert robot.actuator_names == ("#0", "turn_motor")
    assert robot.apply([0, 1]).tolist() == [0.5, 3]
    assert robot.get_sensors()["box"].tolist() == [0, 3, 1, 1, 0, 0, 0]


def test_apply_works_on_the_callers_state_and_does_not_step_it():
    model = small_model()
    data = mujoco.MjData(model)
    data.joint("turn").qpos = 1
    robot = Robot(model, ARM, data=data)
    assert robot.apply([2, 2]) == pytest.approx([1.06, 0.01])
    assert robot.apply([2, 2]) == pytest.approx([1.12, 0.02])  # from the command, not the joint
    assert data.ctrl == pytest.approx([0.02, 1.12])
    assert data.time == 0
    data.ctrl = [0.3, -0.5]
    robot.restart()
    assert robot.apply([-2, -2]) == pytest.approx([-0.52, 0.29])


@pytest.mark.parametrize(
    ("mode", "normalized", "command", "expected"),
    [
        ("position", False, [0.01, 0.005], [0.01, 0.005]),
        ("position", True, [-1 / 3 + 0.02, -0.98], [0.03, 0.005]),
        ("velocity", False, [-0.5, 0.25], [-0.01, 0.005]),
        ("velocity", True, [0, 0.5], [0.02, 0.005]),
    ],
)
def test_modes(mode, normalized, command, expected):
    robot = Robot(small_model(), ARM, mode=mode, normalized=normalized)
    assert robot.apply(command) == pytest.approx(expected)


VALUES = st.floats(-3, 3) | st.floats(allow_nan=False, allow_infinity=False)
LIMITS = st.fixed_dictionaries(
    {
        "pos_range": st.lists(st.floats(-2, 2), min_size=2, max_size=2).map(sorted),
        "vel_range": st.tuples(st.floats(-50, 0), st.floats(0, 50)),
        "noise": st.sampled_from([0, 0.01, 10]),
        "distribution": st.sampled_from(["uniform", "gaussian"]),
    }
)
PAIR = sliders(2)


@pytest.mark.parametrize("normalized", [False, True])
@pytest.mark.parametrize("mode", ["position", "velocity"])
@settings(max_examples=100, deadline=None, database=None)
@given(
    limits=st.tuples(LIMITS, LIMITS),
    start=st.tuples(st.floats(-5, 5), st.floats(-5, 5)),
    commands=st.lists(st.tuples(VALUES, VALUES), min_size=1, max_size=12),
    dt=st.sampled_from([0.002, 0.02, 0.1]),
)
def test_no_command_breaks_a_limit(mode, normalized, limits, start, commands, dt):
    config = one_device(actuator=[{"name": "m1", **limits[1]}, {"name": "m0", **limits[0]}])
    robot = Robot(PAIR, config, dt=dt, mode=mode, normalized=normalized, noise_scale=1, seed=0)
    robot.reset(start)
    for command in commands:
        before = robot.data.ctrl.copy()
        robot.apply(command)
        for limit, old, new in zip(limits, before, robot.data.ctrl, strict=True):
            assert limit["pos_range"][0] <= new <= limit["pos_range"][1]
            assert old + limit["vel_range"][0] * dt <= new <= old + limit["vel_range"][1] * dt


@pytest.mark.parametrize("value", [np.nan, np.inf, -np.inf])
def test_a_non_finite_command_is_refused_and_changes_nothing(value):
    robot = Robot(small_model(), ARM)
    with pytest.raises(SafetyError, match="not finite"):
        robot.apply([value, 0.1])
    assert robot.apply([1, 1]) == pytest.approx([0.06, 0.01])


def noisy_readings(seed, scale=1, count=3000):
    sensors = [
        {"name": "reach", "noise": 0.1, "range": [0.5, 1]},
        {"name": "force", "noise": [1, 2, 0], "distribution": "gaussian"},
    ]
    robot = Robot(small_model(), one_device(sensor=sensors), noise_scale=scale, seed=seed)
    return np.array([robot.get_sensors().values for _ in range(count)])


def test_noise_comes_after_the_clamp_and_has_its_size_and_shape():
    reach, *force = noisy_readings(1, scale=2).T
    assert (reach.min(), reach.max()) == pytest.approx((0.3, 0.7), abs=0.002)
    assert reach.std() == pytest.approx(0.2 / 3**0.5, rel=0.05)
    assert np.std(force, axis=1) == pytest.approx([2, 4, 0], rel=0.05)
    assert np.abs(force[0]).max() > 6


def test_noise_follows_the_seed_and_its_scale():
    sequence = np.random.SeedSequence(1)
    for make in (lambda: 1, lambda: np.random.default_rng(1), lambda: sequence):
        assert np.array_equal(noisy_readings(make(), count=5), noisy_readings(make(), count=5))
    assert not np.array_equal(noisy_readings(1, count=5), noisy_readings(2, count=5))
    assert noisy_readings(1, scale=0, count=2).tolist() == [[0.5, 0, 0, 0]] * 2


def test_actuator_noise_does_not_add_up_in_velocity_mode():
    config = one_device(actuator=[TURN | {"noise": 0.005}])
    robot = Robot(small_model(), config, mode="velocity", noise_scale=1, seed=0)
    targets = np.array([robot.apply([0]) for _ in range(1000)])
    assert 0.0049 < np.abs(targets).max() <= 0.005


def test_delay_goes_by_the_clock_however_often_the_sensors_are_read():
    sensors = [{"name": "turn"}, {"name": "turn_angle", "delay": 0.06}]
    robot = Robot(small_model(), one_device(sensor=sensors, actuator=[TURN]))
    readings = [robot.reset(state(robot, turn=0.5)).values]
    for _ in range(20):
        robot.step([2])
        readings.append(robot.get_sensors().values)
    now, delayed = np.transpose(readings)
    assert delayed.tolist() == [0.5] * 3 + now[:-3].tolist()
    assert robot.reset().values.tolist() == [0, 0]


def test_history_keeps_the_last_five_readings():
    robot = Robot(small_model(), ARM)
    for _ in range(8):
        robot.step([1, 0])
    assert [each.time for each in robot.history] == pytest.approx([0.08, 0.1, 0.12, 0.14, 0.16])
    assert len({each["turn_angle"].item() for each in robot.history}) == 5


def test_reset_is_clamped_and_teleports():
    robot = Robot(small_model(), ARM)
    robot.step([1, 1])
    reading = robot.reset(state(robot, turn=5, reach=0))
    assert (reading.time, *reading.values[:3]) == (0, 2, 0, 0)
    assert robot.data.joint("box").qpos.tolist() == [0, 3, 1, 1, 0, 0, 0]
    assert robot.apply([0, 0]) == pytest.approx([1.98, 0])


def test_the_force_limit_sees_past_the_range():
    wrench = np.zeros(6)
    config = one_device(sensor=[{"name": "wrench", "range": [-1, 1], "force_limit": 5}])
    robot = Robot(small_model(), config, signals={"wrench": wrench})
    wrench[:] = 3, 0, -4, 100, 0, 0
    assert robot.get_sensors()["wrench"].tolist() == [1, 0, -1, 1, 0, 0]
    wrench[1] = 1
    with pytest.raises(SafetyError, match=r"5\.1 N, over its force_limit of 5 N"):
        robot.get_sensors()


@pytest.mark.parametrize(
    ("device", "message"),
    [
        ({"sensor": [{"name": "tip"}, {"name": "forc"}]}, "arm.sensor.1.name: the model has no"),
        ({"actuator": [{"name": "turn_moter"}]}, "did you mean 'turn_motor'?"),
        ({"cam": [{"name": "side"}]}, "arm.cam.0.name: the model has no camera 'side'"),
        ({"sensor": [{"name": "force", "noise": [1, 2]}]}, "arm.sensor.0.noise: has 2 entries"),
    ],
)
def test_the_config_is_checked_against_the_model(device, message):
    with pytest.raises(InputError, match=re.escape(message)):
        Robot(small_model(), one_device(**device))


@pytest.mark.parametrize("option", [{"dt": 0.003}, {"dt": 0}, {"mode": "pos"}, {"noise_scale": -1}])
def test_bad_options_are_named(option):
    with pytest.raises(InputError, match=f"^{next(iter(option))} must be"):
        Robot(small_model(), ARM, **option)


def test_a_command_of_the_wrong_size_is_not_broadcast():
    with pytest.raises(InputError, match="one for each of turn_motor, reach_motor"):
        Robot(small_model(), ARM).apply([1])


@needs_opengl
def test_cameras_are_rendered_clamped_and_noisy():
    size = {"name": "top", "width": 16, "height": 12}
    cams = [size | {"range": [0, 100]}, size | {"hdr_id": "d", "noise": 0.01}]
    with Robot(small_model(), one_device(cam=cams), noise_scale=1, seed=0) as robot:
        images = robot.get_images("arm")
        robot.seed(0)
        assert np.array_equal(robot.get_images("arm")["depth"], images["depth"])
    rgb, depth = images["rgb"], images["depth"]
    assert (rgb.shape, rgb.dtype, depth.dtype) == ((12, 16, 3), np.uint8, np.float32)
    assert rgb[6, 8, 0] == rgb.max() == 100 > rgb[6, 8, 1]  # the red floor
    assert 0.009 < np.abs(depth - 2).max() < 0.0101


def test_a_delay_that_would_be_rounded_up_is_refused():
    config = one_device(sensor=[{"name": "turn", "delay": 0.005}])
    with pytest.raises(InputError, match=r"delay: must be a multiple .* 0.02 s, not 0.005 s"):
        Robot(small_model(), config)
