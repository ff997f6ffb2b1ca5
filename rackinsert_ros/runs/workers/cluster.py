"""Workers on a Ray cluster. Each is an actor that keeps a `Supervisor`, as a local run does."""

import contextlib
import logging
import os
import signal
import socket
import threading
from collections.abc import Iterator
from typing import Any
from unittest import mock
from urllib.parse import urlsplit

from rackinsert_ros.errors import InputError, RackInsertError, import_extra
from rackinsert_ros.runs.interrupts import uninterrupted
from rackinsert_ros.runs.settings import RunSettings
from rackinsert_ros.runs.workers.loading import ControllerSource
from rackinsert_ros.runs.workers.pool import POLL_PERIOD, Fingerprint, Finished, StoppedError
from rackinsert_ros.runs.workers.supervisor import Supervisor

_CONNECT_TIMEOUT = _CLOSE_TIMEOUT = 10.0
_OBJECT_STORE_BYTES = 256 * 2**20  # Ray's default is a third of the memory
# Ray reads these on import. Without the second, on any system, it finds its own address by the
# route to a public DNS server, and a new cluster listens on every interface. A driver that joins
# a cluster takes its address from the node that it runs on.
_ENVIRONMENT = {"RAY_USAGE_STATS_ENABLED": "0", "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}
_QUIET = {"logging_level": logging.CRITICAL, "log_to_driver": False}


@contextlib.contextmanager
def ray_cluster(address: str, workers: int | None) -> Iterator[int]:
    """Join the cluster at `auto` or `HOST:PORT`, or start a `local` one. Yields its CPUs."""
    if address not in ("local", "auto"):
        _check_listening(address)
    os.environ.update(_ENVIRONMENT)
    ray = import_extra("ray", "ray")
    on_sigterm = signal.getsignal(signal.SIGTERM)
    try:
        try:
            if address == "local":
                _start_local(ray, workers)
            else:
                ray.init(address, **_QUIET)
        except Exception as error:  # Ray has no common base for these
            raise InputError(f"cannot use Ray at {address}: {error}") from error
        finally:
            signal.signal(signal.SIGTERM, on_sigterm)  # which Ray replaces
        if (cpus := int(ray.cluster_resources().get("CPU", 0))) < 1 and not workers:
            raise InputError("the Ray cluster has no CPU yet; add a node, or give --workers")
        yield cpus
    finally:
        with uninterrupted():
            ray.shutdown()


def _check_listening(address: str) -> None:
    """Ray itself would try for minutes."""
    try:
        parts = urlsplit(f"//{address}")
        if not parts.port or parts.netloc != address:
            raise ValueError(address)
        socket.create_connection((parts.hostname, parts.port), _CONNECT_TIMEOUT).close()
    except ValueError:
        raise InputError(f"--ray takes local, auto or HOST:PORT, not {address!r}") from None
    except OSError as error:
        raise InputError(
            f"no Ray cluster answers at {address}: {error.strerror or error}; "
            "check the address, or use --ray local"
        ) from error


def _start_local(ray: Any, cpus: int | None) -> None:
    # Even with the dashboard and usage statistics off, Ray starts the dashboard's process, which
    # asks cloud metadata servers where it runs. Looking for TPUs does too. No option stops that,
    # so a private method is patched, and setup.py bounds the version of Ray.
    with uninterrupted(), mock.patch("ray._private.node.Node.start_api_server"):
        ray.init(
            "local",
            num_cpus=cpus,
            resources={"TPU": 0},
            object_store_memory=_OBJECT_STORE_BYTES,
            include_dashboard=False,
            **_QUIET,
        )


class RayWorker:
    """As `Supervisor`, inside a `ray_cluster` block."""

    def __init__(
        self, settings: RunSettings, source: ControllerSource, stop: threading.Event
    ) -> None:
        self._ray, self._stop, self._started = import_extra("ray", "ray"), stop, False
        self._actor = self._ray.remote(num_cpus=1, max_concurrency=2)(_Actor).remote(
            settings, source
        )

    def start(self) -> Fingerprint:
        return self._call("start")

    def run(self, index: int) -> Finished:
        return self._call("run", index)

    def _call(self, method: str, *arguments: object) -> Any:
        ray, pending = self._ray, self._actor.call.remote(method, *arguments)
        while not ray.wait([pending], timeout=POLL_PERIOD)[0]:
            if self._stop.is_set():
                raise StoppedError
        try:
            answer = ray.get(pending)
        except ray.exceptions.RayError as error:
            cause = str(error).strip().splitlines()[-1]
            raise RackInsertError(f"a Ray worker failed: {cause.rstrip('.')}") from error
        self._started = True
        if isinstance(answer, RackInsertError):
            raise answer
        return answer

    def close(self) -> None:
        if self._started:  # killing the actor would miss what its controller has started
            self._ray.wait([self._actor.close.remote()], timeout=_CLOSE_TIMEOUT)
        self._ray.kill(self._actor)


class _Actor:
    def __init__(self, settings: RunSettings, source: ControllerSource) -> None:
        self._stop, self._busy = threading.Event(), threading.Lock()
        self._supervisor = Supervisor(settings, source, self._stop)

    def call(self, method: str, *arguments: object) -> object:
        try:
            with self._busy:
                return getattr(self._supervisor, method)(*arguments)
        except (RackInsertError, StoppedError) as error:  # Ray would wrap it in a traceback
            return error

    def close(self) -> None:
        """Cuts a running call short."""
        self._stop.set()
        self.call("close")
