"""The simulator's end of the command topics: which message answers a tick."""

import json
import time
from collections import Counter
from collections.abc import Callable

from rackinsert_ros.contract import Command, Pose
from rackinsert_ros.engine.commands.checks import ControllerError
from rackinsert_ros.errors import RackInsertError, suggest
from rackinsert_ros.replay import messages
from rackinsert_ros.replay.messages import SECOND, WORLD, Message, nanoseconds
from rackinsert_ros.ros.transport.session import Session, node_name
from rackinsert_ros.ros.transport.wire import CONTROLLER_ERROR

COMMAND_TOPICS = (messages.JOINT_COMMAND, messages.TCP_COMMAND)
_WORLD_FRAMES = ("", WORLD, "base_link")

Answer = Command | ControllerError


class CommandReceiver:
    """`answer` is what the next step is to use. Without lock-step it is kept from tick to tick."""

    def __init__(self, session: Session, lockstep: bool) -> None:
        self._session, self._lockstep = session, lockstep
        self.received = 0
        self.open(())
        session.subscribe(messages.JOINT_COMMAND, self._on_joints)
        session.subscribe(messages.TCP_COMMAND, self._on_pose)
        session.subscribe(CONTROLLER_ERROR, self._on_error)

    def open(self, joint_names: tuple[str, ...]) -> None:
        """Forget the trial before."""
        self._joint_names = joint_names
        self.answer: Answer | None = None
        self.answered_ns = 0
        self.stamp = 0  # of the current tick
        self._stray: int | None = None
        # For each tick, how often it was published, and when; and how often it was answered.
        self._asked: dict[int, tuple[int, float]] = {}
        self._heard: Counter[int] = Counter()
        self._surplus = False
        self._compute_time = 0.0
        self.waiting_since = time.monotonic()

    def expect(self, stamp_ns: int, restart_clock: bool = False) -> None:
        """A tick was published, or repeated."""
        count, since = self._asked.get(stamp_ns, (0, 0.0))
        now = time.monotonic()
        if not count and (self._lockstep or not self._asked):
            self.waiting_since = now
        self._asked[stamp_ns] = count + 1, since if count and not restart_clock else now
        self.stamp = stamp_ns

    def take(self) -> tuple[Answer | None, float]:
        """The answer, and the wall seconds from its tick to its arrival; 0 for one that is held."""
        taken = self.answer, self._compute_time
        self._compute_time = 0.0
        if self._lockstep:
            self.answer = None
        return taken

    def _on_joints(self, message: Message) -> None:
        self._offer(nanoseconds(message.header.stamp), lambda: self._joint_command(message))

    def _on_pose(self, message: Message) -> None:
        self._offer(nanoseconds(message.header.stamp), lambda: _tcp_command(message))

    def _on_error(self, message: Message) -> None:
        report = json.loads(message.data)
        self._offer(report["stamp_ns"], lambda: ControllerError(report["message"]))

    def _offer(self, stamp: int, read: Callable[[], Answer]) -> None:
        self.received += 1
        if not self._lockstep and stamp not in self._asked and not 0 < stamp < self._start_ns:
            stamp = self.stamp  # a free-running controller need not echo ticks
        if stamp not in self._asked:
            self._stray = stamp
            return
        count, since = self._asked[stamp]
        self._heard[stamp] += 1
        self._surplus = self._surplus or self._heard[stamp] > count
        # In lock-step the first answer to a tick counts; otherwise the newest command does.
        if stamp > self.answered_ns or (stamp == self.answered_ns and not self._lockstep):
            self.answer, self.answered_ns, self._stray = read(), stamp, None
            self.waiting_since = time.monotonic()
            self._compute_time = self.waiting_since - since
        else:
            self._stray = stamp

    @property
    def _start_ns(self) -> int:
        return next(iter(self._asked), 0)

    def _joint_command(self, message: Message) -> Answer:
        names, positions, known = list(message.name), message.position, self._joint_names
        for name in names:
            if name not in known:
                return ControllerError(
                    f"joint_command has the unknown joint {name!r:.60}; {suggest(name, known)}"
                )
        if sorted(names) != sorted(known) or len(positions) != len(known):
            return ControllerError(
                f"joint_command has {len(set(names))} different names and {len(positions)} "
                f"positions; give each of the {len(known)} joints once"
            )
        ordered = [positions[names.index(name)] for name in known]
        return Command(joint_positions=ordered, stage=message.header.frame_id or None)

    def publishers(self) -> list[str]:
        """A name for each controller. One node may publish on both topics."""
        joints, poses = (
            Counter(map(node_name, self._session.publishers_of(topic))) for topic in COMMAND_TOPICS
        )
        return sorted((joints | poses).elements())

    def check_alone(self) -> None:
        """The graph alone does not tell: a node that was killed stays in it for some seconds."""
        if self._surplus and len(names := self.publishers()) > 1:
            raise RackInsertError(
                f"two controllers answer at once ({', '.join(names)}); "
                "stop one, and use controller:=external for a node of your own"
            )

    def stray(self) -> str | None:
        """What is wrong with the stamp of the last command, if anything is."""
        if self._stray is None:
            return None
        if self._stray not in self._asked:
            return (
                f"the last command's stamp, {self._stray / SECOND:.3f} s, echoes no tick; "
                "copy header.stamp from joint_states"
            )
        if self._heard[self._stray] > self._asked[self._stray][0]:
            return "commands still echo an earlier tick; copy header.stamp from the newest"
        return None


def _tcp_command(message: Message) -> Answer:
    if message.header.frame_id not in _WORLD_FRAMES:
        return ControllerError(
            f"tcp_command is in the frame {message.header.frame_id!r:.60}; give it in {WORLD!r}, "
            "with the stage in child_frame_id"
        )
    at, turn = message.transform.translation, message.transform.rotation
    pose = Pose((at.x, at.y, at.z), (turn.x, turn.y, turn.z, turn.w))
    return Command(tcp_pose=pose, stage=message.child_frame_id or None)
