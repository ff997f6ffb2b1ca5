"""Runs RViz for `rviz:=true`."""

from rackinsert_ros.config import share_folder
from rackinsert_ros.errors import InputError, ros_install_command
from rackinsert_ros.ros.launching.arguments import Arguments
from rackinsert_ros.ros.launching.program import Program
from rackinsert_ros.ros.transport.session import Session


def run(session: Session, arguments: Arguments) -> None:
    command = ["rviz2", "-d", str(share_folder() / "config" / "rackinsert.rviz")]
    command += [*arguments.ros_arguments(), "--ros-args", "-p", "use_sim_time:=true"]
    command += ["-r", "/tf:=tf", "-r", "/tf_static:=tf_static"]
    try:
        rviz = Program(command)
    except OSError as error:
        raise InputError(
            f"cannot start rviz2: {error.strerror}; source a ROS 2 that has it "
            f"({ros_install_command(['rviz2'])}), "
            "or watch the trial afterwards with rackinsert replay"
        ) from error
    rviz.accompany(session, "rviz2")
