"""The server's ZeroMQ socket."""

import contextlib
import ipaddress
import os
import re
import socket
import time
from pathlib import Path

import zmq

from rackinsert_ros.config import user_path
from rackinsert_ros.errors import InputError

# ZeroMQ holds a whole frame in memory before it shows it, and drops a client that sends more.
_MAX_BUFFERED_BYTES = 256 * 1024 * 1024
_EAGER = 0.001  # s to stay awake for a request; waking up again costs more than a step
_LINGER_MS = 1000  # for the last reply to leave


class Endpoint:
    """A bound REP socket. `address` is what a client connects to.

    With `trace_sizes`, it prints the bytes of a request and of its reply whenever either changes.
    """

    def __init__(self, address: str, trace_sizes: bool = False) -> None:
        wanted = _normalised(address)
        self._context = zmq.Context()
        self._socket = self._context.socket(zmq.REP)
        self._socket.maxmsgsize = _MAX_BUFFERED_BYTES
        self._socket.ipv6 = wanted.startswith("tcp://[")
        try:
            self.address = _bind(self._socket, wanted)
        except zmq.ZMQError as error:
            self.close()
            raise InputError(
                f"cannot listen on {address}: {zmq.strerror(error.errno)}; choose another --addr"
            ) from error
        self._timeout_ms = -1
        self._trace_sizes = trace_sizes
        self._request_bytes = 0
        self._printed_sizes: tuple[int, int] | None = None
        self.owes_reply = False

    def receive(self, timeout: float) -> list[bytes]:
        """The frames of the next request; none if it does not come within `timeout` seconds."""
        if (milliseconds := round(timeout * 1000)) != self._timeout_ms:
            self._socket.rcvtimeo = self._timeout_ms = milliseconds
        eager_until = time.monotonic() + min(timeout, _EAGER)
        while time.monotonic() < eager_until and not self._socket.get(zmq.EVENTS):
            os.sched_yield()
        try:
            frames = self._socket.recv_multipart()
        except zmq.Again:
            return []
        self.owes_reply = True
        self._request_bytes = sum(map(len, frames))
        return frames

    def reply(self, frame: bytes) -> None:
        """ZeroMQ drops the reply to a client that has gone."""
        self._socket.send(frame)
        self.owes_reply = False
        sizes = (self._request_bytes, len(frame))
        if self._trace_sizes and sizes != self._printed_sizes:
            self._printed_sizes = sizes
            print(f"received {self._request_bytes} bytes, sent {len(frame)} bytes", flush=True)

    def close(self) -> None:
        self._context.destroy(linger=_LINGER_MS)


def is_local(address: str) -> bool:
    """Whether only this machine can connect to an endpoint's address."""
    scheme, _, place = address.partition("://")
    return scheme == "ipc" or ipaddress.ip_address(place.rpartition(":")[0].strip("[]")).is_loopback


def _bind(server: zmq.Socket, address: str) -> str:
    server.bind(address)
    return server.getsockopt_string(zmq.LAST_ENDPOINT)


def _normalised(address: str) -> str:
    if path := re.fullmatch("ipc://(.+)", address):
        if path[1].startswith("@"):  # Linux's abstract namespace
            return address
        return f"ipc://{_free_socket_file(user_path(path[1]))}"
    tcp = re.fullmatch(r"tcp://(.+):(\*|[0-9]{1,5})", address)
    if not tcp or (tcp[2] != "*" and int(tcp[2]) > 65535):
        raise InputError(f"--addr {address!r} is no address; write tcp://HOST:PORT or ipc://PATH")
    return f"tcp://127.0.0.1:{tcp[2]}" if tcp[1] == "localhost" else address


def _free_socket_file(path: Path) -> Path:
    """ZeroMQ deletes whatever is at the path, be it a user's file or another server's socket."""
    if path.is_socket():
        with socket.socket(socket.AF_UNIX) as probe, contextlib.suppress(ConnectionRefusedError):
            probe.connect(str(path))
            raise InputError(f"another server listens on {path}; choose another --addr")
    elif path.exists():
        raise InputError(f"{path} exists and is not a socket; choose another --addr")
    return path
