"""Runs one node: `python -m rackinsert_ros.ros NAME [name:=value ...] [--ros-args ...]`.

A node is a module with `run(session, arguments)`.
"""

import contextlib
import importlib
import os
import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING

from rackinsert_ros.errors import RackInsertError, missing_module
from rackinsert_ros.ros.launching.arguments import EXTERNAL, Arguments, read_words
from rackinsert_ros.ros.launching.description import GRACE, discovery, quick_discovery
from rackinsert_ros.ros.launching.lifetime import Lifetime, ignore_stop_signals
from rackinsert_ros.start_up import lasting_imports

if TYPE_CHECKING:
    from rackinsert_ros.ros.transport.session import Session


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
        finally:
            ignore_stop_signals()
    return 0


def _run(name: str, argv: list[str], lifetime: Lifetime, stack: contextlib.ExitStack) -> None:
    try:
        with lasting_imports():
            # Discovery goes on in the background while the rest is imported.
            session, arguments = _join(name, argv, lifetime, stack)
            name = _role(name, arguments)
            folder = "launching" if name in ("controller_cmd", "viewer") else "nodes"
            node = importlib.import_module(f"{__package__}.{folder}.{name}")
    except ImportError as error:
        raise missing_module(error) from error
    lifetime.check()
    try:
        node.run(session, arguments)
    except KeyboardInterrupt:
        if name == "recorder" or not session.finished:
            raise


def _join(
    name: str, argv: list[str], lifetime: Lifetime, stack: contextlib.ExitStack
) -> tuple["Session", Arguments]:
    """Start the node, and add its ROS parameters to the arguments on its command line.

    Only a running node can read its parameters and its namespace. If they change how it should
    have been started, it is started once more.
    """
    from rackinsert_ros.ros.transport import parameters
    from rackinsert_ros.ros.transport.session import Session

    split = argv.index("--ros-args") if "--ros-args" in argv else len(argv)
    words, environment = read_words(argv[:split]), dict(os.environ)

    def start(arguments: Arguments) -> Session:
        os.environ.update(discovery(arguments))
        has_large_messages = arguments.flag("rviz") or arguments.record_topics
        for_restarts = arguments.restarts_controller and not has_large_messages
        os.environ.update(quick_discovery(for_restarts=for_restarts))
        ros_arguments = [*argv[split:], *arguments.ros_arguments()]
        if arguments["use_sim_time"] and arguments.sim_time:
            ros_arguments += ["--ros-args", "-p", "use_sim_time:=true"]
        return stack.enter_context(Session(_role(name, arguments), ros_arguments, lifetime))

    first = Arguments(words)
    session = start(first)
    given = parameters.given_parameters(session.node) | words
    if session.namespace:
        given["namespace"] = session.namespace
    arguments = Arguments(given)
    if _placement(name, arguments) != _placement(name, first):
        stack.close()
        os.environ.clear()
        os.environ.update(environment)
        session = start(arguments)
    parameters.declare_arguments(session.node, arguments)
    return session, arguments


def _role(name: str, arguments: Arguments) -> str:
    return "controller_cmd" if (name, arguments["controller"]) == ("controller", EXTERNAL) else name


def _placement(name: str, arguments: Arguments) -> tuple[object, ...]:
    """What must be known before a node joins the graph."""
    reach = arguments["discovery"], arguments.flag("hardware")
    return _role(name, arguments), arguments.namespace, reach


if __name__ == "__main__":
    sys.exit(main(sys.argv[1], sys.argv[2:]))
