"""The six names that a controller imports, and what a controller is told."""

import json
from pathlib import Path

import numpy as np
from showing import rackinsert, show, show_run, start

from rackinsert_ros import Controller, Kinematics, Pose

WITNESS = """
import json, random
import numpy as np
from rackinsert_ros import Command, Observation, Pose, Task

TASK = "connector socket_pose socket_depth grasp control_period time_limit joint_names tool_mass "
TASK += "tool_center_of_mass"
OBSERVATION = "time joint_positions joint_velocities wrench tcp_pose"

def note(value):
    def plain(each):
        return each.to_dict() if isinstance(each, Pose) else each.tolist()
    with open("seen.jsonl", "a") as file:
        print(json.dumps(value, default=plain), file=file)

class Witness:
    def __init__(self, lift=0.0):
        self.lift = lift

    def reset(self, task: Task):
        note([self.lift, random.random(), np.random.random()])
        note({name: getattr(task, name) for name in TASK.split()})

    def act(self, observation: Observation):
        note({name: getattr(observation, name) for name in OBSERVATION.split()})
        if observation.time < 0.05:
            return Command(list(observation.joint_positions + 0.001), None, "Joints_1")
        target = observation.tcp_pose @ Pose((0, 0, -self.lift))
        return Command(tcp_pose=target, stage="FAIL" if observation.time > 0.1 else None)

class Broken(Witness):
    def act(self, observation):
        return Command(joint_positions=[float("nan")] * 6)
"""

if __name__ == "__main__":
    start()
    first = Pose.from_rotation_vector((0.1, 0.2, 0.3), (0.3, -0.2, 0.1))
    second = Pose(position=(1, 2, 3), quaternion=(0, 1, 0, 0))
    pose = first.inverse() @ second
    show("pose", [pose.position, pose.quaternion, pose.rotation, pose.rotation_vector])
    show("Controller", [callable(Controller.reset), callable(Controller.act)])
    joints = [-0.0837, -1.555, -2.0472, -1.1101, 1.5708, 1.487]
    arm = Kinematics.ur5e(grasp=Pose((0, 0, 0.2293)))
    tip = arm.forward(joint_positions=joints)
    show("forward", tip.to_dict())
    show("inverse", arm.inverse(pose=tip @ Pose((0.01, 0, 0.02)), near=np.array(joints)))

    Path("witness.py").write_text(WITNESS)
    Path("lift.yaml").write_text("lift: 1e-3\n")
    flags = "--suite uncertain --seed 5 --trials 2 --controller-params lift.yaml"
    rackinsert(f"run {flags} --controller witness:Witness --out seen")
    show_run("seen")
    show("told", [json.loads(line) for line in Path("seen.jsonl").read_text().splitlines()])
    rackinsert("run --controller witness.py:Broken --out broken", expected=1)
    (trial,) = json.loads(Path("broken/results.json").read_bytes())["trials"]
    show("broken", trial | {"error": bool(trial["error"])})
