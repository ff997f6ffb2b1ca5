"""The Click server, as a command and as a class."""

import contextlib
import os
import signal
import threading
from pathlib import Path

import pclick
from pclick import MessageFactory
from showing import digest, rackinsert, show, show_run, start

from rackinsert_ros.click import BenchmarkScene, ClickServer, Control, ModelScene

MODEL, CONFIG = "examples/click/two_robots.xml", "examples/click/two_robots.click.yaml"
ADDRESS = "ipc://click"


@contextlib.contextmanager
def client(label, robots, unpause=False):
    """Talks to the server that the block runs, and shows the replies."""
    control = MessageFactory.create_controlmessage()
    for name, values in robots.items():
        control.objects[name].values.extend(values)
        control.objects[name].controlEvents["gripper"] = True
    requests = [
        MessageFactory.create_handshake_init(),
        MessageFactory.create_sensorrequestmessage(),
    ]
    requests += [control] * 3 + [MessageFactory.create_resetmessage()] + [control] * 2
    replies = []

    def talk():
        peer = pclick.Client()
        peer.connect(ADDRESS)
        for request in requests:
            peer.send(request)
            replies.append(digest(peer.recv().SerializeToString(deterministic=True)))
            if unpause and len(replies) == 1:
                os.kill(os.getpid(), signal.SIGUSR1)
        peer.send(MessageFactory.create_errormessage())
        peer.stop()

    thread = threading.Thread(target=talk, daemon=True)
    thread.start()
    yield
    thread.join()
    show(label, replies)


class Hooked(ClickServer):
    def on_reset(self) -> None:
        show(f"parameters at {self.time}", [self.scene.parameters, self.paused])

    def before_step(self, controls: dict[str, Control]) -> None:
        for control in controls.values():
            control.values = [min(value, 0.2) for value in control.values]
            control.events["gripper"] = False

    def after_step(self) -> None:
        show(f"at {self.time}", [self.scene.data.qpos, self.scene.model.nq, bool(self.address)])
        if self.time == 0.01:
            self.reset()
        if self.time == 0.05:
            self.stop()


if __name__ == "__main__":
    start()
    arm = {"robot": [-0.08, -1.55, -2.04, -1.11, 1.57, 1.48]}
    flags = "--suite uncertain --seed 3 --trials 5 --record all --scoring rackinsert_c"
    with client("benchmark", arm, unpause=True):
        rackinsert(
            f"click --addr {ADDRESS} {flags} --latency 0.02 --robot ur5e --out served --startPaused"
        )
    show_run("served")
    with client("model", {"robot1": [0.5, 0.5], "robot2": [0.2, -0.2]}):
        rackinsert(f"click --addr {ADDRESS} --model {MODEL} --config {CONFIG} --timeStep 0.01")
    flags = "--disableClickSync --realTime 1 --batch 0.02 --stopAfter 0.05 --framerate 30"
    rackinsert(f"click --addr {ADDRESS} --model {MODEL} {flags} --profile --profileFile profile")
    show("profile", Path("profile").is_file())

    scene = ModelScene(MODEL, CONFIG, time_step=0.01, robot=None, seed=0)
    keywords = {"real_time": False, "start_paused": False, "framerate": None}
    Hooked(scene, addr=ADDRESS, disable_click_sync=True, batch=0.03, **keywords).serve()
    benchmark = BenchmarkScene(out="own", time_step=0.04, suite="random", trials=1, seed=2)
    ClickServer(benchmark, addr=ADDRESS, disable_click_sync=True, stop_after=0.2).serve()
    show("BenchmarkScene", [benchmark.model.nq, benchmark.data.qpos])
    show_run("own")
