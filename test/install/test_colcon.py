"""The package in a colcon workspace, under the real `ros2` command."""

import os
import shutil
import signal
import sys
from pathlib import Path

import pytest
from support.launching import Launch, check_whole, short_suite
from support.processes import CHECKOUT, run
from support.ros import isolated_domain

pytestmark = [
    pytest.mark.ros_install,
    pytest.mark.skipif(
        not (shutil.which("ros2") and shutil.which("colcon")), reason="needs ros2 and colcon"
    ),
]
LAUNCH = ("ros2", "launch", "rackinsert_ros", "benchmark.launch.py")
OUTER = """
from launch import LaunchDescription
from launch.actions import IncludeLaunchDescription
from launch.substitutions import LaunchConfiguration, PathJoinSubstitution
from launch_ros.substitutions import FindPackageShare

def generate_launch_description():
    ours = [FindPackageShare("rackinsert_ros"), "launch", "benchmark.launch.py"]
    arguments = [("trials", LaunchConfiguration("rounds"))]
    return LaunchDescription(
        [IncludeLaunchDescription(PathJoinSubstitution(ours), launch_arguments=arguments)]
    )
"""
TWO = """
from launch import LaunchDescription
from launch.actions import GroupAction, IncludeLaunchDescription
from launch.substitutions import LaunchConfiguration, PathJoinSubstitution
from launch_ros.actions import PushRosNamespace
from launch_ros.substitutions import FindPackageShare

def benchmark(name, **arguments):
    ours = [FindPackageShare("rackinsert_ros"), "launch", "benchmark.launch.py"]
    arguments["out"] = [LaunchConfiguration("out"), "/", name]
    path = PathJoinSubstitution(ours)
    include = IncludeLaunchDescription(path, launch_arguments=arguments.items())
    return GroupAction([PushRosNamespace(name), include])

def generate_launch_description():
    slow = benchmark("slow", controller_cmd=LaunchConfiguration("mine"), realtime="0.5")
    return LaunchDescription([benchmark("quick", set="time_limit=0.1"), slow])
"""


class Workspace:
    """Built from a copy of the checkout. Commands see the install, and this venv."""

    def __init__(self, folder, domain, *options):
        self.folder = folder
        litter = shutil.ignore_patterns(".*", "runs", "build", "log", "*.egg-info", "__pycache__")
        shutil.copytree(CHECKOUT, folder / "src" / "rackinsert", symlinks=True, ignore=litter)
        self.env = domain | {
            "PYTHONPATH": os.environ.get("PYTHONPATH"),
            "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
            "ROS_HOME": folder / "ros",
        }
        built = run("colcon", "build", *options, cwd=folder, env=self.env, timeout=600)
        assert built.returncode == 0, built.stdout + built.stderr
        self.sourced = ("bash", "-c", '. "$0" && exec "$@"', folder / "install" / "setup.bash")

    def output(self, *command):
        done = run(*self.sourced, *command, cwd=self.folder, env=self.env, timeout=600)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def launch(self, out, command=LAUNCH, **arguments):
        return Launch(self.env, out, (*self.sourced, *command), cwd=self.folder, **arguments)


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    with isolated_domain() as domain:
        yield Workspace(tmp_path_factory.mktemp("plain"), domain)


@pytest.fixture(scope="module")
def symlinked(tmp_path_factory):
    with isolated_domain() as domain:
        yield Workspace(tmp_path_factory.mktemp("symlinked"), domain, "--symlink-install")


@pytest.fixture(params=["plain", "symlinked"])
def workspace(request):
    return request.getfixturevalue(request.param)


def test_ros2_launch_seats_the_plug_and_exits(workspace, tmp_path):
    with workspace.launch(tmp_path / "run") as launch:
        launch.succeeds()
        assert "inserted, tiers 1 + " in launch.stdout
        assert "inserted 1 of 1" in launch.stdout
        assert "ERROR" not in launch.stdout
    assert check_whole(tmp_path / "run").trials[0]["total"] >= 95


def test_the_commands_are_on_the_path(workspace):
    for name in ("rackinsert", "armv8-assemble"):
        assert workspace.output("which", name).startswith(str(workspace.folder / "install"))
    assert "inserted 1 of 1" in workspace.output("rackinsert", "run")


