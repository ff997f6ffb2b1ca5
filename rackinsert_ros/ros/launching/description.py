"""The nodes and their arguments, for `ros2 launch` and `rackinsert launch` alike.

`ros2 launch` runs on the system's Python, without the venv's libraries. So only the standard
library is used here, and it is the nodes that check values and read files.
"""

import contextlib
import os
import re
import signal
import socket
import sys
import zlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, Self

from rackinsert_ros.errors import InputError, suggest
from rackinsert_ros.process_defaults import PROCESS_DEFAULTS

PACKAGE = "rackinsert_ros"
NODES = ("simulator", "controller", "evaluator", "recorder")
VIEWER = "viewer"  # starts RViz
# Seconds from the order to stop until a node is killed. The recorder may be writing.
GRACE = {"simulator": 10.0, "controller": 5.0, "evaluator": 5.0, "recorder": 120.0, VIEWER: 5.0}
EXTERNAL = "external"
LAUNCHER_PID = "RACKINSERT_LAUNCHER_PID"
DISCOVERY_RANGE = "ROS_AUTOMATIC_DISCOVERY_RANGE"

# name: (default, description)
ARGUMENTS = {
    "suite": ("nominal", "nominal, random, uncertain or a YAML file"),
    "controller": (
        "scripted",
        "scripted, compliant, package.module:Class, file.py:Class, or external for your own node",
    ),
    "controller_params": ("", "YAML file of the controller's parameters"),
    "controller_cmd": ("", "the command that starts your own node"),
    "controller_timeout": ("30", "wall seconds that a command may take; 0 never gives up"),
    "trials": ("1", "how many trials to run"),
    "seed": ("0", "trial i has the seed SEED + i"),
    "scene": ("", "an MJCF file to use in place of the built-in cell"),
    "out": ("", "the run folder; by default a new one under runs/"),
    "record": ("sample", "sample (the first trial and the first 20 that fail), all or none"),
    "record_topics": ("", "further topics for the bags, with commas between them"),
    "scoring": ("default", "default, rackinsert_c or a YAML file"),
    "latency": ("0", "seconds from a command to its effect, in whole ticks"),
    "robot": ("", "a robot config: its limits, noise and devices"),
    "hardware": ("false", "connect to the robot config's devices, and move"),
    "unattended": ("false", "on hardware, move to each trial's start without asking first"),
    "realtime": ("", "at most this many times real time; by default 0, no limit, or 1 with rviz"),
    "lockstep": ("true", "wait for a command at each tick; false holds the last one"),
    "rviz": ("false", "show the run in RViz"),
    "namespace": ("", "put every name, the clock included, in this namespace"),
    "discovery": ("", "subnet lets nodes on other machines join; by default localhost"),
}
_RANGES = ("localhost", "subnet", "system_default")
_PRESETS = "share/ros_environment"
_TRUTH = {"true": True, "yes": True, "on": True, "1": True}
_TRUTH |= {"false": False, "no": False, "off": False, "0": False}
_NAME = re.compile(r"(/?[A-Za-z_]\w*)(/[A-Za-z_]\w*)*", re.ASCII)
_MAX_NAME = 200  # ROS allows about 250 characters, and a topic's own name is added


class LaunchArguments(dict[str, str]):
    """A value for every name in `known`, as text. An empty value means the default."""

    known: ClassVar[dict[str, tuple[str, str]]]

    def __init__(self, given: Mapping[str, str]) -> None:
        for name in sorted(given.keys() - self.known.keys()):
            raise InputError(f"unknown launch argument {name!r}; {suggest(name, self.known)}")
        super().__init__({name: given.get(name) or self.known[name][0] for name in self.known})

    @classmethod
    def parse(cls, words: Iterable[str]) -> Self:
        given = {}
        for word in words:
            name, separator, value = word.partition(":=")
            if not separator:
                raise InputError(f"cannot read the argument {word!r}; write it as name:=value")
            given[name] = value
        return cls(given)

    def flag(self, name: str) -> bool:
        try:
            return _TRUTH[self[name].lower()]
        except KeyError:
            raise InputError(f"{name}: write true or false, not {self[name]!r}") from None


class Arguments(LaunchArguments):
    known = ARGUMENTS

    def __init__(self, given: Mapping[str, str]) -> None:
        super().__init__(given)
        if self["controller_cmd"]:
            if self["controller"] not in (EXTERNAL, ARGUMENTS["controller"][0]):
                raise InputError("controller_cmd starts a controller too; leave out controller")
            self["controller"] = EXTERNAL
        if self["controller"] == EXTERNAL and self["controller_params"]:
            raise InputError("controller_params cannot reach your own node; leave it out")
        for name in ("hardware", "unattended", "lockstep"):
            self.flag(name)
        if (reach := self["discovery"].lower()) and reach not in _RANGES:
            raise InputError(f"discovery: {reach!r:.60} is no range; {suggest(reach, _RANGES)}")
        self.realtime = self["realtime"] or ("1" if self.flag("rviz") else "0")
        namespace = self["namespace"].strip("/")
        self.namespace = f"/{_ros_name('namespace', namespace)}" if namespace else ""
        topics = self["record_topics"].strip("[]").replace(",", " ").split()
        self.record_topics = [_ros_name("record_topics", each.strip("'\"")) for each in topics]

    def words(self) -> list[str]:
        """The inverse of `parse`."""
        return [f"{name}:={value}" for name, value in self.items() if value != ARGUMENTS[name][0]]

    def ros_arguments(self) -> list[str]:
        """What puts a node, and its clock, into the run's namespace."""
        if not self.namespace:
            return []
        rules = (f"__ns:={self.namespace}", f"/clock:={self.namespace}/clock")
        return ["--ros-args", *(word for rule in rules for word in ("-r", rule))]


