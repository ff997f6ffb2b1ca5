"""`rackinsert click` as a process, with the makers' demo client and our example client."""

import argparse
import ast
import pstats
import signal
import sys

import pclick
import pytest
from support.click_peers import (
    BENT,
    EXAMPLES,
    FREE_PORT,
    TWO_ROBOTS,
    Client,
    ServerProcess,
    control,
)
from support.processes import Process, run

from rackinsert_ros.cli import click
from rackinsert_ros.cli.main import main
from rackinsert_ros.runs.folder.reader import Run
from rackinsert_ros.world.suite import Suite

HOME = Suite().home


def demo_client(server, *flags):
    """Its output. It exits with 0 whatever the reply, so that is all there is to check."""
    port = server.address.rpartition(":")[2]
    result = run(sys.executable, "-m", "pclick.demo.client", "--port", port, *flags)
    assert result.returncode == 0, result.stderr
    return result.stdout


@pytest.mark.parametrize("benchmark", [True, False])
def test_the_makers_demo_client(benchmark, tmp_path):
    flags, values, end = ["--model", TWO_ROBOTS], "robot1:1,1;robot2:0.5,0.5", "200 steps, 1 s"
    if benchmark:
        flags, values, end = [], f"robot:{','.join(map(str, HOME))}", "200 steps, 4 s"
    with ServerProcess(*flags, cwd=tmp_path) as server:
        assert "messageType: HandshakeMessageType" in demo_client(server)
        assert "messageType: SensorMessageType" in demo_client(server, "--sensorrequest")
        assert "messageType: ResetMessageType" in demo_client(server, "--resetmessage")
        last = ("--controlmessage", values, "--range", "199", "--end-with-errormessage")
        assert "messageType: SensorMessageType" in demo_client(server, *last)
        assert (server.finish(), server.stderr) == (0, "")
        assert end in server.stdout
    runs = [[trial["duration"] for trial in Run(each).trials] for each in tmp_path.glob("runs/*")]
    assert runs == ([[0, 4]] if benchmark else [])


def test_the_example_client_seats_the_plug_with_only_pclick_zmq_and_numpy(tmp_path, capsys):
    example = EXAMPLES / "insert.py"
    nodes = ast.walk(ast.parse(example.read_text()))
    imports = {ast.unparse(node) for node in nodes if isinstance(node, ast.Import | ast.ImportFrom)}
    assert imports == {"import argparse", "import numpy as np", "import pclick", "import zmq"}
    with ServerProcess("--suite", "nominal", "--out", tmp_path) as server:
        assert run(sys.executable, example, "--addr", server.address).returncode == 0
        assert server.finish() == 0
    (trial,) = Run(tmp_path).trials
    assert (trial["outcome"], trial["completed"]) == ("inserted", True)
    assert trial["force_penalty"] == trial["contact_penalty"] == 0
    assert main(["score", str(tmp_path)]) == 0
    assert f"{trial['total']:.2f}" in capsys.readouterr().out


def test_the_example_client_gives_up_when_its_server_is_killed(tmp_path):
    with (
        ServerProcess("--startPaused", "--trace-sizes", "--out", tmp_path) as server,
        Process(sys.executable, EXAMPLES / "insert.py", "--addr", server.address) as client,
    ):
        client.wait_until(lambda: server.stdout.count("received") == 2, "the first sensors")
        server.signal(signal.SIGKILL)
        assert (client.finish(), client.stderr) == (1, "the server has gone\n")


def test_the_example_client_gives_up_when_there_is_no_server(tmp_path):
    flags = ("--addr", f"ipc://{tmp_path}/s", "--timeout", "0.1")
    result = run(sys.executable, EXAMPLES / "insert.py", *flags)
    assert result.returncode == 1
    assert result.stderr.startswith("no server on ipc://")


def test_a_profile_replaces_only_a_profile(tmp_path, capsys):
    path = tmp_path / "profile"
    flags = ["click", "--addr", FREE_PORT, "--model", str(TWO_ROBOTS), "--disableClickSync"]
    flags += ["--stopAfterFrame", "1", "--profileFile", str(path)]
    assert main(flags) == 0
    assert main(flags) == 0
    path.write_text("{'mine': 1}")
    assert main(flags) == 2
    assert "is not a profile" in capsys.readouterr().err
    assert path.read_text() == "{'mine': 1}"


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_saves_every_trial_and_the_profile_and_tells_the_client(number, tmp_path):
    flags = ("--out", tmp_path / "run", "--profileFile", tmp_path / "profile")
    with ServerProcess(*flags) as server, Client(server.address) as client:
        client.step({"robot": HOME}, 3)
        client.reset()
        client.step({"robot": HOME}, 2)
        server.signal(number, group=True)
        while (reply := client.sensors()).messageType != pclick.ErrorMessageType:
            pass
        assert "interrupted" in reply.errormessage
        assert (server.finish(), server.stderr) == (1, "rackinsert: interrupted\n")
    stored = Run(tmp_path / "run")
    endings = [(trial["ending"], trial["duration"]) for trial in stored.trials]
    assert endings == [("completed", 0.06), ("stopped", 0.04)]
    assert not stored.results["finished"]
    assert len(stored.record(1).history.time) == 3
    assert (stored.path / "report.html").is_file()
    assert "step" in pstats.Stats(str(tmp_path / "profile")).get_stats_profile().func_profiles


