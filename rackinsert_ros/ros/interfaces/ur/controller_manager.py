"""`switch_controller` and `list_controllers`. A controller takes commands even if inactive."""

from collections.abc import Callable
from typing import Any

from controller_manager_msgs.msg import ControllerState
from controller_manager_msgs.srv import ListControllers, SwitchController

from rackinsert_ros.errors import suggest
from rackinsert_ros.ros.interfaces.ur import names
from rackinsert_ros.ros.interfaces.ur.arm_control import ArmControl, Result
from rackinsert_ros.ros.transport.session import Session

_MOVING = {
    names.SCALED: "ur_controllers/ScaledJointTrajectoryController",
    "joint_trajectory_controller": "joint_trajectory_controller/JointTrajectoryController",
    names.POSITION: "position_controllers/JointGroupPositionController",
    names.VELOCITY: "velocity_controllers/JointGroupVelocityController",
}
_OTHERS = {
    "joint_state_broadcaster": "joint_state_broadcaster/JointStateBroadcaster",
    "io_and_status_controller": "ur_controllers/GPIOController",
    "force_torque_sensor_broadcaster": (
        "force_torque_sensor_broadcaster/ForceTorqueSensorBroadcaster"
    ),
    "tcp_pose_broadcaster": "pose_broadcaster/PoseBroadcaster",
}
_TYPES = _MOVING | _OTHERS
# The driver has these too. Nodes often deactivate them all, to be safe.
_ABSENT = (
    "forward_effort_controller",
    "force_mode_controller",
    "freedrive_mode_controller",
    "passthrough_trajectory_controller",
    "tool_contact_controller",
)


class ControllerManager:
    """`on_request` is called at each request, and says whether commands are being taken."""

    def __init__(self, session: Session, arm: ArmControl, on_request: Callable[[], bool]) -> None:
        self._arm, self._on_request = arm, on_request
        self.open()
        session.node.create_service(SwitchController, names.SWITCH_CONTROLLER, self._switch)
        session.node.create_service(ListControllers, names.LIST_CONTROLLERS, self._list)

    def open(self) -> None:
        """As the driver starts."""
        self._active = {names.SCALED, *_OTHERS}

    def _switch(self, request: Any, response: Any) -> Any:
        """Activating a controller that moves the arm deactivates the one that did."""
        starting, stopping = set(request.activate_controllers), set(request.deactivate_controllers)
        unknown = sorted((starting | stopping.difference(_ABSENT)) - _TYPES.keys())
        moving = starting & _MOVING.keys()
        if unknown:
            response.message = f"there is no {unknown[0]}; {suggest(unknown[0], _TYPES)}"
        lenient = request.strictness in (0, request.BEST_EFFORT)  # 0 is one that was not set
        has_work = bool((starting or stopping) & _TYPES.keys())
        if not self._on_request():
            response.message = "no trial is running"
        elif len(moving) > 1:
            response.message = f"{' and '.join(sorted(moving))} cannot both move the arm"
        elif not unknown or (lenient and has_work):
            stopping |= _MOVING.keys() - moving if moving else set()
            self._active = (self._active - stopping) | (starting & _TYPES.keys())
            if self._arm.controller in stopping:
                self._arm.hold(Result.INVALID_GOAL, f"{self._arm.controller} was deactivated")
            response.ok = True
        return response

    def _list(self, _request: Any, response: Any) -> Any:
        self._on_request()
        response.controller = [self._state(name) for name in _TYPES]
        return response

    def _state(self, name: str) -> ControllerState:
        quantity = "velocity" if name == names.VELOCITY else "position"
        required = [f"{joint}/{quantity}" for joint in self._arm.joint_names if name in _MOVING]
        active = name in self._active
        return ControllerState(
            name=name,
            type=_TYPES[name],
            state="active" if active else "inactive",
            required_command_interfaces=required,
            claimed_interfaces=required if active else [],
        )
