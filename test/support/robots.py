"""Small models and their configs. Model order, config order, qpos and dof addresses all differ."""

import mujoco
from support.processes import CHECKOUT

from rackinsert_ros.robot import RobotConfig

MODEL = """
<mujoco>
  <option timestep="0.002" integrator="implicitfast" gravity="0 0 0"/>
  <worldbody>
    <light pos="0 0 3"/>
    <camera name="top" pos="5 0 2"/>
    <geom name="floor" type="plane" pos="5 0 0" size="2 2 .1" rgba="1 0 0 1" contype="0"/>
    <body name="box" pos="0 3 1"><freejoint name="box"/><geom size=".05"/></body>
    <body pos="0 0 1">
      <joint name="turn" axis="0 0 1"/>
      <geom size=".05"/>
      <body>
        <joint name="reach" type="slide" axis="1 0 0"/>
        <geom size=".05"/>
        <site name="tip"/>
      </body>
    </body>
  </worldbody>
  <actuator>
    <position name="reach_motor" joint="reach" kp="2000" dampratio="1" ctrlrange="0 1"/>
    <position name="turn_motor" joint="turn" kp="200" kv="20" ctrlrange="-3 3"/>
  </actuator>
  <sensor>
    <force name="force" site="tip"/>
    <jointpos name="turn_angle" joint="turn"/>
    <jointvel name="turn_speed" joint="turn"/>
    <framepos name="tip" objtype="site" objname="tip"/>
  </sensor>
</mujoco>
"""
TURN = {"name": "turn_motor", "pos_range": [-1, 2], "vel_range": [-1, 3]}
REACH = {"name": "reach_motor", "pos_range": [0, 0.5], "vel_range": [-0.5, 0.5]}


def small_model():
    return mujoco.MjModel.from_xml_string(MODEL)


def one_device(settings=None, **device):
    return RobotConfig.model_validate({"devices": {"arm": device}, **(settings or {})})


def sliders(count):
    """Joints `j0`, `j1`, ... with actuators `m0`, `m1`, ..., and a `force` sensor."""
    bodies = "".join(
        f'<body><joint name="j{i}" type="slide"/><geom size=".1" contype="0"/><site name="s{i}"/>'
        "</body>"
        for i in range(count)
    )
    motors = "".join(f'<position name="m{i}" joint="j{i}"/>' for i in range(count))
    return mujoco.MjModel.from_xml_string(
        f"<mujoco><worldbody>{bodies}</worldbody><actuator>{motors}</actuator>"
        '<sensor><force name="force" site="s0"/></sensor></mujoco>'
    )


SEVEN_JOINTS = ["x", "y", "z", "roll", "pitch", "yaw", "quill"]


def seven_joint_suite(folder):
    """The gantry example, with a second slide along the peg."""
    scene = (CHECKOUT / "examples/gantry/scene.xml").read_text()
    peg = '<geom size="0.005 0.005 0.03"'
    scene = scene.replace(peg, f'<joint name="quill" class="slide" axis="0 0 1"/>{peg}')
    scene = scene.replace("</actuator>", '<position class="slide" joint="quill"/></actuator>')
    (folder / "scene.xml").write_text(scene)
    suite = (CHECKOUT / "examples/gantry/suite.yaml").read_text().replace("yaw]", "yaw, quill]")
    (folder / "suite.yaml").write_text(suite)
    return folder / "suite.yaml"
