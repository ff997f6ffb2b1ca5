"""The arguments as ROS parameters, on nodes that are started by hand."""

from contextlib import ExitStack

import pytest
from support.launching import NODE, Pilot, check_whole
from support.processes import Process

from rackinsert_ros.ros.launching.arguments import ARGUMENTS, Arguments
from rackinsert_ros.ros.launching.description import NODES

pytest.importorskip("rclpy")
from rcl_interfaces.srv import DescribeParameters, GetParameters, SetParameters
from rclpy.parameter import Parameter, parameter_value_to_python

FILE = """
/**:
  ros__parameters:
    trials: 5
    controller_timeout: 0
    ground_truth: true
    my_gain: 3
    set:
      time_limit: 0.1
      friction: [0.25, 0.25]
/cell/simulator:
  ros__parameters:
    realtime: 100
"""


def test_a_params_file_and_single_parameters_set_up_a_run(ros_env, tmp_path):
    (tmp_path / "params.yaml").write_text(FILE)
    words = (f"out:={tmp_path / 'run'}", "--ros-args", "-r", "__ns:=/cell")
    words += ("--params-file", tmp_path / "params.yaml", "-p", "trials:=2")
    words += ("-p", "use_sim_time:=true", "-p", "controller:=external")
    with ExitStack() as stack:
        nodes = [stack.enter_context(Process(*NODE, n, *words, env=ros_env)) for n in NODES]
        pilot = stack.enter_context(Pilot(ros_env, namespace="cell"))
        for name in ("simulator", "controller_cmd", "evaluator", "recorder"):
            for service, kind in (("get", GetParameters), ("describe", DescribeParameters)):
                pilot.client(kind, f"{name}/{service}_parameters")
        pilot.client(SetParameters, "simulator/set_parameters")
        pilot.first_tick(0)
        for name in ("simulator", "controller_cmd", "evaluator", "recorder"):
            names = ["trials", "controller_timeout", "ground_truth", "suite", "use_sim_time"]
            values = pilot.call(GetParameters, f"{name}/get_parameters", names=names).values
            assert list(map(parameter_value_to_python, values)) == [2, 0.0, True, "nominal", True]
            described = pilot.call(
                DescribeParameters, f"{name}/describe_parameters", names=["seed"]
            )
            assert described.descriptors[0].description == ARGUMENTS["seed"][1]
        change = [Parameter("trials", value=9).to_parameter_msg()]
        [result] = pilot.call(SetParameters, "simulator/set_parameters", parameters=change).results
        assert not result.successful
        assert pilot.node.count_publishers("/cell/clock") == 1
        pilot.hold(5)
        pilot.first_tick(1)
        pilot.hold(5)
        assert [node.finish() for node in nodes] == [0] * 4, [node.stderr for node in nodes]
        assert "unknown parameter 'my_gain'" in nodes[0].stderr
    run = check_whole(tmp_path / "run")
    assert [trial["duration"] for trial in run.trials] == [0.1, 0.1]
    assert run.setup.suite.friction == (0.25, 0.25)
    assert run.results["launch"]["realtime"] == 100


def test_a_misspelt_parameter_is_refused(ros_env):
    with Process(*NODE, "evaluator", "--ros-args", "-p", "suit:=contact", env=ros_env) as node:
        assert node.finish() == 2
        assert "unknown parameter 'suit'; did you mean 'suite'?" in node.stderr


def test_set_and_param_may_be_given_several_times():
    arguments = Arguments.parse(["set:=a=1", "seed:=1", "set:=b=[2, 3]", "seed:=2"])
    assert (arguments["set"], arguments["seed"]) == ("a=1 b=[2, 3]", "2")
