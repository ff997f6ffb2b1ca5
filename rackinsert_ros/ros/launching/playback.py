"""What `replay.launch.py` plays, and how. Like that file, it runs without the venv's libraries."""

import math
import os
import shlex
import shutil
import subprocess
import sys
from collections.abc import Container, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from rackinsert_ros.errors import InputError, missing_module, one_line, ros_install_command
from rackinsert_ros.replay.messages import MARKERS, ROBOT_DESCRIPTION, SECOND
from rackinsert_ros.ros.launching.arguments import LaunchArguments

ARGUMENTS = {
    "run": ("", "a run folder, or a bag's own folder"),
    "trial": ("0", "the trial to play"),
    "rate": ("1.0", "times real time"),
    "loop": ("false", "play again and again, each time from start"),
    "paused": ("false", "show the scene at start, and wait"),
    "start": ("0", "seconds into the trial"),
    "rviz": ("true", "start RViz; false waits for a viewer of your own"),
}
# What reads the bag, plays it, sets the player going, and describes the arm.
_PACKAGES = (
    "robot_state_publisher",
    *("ros2bag", "rosbag2_interfaces", "rosbag2_py", "rosbag2_storage_mcap"),
)
_METADATA = "metadata.yaml"
_LOOP_REST = 1.5  # s, in which to read the score
_EARLY = 1e-4  # s; the player rounds its offset to 32 bits, and could miss the first tick


class ReplayArguments(LaunchArguments):
    known = ARGUMENTS

    def __init__(self, given: Mapping[str, str]) -> None:
        super().__init__(given)
        if not self["run"]:
            raise InputError("name the run to play, as run:=FOLDER")
        if not self["trial"].isdecimal() or len(self["trial"]) > 9:
            raise InputError(f"trial: write a whole number from 0, not {self['trial']!r:.60}")
        self.rate = self._number("rate", 0.001, 1000, "a number from 0.001 to 1000")
        self.start = self._number("start", 0, 1e9, "seconds from 0")
        self.loop, self.paused, self.rviz = map(self.flag, ("loop", "paused", "rviz"))

    def _number(self, name: str, low: float, high: float, wanted: str) -> float:
        try:
            value = float(self[name])
        except ValueError:
            value = math.nan
        if not low <= value <= high:
            raise InputError(f"{name}: write {wanted}, such as 0.5, not {self[name]!r:.60}")
        return value


def check_machine(arguments: ReplayArguments, installed: Container[str]) -> None:
    """Raises `InputError` without a display for RViz, or a ROS package among the `installed`."""
    video = f"rackinsert replay RUN --trial {arguments['trial']} --video a.mp4"
    needed = [*_PACKAGES, "rviz2"] if arguments.rviz else _PACKAGES
    if missing := [package for package in needed if package not in installed]:
        raise InputError(
            f"this ROS 2 lacks {', '.join(missing)}; run: {ros_install_command(missing)}; "
            f"or watch without RViz: {video}"
        )
    screens = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    if arguments.rviz and sys.platform == "linux" and not any(map(os.environ.get, screens)):
        raise InputError(f"RViz needs a display; set DISPLAY, or watch without RViz: {video}")


def find_bag(arguments: ReplayArguments) -> Path:
    """A trial that has no bag is given one, by a command that has the libraries for it."""
    run = Path(os.path.expanduser(arguments["run"])).absolute()  # noqa: PTH111, never raises
    if run.name in ("results.json", _METADATA):
        run = run.parent
    trial = int(arguments["trial"])
    bag = run / "trials" / f"{trial:04d}" / "bag"
    for folder in (run, bag):
        if os.path.isfile(folder / _METADATA):  # noqa: PTH113, never raises
            return folder
    command = ["rackinsert", "replay", str(run), "--trial", str(trial), "--bag"]
    if not shutil.which(command[0]):
        raise InputError(f"there is no bag at {bag}; make one with: {shlex.join(command)}")
    made = subprocess.run(command, capture_output=True, text=True, errors="replace")
    if made.returncode:
        cause = made.stderr.strip().rpartition("\n")[2].removeprefix("rackinsert: ")
        raise InputError(cause or f"{shlex.join(command)} failed; run it by itself")
    print(f"{made.stderr}wrote {bag}", file=sys.stderr)
    return bag


@dataclass(frozen=True)
class Opening:
    """The first picture to show."""

    urdf: str
    seconds: float  # from the bag's start
    messages: int  # that the player sends from then until the picture is whole


def read_opening(bag: Path, start: float) -> Opening:
    try:
        from rclpy.serialization import deserialize_message
        from std_msgs.msg import String
    except ImportError as error:
        raise missing_module(error) from error

    urdf, first, latest, count = "", None, 0, 0
    for topic, data, stamp in _messages(bag):
        first = stamp if first is None else first
        count, latest = (count if stamp == latest else 0), stamp
        if topic == f"/{ROBOT_DESCRIPTION.name}":
            urdf = urdf or deserialize_message(data, String).data
            continue
        count += 1
        if urdf and topic == f"/{MARKERS.name}" and stamp - first >= round(start * SECOND):
            return Opening(urdf, (stamp - first) / SECOND, count)
    if not urdf or first is None:
        raise InputError(f"{bag} has no scene; name a RackInsert run, or a bag from one")
    end = (latest - first) / SECOND
    raise InputError(f"start: the trial ends at {end:g} s, before {start:g} s; start earlier")


def _messages(bag: Path) -> Iterator[tuple[str, bytes, int]]:
    try:
        import rosbag2_py
    except ImportError as error:
        raise missing_module(error) from error

    reader = rosbag2_py.SequentialReader()
    try:
        reader.open(rosbag2_py.StorageOptions(str(bag)), rosbag2_py.ConverterOptions("", ""))
        for _ in range(reader.get_metadata().message_count):
            if not reader.has_next():
                raise RuntimeError("it is cut short")
            yield reader.read_next()
    except RuntimeError as error:
        raise InputError(
            f"cannot read {bag} ({one_line(error)}); copy it again, or delete it to get a new one"
        ) from error


def player_command(arguments: ReplayArguments, bag: Path, opening: Opening) -> list[str]:
    """It plays the bag's own clock, and starts paused: `resume_bag` sets it going."""
    return [
        *("ros2", "bag", "play", str(bag), "--start-paused", "--disable-keyboard-controls"),
        *("--rate", str(arguments.rate), "--start-offset", str(max(0, opening.seconds - _EARLY))),
        *(("--loop", "--delay", str(_LOOP_REST)) if arguments.loop else ()),
        # In ms. Fast DDS may ask for an acknowledgement only at its next heartbeat, 3 s later.
        *("--wait-for-all-acked", "5000"),
        # robot_state_publisher has it, and RViz would load the arm again at each repeat.
        *("--exclude-topics", f"/{ROBOT_DESCRIPTION.name}"),
    ]


def resume_command(arguments: ReplayArguments, opening: Opening) -> list[str]:
    burst = [str(opening.messages)] if arguments.paused else []
    return [sys.executable, "-m", f"{__package__}.resume_bag", *burst]
