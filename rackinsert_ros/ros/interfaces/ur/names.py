"""The driver's names, as its Jazzy release has them."""

from rackinsert_ros.replay import messages
from rackinsert_ros.replay.messages import Topic
from rackinsert_ros.replay.transforms import TOOL_CONTROLLER
from rackinsert_ros.replay.urdf import BASE

POSITION, VELOCITY = "forward_position_controller", "forward_velocity_controller"
SCALED = "scaled_joint_trajectory_controller"
TRAJECTORY_CONTROLLERS = (SCALED, "joint_trajectory_controller")

_ARRAY, _TRAJECTORY = "std_msgs/msg/Float64MultiArray", "trajectory_msgs/msg/JointTrajectory"
COMMANDS = {
    **{name: Topic(f"{name}/commands", _ARRAY) for name in (POSITION, VELOCITY)},
    **{name: Topic(f"{name}/joint_trajectory", _TRAJECTORY) for name in TRAJECTORY_CONTROLLERS},
}
WRENCH = Topic(
    "force_torque_sensor_broadcaster/wrench", messages.WRENCH.type, frame=TOOL_CONTROLLER
)
TCP_POSE = Topic("tcp_pose_broadcaster/pose", messages.TCP_POSE.type, frame=BASE)
CONTROLLER_STATES = {
    name: Topic(f"{name}/controller_state", "control_msgs/msg/JointTrajectoryControllerState")
    for name in TRAJECTORY_CONTROLLERS
}
STATES = (messages.JOINT_STATES, WRENCH, TCP_POSE, messages.TF, *CONTROLLER_STATES.values())

ACTIONS = {name: f"{name}/follow_joint_trajectory" for name in TRAJECTORY_CONTROLLERS}
GOAL_STATUSES = [
    Topic(f"{action}/_action/status", "action_msgs/msg/GoalStatusArray")
    for action in ACTIONS.values()
]
ZERO_SENSOR = "io_and_status_controller/zero_ftsensor"
SWITCH_CONTROLLER = "controller_manager/switch_controller"
LIST_CONTROLLERS = "controller_manager/list_controllers"
FINISH = "trial/finish"  # the benchmark's own


def all_names() -> list[str]:
    """What a node may spell with a leading slash, and still mean the run's namespace."""
    own = (messages.TASK, messages.SOCKET_POSE, messages.STAGE, messages.ROBOT_DESCRIPTION)
    topics = (*COMMANDS.values(), *STATES, messages.TF_STATIC, *own)
    parts = ("send_goal", "get_result", "cancel_goal", "feedback", "status")
    actions = [f"{action}/_action/{part}" for action in ACTIONS.values() for part in parts]
    services = (ZERO_SENSOR, SWITCH_CONTROLLER, LIST_CONTROLLERS, FINISH)
    return [*(topic.name for topic in topics), *ACTIONS.values(), *actions, *services]
