"""The recorder node: the only one that writes the run folder."""

import contextlib
import itertools
import json
import math
import shutil
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from rackinsert_ros.config import validate
from rackinsert_ros.errors import RackInsertError
from rackinsert_ros.frames import Frame
from rackinsert_ros.lifecycle import OpenRun, raise_on_fault
from rackinsert_ros.replay.bag import stream_bag, write_bag
from rackinsert_ros.replay.bag_writer import Message as BagMessage
from rackinsert_ros.replay.messages import SCORE, Message, tick_stamp
from rackinsert_ros.replay.stills import Renderer
from rackinsert_ros.report.pictures import start_renderer
from rackinsert_ros.ros.launching.arguments import Arguments
from rackinsert_ros.ros.transport.frame_stream import FrameReceiver, reached
from rackinsert_ros.ros.transport.received_trial import ReceivedTrial
from rackinsert_ros.ros.transport.session import Session
from rackinsert_ros.ros.transport.user_topics import UserTopics
from rackinsert_ros.ros.transport.wire import CONTROLLER_INPUTS, Opening
from rackinsert_ros.runs.folder.reader import BAG, Run
from rackinsert_ros.runs.inputs.ledger import Input, inputs_of
from rackinsert_ros.runs.settings import RunSettings
from rackinsert_ros.scoring.evaluator import TrialResult

_LAST_CALL = 0.2  # s, for a trial that had just ended when the run was stopped


class RecorderNode:
    def __init__(self, session: Session, arguments: Arguments, stack: contextlib.ExitStack) -> None:
        self._session, self._out, self._stack = session, arguments["out"], stack
        self._run: OpenRun | None = None
        self._renderer: Renderer | None = None
        self._result: TrialResult = {"index": None}
        self._stored_ns = 0
        self._last_call = _LAST_CALL
        self._inputs: list[Input] = []
        session.subscribe(SCORE, self._on_score)
        session.subscribe(CONTROLLER_INPUTS, self._on_inputs)
        session.serve("recorder/finish_trial", lambda _: reached(self._stored_ns))
        self._wanted = [] if arguments["record"] == "none" else arguments.record_topics
        self._topics = UserTopics(session, self._wanted)
        self._follower = FrameReceiver(session, "recorder", self._topics.ready)

    def _on_score(self, message: Message) -> None:
        self._result = json.loads(message.data)

    def _on_inputs(self, message: Message) -> None:
        self._inputs = inputs_of(json.loads(message.data))

    def follow(self) -> None:
        """Until the run ends. A signal never cuts a write short."""
        done = None
        while self._wait(lambda: self._follower.trial is not done):
            if (done := self._follower.trial) and self._run:
                with tempfile.TemporaryDirectory(prefix="rackinsert-") as drafts:
                    self._record(self._run, done, Path(drafts, BAG))

    def _wait(self, condition: Callable[[], object]) -> bool:
        """Says whether `condition()` came true before the run's end."""
        session = self._session
        while not condition():
            over = session.finished or session.lifetime.signal or self._follower.deserted
            if over and (self._last_call <= 0 or self._complete or not self._run):
                return False
            start = time.monotonic()
            session.spin(0.02 if over or self._topics.absent else 0.1, stoppable=False)
            self._last_call -= time.monotonic() - start if over else 0
            self._topics.look()
            self._take_in()
        return True

    @property
    def _complete(self) -> bool:
        return self._run is not None and self._run.complete

    def _take_in(self) -> None:
        for item in self._follower.updates():
            if isinstance(item, Opening) and not self._run:
                self._open_run(validate(RunSettings, item.settings))

    def _open_run(self, settings: RunSettings) -> None:
        self._run = self._stack.enter_context(OpenRun.start(settings, self._out))
        self._stored = Run(self._run.path)
        if not settings.setup.hardware:  # where nothing may compete with the control
            self._renderer = start_renderer(self._stack)

    def _scored(self, trial: ReceivedTrial) -> bool:
        return bool(trial.ending) and self._result["index"] == trial.info.index

    def _reaches(self, trial: ReceivedTrial, tick: float) -> bool:
        """Wait until that frame can no longer be replaced, or the trial is scored."""

        def settled() -> bool:
            return tick + 1 < trial.frame_count or self._scored(trial)

        self._wait(lambda: settled() or trial is not self._follower.trial)
        return settled()

    def _frames(self, trial: ReceivedTrial) -> Iterator[Frame]:
        for tick in itertools.count():
            if not self._reaches(trial, tick) or tick == trial.frame_count:
                return
            yield trial.log().frames[tick]

    def _draft_bag(self, run: OpenRun, trial: ReceivedTrial, draft: Path) -> bool:
        """A bag that is sure to be kept is written during the trial, on another core.

        Not with the user's topics, as those may arrive later than their ticks.

        Returns:
            Whether `draft` has been written.
        """
        is_sure = {"all": True, "sample": trial.info.index == 0}.get(run.settings.record)
        if not is_sure or self._wanted or not self._reaches(trial, 0):
            return False
        frames = self._frames(trial)
        try:
            stream_bag(
                draft, self._stored, trial.info, frames, lambda: self._result, trial.start_ns
            )
        except OSError:  # the run's own folder may still have room
            return False
        return True

    def _user_messages(self, trial: ReceivedTrial) -> list[BagMessage]:
        if not self._wanted:
            return []
        stamps = [tick_stamp(trial.start_ns, frame) for frame in trial.log().frames]
        return self._topics.take(trial.wall_ns, stamps)

    def _record(self, run: OpenRun, trial: ReceivedTrial, draft: Path) -> None:
        is_drafted = self._draft_bag(run, trial, draft)
        if not (self._reaches(trial, math.inf) and trial.latest):
            return
        result = self._result
        extra = self._user_messages(trial)

        def add_bag(folder: Path) -> None:
            if is_drafted:
                shutil.move(draft, folder / BAG)
            else:
                write_bag(folder, trial.log(), result, trial.start_ns, extra)

        run.results |= trial.latest.notes
        run.use_inputs(self._inputs)
        run.store(trial.record(), result, trial.latest.wall_seconds, add_bag)
        self._stored_ns = trial.start_ns

    def conclude(self) -> None:
        if self._run:
            for name in self._topics.absent:
                self._session.warn(f"record_topics: nothing published {name}; check its name")
            self._run.finish(renderer=self._renderer)
        # If the run was cut short, the node that did so gives the cause.
        self._session.lifetime.check()
        if not (self._session.finished or self._complete):
            raise RackInsertError("the simulator node has gone; start the run again")
        if self._run and self._run.complete:
            raise_on_fault(self._run.trials)


def run(session: Session, arguments: Arguments) -> None:
    watch = session.watch_for_end()
    with contextlib.ExitStack() as stack:
        node = RecorderNode(session, arguments, stack)
        node.follow()
        if session.finished:  # the simulator stays for as long as anybody listens
            session.node.destroy_subscription(watch)
        node.conclude()
