"""Joins a robot's targets by straight lines, for a driver that would jump to each of them."""

import threading
import time
from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from rackinsert_ros.pose import Array


class Ramp:
    """Calls `send` with the points between targets, from a thread of its own.

    Args:
        start: Where the first line begins.
        rate: Points a second. Each is placed by the clock, so a late one loses no way.
        send: Takes a point. Its error ends the ramp, and `move_to` raises it.
    """

    def __init__(self, start: ArrayLike, rate: float, send: Callable[[Array], None]) -> None:
        self.last_sent = self._start = self._end = np.array(start, float)
        self._start_time = self._end_time = time.monotonic()
        self._due = self._start_time  # when the driver should be at `last_sent`
        self._interval = 1 / rate
        self._send = send
        self._moving = self._stopped = False
        self._error: Exception | None = None
        self._changed = threading.Condition()
        self._thread = threading.Thread(target=self._run, name="target ramp", daemon=True)
        self._thread.start()

    def move_to(self, target: ArrayLike, seconds: float) -> None:
        """Go on to `target`, and take `seconds` for it."""
        with self._changed:
            if self._error:
                raise self._error
            now = time.monotonic()
            # An early target keeps the time left of the last one, or its line would be steeper.
            left = min(max(self._end_time - now, 0), seconds)
            begin = max(now, self._due)  # so as not to go back on the last point
            self._start, self._end = self._point(begin), np.array(target, float)
            self._start_time, self._end_time = begin, now + left + seconds
            self._moving = True
            self._changed.notify()

    def stop(self) -> None:
        """Nothing is sent once this has returned."""
        with self._changed:
            self._stopped = True
            self._changed.notify()
        self._thread.join()

    def _point(self, moment: float) -> Array:
        if moment >= self._end_time:
            return self._end
        share = (moment - self._start_time) / (self._end_time - self._start_time)
        return self._start + share * (self._end - self._start)

    def _run(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._moving or self._stopped)
                if self._stopped:
                    return
                self._due = time.monotonic() + self._interval
                self.last_sent = self._point(self._due)
                self._moving = self._due < self._end_time
                try:
                    self._send(self.last_sent)
                except Exception as error:
                    self._error = error
                    return
            time.sleep(max(self._due - time.monotonic(), 0))
