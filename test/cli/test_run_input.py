"""Bad input to `rackinsert run`: one line, exit 2, and nothing written."""

import re
import shlex
import socket
import sys
from pathlib import Path

import pytest
from support.processes import CHECKOUT
from support.runs import error_line

from rackinsert_ros.cli.main import main

GANTRY = CHECKOUT / "examples/gantry"
SCENE = (GANTRY / "scene.xml").read_text()
PLUGIN = '<extension><plugin plugin="mujoco.elasticity.cable"/></extension>'
FILES = {
    "broken.xml": "<mujoco><worldbody>",
    "siteless.xml": SCENE.replace("peg_tip", "peg_top"),
    "plugin.xml": f"<mujoco>{PLUGIN}</mujoco>",
    "typo.yaml": "time_limt: 3",
    "syntax.py": "def act(:",
    "exits.py": "import os; os._exit(3)",
    "taken/results.json": "{}",
}
CASES = {
    "--trials 0": "trials: .* greater than or equal to 1",
    "--trials 1000001": "trials: .* 1000000",
    "--trials many": "trials: .* integer",
    "--trails 3": "unrecognized arguments: --trails",
    "--seed -1": "seed: ",
    "--workers 0": "--workers: '0' is not a number from 1",
    "--record some": "'sample', 'all' or 'none'",
    "--latency 0.03": "multiple of the control period",
    "--controller-timeout nan": "controller_timeout: ",
    "--suite uncertian": "did you mean 'uncertain'",
    "--suite typo.yaml": "did you mean 'time_limit'",
    "--scene absent.xml": "cannot read .*absent.xml",
    "--scene broken.xml": "not valid MJCF",
    "--scene plugin.xml": "cable plugin, which MuJoCo 4 removed",
    f"--scene '{GANTRY}/scene.xml'": "no joint 'shoulder_pan_joint'",
    f"--suite '{GANTRY}/suite.yaml' --scene siteless.xml": "no site 'peg_tip'",
    "--out taken": "already holds a run",
    "--out typo.yaml/run": "cannot create .* choose another",
    "--trace taken": "cannot write the trace",
    "--trace typo.yaml/trace.csv": "cannot write the trace",
    "--controller complaint": "did you mean 'compliant'",
    "--controller syntax.py:Mine": "cannot import .*SyntaxError",
    "--controller exits.py:Mine": "cannot import .*exited with code 3",
    "--controller-params typo.yaml": "time_limt",
    "--set time_limit": "set: write 'time_limit' as KEY=VALUE",
    "--set time_limit:=3": "as KEY=VALUE",
    "--set errors.socket_postion=0.004": "did you mean 'socket_position'",
    "--set time_limit.x=1": "time_limit: ",
    "--set 'friction=[1,'": "set: friction.* not valid YAML",
    "--param gain=.nan": "param: gain: results.json cannot",
    "--sealed --ground-truth": "choose one",
    "--sealed --controller syntax.py:Mine": "cannot import .*SyntaxError",
    "--sealed --controller exits.py:Mine": "cannot import .*exited with code 3",
    "--resume": "there is no run under runs/",
    "--resume taken": "not the results of a RackInsert run",
    "--ray localhost": "local, auto or HOST:PORT",
    "--ray ray://localhost:10001": "local, auto or HOST:PORT",
}


@pytest.fixture
def refusal(tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    for name, text in FILES.items():
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(text)

    def refuse(flags):
        before = set(tmp_path.rglob("*"))
        assert main(["run", *shlex.split(flags)]) == 2
        assert {path for path in tmp_path.rglob("*") if "__pycache__" not in path.parts} == before
        out, err = capfd.readouterr()
        assert not out
        return error_line(err)

    return refuse


@pytest.mark.parametrize("flags", CASES, ids=lambda flags: flags.replace(str(GANTRY), ""))
def test_bad_input_is_named(refusal, flags):
    assert re.search(CASES[flags], refusal(flags))


def test_a_ray_address_where_nothing_listens(refusal):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        assert "no Ray cluster answers" in refusal(f"--ray 127.0.0.1:{closed.getsockname()[1]}")


def test_without_ray_the_extra_is_named(refusal, monkeypatch):
    monkeypatch.setitem(sys.modules, "ray", None)
    assert "[ray]" in refusal("--ray local")


@pytest.mark.parametrize("value", [".inf", "2026-01-01", "{1: 2}"])
def test_a_parameter_that_json_cannot_hold(refusal, value):
    Path("mine.yaml").write_text(f"gain: {value}")
    assert "mine.yaml: gain: results.json cannot" in refusal("--controller-params mine.yaml")
