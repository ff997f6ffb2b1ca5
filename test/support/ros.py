"""Gives a test a ROS domain of its own, on this machine, and a node to look into it."""

import contextlib
import os
import random
import socket
import time
from unittest import mock

import pytest
from support.processes import DEADLINE

from rackinsert_ros.ros.launching.description import quick_discovery

# Higher domains use ports that Linux also hands out at random; low ones are what people use.
_DOMAINS = range(20, 101)


@contextlib.contextmanager
def isolated_domain():
    """The environment of a domain that no other test holds, in this process or another."""
    for domain in random.SystemRandom().sample(_DOMAINS, len(_DOMAINS)):
        with socket.socket(socket.AF_UNIX) as lock:
            try:
                lock.bind(f"\0rackinsert-test-domain-{domain}")
            except OSError:
                continue
            yield {"ROS_DOMAIN_ID": str(domain), "ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST"}
            return
    raise RuntimeError("every ROS domain for tests is taken")


@pytest.fixture
def ros_env():
    """Import this fixture, and pass it to `Process` as `env`."""
    with isolated_domain() as env:
        yield env


def need_packages(*packages):
    """Skip the test unless a sourced ROS 2 has them."""
    installed = pytest.importorskip("ament_index_python").get_packages_with_prefixes
    if not os.environ.get("AMENT_PREFIX_PATH") or set(packages) - set(installed()):
        pytest.skip(f"needs a sourced ROS 2 with {', '.join(packages)}")


class Probe:
    """A node in the test's own process, on a context of its own. Use it in a `with` block."""

    def __init__(self, env, name="probe", namespace=""):
        import rclpy
        from rclpy.executors import SingleThreadedExecutor

        self._context = rclpy.Context()
        self._context.init(args=[], initialize_logging=False, domain_id=int(env["ROS_DOMAIN_ID"]))
        with mock.patch.dict(os.environ, quick_discovery()):
            self.node = rclpy.create_node(
                name,
                context=self._context,
                namespace=namespace,
                enable_rosout=False,
                start_parameter_services=False,
            )
        self._executor = SingleThreadedExecutor(context=self._context)
        self._executor.add_node(self.node)
        self._clients = {}

    def collect(self, message_class, topic, latched=False, reliable=True):
        """A list that grows by the topic's messages while the probe waits."""
        from rclpy.qos import DurabilityPolicy, HistoryPolicy, QoSProfile, ReliabilityPolicy

        qos = QoSProfile(
            history=HistoryPolicy.KEEP_ALL,
            durability=DurabilityPolicy.TRANSIENT_LOCAL if latched else DurabilityPolicy.VOLATILE,
            reliability=ReliabilityPolicy.RELIABLE if reliable else ReliabilityPolicy.BEST_EFFORT,
        )
        messages = []
        self.node.create_subscription(message_class, topic, lambda m: messages.append(m), qos)
        return messages

    def wait_for(self, condition, what="the condition", timeout=DEADLINE):
        """Spin until `condition()` is true, and give its value."""
        deadline = time.monotonic() + timeout
        while not (value := condition()):
            if time.monotonic() > deadline:
                raise TimeoutError(f"waited {timeout} s for {what}")
            self._executor.spin_once(timeout_sec=0.02)
        return value

    def client(self, service_class, name):
        """Ask for it well before the first call: a server drops its answer to an unseen client."""
        if name not in self._clients:
            self._clients[name] = self.node.create_client(service_class, name)
        return self._clients[name]

    def call(self, service_class, name, **fields):
        client = self.client(service_class, name)
        self.wait_for(client.service_is_ready, f"the service {name}")
        future = client.call_async(service_class.Request(**fields))
        self.wait_for(future.done, f"the answer of {name}")
        return future.result()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._executor.shutdown()
        self.node.destroy_node()
        self._context.shutdown()
