"""`interface:=ur`, as a node that was written for Universal Robots' driver meets it."""

import json
import shlex
import sys

import numpy as np
import pytest
from support import forks
from support.launching import Launch, check_whole, short_suite
from support.processes import CHECKOUT
from support.ros import isolated_domain

from rackinsert_ros import Pose, load_run
from rackinsert_ros.runs.folder.reader import Run

pytest.importorskip("rclpy")
JOBS = (
    *("wave", "watch", "velocity", "trajectory", "careless", "effort", "comply", "push"),
    *("too_few", "crash", "wave"),
)
SCRIPT = CHECKOUT / "test" / "support" / "peers" / "ur_node.py"


@pytest.fixture(scope="module")
def run(tmp_path_factory, request):
    """A trial for each job, all of one scene, in a namespace that the node does not know of."""
    folder = tmp_path_factory.mktemp("ur")
    arguments = {
        "interface": "ur",
        "controller_cmd": shlex.join([sys.executable, str(SCRIPT), str(folder), *JOBS]),
        "suite": short_suite(folder, 0.5),
        "trials": len(JOBS),
        "namespace": "cell",
        "record": "all",
        "forked": forks.are_allowed(request.node),
    }
    with isolated_domain() as env, Launch(env, folder / "run", **arguments) as launch:
        assert launch.finish() == 1, launch.stderr
        assert len(launch.trials) == len(JOBS), launch.stderr
        yield launch


def trial_of(run, job):
    """Its result, its applied targets less the first, and what the node saw."""
    index = JOBS.index(job)
    commands = Run(run.out).record(index).history.command
    seen = json.loads((run.out.parent / f"seen{index}.json").read_text())
    return run.trials[index], commands - commands[0], seen


def test_a_timer_sees_its_own_ticks_state_and_gives_the_same_trial_again(run):
    result, moved, seen = trial_of(run, "wave")
    assert (result["completed"], result["duration"]) == (True, 0.5)
    assert seen["ages"] == pytest.approx([0] * 8, abs=1e-9)
    assert len(np.unique(moved, axis=0)) > 7
    first, last = (run.out / "trials" / f"{i:04d}" / "trace.csv" for i in (0, len(JOBS) - 1))
    assert first.read_bytes() == last.read_bytes()
    check_whole(run.out)


def test_nothing_of_a_trial_reaches_the_next_which_runs_to_its_time_limit(run):
    result, moved, _ = trial_of(run, "watch")
    assert (result["completed"], result["duration"], result["error"]) == (False, 0.5, None)
    assert not moved.any()
    assert "the node sent no command in a whole trial" in run.stderr


def test_the_state_is_in_the_drivers_frames_without_the_tools_weight(run):
    seen = trial_of(run, "watch")[2]
    signals = load_run(run.out).signals(JOBS.index("watch"))
    task = Run(run.out).record(1).info.task
    forces = np.array(seen["force"])
    assert seen["frames"] == {"force": "tool0_controller", "pose": "base"}
    assert signals["wrench"][10, 2] > 9.5
    assert 0.01 < np.linalg.norm(forces[15]) < 1  # the cable's pull
    assert np.linalg.norm(forces[16]) < np.linalg.norm(forces[15]) / 3  # zeroed at tick 15

    tool = Pose.from_numbers(signals["tcp_pose"][5]) @ task.grasp.inverse()
    assert seen["pose"][5] == pytest.approx(tool.position * (-1, -1, 1))
    # At rest the shoulder bears the arm: about 17 kg, at 0.1 to 0.3 m. The base's axis is upright.
    efforts = seen["efforts"][10]
    assert abs(efforts["shoulder_pan_joint"]) < 1 and 10 < abs(efforts["shoulder_lift_joint"]) < 60


def test_a_velocity_is_held_until_the_service_ends_the_trial(run):
    result, moved, _ = trial_of(run, "velocity")
    assert (result["completed"], result["duration"]) == (True, 0.22)
    assert moved == pytest.approx(np.outer(np.arange(12) * 0.02, (0.1, 0, 0, 0, 0, -0.2)))


