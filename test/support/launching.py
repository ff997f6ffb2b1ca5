"""Runs the nodes as real processes, plays the user's node, and checks the folder they leave."""

import contextlib
import json
import re
import sys
from collections import defaultdict

import numpy as np
import psutil
from rosbags.highlevel import AnyReader
from support.processes import RACKINSERT, Process
from support.ros import Probe

from rackinsert_ros.replay.messages import nanoseconds
from rackinsert_ros.runs.folder.reader import Run, trial_folder

NODE = (sys.executable, "-m", "rackinsert_ros.ros")
TICK_TOPICS = ("joint_states", "wrench", "tcp_pose")
SITES = ("sites/plug_tip", "sites/socket_mouth", "sites/socket_bottom")
_WARNING = re.compile(r"\[WARN\]|Nan, Inf or huge value")


def words(**arguments):
    return [f"{name}:={value}" for name, value in arguments.items()]


def short_suite(folder, time_limit=0.2):
    path = folder / "short suite.yaml"
    path.write_text(f"time_limit: {time_limit}\n")
    return path


class Launch(Process):
    """`rackinsert launch`, or another `launcher`, with the run folder `out`."""

    def __init__(
        self, env, out, launcher=(*RACKINSERT, "launch"), cwd=None, forked=False, **arguments
    ):
        self.out = out
        super().__init__(*launcher, *words(out=out, **arguments), env=env, cwd=cwd, forked=forked)

    @property
    def results(self):
        return json.loads((self.out / "results.json").read_text())

    @property
    def trials(self):
        return self.results["trials"] if (self.out / "results.json").exists() else []

    @property
    def outcomes(self):
        return [trial["outcome"] for trial in self.trials]

    def node(self, name):
        def find():
            for process in self.family():
                with contextlib.suppress(psutil.Error):
                    command = (process.name(), *process.cmdline())
                    if any(word.split("/")[-1] == name for word in command):
                        return process
            return None

        return self.wait_until(find, f"the {name} node")

    def succeeds(self, **options):
        assert self.finish(**options) == 0, self.stdout + self.stderr

    def fails(self, code, *parts):
        """With one line that has all `parts`, and nothing else but ROS's and MuJoCo's warnings."""
        assert self.finish() == code, self.stdout + self.stderr
        lines = [line for line in self.stderr.splitlines() if not _WARNING.match(line)]
        assert len(lines) == 1, self.stderr
        assert all(part in lines[0] for part in ("rackinsert: ", *parts)), lines[0]


def read_bag(out, index):
    """For each topic, its messages with their times in the bag. RViz's pictures are left out."""
    found = defaultdict(list)
    with AnyReader([trial_folder(out, index) / "bag"]) as reader:
        wanted = [each for each in reader.connections if "Marker" not in each.msgtype]
        for connection, time, data in reader.messages(wanted):
            found[connection.topic].append((time, reader.deserialize(data, connection.msgtype)))
    return found


def check_whole(out):
    """Every trial in the results has all its ticks in its trace, and in its bag."""
    run = Run(out)
    assert run.results["summary"]["trials"] == len(run.trials)
    assert [trial["index"] for trial in run.trials] == list(range(len(run.trials)))
    for index, trial in enumerate(run.trials):
        ticks = len(run.record(index).history.time)
        trace = (trial_folder(out, index) / "trace.csv").read_text()
        assert len(trace.splitlines()) == ticks + 1
        bag = read_bag(out, index)
        start = bag["/task"][0][0]
        expected = [start + 20_000_000 * tick for tick in range(ticks)]
        for topic in (*TICK_TOPICS, *SITES):
            assert [nanoseconds(each.header.stamp) for _, each in bag[f"/{topic}"]] == expected
        assert [time for time, _ in bag["/joint_command"]] == expected[:-1]
        assert json.loads(bag["/score"][0][1].data)["total"] == trial["total"]
    return run


def assert_same_signals(ours, theirs):
    """Of two trials, to the last bit, but for the wall time that their controllers took."""
    assert list(ours) == list(theirs)
    for name in ours.keys() - {"compute_time"}:
        np.testing.assert_array_equal(ours[name], theirs[name], name, strict=True)


class Pilot(Probe):
    """An external controller that the test works by hand."""

    def __init__(self, env, publish=True, **options):
        from sensor_msgs.msg import JointState
        from std_msgs.msg import String

        super().__init__(env, **{"name": "pilot"} | options)
        self.states = self.collect(JointState, "joint_states")
        self.tasks = self.collect(String, "task", latched=True)
        self._answered = 0
        if publish:
            self.commands = self.node.create_publisher(JointState, "joint_command", 100)

    @property
    def stamp(self):
        return nanoseconds(self.states[-1].header.stamp) if self.states else 0

    def tick(self):
        """The newest tick, once that is not one which was answered."""
        self.wait_for(lambda: self.stamp > self._answered, "a new tick")
        return self.states[-1]

    def first_tick(self, trial):
        def begun():
            task = json.loads(self.tasks[-1].data) if self.tasks else {"trial": None}
            start = task["trial"] == trial and task["start_stamp"]["sec"] * 10**9
            return start and self.stamp == start > self._answered

        self.wait_for(begun, f"trial {trial}")
        return self.states[-1]

    def command(self, state, stage="HOLD", **fields):
        message = type(state)(**{"name": state.name, "position": state.position} | fields)
        message.header.stamp, message.header.frame_id = state.header.stamp, stage
        return message

    def answer(self, message, publisher=None):
        """Send it, and again at each repeat of its tick, until there is a newer one."""
        self._answered, heard = nanoseconds(message.header.stamp), 0

        def moved_on():
            nonlocal heard
            if self.stamp == self._answered and heard < (heard := len(self.states)):
                (publisher or self.commands).publish(message)
            return self.stamp > self._answered

        self.wait_for(moved_on, "the tick after a command")

    def hold(self, ticks=1, stage="HOLD"):
        for _ in range(ticks):
            self.answer(self.command(self.tick(), stage))
