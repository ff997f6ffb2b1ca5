"""Simulated time for a policy's blocking call.

The call runs as a greenlet. It has the processor until it waits, and the trial then runs until the
wait is over. So the two never race, and computing takes no simulated time.
"""

import contextlib
import inspect
import sys
import time
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

import greenlet
from rclpy.clock import ClockType
from rclpy.duration import Duration
from rclpy.time import Time

SECOND = 1_000_000_000
_POLLS_PER_TICK = 200  # calls without a wait, after which a policy is taken to be waiting


class Clock:
    """Has the methods of rclpy's clock. Times are in nanoseconds from the start of the trial."""

    clock_type = ClockType.ROS_TIME
    ros_time_is_active = True

    def __init__(self) -> None:
        self.nanoseconds = 0
        """The policy's time. It wakes exactly when it asked, even between two ticks."""
        self._tick = self._wake = self._polls = 0
        self._call: greenlet.greenlet | None = None
        self._is_stopped = False
        self.result: Any = None

    def start(self, call: Callable[[], Any]) -> None:
        """`run_until` is to run `call`, and `result` to hold what it returns."""
        self._call = greenlet.greenlet(lambda: setattr(self, "result", call()))

    @property
    def has_returned(self) -> bool:
        return self._call is not None and self._call.dead

    def run_until(self, tick: int) -> None:
        """Run the call until it waits for a time after `tick`. Raises what the call raises."""
        assert self._call is not None
        self._tick = tick
        if self._wake <= tick and not self._call.dead:
            self._call.parent = greenlet.getcurrent()
            self._call.switch()
        else:
            self.nanoseconds = tick

    def stop(self) -> None:
        """Unwind a call that is still waiting, so that its `finally` blocks run."""
        self._is_stopped = True
        if self._call:
            with contextlib.suppress(Exception):  # the trial is over, and has its result
                self._call.parent = greenlet.getcurrent()
                self._call.throw()

    def wait_until(self, nanoseconds: int) -> None:
        if greenlet.getcurrent() is not self._call:
            self._wait_in_other_thread(nanoseconds)
            return
        assert self._call is not None and self._call.parent is not None
        if nanoseconds <= self.nanoseconds:
            self.poll()
            return
        self._wake, self._polls = nanoseconds, 0
        if nanoseconds > self._tick or self._is_stopped:
            self._call.parent.switch()
        self.nanoseconds = nanoseconds

    def _wait_in_other_thread(self, nanoseconds: int) -> None:
        while self.nanoseconds < nanoseconds:
            if self._is_stopped:
                raise SystemExit  # which ends a thread quietly
            time.sleep(0.001)

    def poll(self) -> None:
        """Count a call that takes no time, so that a loop which never sleeps lets time pass."""
        if greenlet.getcurrent() is self._call:
            self._polls += 1
            if self._polls >= _POLLS_PER_TICK:
                self.wait_for_tick()

    def wait_for_tick(self) -> None:
        self.wait_until(self._tick + 1)
        self.nanoseconds = self._tick

    def now(self) -> Time:
        self.poll()
        return Time(nanoseconds=self.nanoseconds, clock_type=self.clock_type)

    def sleep_until(self, until: Time, context: object = None) -> bool:
        self.wait_until(until.nanoseconds)
        return True

    def sleep_for(self, rel_time: Duration, context: object = None) -> bool:
        self.wait_until(self.nanoseconds + rel_time.nanoseconds)
        return True


_TIME_FUNCTIONS = ("time", "monotonic", "perf_counter")
_replaced: dict[tuple[str, str], str] = {}  # by module and global: the name in `time`, or ""


def simulate_time_module(policy: type, clock: Clock) -> None:
    """Let Python's `time` follow `clock`, in the files of the class `policy` and of its bases."""

    def nanoseconds() -> int:
        return int(clock.now().nanoseconds)

    def sleep(seconds: float) -> None:
        clock.wait_until(clock.nanoseconds + round(seconds * SECOND))

    functions: dict[str, Any] = {"sleep": sleep}
    for name in _TIME_FUNCTIONS:
        functions[name] = lambda: nanoseconds() / SECOND
        functions[f"{name}_ns"] = nanoseconds
    originals = {id(getattr(time, name)): name for name in functions} | {id(time): ""}
    functions[""] = SimpleNamespace(**vars(time) | functions)
    for base in inspect.getmro(policy):
        if hasattr(base, "insert_cable"):
            for key, value in vars(sys.modules[base.__module__]).items():
                if id(value) in originals:
                    _replaced[base.__module__, key] = originals[id(value)]
    for (module, key), name in _replaced.items():
        setattr(sys.modules[module], key, functions[name])