def test_a_trajectory_is_followed_in_simulated_time(run):
    result, moved, _ = trial_of(run, "trajectory")
    assert result["duration"] == 0.32
    assert moved == pytest.approx(np.outer(np.minimum(np.arange(17), 10) * 0.005, np.ones(6)))
    stages = Run(run.out).record(JOBS.index("trajectory")).history.stage
    assert stages.tolist() == ["", *["MOVE"] * 15, "FAIL"]


def test_joint_states_is_sorted_by_name_so_echoing_it_moves_nothing(run):
    _, moved, seen = trial_of(run, "careless")
    parts = ("elbow", "shoulder_lift", "shoulder_pan", "wrist_1", "wrist_2", "wrist_3")
    assert seen == {"names": [f"{part}_joint" for part in parts]}
    assert not moved.any()


def test_what_was_ignored_is_counted_in_the_result_the_summary_and_the_report(run):
    result = trial_of(run, "careless")[0]
    counts = {entry["event"]: entry["count"] for entry in result["driver_events"]}
    assert counts == {
        "step_too_large": 5,
        "not_finite": 1,
        "empty_command": 1,
        "wrong_frame": 1,
        "switch_missing": 2,
        "wrong_reliability": 1,
        "native_topic": 1,
    }
    assert trial_of(run, "velocity")[0]["driver_events"] == []
    line = (
        f"step_too_large x 5, in 1 of {len(JOBS)} trials. First in trial {result['index']} at 0.00"
    )
    assert run.stdout.count(line) == 1
    assert run.stderr.count("the arm ignored a target of forward_position_controller") == 1
    assert line in (run.out / "report.html").read_text()


def test_an_effort_is_held_and_turns_its_joint(run):
    signals = load_run(run.out).signals(JOBS.index("effort"))
    assert signals["requested/joint_torques"][:-1].tolist() == [[0, 0, 0, 0, 0, 1]] * 25
    turned = signals["joint_positions"][-1] - signals["joint_positions"][0]
    assert turned[5] > 0.1 > 3 * np.abs(turned[:5]).max()


def test_the_compliance_controller_takes_its_topics_and_parameters(run):
    result, _, seen = trial_of(run, "comply")
    assert seen == {"frame": "base_link", "set": [True, False, False, False, True]}
    assert [entry["event"] for entry in result["driver_events"]] == ["gain_ignored"]
    signals = load_run(run.out).signals(JOBS.index("comply"))
    assert signals["requested/stiffness"][0].tolist() == [500, 500, 4000, 50, 50, 50]
    first, last = (Pose.from_numbers(signals["tcp_pose"][tick]) for tick in (0, -1))
    assert 0.002 < last.position[2] - first.position[2] < 0.005
    assert (first.inverse() @ last).position[0] > 0.0004


def test_the_next_trial_has_the_compliance_controllers_defaults_again(run):
    signals = load_run(run.out).signals(JOBS.index("push"))
    assert signals["requested/stiffness"][0].tolist() == [500, 500, 500, 50, 50, 50]
    assert signals["requested/tcp_pose"][0] == pytest.approx(signals["tcp_pose"][0])


def test_a_node_hears_of_a_protective_stop(launch, tmp_path):
    command = shlex.join([sys.executable, str(SCRIPT), str(tmp_path), "ram"])
    run = launch(interface="ur", controller_cmd=command, suite=short_suite(tmp_path, 2))
    assert run.finish() == 1
    assert run.outcomes == ["safety_stop"]
    assert [entry["event"] for entry in run.trials[0]["driver_events"]] == ["protective_stop"]
    seen = json.loads((tmp_path / "seen0.json").read_text())
    assert seen["robot_program_running"] == [True, False]
    assert seen["speed_scaling"][-2:] == [100, 0]


