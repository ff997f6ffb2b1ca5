"""`Robot` over a model and over a user's own device, and the commands that take a robot config."""

import contextlib
import io
import json
import sys
from pathlib import Path

import mujoco
import numpy as np
from showing import digest, rackinsert, show, start

from rackinsert_ros.robot import Reading, Robot, RobotConfig, SafetyError, load_robot_config

JOINTS = [f"{name}_joint" for name in ("shoulder_pan", "shoulder_lift", "elbow")]
JOINTS += [f"wrist_{number}_joint" for number in (1, 2, 3)]
HOME = [-0.0837, -1.555, -2.0472, -1.1101, 1.5708, 1.487]
FILES = {
    "arm.xml": """<mujoco><worldbody><light pos="0 0 2"/><camera name="top" pos="0 0 1"/>
        <body><joint name="elbow" damping="1"/><geom size="0.1" pos="0.1 0 0"/></body></worldbody>
        <actuator><position name="motor" joint="elbow" kp="50" ctrlrange="-2 2"/></actuator>
        </mujoco>""",
    "robot.yaml": """
noise_scale: 1
history: 3
devices:
  arm:
    sensor:
      - {name: elbow, range: [-3, 3], noise: 1e-4, delay: 0.04}
      - {name: elbow/velocity, noise: 0.01, distribution: gaussian}
    actuator:
      - {name: motor, pos_range: [-1, 1], vel_range: [-1, 1], noise: 1e-3}
    cam:
      - {name: top, hdr_id: rgb, width: 16, height: 12}
      - {name: top, hdr_id: d, width: 16, height: 12}
""",
    "hive.config": "{'arm': {'interface': {}, 'sensor': [{'name': 'elbow', 'hdr_id': -1, "
    "'noise': 0.1}], 'actuator': [{'name': 'motor', 'pos_range': (-np.pi / 4, np.pi / 4)}]}}",
    "ideal.py": """
import time
from rackinsert_ros.robot.hardware import Device, Options, Sample

class IdealOptions(Options):
    start: list[float]

class Ideal(Device):
    Options = IdealOptions
    lockstep = True

    def connect(self):
        self.values = dict(enumerate(self.options.start))
    def get_sensors(self):
        return Sample(dict(self.values), time.monotonic())
    def apply_commands(self, targets, dt):
        self.values |= targets
    def stop(self): ...
    def close(self): ...
""",
}


def wired(file, joints, motors, positions, sensors=(), **keys):
    limits = {"pos_range": [-3, 3], "vel_range": [-3, 3]}
    arm = {
        "interface": {"type": "ideal:Ideal", "start": positions},
        "timeout": 60,
        "sensor": [*({"name": name, "hdr_id": i} for i, name in enumerate(joints)), *sensors],
        "actuator": [{"name": name, "hdr_id": i, **limits} for i, name in enumerate(motors)],
    }
    Path(file).write_text(json.dumps({"devices": {"arm": arm}, "reset_speed": 1, **keys}))


def in_simulation():
    with Robot("arm.xml", "robot.yaml", mode="velocity", normalized=True, seed=0) as robot:
        robot.reset()
        readings = [robot.step([0.5] * len(robot.actuator_names)) for _ in range(5)]
        show("steps", [[each.time, each.values, each["elbow"]] for each in readings])
        show("history", [[isinstance(each, Reading), each.time] for each in robot.history])
        show("members", [robot.dt, repr(robot.sensor_slices), sorted(robot.measured)])
        images = robot.get_images("arm")
        show("images", {key: digest(image.tobytes()) for key, image in images.items()})

    model = mujoco.MjModel.from_xml_path("arm.xml")
    data, config = mujoco.MjData(model), load_robot_config("hive.config")
    robot = Robot(model, config, data=data, dt=0.01, mode="position", noise_scale=0.5, seed=1)
    show("built from", [robot.model is model, robot.data is data])
    show("config", isinstance(robot.config, RobotConfig))
    robot.seed(2)
    robot.reset(qpos=[0.3], via=())
    show("apply", [robot.apply([2.0]), robot.get_sensors().values])
    data.qpos[0] = 0.1
    robot.restart()
    show("restart", robot.step([0.0]).values)
    try:
        robot.step([np.nan])
    except SafetyError:
        show("NaN", "refused")
    robot.stop()
    robot.close()
    with Robot("arm.xml", signals={"extra": np.array([1.0, 2.0])}) as robot:
        show("no config", robot.get_sensors().values)


def on_a_device():
    wired("one.yaml", ["elbow"], ["motor"], [0.1])
    with Robot("arm.xml", "one.yaml", hardware=True, confirm=lambda question: True) as robot:
        robot.reset([0.2])
        show("device", [robot.step([0.21])["elbow"], sorted(robot.measured)])

    socket = {"position": [-0.4316, 0.17, 0.13], "quaternion": [1, 0, 0, 0]}
    motors, wrench = [f"{name}_motor" for name in JOINTS], {"name": "wrench", "hdr_id": -1}
    wired("cell.yaml", JOINTS, motors, HOME, [wrench], socket_pose=socket, weight_removed=True)
    flags = "--robot cell.yaml --hardware --unattended"
    rackinsert(f"run {flags} --out real")
    results = json.loads(Path("real/results.json").read_bytes())
    show("hardware", [results["estimated_from_kinematics"], results["trials"][0]["outcome"]])
    with contextlib.redirect_stderr(io.StringIO()) as message:
        rackinsert(f"run {flags} --ray local", expected=2)
    show("--ray is known, and refused on hardware", "unrecognized" not in message.getvalue())


if __name__ == "__main__":
    start()
    for name, text in FILES.items():
        Path(name).write_text(text)
    sys.path.append(str(Path.cwd()))
    in_simulation()
    on_a_device()
    for name in ("ur5e", "ur5e_ros", "hive.config"):
        show(f"robot show {name}", "elbow" in rackinsert(f"robot show {name}"))
