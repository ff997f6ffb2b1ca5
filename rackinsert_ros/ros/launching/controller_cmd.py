"""Takes the controller node's place, and runs the user's own node from `controller_cmd`."""

import shlex
from pathlib import Path

from rackinsert_ros.errors import InputError
from rackinsert_ros.ros.launching import child
from rackinsert_ros.ros.launching.description import Arguments
from rackinsert_ros.ros.transport.session import Session


def run(session: Session, arguments: Arguments) -> None:
    command = arguments["controller_cmd"]
    try:
        words = [str(Path(w).expanduser()) if w[:2] == "~/" else w for w in shlex.split(command)]
        if not words:
            raise ValueError("it is empty")
        process = child.start([*words, *arguments.ros_arguments()])
    except (OSError, ValueError) as error:
        raise InputError(
            f"cannot start controller_cmd {command!r}: {getattr(error, 'strerror', error)}; "
            'give a program and its arguments, as in controller_cmd:="python my_node.py"'
        ) from error
    child.accompany(session, process, "controller_cmd")
