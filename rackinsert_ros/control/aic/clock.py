"""Simulated time for a policy's blocking call.

The call runs as a greenlet. It has the processor until it waits, and the trial then runs until the
wait is over. So the two never race, and computing takes no simulated time.
"""

import contextlib
import contextvars
import math
import os
import threading
import time
from collections.abc import Callable
from typing import Any, ClassVar

import greenlet
from rclpy.clock import ClockType
from rclpy.duration import Duration
from rclpy.time import Time

SECOND = 1_000_000_000
# TF reads a stamp of 0 as "the latest", and rclpy has no time before 0. As in AIC, whose simulator
# has run for a while when a trial begins, the clock starts well clear of both.
_START = 100 * SECOND
_PREPARATION_LIMIT = 60 * SECOND  # what AIC allows for building a policy
_SHORT_WAIT = SECOND // 100  # one step of a wait that has no ticks to go by
_POLLS_PER_TICK = 200  # calls without a wait, after which a policy is taken to be waiting
_THREAD_POLL = 0.001  # s on the wall's clock, between two looks at what another thread has done
_HOST_THREADS = set(threading.enumerate())  # those that run before any policy is imported


class Clock:
    """Runs one call, and has the methods of rclpy's clock. Times are in nanoseconds.

    AIC imports and builds a policy before its trial. So until `begin_trial`, a wait returns at
    once, and moves the trial's start on.

    Attributes:
        nanoseconds: the policy's time. It wakes exactly when it asked, even between two ticks.
        trial_start: the policy's time at the trial's first tick.
        date: how far `time.time` is ahead of the policy's time.
        result: what the call returned.
    """

    clock_type = ClockType.ROS_TIME
    ros_time_is_active = True
    _latest: ClassVar["Clock | None"] = None

    def __init__(self, call: Callable[[], Any], date: int = 0) -> None:
        self.nanoseconds = _START
        self.trial_start = _START
        self.date = date
        self.result: Any = None
        self._tick = _START
        self._wake = _START
        self._polls = 0
        self._is_preparing = True
        self._is_stopped = False
        self._sleeping_threads: set[int] = set()
        self._process = os.getpid()
        self._thread = threading.get_ident()
        self._call = greenlet.greenlet(lambda: setattr(self, "result", call()))
        self._call.gr_context = contextvars.copy_context()
        self._call.clock = self

    @classmethod
    def of_caller(cls) -> "Clock | None":
        """The clock of the call that is running, or of the trial that another thread runs beside.

        It is None for all else, such as a child process, where no simulated time could pass.
        """
        clock = getattr(greenlet.getcurrent(), "clock", None)
        if clock is None and cls._latest and cls._latest._thread != threading.get_ident():
            clock = cls._latest
        if clock is None or clock._process != os.getpid():
            return None
        return clock

    def begin_trial(self) -> None:
        """From here on, a wait lets the trial run."""
        self._is_preparing = False

    def stamp(self, trial_time: float) -> int:
        """The policy's time at `trial_time` seconds after the trial began."""
        return self.trial_start + round(trial_time * SECOND)

    @property
    def has_returned(self) -> bool:
        return bool(self._call.dead)

    def run_until(self, trial_time: float) -> None:
        """Run the call until it waits past `trial_time` seconds. Raises what the call raises."""
        Clock._latest = self
        self._tick = self.stamp(trial_time)
        if self._wake <= self._tick and not self.has_returned:
            self._call.parent = greenlet.getcurrent()
            self._call.switch()
        else:
            self.nanoseconds = self._tick

    def stop(self) -> None:
        """Unwind a call that is still waiting, so that its `finally` blocks run."""
        self._is_stopped = True
        if Clock._latest is self:
            Clock._latest = None
        if self._call:
            with contextlib.suppress(Exception):  # the trial is over, and has its result
                self._call.parent = greenlet.getcurrent()
                self._call.throw()

    def wait_until(self, nanoseconds: int) -> None:
        """Raises `TimeoutError` if the call waits longer before its trial than AIC allows."""
        if not self._is_in_call():
            self._wait_in_other_thread(nanoseconds)
            return
        if nanoseconds <= self.nanoseconds:
            self.poll()
            return
        self._wake = nanoseconds
        self._polls = 0
        if self._is_preparing:
            self._postpone_trial(nanoseconds)
        elif nanoseconds > self._tick or self._is_stopped:
            assert self._call.parent is not None
            self._call.parent.switch()
        self.nanoseconds = nanoseconds

    def wait_for_tick(self) -> None:
        if self._is_preparing:
            self.wait_until(self._tick + _SHORT_WAIT)
            return
        self.wait_until(self._tick + 1)
        if self._is_in_call():
            self.nanoseconds = self._tick

    def wait_for_thread(self, is_done: Callable[[float], bool], timeout: float | None) -> bool:
        """Wait for something that another thread may do, and say whether it has.

        Time passes while another thread sleeps, or if there is none. Otherwise one may be
        computing, which takes no simulated time, so the timeout first passes on the wall's clock.

        Args:
            is_done: waits for up to so many seconds on the wall's clock, and says if it is done.
            timeout: in simulated seconds, or None for no limit.
        """
        seconds = math.inf if timeout is None else timeout
        deadline = self.nanoseconds + seconds * SECOND
        wall_deadline = time.monotonic() + seconds
        while not is_done(_THREAD_POLL):
            if self.nanoseconds >= deadline:
                self.poll()
                return False
            is_alone = _HOST_THREADS.issuperset(threading.enumerate())
            if is_alone or self._sleeping_threads or time.monotonic() >= wall_deadline:
                self.wait_until(math.ceil(min(self.nanoseconds + _SHORT_WAIT, deadline)))
        return True

    def poll(self) -> None:
        """Count a call that takes no time, so that a loop which never sleeps lets time pass."""
        if self._is_in_call():
            self._polls += 1
            if self._polls >= _POLLS_PER_TICK:
                self.wait_for_tick()

    def now(self) -> Time:
        self.poll()
        return Time(nanoseconds=self.nanoseconds, clock_type=self.clock_type)

    def sleep_until(self, until: Time, context: object = None) -> bool:
        self.wait_until(until.nanoseconds)
        return True

    def sleep_for(self, rel_time: Duration, context: object = None) -> bool:
        self.wait_until(self.nanoseconds + rel_time.nanoseconds)
        return True

    def _is_in_call(self) -> bool:
        return greenlet.getcurrent() is self._call

    def _postpone_trial(self, nanoseconds: int) -> None:
        if nanoseconds > _START + _PREPARATION_LIMIT:
            raise TimeoutError(
                f"the policy waits for over {_PREPARATION_LIMIT // SECOND} s before its trial, "
                "which AIC does not allow; wait in insert_cable()"
            )
        self.trial_start = nanoseconds
        self._tick = nanoseconds

    def _wait_in_other_thread(self, nanoseconds: int) -> None:
        self._sleeping_threads.add(threading.get_ident())
        try:
            while self.nanoseconds < nanoseconds:
                if self._is_stopped:
                    raise SystemExit  # which ends a thread quietly
                time.sleep(_THREAD_POLL)
        finally:
            self._sleeping_threads.discard(threading.get_ident())
