"""Robot configs as people write them, in YAML and in RoboHive's form, and `robot show`."""

import math
import re
import sys

import pytest
from support.processes import rackinsert, run

from rackinsert_ros.cli.main import main
from rackinsert_ros.errors import InputError
from rackinsert_ros.robot import load_robot_config
from rackinsert_ros.robot.hardware.registry import build_device

YAML = """\
noise_scale: 1.0
devices:
  bräs:
    sensor:
      - {name: coudé, range: [-1.0, 2.0], noise: 0.001, hdr_id: 3}
    actuator:
      - {name: motor, pos_range: [-1.0, 1.0], vel_range: [-2.0, 2.0]}
"""
HIVE = """\
{
    # Ein Gerät
    'arm': {
        'interface': {'type': 'dynamixel', 'motor_type': "X", 'name': "/dev/Arm"},
        'sensor': [
            {'range': (-np.pi/2, +2*np.pi/4), 'noise': .05, 'hdr_id': 10, 'scale': -1,
             'offset': -np.pi, 'name': 'jp', 'sim_id': 4},
        ],
        'actuator': [
            {'range': (-1, 1), 'vel_range': (-2, 2), 'hdr_id': 10, 'name': 'a', 'mode': 'Position'},
        ],
    },
    'door': {'interface': {}, 'sensor': [{'name': 'hinge', 'hdr_id': -1}], 'actuator': []},
    'eye': {'interface': {'type': 'tbd'}, 'cams': [{'name': '/depth', 'hdr_id': 'd'}]},
}
"""


@pytest.fixture
def load(tmp_path):
    def load(text, name="robot.yaml", encoding="utf-8"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return load_robot_config(tmp_path / name)

    return load


@pytest.mark.parametrize(
    "typed",
    [
        YAML.replace("\n", "\r\n"),
        "\ufeff" + YAML,
        YAML.replace("0.001", "1e-3"),
        YAML.replace(".0,", ",").replace(".0]", "]"),
        YAML.replace("hdr_id: 3", "hdr_id: '3'"),
        YAML.replace("pos_range", "range"),
        YAML + "    cam:\n    interface:\n",
        YAML.replace("devices:\n", "").replace("\n  ", "\n"),
    ],
)
def test_yaml_as_people_type_it(load, typed):
    config = load(typed, "my röbot.yml")
    assert config == load(YAML)
    (sensor,) = config.sensors.values()
    assert (sensor.name, sensor.noise, sensor.hdr_id) == ("coudé", (0.001,), (3,))


def test_paths_start_at_home_or_beside_the_config(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    (tmp_path / "r.yaml").write_text("eye: {interface: {type: x, a_file: my films/a, b_file: ~/b}}")
    files = load_robot_config("~/r.yaml").devices["eye"].interface
    assert files["a_file"] == str(tmp_path / "my films/a")
    assert files["b_file"] == str(tmp_path / "b")


def test_a_config_extends_a_shipped_one(load):
    config = load("extends: ur5e\ndevices: {arm: {interface: {ip_address: 127.0.0.1}}}")
    assert config.devices["arm"].interface == {"type": "ur", "ip_address": "127.0.0.1"}
    assert config.sensors == load_robot_config("ur5e").sensors


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("noise_scale: 1", "describes no device"),
        (YAML.replace("noise:", "nosie:"), "bräs.sensor.0.nosie'; did you mean 'noise'?"),
        (YAML.replace("noise_scale", "noise_scal"), "did you mean 'noise_scale'?"),
        (YAML.replace("devices", "device"), "did you mean 'devices'?"),
        ("arm: {sensors: [{name: a}]}", "did you mean 'sensor'?"),
        (YAML.replace("[-1.0, 1.0]", "[1, -1]"), "pos_range: write the lower limit first"),
        (YAML.replace("[-2.0, 2.0]", "[1, 2]"), "vel_range: must include 0"),
        (YAML.replace("[-2.0, 2.0]", "2"), "vel_range: write it as [low, high]"),
        (YAML.replace("[-1.0, 2.0]", "[-1,5, 2,5]"), "write it as [low, high]"),
        (YAML.replace("0.001", ".nan"), "sensor.0.noise"),
        (YAML + "    interface: {typ: ur}", "interface: has no type"),
        (YAML.replace("hdr_id: 3", "scale: 0"), "must not be 0"),
        (YAML + "      - {name: motor}\n", "actuator.1: 'motor' is listed twice"),
        (YAML.replace("    actuator", "\tactuator"), "robot.yaml:6:"),
        (YAML + "socket_pose: {position: [0, 0, 0], quaternion: [0, 0, 0, 0]}", "unit quaternion"),
    ],
)
def test_a_mistake_in_yaml_is_named(load, text, message):
    with pytest.raises(InputError, match=re.escape(message)):
        load(text)


