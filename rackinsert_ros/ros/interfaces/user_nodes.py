"""The user's nodes as the ROS graph shows them, and a way to wait until they are idle.

Every node answers `get_parameters` from its executor. So an answer shows that a single-threaded
node has run the callbacks of all that was sent to it before the call.

That takes two calls at once. An executor's round looks at the subscriptions and then at the
services, so it can miss a message that arrives in between, and yet see the call behind it. A round
answers only one call, and the next round has the message.

Discovery does not say when it has found all of a node, so the graph is given time to settle. A
program that is started again needs no such time once the graph shows all that it had before.
"""

import itertools
import math
import time
from collections.abc import Callable, Sequence

from rcl_interfaces.srv import GetParameters
from rclpy.client import Client
from rclpy.node import NodeNameNonExistentError
from rclpy.task import Future
from rclpy.topic_endpoint_info import TopicEndpointInfo

from rackinsert_ros.replay.messages import (
    CLOCK,
    GOAL_POSES,
    ROBOT_DESCRIPTION,
    SOCKET_POSE,
    TASK,
    TF_STATIC,
    Topic,
)
from rackinsert_ros.ros.interfaces.interface import Wait
from rackinsert_ros.ros.launching.arguments import EXTERNAL, Arguments
from rackinsert_ros.ros.launching.description import NODES, VIEWER
from rackinsert_ros.ros.transport.session import Session, is_named, node_name

_SETTLING = 0.25  # s without a change in the graph, after which a node is taken to be whole
_ASK_AGAIN = 0.25  # s; a call is lost if the node has not yet discovered its client
_CONFIRMING = 3.5  # s, which include a heartbeat of Fast DDS; a killed subscriber never confirms
_LATCHED = (TASK, SOCKET_POSE, GOAL_POSES, ROBOT_DESCRIPTION, TF_STATIC)
_VIEWERS = ("rviz", "rosbag2", "transform_listener")  # how their nodes' names begin


