"""The standard library's clocks and waits, as a policy's own files get them.

Each follows the caller's simulated clock. A caller that has none gets the real function.
"""

import datetime
import threading
import time
import timeit
import weakref
from collections.abc import Callable
from types import ModuleType
from typing import Any

from rackinsert_ros.control.aic.clock import SECOND, Clock


class _Function:
    """Like the built-in that it stands for, it does not become a method when a class holds it."""

    def __init__(self, real: Callable[..., Any], simulated: Callable[..., Any]) -> None:
        self.__name__ = real.__name__
        self._real = real
        self._simulated = simulated

    def __call__(self, *arguments: Any) -> Any:
        clock = Clock.of_caller()
        if clock is None:
            return self._real(*arguments)
        return self._simulated(clock, *arguments)


def _sleep(clock: Clock, seconds: float) -> None:
    clock.wait_until(clock.nanoseconds + round(seconds * SECOND))


def _monotonic_ns(clock: Clock) -> int:
    clock.poll()
    return clock.nanoseconds


def _monotonic(clock: Clock) -> float:
    return _monotonic_ns(clock) / SECOND


def _time_ns(clock: Clock) -> int:
    return clock.date + _monotonic_ns(clock)


def _time(clock: Clock) -> float:
    return _time_ns(clock) / SECOND


def _clock_gettime_ns(clock: Clock, clock_id: int) -> int:
    if clock_id in (time.CLOCK_PROCESS_CPUTIME_ID, time.CLOCK_THREAD_CPUTIME_ID):
        return time.clock_gettime_ns(clock_id)
    if clock_id == time.CLOCK_REALTIME:
        return _time_ns(clock)
    return _monotonic_ns(clock)


def _clock_gettime(clock: Clock, clock_id: int) -> float:
    return _clock_gettime_ns(clock, clock_id) / SECOND


class Event(threading.Event):
    def wait(self, timeout: float | None = None) -> bool:
        clock = Clock.of_caller()
        if clock is None:
            return super().wait(timeout)
        return clock.wait_for_thread(super().wait, timeout)


class Thread(threading.Thread):
    def join(self, timeout: float | None = None) -> None:
        clock = Clock.of_caller()
        if clock is None:
            super().join(timeout)
        else:
            clock.wait_for_thread(self._has_ended_within, timeout)

    def _has_ended_within(self, seconds: float) -> bool:
        super().join(seconds)
        return not self.is_alive()


class Timer(threading.Timer, Thread):
    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.finished = Event()  # which it waits on for its interval


class _AnyDatetime(type):
    def __instancecheck__(cls, instance: object) -> bool:
        return isinstance(instance, datetime.datetime)


# The wall's time at which each clock would have read zero, as of its first reading.
_zero_times: "weakref.WeakKeyDictionary[Clock, datetime.datetime]" = weakref.WeakKeyDictionary()


class Datetime(datetime.datetime, metaclass=_AnyDatetime):
    """Starts at the true date, since policies name files by it. Its instances are plain ones."""

    def __new__(cls, *arguments: Any, **options: Any) -> Any:
        return datetime.datetime(*arguments, **options)

    @classmethod
    def now(cls, tz: datetime.tzinfo | None = None) -> Any:
        clock = Clock.of_caller()
        if clock is None:
            return datetime.datetime.now(tz)
        passed = datetime.timedelta(seconds=_monotonic(clock))
        zero = _zero_times.setdefault(clock, datetime.datetime.now(datetime.UTC) - passed)
        return datetime.datetime.fromtimestamp((zero + passed).timestamp(), tz)

    @classmethod
    def utcnow(cls) -> Any:
        return cls.now(datetime.UTC).replace(tzinfo=None)


_REPLACED: dict[ModuleType, dict[str, Any]] = {
    time: {
        "sleep": _Function(time.sleep, _sleep),
        "time": _Function(time.time, _time),
        "time_ns": _Function(time.time_ns, _time_ns),
        "monotonic": _Function(time.monotonic, _monotonic),
        "monotonic_ns": _Function(time.monotonic_ns, _monotonic_ns),
        "perf_counter": _Function(time.perf_counter, _monotonic),
        "perf_counter_ns": _Function(time.perf_counter_ns, _monotonic_ns),
    },
    timeit: {"default_timer": _Function(timeit.default_timer, _monotonic)},
    threading: {"Event": Event, "Thread": Thread, "Timer": Timer},
    datetime: {"datetime": Datetime},
}
if hasattr(time, "clock_gettime"):  # not on Windows
    _REPLACED[time]["clock_gettime"] = _Function(time.clock_gettime, _clock_gettime)
    _REPLACED[time]["clock_gettime_ns"] = _Function(time.clock_gettime_ns, _clock_gettime_ns)


def _stand_ins_by_id() -> dict[int, Any]:
    stand_ins: dict[int, Any] = {}
    for module, members in _REPLACED.items():
        copy = ModuleType(module.__name__)
        vars(copy).update(vars(module) | members)
        stand_ins[id(module)] = copy
        for name, member in members.items():
            stand_ins[id(getattr(module, name))] = member
    return stand_ins


_STAND_INS = _stand_ins_by_id()


def stand_in_for(real: Any) -> Any:
    """What a policy gets in place of a module, a function or a class. Most stand for themselves."""
    return _STAND_INS.get(id(real), real)