@pytest.mark.parametrize(
    "typed", [HIVE, "\ufeff" + HIVE, HIVE.replace("\n", "\r\n"), f"  {HIVE}  "]
)
def test_robohives_form(load, typed):
    config = load(typed, "robot.config")
    joint, hinge = config.sensors.values()
    assert (joint.range, joint.offset) == (((-math.pi / 2, math.pi / 2),), (-math.pi,))
    assert config.actuators["arm.actuator.0"].pos_range == (-1, 1)
    assert [device.type for device in config.devices.values()] == ["dynamixel", None, None]
    assert (hinge.hdr_id, config.devices["eye"].cam[0].hdr_id) == ((), "d")
    assert config.ignored_keys == ("arm.sensor.0.sim_id",)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (".05", "print('ran')", ":6: print('ran') is not allowed"),
        (".05", "np.pi.real", ":6: np.pi.real is not allowed"),
        (".05", "9**9**9", ":6: 9 ** 9 ** 9 is not allowed"),
        (".05", "'a' * 9", "arithmetic is for numbers only"),
        (".05", "1/0", ":6: 1 / 0 cannot be calculated"),
        (".05", "[" * 500 + "]" * 500, ":6: too many nested"),
        ("'scale'", "'noise'", ":6: 'noise' is given twice"),
        ("'vel_range'", "'vel_rnage'", "did you mean 'vel_range'?"),
        ("'door'", "door", ":13: door is not a key"),
    ],
)
def test_robohives_form_is_never_run_and_mistakes_are_named(load, capsys, old, new, message):
    with pytest.raises(InputError, match=re.escape(message)):
        load(HIVE.replace(old, new), "robot.config")
    assert not capsys.readouterr().out


@pytest.mark.parametrize(
    ("interface", "advice"),
    [
        ("type: franka, ip_address: 127.0.0.1, gain_scale: 0.5", "write joint_stiffness"),
        ("type: robotiq, ip_address: 127.0.0.1", "write port: /dev/ttyUSB0, or host"),
        ("type: robotiq, port: auto", "would probe every serial port"),
        ("type: dynamixel, name: port, motor_type: MX", "write 'X'"),
        ("type: optitrack, client_name: 127.0.0.1, packet_size: 40", "write packet_size: 36"),
        ("type: realsense, rgb_topic: a", "write serial_number"),
        ("type: realsense, d_topic: a", "write serial_number"),
    ],
)
def test_interface_keys_that_cannot_be_honoured_load_and_then_say_what_to_write(
    load, interface, advice
):
    config = load(f"arm: {{interface: {{{interface}}}}}")
    with pytest.raises(InputError, match=advice):
        build_device("arm", config.devices["arm"])


def test_show_needs_no_device_library_and_opens_no_socket():
    libraries = "rclpy rtde_receive franky pyrobotiqgripper dynamixel_sdk natnet pyrealsense2"
    program = f"""
import sys
sys.modules.update(dict.fromkeys({libraries.split()}))
sys.addaudithook(lambda event, _: event == "socket.__new__" and sys.exit("a socket"))
from rackinsert_ros.cli.main import main
sys.exit(main(["robot", "show", "ur5e_ros"]))
"""
    shown = run(sys.executable, "-c", program)
    assert shown.returncode == 0, shown.stderr
    assert re.search(r"elbow_joint_motor +\[-3.14, 3.14\] +\[-1, 1\]", shown.stdout)
    assert "on hardware: connects with joints=[shoulder_pan_joint," in shown.stdout


def test_show_says_what_it_ignored_and_what_hardware_would_refuse(tmp_path, capsys):
    (file := tmp_path / "r.config").write_text(HIVE.replace("'Position'", "'PWM'"))
    assert main(["robot", "show", str(file)]) == 0
    shown = capsys.readouterr().out
    assert "would be refused: arm.actuator.0.mode" in shown
    assert "ignored: arm.sensor.0.sim_id" in shown
    assert main(["robot", "show", "ur5"]) == 2
    assert "did you mean 'ur5e'?" in capsys.readouterr().err


def test_show_prints_any_name_on_an_ascii_terminal(tmp_path):
    (file := tmp_path / "r.yaml").write_text(YAML, encoding="utf-8")
    shown = rackinsert("robot", "show", file, env={"PYTHONIOENCODING": "ascii"})
    assert "coud\\xe9" in shown.stdout


@pytest.mark.parametrize(
    ("text", "key"),
    [
        ("arm:\n  sensor:\n  - name: wrench\n    force_limit:\n", "force_limit"),
        ("arm: {actuator: [{name: a, vel_range: }]}", "vel_range"),
        ("arm: {actuator: [{name: a, range: }]}", "range"),
        ("extends: ur5e\ndevices:\n  arm:\n    sensor:\n", "sensor"),
        ("extends: ur5e\ndevices:\n  arm:\n    actuator:\n", "actuator"),
    ],
)
def test_an_empty_value_never_removes_a_limit(tmp_path, text, key):
    (file := tmp_path / "robot.yaml").write_text(text)
    with pytest.raises(InputError, match=rf"robot.yaml:\d: '{key}' has no value"):
        load_robot_config(file)


def test_a_written_null_removes_a_limit(tmp_path):
    (file := tmp_path / "robot.yaml").write_text("arm: {sensor: [{name: f, force_limit: null}]}")
    assert load_robot_config(file).sensors["arm.sensor.0"].force_limit is None


@pytest.mark.parametrize(("name", "noisy"), [("robot.yaml", True), ("robohive.config", False)])
def test_listed_noise_applies_but_in_robohives_files(tmp_path, name, noisy):
    (tmp_path / name).write_text("{'arm': {'sensor': [{'name': 'f', 'noise': 0.1}]}}")
    assert load_robot_config(tmp_path / name).noisy == noisy
