"""What the evaluator or the recorder has received of a trial."""

from collections import deque

from rackinsert_ros.errors import RackInsertError
from rackinsert_ros.frames import Ending, FrameLog, History, TrialRecord
from rackinsert_ros.ros.transport.wire import FrameBatch, Opening


class ReceivedTrial:
    """Its frames stay in their columns, since only a bag needs them one by one.

    A reset leaves a trial without an `ending`.
    """

    def __init__(self, opening: Opening) -> None:
        self.start_ns = opening.start_ns
        self.info = opening.info
        self.wall_ns: list[int] = []
        """For each frame, the system's time when it was published."""
        self.latest: FrameBatch | None = None
        self._parts: list[History] = []
        self._log = FrameLog(opening.info)
        self._unlogged: deque[FrameBatch] = deque()

    @property
    def frame_count(self) -> int:
        return len(self.wall_ns)

    @property
    def ending(self) -> Ending | None:
        return self.latest.ending if self.latest else None

    def add(self, batch: FrameBatch) -> None:
        """Raises `RackInsertError` if the batch before it is missing."""
        repeated = self.frame_count - batch.first_tick
        if repeated < 0:
            raise RackInsertError(
                f"frame {self.frame_count} of trial {self.info.index} was lost; start the run again"
            )
        columns = {name: rows[repeated:] for name, rows in batch.history.columns.items()}
        self._parts.append(History(**columns))
        self.wall_ns += batch.wall_ns[repeated:]
        self._unlogged.append(batch)
        self.latest = batch

    def record(self) -> TrialRecord:
        """The trial so far, which must have a frame. One that has not ended counts as stopped."""
        return TrialRecord(self.info, History.joined(self._parts), self.ending or Ending("stopped"))

    def log(self) -> FrameLog:
        """The frames so far."""
        while self._unlogged:
            batch = self._unlogged.popleft()
            count = len(batch.wall_ns)
            ticks = range(batch.first_tick, batch.first_tick + count)
            for frame in batch.history.frames(ticks, [None] * (count - 1) + [batch.ending]):
                self._log.add(frame)
        return self._log
