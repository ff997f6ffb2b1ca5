"""Both ends of the frames topic: the simulator's `FrameSender`, and the judges' `FrameReceiver`.

A trial starts once `evaluator/start_trial` and `recorder/start_trial` have confirmed its opening,
and is over once `recorder/finish_trial` has confirmed that it is stored. Each answers with the
start stamp of the trial that it has reached, so a call is safe to repeat.
"""

import time
from collections import deque
from collections.abc import Callable, Iterator
from typing import Any

from rclpy.client import Client
from std_srvs.srv import Trigger

from rackinsert_ros.errors import RackInsertError
from rackinsert_ros.frames import Frame, History
from rackinsert_ros.ros.transport.received_trial import ReceivedTrial
from rackinsert_ros.ros.transport.session import Reply, Session
from rackinsert_ros.ros.transport.wire import FRAMES, FrameBatch, Opening, decode, encode

JUDGES = ("evaluator", "recorder")
_BATCH = 50
_ASK_AGAIN = 0.5  # s; an answer is dropped if the server has not yet discovered its client


class FrameSender:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._publisher = session.publisher(FRAMES)
        client = session.node.create_client
        self._starts = {name: client(Trigger, f"{name}/start_trial") for name in JUDGES}
        self._finish = client(Trigger, "recorder/finish_trial")
        self._frames: list[Frame] = []
        self._wall_ns: list[int] = []
        self._first_tick = self._last_tick = 0.0
        self._start_ns = 0

    def absent(self) -> list[str]:
        """The judges that cannot be reached."""
        return [name for name, client in self._starts.items() if not client.service_is_ready()]

    def check_judges(self) -> None:
        for name in self.absent():
            self._session.lifetime.check()  # the same signal may have stopped that node first
            raise RackInsertError(f"the {name} node has gone; start the run again")

    def start_trial(self, opening: Opening) -> None:
        self._frames, self._wall_ns, self._start_ns = [], [], opening.start_ns
        self._publish(opening)
        for client in self._starts.values():
            self._confirm(client, lambda: self._publish(opening))

    def add(self, frame: Frame, wall_ns: int) -> None:
        """Keep it for the next batch. It replaces one of the same tick."""
        if self._frames and self._frames[-1].tick == frame.tick:
            self._frames[-1] = frame
        else:
            self._frames.append(frame)
            self._wall_ns.append(wall_ns)
        self._last_tick = time.monotonic()
        self._first_tick = self._first_tick or self._last_tick

    def flush_if_full(self) -> None:
        if len(self._frames) >= _BATCH:
            self.flush()

    def flush(
        self, notes: dict[str, Any] | None = None, trial_notes: dict[str, Any] | None = None
    ) -> None:
        """Send the frames so far. A trial's last ones go with the notes of `FrameBatch`."""
        if not self._frames:
            return
        batch = FrameBatch(
            first_tick=self._frames[0].tick,
            history=History.of(self._frames),
            ending=self._frames[-1].ending,
            wall_ns=self._wall_ns,
            wall_seconds=self._last_tick - self._first_tick,
            notes=notes or {},
            trial_notes=trial_notes or {},
        )
        self._publish(batch)
        self._frames = []
        self._wall_ns = []

    def wait_until_stored(self) -> None:
        self._confirm(self._finish, lambda: None)

    def _publish(self, item: Opening | FrameBatch) -> None:
        self._publisher.publish(self._session.messages.new(FRAMES.type, data=encode(item)))

    def _confirm(self, client: Client, remind: Callable[[], None]) -> None:
        patience = _ASK_AGAIN
        reminder = time.monotonic() + patience
        while True:
            call = client.call_async(Trigger.Request())
            if not self._session.wait(call.done, _ASK_AGAIN):
                client.remove_pending_request(call)
            elif call.result().message == str(self._start_ns):
                return
            else:
                self._session.spin(0.005)
            self.check_judges()
            if time.monotonic() > reminder:
                remind()
                patience *= 2
                reminder = time.monotonic() + patience


class FrameReceiver:
    """`trial` is the current one, as far as `updates` has yielded it."""

    def __init__(
        self, session: Session, name: str, ready: Callable[[], bool] = lambda: True
    ) -> None:
        self._arrived: deque[Any] = deque()
        self._subscription = session.subscribe(FRAMES, lambda each: self._arrived.append(each.data))
        self.trial: ReceivedTrial | None = None
        session.serve(f"{name}/start_trial", lambda _: reached(self._start_ns if ready() else 0))

    @property
    def _start_ns(self) -> int:
        return self.trial.start_ns if self.trial else 0

    @property
    def deserted(self) -> bool:
        """Whether the simulator was there, and has gone."""
        return bool(self.trial) and not self._subscription.get_publisher_count()

    def updates(self) -> Iterator[Opening | FrameBatch]:
        while self._arrived:
            item = decode(self._arrived.popleft())
            if isinstance(item, Opening):
                if item.start_ns > self._start_ns:
                    self.trial = ReceivedTrial(item)
                    yield item
            elif self.trial:
                self.trial.add(item)
                yield item


def reached(start_ns: int) -> Reply:
    return bool(start_ns), str(start_ns)
