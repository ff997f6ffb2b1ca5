"""Runs one node: `python -m rackinsert_ros.ros NAME [name:=value ...] [--ros-args ...]`.

A node is a module with `run(session, arguments)`.
"""

import contextlib
import gc
import importlib
import os
import sys
from collections.abc import Sequence

from rackinsert_ros.errors import RackInsertError, missing_module
from rackinsert_ros.ros.launching.description import (
    EXTERNAL,
    GRACE,
    Arguments,
    discovery,
    quick_discovery,
)
from rackinsert_ros.ros.launching.lifetime import Lifetime


def main(name: str, argv: Sequence[str]) -> int:
    lifetime = Lifetime(GRACE[name])
    # The cause is reported before the node leaves the graph, and so before others miss it.
    with contextlib.ExitStack() as stack:
        try:
            _run(name, list(argv), lifetime, stack)
        except KeyboardInterrupt:
            return 128 + lifetime.signal
        except RackInsertError as error:
            lifetime.report(error)
            return error.exit_code
        except OSError as error:
            lifetime.report(RackInsertError(f"the {name} node failed: {error}"))
            return 1
    return 0


def _run(name: str, argv: list[str], lifetime: Lifetime, stack: contextlib.ExitStack) -> None:
    split = argv.index("--ros-args") if "--ros-args" in argv else len(argv)
    arguments = Arguments.parse(argv[:split])
    os.environ.update(discovery(arguments))
    os.environ.update(quick_discovery())
    external = name == "controller" and arguments["controller"] == EXTERNAL
    if external:
        name = "controller_cmd"
    folder = "launching" if name in ("controller_cmd", "viewer") else "nodes"
    try:
        from rackinsert_ros.ros.transport.session import Session

        # Discovery goes on in the background while the rest is imported.
        session = Session(name, [*argv[split:], *arguments.ros_arguments()], lifetime)
        stack.callback(session.close)
        node = importlib.import_module(f"{__package__}.{folder}.{name}")
    except ImportError as error:
        raise missing_module(error) from error
    lifetime.check()
    gc.freeze()  # what the imports built need not be looked at again, at exit least of all
    try:
        node.run(session, arguments)
    except KeyboardInterrupt:
        if name == "recorder" or not session.finished:
            raise


if __name__ == "__main__":
    sys.exit(main(sys.argv[1], sys.argv[2:]))
