"""Runs the programs in `peers/`, which stand in for devices, and checks the safety deadline."""

import contextlib
import functools
import json
import os
import queue
import subprocess
import sys
import threading
import time
from importlib.util import find_spec
from pathlib import Path

import psutil
import pytest
from support.system import NEEDS, needs_system

from rackinsert_ros.robot import SafetyError

PEERS = Path(__file__).parent / "peers"
PATIENCE = 60
TIMEOUT = 2.0  # a device's, long enough for a busy machine
DEADLINE = 2 * TIMEOUT + 0.1
_EXITED = "the peer exited"
_INSIDE = "RACKINSERT_PRIVATE_NETWORK"


def needs(*modules):
    """Skip a test whose device library is missing. Nothing is imported while collecting."""
    missing = ", ".join(module for module in modules if not find_spec(module))
    python = f"Python {sys.version_info.major}.{sys.version_info.minor}"
    reason = f"needs {missing}, which is not installed; there may be no wheel for {python} here"
    if missing:
        return pytest.mark.skip(reason=reason)
    libraries = [name for name, need in NEEDS.items() if set(need.modules) & set(modules)]
    return needs_system(*libraries) if libraries else lambda test: test


class Peer:
    """A peer prints one line of JSON when it is ready, and one for each thing that it is told."""

    def __init__(self, process):
        self.process = process
        self._events = queue.SimpleQueue()
        threading.Thread(target=self._collect, daemon=True).start()

    def _collect(self):
        for line in self.process.stdout:
            self._events.put(line)
        self._events.put(_EXITED)

    def next(self, kind):
        while True:
            line = self._events.get(timeout=PATIENCE)
            assert line.startswith("{"), line
            if kind in (event := json.loads(line)):
                return event[kind]

    def rest(self, kind):
        """Kill the peer, and give all of its events of this kind that have not been taken."""
        self.process.kill()
        lines = iter(lambda: self._events.get(timeout=PATIENCE), _EXITED)
        events = (json.loads(line) for line in lines if line.endswith("\n"))
        return [event[kind] for event in events if kind in event]


@contextlib.contextmanager
def peer(name, *arguments, env=None):
    command = [sys.executable, "-u", PEERS / f"{name}.py", *map(str, arguments)]
    env = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)} | (env or {})
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=env) as process:
        try:
            running = Peer(process)
            running.ready = running.next("ready")
            yield running
        finally:
            process.kill()


def step_until(robot, command, condition):
    deadline = time.monotonic() + PATIENCE
    while not condition(reading := robot.step(command)):
        assert time.monotonic() < deadline, reading
    return reading


def assert_raises_in_time(robot, command, cause, after=0):
    """After `cause()`, stepping must raise within the documented deadline, and go on raising."""
    cause()
    start = time.monotonic()
    with pytest.raises(SafetyError) as raised:
        step_until(robot, command, lambda _: False)
    assert time.monotonic() - start < after + DEADLINE
    with pytest.raises(SafetyError):
        robot.apply(command)
    return str(raised.value)


def own_loopback_address():
    """For protocols with fixed ports: an address that no other test process uses."""
    return ".".join(map(str, [127, *(os.getpid() + 0x400000).to_bytes(3, "big")]))


def in_private_network(test):
    """Run a test again in a network namespace that has only loopback.

    It is for libraries that bind a wildcard address, which they offer no way to change.
    Shared memory is private too, since DDS would find other tests' nodes through it.
    """

    @needs_system("ip")
    @functools.wraps(test)
    def wrapper(*arguments, **fixtures):
        if os.environ.get(_INSIDE):
            assert [name for name, link in psutil.net_if_stats().items() if link.isup] == ["lo"]
            return test(*arguments, **fixtures)
        unshare = ["unshare", "--map-root-user", "--net", "--mount", "sh", "-c"]
        prepare = "ip link set lo up && mount -t tmpfs tmpfs /dev/shm"
        try:
            subprocess.run([*unshare, prepare], check=True, capture_output=True)
        except (OSError, subprocess.CalledProcessError):
            pytest.skip("needs unshare, and the right to make a network namespace")
        name = f"{test.__code__.co_filename}::{test.__name__}"
        again = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", name]
        result = subprocess.run(
            [*unshare, f'{prepare} && exec "$@"', "sh", *again],
            env=os.environ
            | {_INSIDE: "1", "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "PYTEST_ADDOPTS": ""},
            capture_output=True,
            text=True,
            timeout=5 * PATIENCE,
        )
        assert result.returncode == 0 and "1 passed" in result.stdout, result.stdout + result.stderr
        return None

    return wrapper