@pytest.mark.parametrize(
    ("job", "cause"), [("too_few", "commands has 5 values"), ("crash", "exited with code 3")]
)
def test_a_fault_ends_only_its_own_trial(run, job, cause):
    result = trial_of(run, job)[0]
    assert result["outcome"] == "controller_error"
    assert cause in result["error"]


def test_the_example_seats_the_plug_the_same_way_however_late_it_starts(launch, tmp_path):
    example = CHECKOUT / "examples" / "ros" / "ur_insert.py"
    assert "rackinsert_ros" not in example.read_text()
    slow = example.read_text().replace(
        "    executor.add", "    import time; time.sleep(2)\n    executor.add"
    )
    assert slow != example.read_text()
    (tmp_path / "slow.py").write_text(slow)
    traces = []
    for script in (example, tmp_path / "slow.py"):
        command = shlex.join([sys.executable, str(script)])
        run = launch(tmp_path / script.stem, interface="ur", controller_cmd=command, suite="random")
        run.succeeds()
        assert run.outcomes == ["inserted"]
        traces.append((run.out / "trials" / "0000" / "trace.csv").read_bytes())
    assert traces[0] == traces[1]


def test_a_program_that_outlives_its_node_is_waited_for_and_named_as_the_cause(launch, tmp_path):
    leave = tmp_path / "leave"
    (tmp_path / "script.py").write_text(
        "import os, rclpy, time\n"
        "from std_msgs.msg import Float64MultiArray as Array\n"
        "rclpy.init()\n"
        "node = rclpy.create_node('script')\n"
        "node.create_publisher(Array, 'forward_velocity_controller/commands', 1)\n"
        "while node.get_clock().now().nanoseconds < 1.1e9:\n"
        "    rclpy.spin_once(node)\n"
        "node.destroy_node()\n"
        "rclpy.shutdown()\n"
        f"while not os.path.exists({str(leave)!r}):\n"
        "    time.sleep(0.01)\n"
    )
    command = shlex.join([sys.executable, str(tmp_path / "script.py")])
    run = launch(interface="ur", controller_cmd=command, suite=short_suite(tmp_path, 1.0))
    run.wait_until(lambda: "the node has left the ROS graph" in run.stderr, "the warning")
    leave.touch()
    run.succeeds()
    assert run.trials[0]["completed"]


def test_without_lock_step_a_node_that_never_spins_moves_the_arm(launch, tmp_path):
    (tmp_path / "script.py").write_text(
        "import rclpy, time\n"
        "from std_msgs.msg import Float64MultiArray as Array\n"
        "rclpy.init()\n"
        "node = rclpy.create_node('script')\n"
        "speeds = node.create_publisher(Array, 'forward_velocity_controller/commands', 1)\n"
        "while rclpy.ok():\n"
        "    speeds.publish(Array(data=[0.1] * 6))\n"
        "    time.sleep(0.01)\n"
    )
    command = shlex.join([sys.executable, str(tmp_path / "script.py")])
    suite = short_suite(tmp_path, 1.0)
    run = launch(interface="ur", lockstep="false", controller_cmd=command, suite=suite)
    run.succeeds()
    commands = Run(run.out).record(0).history.command
    assert commands[-1] - commands[-2] == pytest.approx([0.002] * 6)
    assert run.results["summary"]["wall_seconds"] > 0.9


def test_the_compliant_example_feels_its_way_in_and_nothing_that_it_sends_is_ignored(launch):
    example = CHECKOUT / "examples" / "ros" / "ur_compliance.py"
    assert "rackinsert_ros" not in example.read_text()
    command = shlex.join([sys.executable, str(example)])
    run = launch(interface="ur", controller_cmd=command, suite="contact", seed=2)
    run.succeeds()
    assert (run.outcomes, run.trials[0]["driver_events"]) == (["inserted"], [])
    assert {"TOUCH", "SEARCH", "INSERT"} < set(Run(run.out).record(0).history.stage)
