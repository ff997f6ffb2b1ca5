"""Takes the controller node's place, and runs the user's own node from `controller_cmd`."""

from rackinsert_ros.ros.launching.arguments import Arguments
from rackinsert_ros.ros.launching.program import start_controller_cmd
from rackinsert_ros.ros.transport.session import Session


def run(session: Session, arguments: Arguments) -> None:
    if arguments.has_controller_node:
        start_controller_cmd(arguments).accompany(session, "controller_cmd")
    else:  # the node was started by hand, or its parameters say so
        session.watch_for_end()
        session.wait(lambda: session.finished)