IMPATIENT = """
import signal, sys
from rackinsert_ros.cli.main import main
from rackinsert_ros.runs.folder.writer import RunWriter

add = RunWriter.add
def add_under_ctrl_c(*arguments):
    for _ in range(3):
        signal.raise_signal(signal.SIGINT)
    add(*arguments)
RunWriter.add = add_under_ctrl_c
sys.exit(main(sys.argv[1:]))
"""


def test_repeated_ctrl_c_while_a_trial_is_written_loses_nothing(tmp_path):
    flags = ("--addr", FREE_PORT, "--out", tmp_path, "--disableClickSync", "--batch", "0.1")
    result = run(sys.executable, "-c", IMPATIENT, "click", *flags)
    assert (result.returncode, result.stderr) == (1, "rackinsert: interrupted\n")
    assert [trial["duration"] for trial in Run(tmp_path).trials] == [0.1]


def test_without_a_display_it_goes_on_and_a_signal_ends_a_pause(tmp_path):
    headless = {"DISPLAY": None, "WAYLAND_DISPLAY": None, "XDG_RUNTIME_DIR": tmp_path}
    flags = ("--model", TWO_ROBOTS, "--startPaused", "--timeStep", "0.01", "--stopAfter", "0.01")
    flags += ("--framerate", "30")
    with ServerProcess(*flags, env=headless) as server, Client(server.address) as client:
        assert "no display" in server.stderr
        client.send(control(BENT))
        server.wait_until(lambda: f"kill -USR1 {server.pid}" in server.stdout)
        assert not client.socket.poll(150)
        server.signal(signal.SIGUSR1)
        assert client.recv().simVars.simulatedTime == 0.01
        client.leave()
        assert server.finish() == 0


def test_a_models_server_does_not_load_the_engine():
    flags = ["--addr", FREE_PORT, "--model", str(TWO_ROBOTS), "--disableClickSync"]
    program = (
        "import sys; from rackinsert_ros.cli.main import main; "
        "assert main(sys.argv[1:]) == 0; assert 'numba' not in sys.modules"
    )
    done = run(sys.executable, "-c", program, "click", *flags, "--stopAfter", "0.01")
    assert done.returncode == 0, done.stderr


def test_agxclicks_flags_work_together_without_a_client(capsys):
    flags = (
        "--disableClickSync --realTime 1 --timeStep 0.01 --batch 0.02 --stopAfter 0.07 --profile"
    )
    assert main(["click", "--addr", FREE_PORT, "--model", str(TWO_ROBOTS), *flags.split()]) == 0
    output = capsys.readouterr().out
    assert "batch 3: geom.box.mass = 1.0, geom.box.friction = 1.5" in output
    assert "7 steps, 0.07 s simulated, 7 without a Control" in output
    assert "Ordered by: cumulative time" in output


def test_the_default_address_is_loopback():
    parser = argparse.ArgumentParser()
    click.add_arguments(parser)
    assert parser.parse_args([]).addr == "tcp://127.0.0.1:5555"


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--addr 5555", "write tcp://HOST:PORT"),
        ("--addr tcp://127.0.0.1:70000", "write tcp://HOST:PORT"),
        ("--timeStep 0", "timeStep"),
        ("--model MODEL --timeStep nan", "timeStep"),
        ("--model MODEL --batch -1", "batch"),
        ("--model MODEL --stopAfter inf", "stopAfter"),
        ("--model MODEL --stopAfterFrame -1", "stopAfterFrame"),
        ("--model MODEL --suite random", "--suite is for the benchmark"),
        ("--model MODEL --out run", "--out is for the benchmark"),
        ("--model MODEL --config none.yaml", "cannot read"),
        ("--model MODEL --profileFile no/such", "cannot write the profile"),
        ("--model none.xml", "cannot read"),
        ("--config any.yaml", "give --model too"),
        ("--suite randon", "did you mean 'random'"),
        ("--trials 0", "trials"),
    ],
)
def test_bad_input_gets_one_line_and_leaves_nothing(flags, cause, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    words = [str(TWO_ROBOTS) if word == "MODEL" else word for word in flags.split()]
    assert main(["click", "--addr", FREE_PORT, *words]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line
    assert not list(tmp_path.iterdir())


def test_without_the_extra_it_says_how_to_install_it(monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "pclick", None)
    monkeypatch.delitem(sys.modules, "rackinsert_ros.click")
    monkeypatch.delattr("rackinsert_ros.click")
    assert main(["click", "--addr", FREE_PORT]) == 2
    assert ".[click]" in capsys.readouterr().err
