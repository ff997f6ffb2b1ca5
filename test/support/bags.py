"""Short stored trials, a scene that is hard to draw, and what a bag holds."""

from collections import defaultdict

import numpy as np
from rosbags.highlevel import AnyReader

from rackinsert_ros.control.host import load_controller
from rackinsert_ros.control.runner import drive
from rackinsert_ros.engine.trial import Trial
from rackinsert_ros.frames import FrameLog
from rackinsert_ros.replay.bag import write_bag
from rackinsert_ros.replay.bag_writer import typestore
from rackinsert_ros.runs.folder.writer import RunWriter, create_run
from rackinsert_ros.runs.settings import RunOptions
from rackinsert_ros.scoring.evaluator import evaluate
from rackinsert_ros.world.suite import Suite

START_NS = 7_000_000_000
SECONDS = 2.5
TICKS = 126

# Joints off their bodies' origins, with `ref`, two on one body; a pitch of 90 degrees; names that
# a URDF cannot take; a loose part on the arm; every kind of geom; a mesh from a file.
_AWKWARD = """
<mujoco>
  <compiler angle="radian"/>
  <default><geom contype="0" conaffinity="0"/><joint armature="1"/><position kp="1000"/></default>
  <asset><mesh name="wedge" file="wedge.obj"/><mesh name="rod" vertex="{rod}"/></asset>
  <worldbody>
    <geom type="plane" size="0 0 1"/>
    <geom name="hidden" size="0.3" group="3"/>
    <site name="socket_mouth" pos="0.3 0 0.1"/><site name="socket_bottom" pos="0.3 0 0.08"/>
    <body name="stand" pos="0.1 -0.2 0.3" euler="0.3 0.2 0.1">
      <geom type="box" size="0.05 0.04 0.03"/>
      <body name="tool0" pos="0 0 0.1" quat="1 0 1 0">
        <joint name="a" pos="0.02 0.03 0.04" axis="1 2 3" ref="0.4"/>
        <joint name="b" type="slide" axis="0 1 1" ref="-0.1" range="-1 1"/>
        <geom type="capsule" fromto="0 0 0 0.1 0.1 0" size="0.01"/>
        <body pos="0.1 0.1 0" quat="1 0 -1 0">
          <joint name="c" range="-3 3"/><geom type="ellipsoid" size="0.01 0.02 0.03"/>
          <body name="fore arm &amp; &quot;wrist&quot;" pos="0 0.1 0">
            <joint name="d" axis="0 1 0"/><geom type="mesh" mesh="wedge"/>
            <body name="flap" pos="0.05 0 0"><joint/><geom size="0.01" pos="0.02 0 0"/></body>
            <body name="hand" pos="0 0 0.1" euler="1 2 3">
              <joint name="e" axis="1 0 0" pos="0 0.01 0"/><joint name="f" axis="0 1 0"/>
              <geom type="cylinder" size="0.01 0.02" euler="0.5 0 0"/>
              <body name="peg" pos="0 0 0.03">
                <geom type="mesh" mesh="rod"/><site name="plug_tip" pos="0 0 0.05" euler="1 0 1"/>
              </body>
            </body>
          </body>
        </body>
      </body>
    </body>
  </worldbody>
  <actuator>{servos}</actuator>
</mujoco>
"""


def awkward_suite(folder):
    """Writes the scene, and `suite.yaml` for it."""
    points = np.random.default_rng(0).normal(size=(400, 3))
    rod = points / np.linalg.norm(points, axis=1, keepdims=True) * (0.004, 0.004, 0.05)
    servos = "".join(f'<position joint="{name}"/>' for name in "abcdef")
    text = _AWKWARD.format(rod=" ".join(map(str, rod.ravel())), servos=servos)
    (folder / "scene.xml").write_text(text)
    corners = "v 0 0 0\nv .03 0 0\nv 0 .02 0\nv 0 0 .01\n"
    (folder / "wedge.obj").write_text(f"{corners}f 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n")
    settings = "scene: scene.xml\ntime_limit: 0.1\nnames: {joints: [a, b, c, d, e, f]}\n"
    (folder / "suite.yaml").write_text(settings)
    return Suite(scene=folder / "scene.xml", names={"joints": list("abcdef")})


def store_trial(folder, extra=(), bag=True, **options):
    """Makes the run `folder/run`, of one trial: by default a noisy one that lasts `SECONDS`."""
    if "suite" not in options:
        suite = folder / "short.yaml"
        suite.write_text(f"time_limit: {SECONDS}\nnoise: {{joint: 0.01}}\n")
        options["suite"] = str(suite)
    settings = RunOptions(**options).resolve()
    trial = Trial(settings.setup, 0)
    log = FrameLog(trial.info)
    for frame in drive(trial, load_controller(settings.controller, {})):
        log.add(frame)
    result = evaluate(log.record(), settings.profile)
    writer = RunWriter(create_run(settings, folder / "run"))
    more = (lambda to: write_bag(to, log, result, START_NS, extra)) if bag else None
    writer.add(log.record(), result, 0.0, more)
    writer.save(finished=True)
    return writer.path, log, result


def bag_of(run):
    return run / "trials" / "0000" / "bag"


def raw_messages(bag):
    """Topic, time and bytes of each, in the order of playing."""
    with AnyReader([bag]) as reader:
        return [(each.topic, time, bytes(data)) for each, time, data in reader.messages()]


def by_topic(bag):
    """Each topic's times and messages, decoded by the definitions in the bag itself."""
    found = defaultdict(list)
    with AnyReader([bag]) as reader:
        for connection, time, data in reader.messages():
            found[connection.topic].append((time, reader.deserialize(data, connection.msgtype)))
    return dict(found)


def markers_in(data):
    array = typestore().deserialize_cdr(data, "visualization_msgs/msg/MarkerArray")
    return {(marker.ns, marker.id): marker for marker in array.markers}


def xyz(vector):
    return np.array((vector.x, vector.y, vector.z))


def xyzw(quaternion):
    return np.append(xyz(quaternion), quaternion.w)
