"""The errors that users see. Each message is one line that names the cause and a remedy."""

import difflib
import importlib
import os
import sys
from collections.abc import Iterable
from types import ModuleType


class RackInsertError(Exception):
    """A failed run. A command prints the message and exits with `exit_code`."""

    exit_code = 1


class InputError(RackInsertError, ValueError):
    """A bad argument, file or installation."""

    exit_code = 2


def one_line(text: object) -> str:
    return " ".join(str(text).split())


def suggest(name: str, valid: Iterable[str]) -> str:
    """Point from a wrong name to the nearest valid one, or list them if none is near."""
    names = list(valid)
    if nearest := difflib.get_close_matches(name, names, n=1) or [
        each for each in names if each.casefold() == name.casefold()
    ]:
        return f"did you mean {nearest[0]!r}?"
    if not names:
        return "there are none"
    return f"choose from {', '.join(names[:20])}{', ...' if len(names) > 20 else ''}"


def ros_install_command(packages: Iterable[str]) -> str:
    """The command that installs these ROS packages, for the sourced distribution or else Jazzy."""
    distribution = os.environ.get("ROS_DISTRO") or "jazzy"
    names = (f"ros-{distribution}-{package.replace('_', '-')}" for package in packages)
    return f"sudo apt install {' '.join(names)}"


def missing_module(error: ImportError) -> InputError:
    """What to do about a library that is needed, as after a colcon build without the venv."""
    name = (error.name or "a library").partition(".")[0]
    is_of_ros = name in ("rclpy", "rosbag2_py") or name.endswith(("_msgs", "_srvs", "_interfaces"))
    if is_of_ros and os.environ.get("ROS_DISTRO"):  # the wheels must not be put over a sourced one
        remedy = f"use the Python of the sourced ROS 2, and run: {ros_install_command([name])}"
    elif is_of_ros:
        remedy = "source ROS 2, or in the RackInsert checkout run: pip install '.[ros]'"
    else:
        remedy = "activate a venv in which `pip install .` was run in the RackInsert checkout"
    return InputError(f"{sys.executable} cannot import {name} ({one_line(error)}); {remedy}")


def import_extra(module: str, extra: str) -> ModuleType:
    """Import an optional dependency, or say how to install it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise InputError(
            f"cannot import {module} ({one_line(error)}); "
            f'in the RackInsert checkout, run: pip install ".[{extra}]"'
        ) from error
