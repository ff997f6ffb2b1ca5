"""What a worker leaves of its trial, in a file that outlives it.

The file starts with a counter, which is odd while the controller has control, and the offset of its
end. Each tick's command follows. From these the supervisor can tell a hang, and rebuild a
trial whose process died. The file is mapped, so that a tick costs no system call.
"""

import io
import mmap
import os
import pickle

from rackinsert_ros.engine.commands.plain import from_plain, to_plain
from rackinsert_ros.engine.setup import TrialSetup
from rackinsert_ros.frames import Frame, FrameLog, TrialRecord

_HEADER = 16
_GROWTH = 2**16


class Journal:
    """Both processes have one, over the same open file. The supervisor's comes first."""

    def __init__(self, descriptor: int) -> None:
        self._file = descriptor
        os.pwrite(descriptor, bytes(_HEADER), 0)
        self._map = mmap.mmap(descriptor, _HEADER)
        header = memoryview(self._map).cast("Q")
        self._counter, self._end = header[:1], header[1:]

    @property
    def turn(self) -> int | None:
        """A number that is new for each call of the controller, or None between calls."""
        count = self._counter[0]
        return count if count % 2 else None

    def enter_controller(self) -> None:
        self._counter[0] |= 1

    def leave_controller(self) -> None:
        self._counter[0] += self._counter[0] % 2

    def begin_trial(self) -> None:
        self._end[0] = _HEADER

    def add(self, frame: Frame) -> None:
        assert frame.request is not None
        entry = pickle.dumps((to_plain(frame.request), frame.compute_time))
        start = self._end[0]
        end = start + len(entry)
        while end > len(self._map):
            # Written, not merely extended: on a full disk, a store into a hole is a SIGBUS.
            added = os.pwrite(self._file, bytes(_GROWTH), len(self._map))
            self._map = mmap.mmap(self._file, len(self._map) + added)
        self._map[start:end] = entry
        self._end[0] = end

    def rebuild(self, setup: TrialSetup, seed: int, index: int, error: str) -> TrialRecord:
        """Simulate the journal's ticks again, and end there in `controller_error`."""
        from rackinsert_ros.engine.trial import Trial  # which a supervisor seldom needs to load

        content = os.pread(self._file, max(self._end[0] - _HEADER, 0), _HEADER)
        trial = Trial(setup, seed, index)
        log = FrameLog(trial.info)
        log.add(trial.frame)
        entries = io.BytesIO(content)
        while entries.tell() < len(content):
            request, compute_time = pickle.load(entries)
            log.add(trial.step(from_plain(request), compute_time))
        log.add(trial.end("controller_error", error))
        return log.record()
