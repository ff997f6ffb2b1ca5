"""agxclick's flags, the hooks, and the address."""

import time

import pclick
import pytest
from support.click_peers import BENT, FREE_PORT, TWO_ROBOTS, Client, control, is_reset, serving
from support.processes import wait_for

from rackinsert_ros.click import ClickServer, ModelScene, endpoint
from rackinsert_ros.errors import InputError


@pytest.fixture
def scene():
    return ModelScene(TWO_ROBOTS)


@pytest.mark.parametrize(
    ("time_step", "physics_step"), [(0.02, 0.005), (0.012, 0.004), (1e-3, 1e-3)]
)
def test_a_control_lasts_the_time_step(time_step, physics_step):
    scene = ModelScene(TWO_ROBOTS, time_step=time_step)
    with serving(scene) as client:
        assert client.handshake().simSettings.timeStep == time_step
        assert client.step(BENT, 3).simVars.simulatedTime == pytest.approx(3 * time_step)
        assert scene.data.time == pytest.approx(3 * time_step)
        assert scene.model.opt.timestep == pytest.approx(physics_step)


@pytest.mark.parametrize("request_", [Client.sensors, Client.reset, lambda each: each.step(BENT)])
def test_the_request_after_a_batch_gets_reset_and_is_not_acted_on(scene, request_):
    with serving(scene, batch=0.015) as client:
        start = client.sensors()
        assert client.step(BENT, 3).simVars.simulatedTime == 0.015
        assert is_reset(request_(client))
        after = client.sensors()
        assert after.simVars.simulatedTime == 0.015
        assert after.objects["robot1"] == start.objects["robot1"]
        assert scene.parameters == {"geom.box.mass": 0.3, "geom.box.friction": 1.5}


def test_a_handshake_after_a_batch_is_answered_and_starts_afresh(scene):
    with serving(scene, batch=0.01) as client:
        client.step(BENT, 2)
        assert client.handshake().messageType == pclick.HandshakeMessageType
        assert client.step(BENT).simVars.simulatedTime == 0.015


def test_stop_after_answers_its_last_step_and_then_tells_the_client(scene):
    with serving(scene, stop_after=0.02) as client:
        assert client.step(BENT, 4).simVars.simulatedTime == 0.02
        assert "--stopAfter was reached" in client.step(BENT).errormessage
    assert scene.data.time == pytest.approx(0.02)


def test_stop_after_frame_counts_steps_across_resets(scene):
    with serving(scene, stop_after_frame=3) as client:
        client.step(BENT, 2)
        client.reset()
        assert client.step(BENT).simVars.simulatedTime == 0.015
        assert "--stopAfterFrame was reached" in client.step(BENT).errormessage


def test_trace_sizes_prints_the_sizes_when_they_change(scene, capsys):
    with serving(scene, trace_sizes=True) as client:
        handshake = client.handshake()
        client.handshake()
        sensors = client.step(BENT, 3)
    request = pclick.MessageFactory.create_handshake_init()
    assert [line for line in capsys.readouterr().out.splitlines() if "bytes" in line] == [
        f"received {request.ByteSize()} bytes, sent {handshake.ByteSize()} bytes",
        f"received {control(BENT).ByteSize()} bytes, sent {sensors.ByteSize()} bytes",
    ]


def test_real_time_is_never_ahead_of_the_wall_clock(scene):
    with serving(scene, real_time=True) as client:
        started = time.monotonic()
        simulated = client.step(BENT, 40).simVars.simulatedTime
        assert time.monotonic() - started >= simulated


def test_without_sync_it_steps_alone_and_holds_the_last_control(scene):
    with serving(scene, disable_click_sync=True) as client:
        wait_for(lambda: client.server.time > 0.05)
        before = client.sensors().simVars.simulatedTime
        sent = client.step(BENT).simVars.simulatedTime
        assert sent > before
        wait_for(lambda: client.server.time > sent + 1)
        angles = list(client.sensors().objects["robot1"].angleSensors)
        assert angles == pytest.approx(BENT["robot1"], abs=0.02)


def test_a_pause_holds_a_control_and_answers_the_rest(scene):
    with serving(scene, start_paused=True, disable_click_sync=True) as client:
        client.handshake()
        assert client.sensors().simVars.simulatedTime == 0
        client.send(control(BENT))
        assert not client.socket.poll(150)
        client.server.paused = False
        assert client.recv().simVars.simulatedTime > 0


def test_hooks_see_each_step_and_reset_and_may_change_them(scene):
    calls = []

    class Extended(ClickServer):
        def on_reset(self):
            calls.append(("reset", self.time))

        def before_step(self, controls):
            calls.append(("before", self.time))
            controls["robot1"].values[0] *= -1

        def after_step(self):
            calls.append(("after", self.time))
            if self.scene.data.time > 0.009:
                self.reset()

    with serving(scene, Extended) as client:
        assert client.step(BENT, 2).objects["robot1"].angleSensors[0] < 0
        assert is_reset(client.step(BENT))
        assert is_reset(client.reset())
    steps = [("before", 0), ("after", 0.005), ("before", 0.005), ("after", 0.01)]
    assert calls == [("reset", 0), *steps, ("reset", 0.01), ("reset", 0.01)]


def test_a_hook_that_raises_ends_the_server_and_the_client_is_told(scene):
    class Broken(ClickServer):
        def after_step(self):
            raise LookupError("no such gain")

    with pytest.raises(LookupError), serving(scene, Broken) as client:
        assert client.step(BENT).errormessage == "the server has stopped: no such gain"


@pytest.mark.parametrize(
    ("address", "warns"),
    [
        ("tcp://0.0.0.0:5555", True),
        ("tcp://192.0.2.7:5555", True),
        ("tcp://[::]:5555", True),
        ("tcp://127.0.0.1:5555", False),
        ("tcp://[::1]:5555", False),
        ("ipc:///run/click", False),
    ],
)
def test_it_warns_of_an_address_that_other_machines_can_reach(
    scene, address, warns, monkeypatch, capsys
):
    class Brief(ClickServer):
        def on_reset(self):
            self.stop()

    monkeypatch.setattr(endpoint, "_bind", lambda *_: address)  # so nothing is bound at all
    Brief(scene, addr=FREE_PORT).serve()
    assert ("no authentication" in capsys.readouterr().err) == warns


def test_localhost_is_loopback_and_a_port_in_use_is_refused(scene):
    with serving(scene, addr="tcp://localhost:*") as client:
        assert client.server.address.startswith("tcp://127.0.0.1:")
        with pytest.raises(InputError, match="already in use"):
            ClickServer(scene, addr=client.server.address).serve()


def test_an_ipc_address_takes_over_neither_a_file_nor_a_running_server(scene, tmp_path_factory):
    folder = tmp_path_factory.mktemp("i")  # a socket's path is short
    (folder / "notes").write_text("mine")
    with pytest.raises(InputError, match="is not a socket"):
        ClickServer(scene, addr=f"ipc://{folder}/notes").serve()
    assert (folder / "notes").read_text() == "mine"
    for _ in range(2):  # the second finds what the first has left
        with serving(scene, addr=f"ipc://{folder}/s") as client:
            with pytest.raises(InputError, match="another server listens"):
                ClickServer(scene, addr=f"ipc://{folder}/s").serve()
            assert client.handshake().objects