def test_ros2_run_finds_the_armv8_tools(workspace, tmp_path):
    (tmp_path / "one.s").write_text("movz x3, #0x1234\nand x0, x0, x0\n")
    workspace.output("ros2", "run", "armv8_tools", "assemble", tmp_path / "one.s", tmp_path / "one")
    assert "0x1234" in workspace.output(
        "ros2", "run", "armv8_tools", "disassemble", tmp_path / "one"
    )
    assert "1234" in workspace.output("ros2", "run", "armv8_tools", "emulate", tmp_path / "one")
    assert "usage" in workspace.output("ros2", "run", "armv8_tools", "blink", "--help")
    assert "<name>armv8_tools</name>" in workspace.output("ros2", "pkg", "xml", "armv8_tools")


def test_colcon_test_runs_tests(workspace):
    """One file stands for the suite, which would otherwise run this test again."""
    test = ("test", "--return-code-on-test-failure", "--pytest-args", "test/scoring/test_rules.py")
    workspace.output(sys.executable, "-m", "colcon", *test)
    summary = workspace.output("colcon", "test-result").splitlines()[-1]
    assert "0 errors, 0 failures, 0 skipped" in summary and " 0 tests" not in summary


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"trails": 2}, "did you mean 'trials'?"),
        ({"trials": 0}, "rackinsert: trials: "),
        ({"controller": "external", "controller_timeout": 0.1}, "ended in controller_error"),
    ],
    ids=["unknown", "refused", "failed"],
)
def test_a_failure_reaches_the_exit_code(plain, tmp_path, arguments, cause):
    with plain.launch(tmp_path / "run", **arguments) as launch:
        assert launch.finish() == 1
        assert cause in launch.stdout + launch.stderr


@pytest.mark.parametrize(
    ("victim", "number"),
    [
        ("evaluator", signal.SIGKILL),
        ("terminal", signal.SIGINT),
        ("launcher", signal.SIGTERM),
        ("launcher", signal.SIGKILL),
    ],
)
def test_a_run_that_is_cut_short_keeps_its_trials(plain, tmp_path, victim, number):
    suite = short_suite(tmp_path)
    with plain.launch(tmp_path / "run", suite=suite, trials=10_000, record="all") as launch:
        launch.wait_until(lambda: launch.trials, "a trial")
        if victim == "evaluator":
            launch.node(victim).send_signal(number)
        else:
            launch.signal(number, group=victim == "terminal")
        assert launch.finish() != 0
    assert not check_whole(tmp_path / "run").results["finished"]


def test_another_launch_file_includes_ours(plain, tmp_path):
    (tmp_path / "outer.launch.py").write_text(OUTER)
    command = ("ros2", "launch", tmp_path / "outer.launch.py")
    arguments = {"rounds": 2, "namespace": "cell", "suite": short_suite(tmp_path)}
    with plain.launch(tmp_path / "run", command, **arguments) as launch:
        launch.succeeds()
        assert len(launch.trials) == 2


def test_a_wrapper_of_the_same_name_runs_two_in_pushed_namespaces(plain, tmp_path):
    (tmp_path / "benchmark.launch.py").write_text(TWO)
    command = ("ros2", "launch", tmp_path / "benchmark.launch.py")
    mine = f"python {CHECKOUT / 'examples' / 'ros' / 'joint_waypoints.py'}"
    with plain.launch(tmp_path, command, mine=mine) as launch:
        launch.succeeds()
    outcomes = [check_whole(tmp_path / name).trials[0]["outcome"] for name in ("quick", "slow")]
    assert outcomes == ["missed", "inserted"]


def test_ros2_param_reads_a_node(plain, tmp_path):
    arguments = {"controller": "external", "controller_timeout": 0, "use_sim_time": "true"}
    with plain.launch(tmp_path / "run", trials=3, **arguments) as launch:
        launch.wait_until(lambda: "unanswered" in launch.stdout, "the simulator")
        options = ("--no-daemon", "--spin-time", "5")
        assert "3" in plain.output("ros2", "param", "get", *options, "/recorder", "trials")
        assert "how many" in plain.output(
            "ros2", "param", "describe", *options, "/simulator", "trials"
        )


def test_the_rclcpp_example_seats_the_plug(plain, tmp_path):
    source, build = CHECKOUT / "examples" / "ros" / "rclcpp", tmp_path / "build"
    configured = shutil.which("cmake") and run("cmake", "-S", source, "-B", build)
    if not configured or "Could not find a package configuration file" in configured.stderr:
        pytest.skip("needs CMake, rclcpp and nlohmann-json3-dev")
    assert configured.returncode == 0, configured.stderr
    plain.output("cmake", "--build", build)
    command = build / "joint_waypoints"
    with plain.launch(tmp_path / "run", controller_cmd=command, trials=2, namespace="c") as launch:
        launch.succeeds()
        assert launch.outcomes == ["inserted"] * 2
