"""Measures Click round trips a second, with the makers' client in a process of its own.

Run it with no arguments. The baseline is a server with no physics, which answers every request
with the same Sensor message: the most that this client and this transport allow.
"""

import contextlib
import multiprocessing
import re
import subprocess
import sys
import tempfile
import time
from multiprocessing.connection import Connection
from pathlib import Path

import pclick
from pclick import MessageFactory

from rackinsert_ros.click.endpoint import Endpoint
from rackinsert_ros.world.suite import Suite

HOME = Suite().home

TWO_ROBOTS = Path(__file__).resolve().parents[1] / "examples" / "click" / "two_robots.xml"
TCP = "tcp://127.0.0.1:*"
TARGET = 2000
REPEATS = 5


def drive(address: str, trips: int, robots: dict[str, list[float]]) -> tuple[float, bytes]:
    """The median rate of several trials, and a reply. Ends the server."""
    client = pclick.Client()
    client.socket.rcvtimeo = 60_000
    client.connect(address)
    control = MessageFactory.create_controlmessage()
    for name, values in robots.items():
        control.objects[name].values.extend(values)
    rates = []
    for _ in range(REPEATS):
        client.send(MessageFactory.create_resetmessage())
        client.recv()
        start = time.perf_counter()
        for _ in range(trips):
            client.send(control)
            reply = client.recv()
            if reply.messageType != pclick.SensorMessageType:
                raise SystemExit(f"expected a Sensor message, but got: {reply}")
        rates.append(trips / (time.perf_counter() - start))
    client.send(MessageFactory.create_errormessage())
    client.stop()
    return sorted(rates)[REPEATS // 2], reply.SerializeToString()


def serve_one_reply(address: str, reply: bytes, parent: Connection) -> None:
    with contextlib.closing(Endpoint(address)) as endpoint:
        parent.send(endpoint.address)
        leaving = MessageFactory.create_errormessage().SerializeToString()
        while endpoint.receive(60) not in ([leaving], []):
            endpoint.reply(reply)


def measure(
    label: str, address: str, flags: list[str], trips: int, robots: dict[str, list[float]]
) -> None:
    command = [sys.executable, "-m", "rackinsert_ros", "click", "--addr", address, *flags]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            lines = (re.search(r" on (\S+) in steps", line) for line in server.stdout)
            rate, reply = drive(next(filter(None, lines))[1], trips, robots)
            server.communicate()
        finally:
            server.kill()
    ours, theirs = multiprocessing.Pipe()
    bare = multiprocessing.Process(
        target=serve_one_reply, args=(address, reply, theirs), daemon=True
    )
    bare.start()
    baseline, _ = drive(ours.recv(), trips, robots)
    bare.join()
    print(f"{label:<36}{rate:>8,.0f}{baseline:>14,.0f}{1e6 / rate - 1e6 / baseline:>16,.0f}")


def main() -> None:
    reach, model = {"robot1": [1.0, 1.0], "robot2": [1.0, 1.0]}, ["--model", str(TWO_ROBOTS)]
    print(f"{'round trips a second':<36}{'server':>8}{'no physics':>14}{'us more a trip':>16}")
    with tempfile.TemporaryDirectory() as folder:
        measure(f"two robots, TCP (target {TARGET:,})", TCP, model, 5000, reach)
        measure("two robots, IPC", f"ipc://{folder}/socket", model, 5000, reach)
        measure("benchmark scene at rest, TCP", TCP, ["--out", folder], 1000, {"robot": list(HOME)})


if __name__ == "__main__":
    main()