class UserNodes:
    """All names are full ones, as of the last `look`.

    Args:
        commands: the topics that a controller publishes.
        states: those that it may read.
        goals: those that an action's client subscribes to.
        arguments: the run's, which say which nodes are its own.
    """

    def __init__(
        self,
        session: Session,
        commands: Sequence[Topic],
        states: Sequence[Topic],
        arguments: Arguments,
        goals: Sequence[Topic] = (),
    ) -> None:
        self._session, self._commands, self._states, self._goals = session, commands, states, goals
        own = [*NODES, VIEWER, "controller_cmd"]
        if arguments["controller"] == EXTERNAL:
            own.remove("controller")  # the user's may have that name
        self._own = {f"{session.namespace}/{name}" for name in own}
        self._ignored: set[bytes] = set()
        self._present: set[bytes] = set()
        self._clients: dict[str, Client] = {}
        self._changed = 0.0
        self._last_outline: list[object] | None = None  # when the nodes were last connected
        self._expected_outline: list[object] | None = None
        self.commanding: set[str] = set()
        self.on_sim_time: set[str] = set()
        self.answering: set[str] = set()  # those of both kinds that have the parameter services
        self.readers: set[bytes] = set()  # the subscriptions to `states`
        self.awaited = ""  # the node that a call is waiting for

    def look(self) -> None:
        session = self._session
        commanding = self._users(session.publishers_of, self._commands)
        commanding += self._users(session.subscribers_of, self._goals)
        clocks = self._users(session.subscribers_of, [CLOCK])
        readers = self._users(session.subscribers_of, self._states)
        everything = commanding + clocks + readers
        present = set(map(_identity, everything))
        if present != self._present or not all(is_named(node_name(e)) for e in commanding):
            self._present = present
            self.unsettle()
        self.commanding = set(map(node_name, commanding))
        self.on_sim_time = {node_name(e) for e in clocks if not e.node_name.startswith(_VIEWERS)}
        self.answering = set(filter(self._has_services, self.commanding | self.on_sim_time))
        self.readers = set(map(_identity, readers))

    def _has_services(self, name: str) -> bool:
        if not is_named(name):
            return False
        return self._session.node.count_services(f"{name}/get_parameters") > 0

    def _users(
        self, find: Callable[[Topic], list[TopicEndpointInfo]], topics: Sequence[Topic]
    ) -> list[TopicEndpointInfo]:
        found = (each for topic in topics for each in find(topic))
        kept = (each for each in found if _identity(each) not in self._ignored)
        return [each for each in kept if node_name(each) not in self._own]

    def is_read_by_controller(self, topic: Topic) -> bool:
        """Whether a node that can command the arm subscribes to `topic`."""
        readers = map(node_name, self._users(self._session.subscribers_of, [topic]))
        return any(name in self.commanding and is_named(name) for name in readers)

    def ignore_present(self) -> None:
        """From now on, see only nodes that start later. A killed one stays in the graph a while."""
        self.look()
        self._ignored |= self._present
        # An outline goes by names, so a node that is left over could pass for the new one.
        self._expected_outline = None if self._ignored else self._last_outline
        self.look()

    def unsettle(self) -> None:
        self._changed = time.monotonic()

    @property
    def settled(self) -> bool:
        return time.monotonic() - self._changed > _SETTLING

    def _outline(self) -> list[object] | None:
        """The nodes' names, and their topics and services.

        None if a node calls a service, as nothing shows when the answers can reach it.
        """
        node = self._session.node
        outline: list[object] = [len(self._present)]
        for name in sorted(self.commanding | self.on_sim_time):
            namespace, _, base = name.rpartition("/")
            place = base, namespace or "/"
            if name not in self.answering:
                return None
            try:
                if node.get_client_names_and_types_by_node(*place):
                    return None
                outline += [
                    name,
                    node.get_publisher_names_and_types_by_node(*place),
                    node.get_subscriber_names_and_types_by_node(*place),
                    node.get_service_names_and_types_by_node(*place),
                ]
            except NodeNameNonExistentError:
                return None
        return outline

    def _is_whole(self) -> bool:
        if self.settled:
            return True
        return self._expected_outline is not None and self._outline() == self._expected_outline

    def connect(
        self, called: Callable[[], set[str]], wait: Wait, give_up: Callable[[], object]
    ) -> bool:
        """Wait until the nodes spin, and have our latched messages.

        A node that answers a new client has also discovered all our older publishers. Their
        messages reach it up to half a second later.

        Args:
            called: picks the nodes from `answering`.
            wait: must `look` now and then.
            give_up: ends the waiting.

        Returns:
            Whether all answered, and the graph is whole with the same nodes to call. A node
            may add subscriptions until it spins, and its services may be discovered last.
        """
        for client in self._clients.values():
            self._session.node.destroy_client(client)
        self._clients.clear()
        names = called()
        answered = self.round_trip(names, wait, give_up)
        self.look()
        self.unsettle()

        def is_in_vain() -> object:
            return give_up() or called() != names

        wait(lambda: self._is_whole() or is_in_vain(), math.inf)
        latched = [*_LATCHED, *(topic for topic in self._states if topic.latched)]
        self.confirm(latched, wait, is_in_vain)
        self.look()
        connected = answered and self._is_whole() and called() == names
        if connected:
            self._last_outline = self._outline() if names else None
        return connected

    def confirm(self, topics: Sequence[Topic], wait: Wait, give_up: Callable[[], object]) -> None:
        """Wait a while for every subscriber to confirm all that was published on `topics`."""
        wait(lambda: all(map(self._session.has_delivered, topics)) or give_up(), _CONFIRMING)

    def round_trip(
        self, names: set[str], wait: Wait, give_up: Callable[[], object], calls: int = 2
    ) -> bool:
        """Call each node in turn. Says whether all answered before `give_up()` or their end."""
        try:
            return all(self._call(name, calls, wait, give_up) for name in sorted(names))
        finally:
            self.awaited = ""

    def follow_through(self, names: set[str], wait: Wait, give_up: Callable[[], object]) -> bool:
        """A `round_trip`, and one more for what the messages have made due.

        One round of an executor takes the clock or a result, and the next runs the timers or the
        result's callback. That takes one further call, unless another node can have sent a message.
        """
        if len(names) == 1:
            return self.round_trip(names, wait, give_up, calls=3)
        return self.round_trip(names, wait, give_up) and self.round_trip(names, wait, give_up)

    def _call(self, name: str, calls: int, wait: Wait, give_up: Callable[[], object]) -> bool:
        if name not in self._clients:
            service = f"{name}/get_parameters"
            self._clients[name] = self._session.node.create_client(GetParameters, service)
        client = self._clients[name]
        request = GetParameters.Request()
        attempts: list[list[Future]] = []
        self.awaited = name

        def answered() -> bool:
            return any(all(map(Future.done, attempt)) for attempt in attempts)

        def stop() -> object:
            return give_up() or not (name in self.commanding or name in self.on_sim_time)

        try:
            while not (answered() or stop()):
                if client.service_is_ready():
                    attempts.append([client.call_async(request) for _ in range(calls)])
                    wait(lambda: answered() or stop(), _ASK_AGAIN)
                else:
                    wait(lambda: client.service_is_ready() or stop(), _ASK_AGAIN)
            return answered()
        finally:
            for call in itertools.chain(*attempts):
                if not call.done():
                    client.remove_pending_request(call)


def _identity(endpoint: TopicEndpointInfo) -> bytes:
    return bytes(endpoint.endpoint_gid)
