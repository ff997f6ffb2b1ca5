"""A trial's bag in RViz: `ros2 launch rackinsert_ros replay.launch.py run:=RUN`."""

import contextlib
from pathlib import Path

from ament_index_python import get_packages_with_prefixes
from launch import Action, LaunchContext, LaunchDescription
from launch.actions import (
    DeclareLaunchArgument,
    ExecuteProcess,
    GroupAction,
    OpaqueFunction,
    Shutdown,
)
from launch.events.process import ProcessExited
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

from rackinsert_ros.errors import InputError, RackInsertError
from rackinsert_ros.ros.launching import description, playback
from rackinsert_ros.ros.launching.description import claim_names, how_it_ended, local_discovery
from rackinsert_ros.ros.launching.playback import ARGUMENTS, ReplayArguments

PLAYER, PUBLISHER, RVIZ, RESUME_BAG = "player", "robot_state_publisher", "rviz2", "resume_bag"


class Replay:
    def __init__(self) -> None:
        self._claim = contextlib.ExitStack()
        self._last = RVIZ  # the replay is over when this one exits
        self._environment = local_discovery()
        self._environment |= description.quick_discovery(self._environment)

    def start(self, context: LaunchContext) -> list[Action]:
        # When another launch file includes this one, the command line is that file's business.
        if description.own_command_line(__file__):
            ReplayArguments.parse(context.argv)
        given = ReplayArguments({name: context.launch_configurations[name] for name in ARGUMENTS})
        playback.check_machine(given, get_packages_with_prefixes())
        bag = playback.find_bag(given)
        opening = playback.read_opening(bag, given.start)
        self._claim_names()

        clock = {"use_sim_time": True}
        urdf = {"robot_description": ParameterValue(opening.urdf, value_type=str)}
        player = playback.player_command(given, bag, opening)
        actions = [
            ExecuteProcess(cmd=player, name=PLAYER, **self._options(PLAYER)),
            ExecuteProcess(
                cmd=playback.resume_command(given, opening),
                name=RESUME_BAG,
                **self._options(RESUME_BAG),
            ),
            # It gives the arm's description and fixed frames, wherever the player starts. The
            # moving frames are the bag's: free of sensor noise, and in step with the markers.
            Node(
                package=PUBLISHER,
                executable=PUBLISHER,
                parameters=[clock | urdf],
                remappings=[("joint_states", "~/unused")],
                **self._options(PUBLISHER),
            ),
        ]
        if not given.rviz:
            self._last = PLAYER
            return actions
        config = Path(__file__).parents[1] / "config" / "rackinsert.rviz"
        rviz = Node(
            package=RVIZ,
            executable=RVIZ,
            arguments=["-d", str(config)],
            parameters=[clock],
            **self._options(RVIZ),
        )
        return [*actions, rviz]

    def _claim_names(self) -> None:
        """A bag has a clock and commands, which must not reach a run."""
        try:
            self._claim.enter_context(claim_names(""))
        except InputError:
            raise InputError(
                "a run or another replay is using the same topics; "
                "wait for it, or set another ROS_DOMAIN_ID"
            ) from None

    def _options(self, name: str) -> dict[str, object]:
        return {
            "additional_env": self._environment,
            "output": "screen",
            "on_exit": lambda event, context: self._on_exit(name, event, context),
        }

    def _on_exit(self, name: str, event: ProcessExited, context: LaunchContext) -> list[Action]:
        """An exception is the only way to make `ros2 launch` exit with 1."""
        if event.returncode and not context.is_shutdown:
            raise RackInsertError(f"{name} {how_it_ended(event.returncode)}; see its output above")
        return [Shutdown(reason="the replay is over")] if name == self._last else []


def generate_launch_description() -> LaunchDescription:
    declarations = [
        DeclareLaunchArgument(name, default_value=default, description=meaning)
        for name, (default, meaning) in ARGUMENTS.items()
    ]
    start = OpaqueFunction(function=Replay().start)
    # The group keeps our defaults from becoming those of a file that includes this one.
    return LaunchDescription([GroupAction([*declarations, start])])
