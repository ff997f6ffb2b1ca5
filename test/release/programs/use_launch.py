"""`rackinsert launch` with each of its arguments, scoring release 1's example of a ROS node."""

import subprocess
import sys

from showing import show_run, start

ARGUMENTS = (
    "suite:=random controller:=external controller_params:= controller_timeout:=0 trials:=1 "
    "seed:=4 scene:= out:=nodes record:=all record_topics:= scoring:=default latency:=0.02 "
    "robot:=ur5e hardware:=false unattended:=false realtime:=0 lockstep:=true rviz:=false "
    "namespace:=cell discovery:=localhost"
)

if __name__ == "__main__":
    start()
    node = f"controller_cmd:='{sys.executable}' examples/ros/cartesian.py"
    launch = (sys.executable, "-m", "rackinsert_ros", "launch")
    subprocess.run([*launch, *ARGUMENTS.split(), node], check=True)
    show_run("nodes")