def _ros_name(argument: str, name: str) -> str:
    if not _NAME.fullmatch(name) or len(name) > _MAX_NAME:
        raise InputError(
            f"{argument}: {name!r:.60} is not a ROS name; use up to {_MAX_NAME} letters, digits, "
            "underscores and slashes, and start each part with a letter"
        )
    return name


@dataclass(frozen=True)
class NodeDescription:
    name: str
    arguments: list[str]
    environment: dict[str, str]  # in addition to the launcher's own
    grace: float


def describe(arguments: Arguments) -> list[NodeDescription]:
    """The nodes that the calling process is to start."""
    names = [*NODES, VIEWER] if arguments.flag("rviz") else [*NODES]
    if arguments["controller"] == EXTERNAL and not arguments["controller_cmd"]:
        names.remove("controller")
    environment = discovery(arguments) | {LAUNCHER_PID: str(os.getpid()), "PYTHONUNBUFFERED": "1"}
    environment |= {key: os.environ.get(key, value) for key, value in PROCESS_DEFAULTS.items()}
    return [NodeDescription(name, arguments.words(), environment, GRACE[name]) for name in names]


def discovery(arguments: Arguments) -> dict[str, str]:
    """Keeps discovery on this machine, unless the user chose otherwise or asks for hardware."""
    if chosen := arguments["discovery"].upper():
        return {DISCOVERY_RANGE: chosen}
    return {} if arguments.flag("hardware") else local_discovery()


def local_discovery() -> dict[str, str]:
    """ROS's own set-up script fills the variable with SUBNET, which is then nobody's choice."""
    value = os.environ.get(DISCOVERY_RANGE)
    prefixes = filter(None, os.environ.get("AMENT_PREFIX_PATH", "").split(os.pathsep))
    preset = value == "SUBNET" and any(Path(prefix, _PRESETS).is_dir() for prefix in prefixes)
    return {} if value and not preset else {DISCOVERY_RANGE: "LOCALHOST"}


def quick_discovery() -> dict[str, str]:
    """Our Fast DDS profile, for this machine only, and unless the user has one."""
    names = ("FASTRTPS_DEFAULT_PROFILES_FILE", "FASTDDS_DEFAULT_PROFILES_FILE")
    has_one = any(map(os.environ.get, names)) or any(Path().glob("DEFAULT_FAST*_PROFILES.xml"))
    if has_one or os.environ.get(DISCOVERY_RANGE) != "LOCALHOST":
        return {}
    # Jazzy, which the wheels are, knows only the old name. From Kilted on, that one is warned of.
    # ROS names its distributions in alphabetical order.
    name = names[1] if os.environ.get("ROS_DISTRO", "jazzy") >= "kilted" else names[0]
    return {name: str(Path(__file__).with_name("fastdds.xml"))}


def is_over(exit_codes: Mapping[str, int]) -> bool:
    """Whether a launcher that has seen these nodes exit is to stop the rest."""
    return any(exit_codes.values()) or {"simulator", "recorder"} <= exit_codes.keys()


def how_it_ended(exit_code: int) -> str:
    if exit_code < 0:
        return f"was killed by signal {-exit_code} ({signal.strsignal(-exit_code)})"
    return f"exited with code {exit_code}"


def failure_message(name: str, exit_code: int) -> str:
    """What a launcher can say of a node that failed."""
    if exit_code - 128 in (signal.SIGHUP, signal.SIGINT, signal.SIGTERM):
        return f"the {name} node was interrupted; the trials that had finished are kept"
    advice = "the trials that had finished are kept" if exit_code < 0 else "see its output above"
    return f"the {name} node {how_it_ended(exit_code)}; {advice}"


def end_children(pid: int) -> None:
    """Kill what a node that has just exited leaves behind. Only one with children leads a group."""
    with contextlib.suppress(ProcessLookupError, PermissionError):
        os.killpg(pid, signal.SIGKILL)


def claim_names(namespace: str) -> contextlib.AbstractContextManager:
    """Refuse a second run on this machine before any node of it can disturb the first.

    The claim is an abstract socket name: it needs no file, and ends with its process. Other
    systems have none, and there the simulator's look at the ROS graph has to do.
    """
    if sys.platform != "linux":
        return contextlib.nullcontext()
    domain = os.environ.get("ROS_DOMAIN_ID", "").lstrip("0") or "0"
    claim = socket.socket(socket.AF_UNIX)
    try:
        claim.bind(f"\0rackinsert-{zlib.crc32(f'{domain}{namespace}'.encode()):x}")
    except OSError:
        claim.close()
        raise names_taken(f"a simulator is already running in {namespace or '/'}") from None
    return claim


def names_taken(cause: str) -> InputError:
    return InputError(f"{cause}; wait for it, or give this run its own namespace:=NAME")
