"""A video's close-up is rendered again only where something moves."""

import mujoco
import numpy as np
import pytest
from support.display import needs_opengl

from rackinsert_ros.replay.motion import Motion
from rackinsert_ros.world.camera import Camera, Window, default_view

SIZE = 200, 150  # neither is a whole number of strips
WHOLE = Window(0, 0, *SIZE)
BALL = '<geom size=".05"/>'


def scene(moving, rest=""):
    """The camera is at y = -1.5, before a wall, and the body slides along x."""
    return mujoco.MjModel.from_xml_string(f"""
        <mujoco><statistic center="0 0 0" extent="1"/>
          <visual><global azimuth="90" elevation="0"/></visual>
          <asset><mesh name="wedge" vertex="0 0 0 .3 0 0 0 .1 0 0 0 .2"/></asset>
          <worldbody>
            <geom type="box" pos="0 .5 0" size=".7 .01 .4" euler="0 20 0" rgba="0 .5 1 1"/>
            <site name="post" pos=".3 -2 .1"/>
            <body name="mover" pos="0 0 .2"><joint type="slide" axis="1 0 0"/>
              <inertial pos="0 0 0" mass="1" diaginertia="1 1 1"/>{moving}
            </body>
          </worldbody>{rest}
        </mujoco>""")


def states(model, positions):
    data = mujoco.MjData(model)
    for position in positions:
        data.qpos[0] = position
        mujoco.mj_fwdKinematics(model, data)
        yield data


@needs_opengl
@pytest.mark.parametrize(
    ("moving", "rest"),
    [
        ('<geom type="mesh" mesh="wedge" euler="20 30 40"/>', ""),
        ('<geom type="capsule" fromto="0 0 0 .2 -3 .1" size=".01"/>', ""),
        ('<site type="capsule" size=".2 .01"/>', ""),
        (
            '<site name="end"/>',
            '<tendon><spatial width=".01"><site site="end"/><site site="post"/></spatial></tendon>',
        ),
        (
            BALL,
            '<asset><material name="mirror" reflectance=".9"/></asset><worldbody>'
            '<geom type="box" pos="0 0 -.1" size="1 1 .01" material="mirror"/></worldbody>',
        ),
        ('<light dir="0 1 0"/>', ""),
        (BALL, '<worldbody><light pos="0 -1 0" mode="targetbody" target="mover"/></worldbody>'),
        (
            "",
            '<deformable><flex name="rod" dim="1" radius=".02" body="world mover" '
            'vertex="0 0 -.4 0 0 0" element="0 1"/></deformable>',
        ),
    ],
    ids=["mesh", "past the camera", "site", "tendon", "mirror", "lamp", "aimed lamp", "flex"],
)
def test_the_windows_add_up_to_each_whole_image(moving, rest):
    model = scene(moving, rest)
    view = default_view(model)
    motion = Motion(model, view, *SIZE)
    picture = np.zeros((*SIZE[::-1], 3), int)
    with Camera(model, view, *SIZE, shadows=False) as camera:
        for data in states(model, (0, 0.05, -0.5, 0.7, 0.9)):
            before = picture.copy()
            left, top, right, bottom = window = motion.window(data)
            picture[top:bottom, left:right] = camera.rgb(data, window=window)
            assert (picture != before).any()
            differences = abs(picture - camera.rgb(data)).max(axis=2)
            assert (differences > 1).sum() <= 3  # rounding may move a sample over an edge


def test_a_small_thing_has_a_small_window_and_none_once_it_has_gone():
    model = scene(BALL)
    motion = Motion(model, default_view(model), *SIZE)
    first, moved, left, gone = map(motion.window, states(model, (0, 0.01, 5, 6)))
    assert first == WHOLE
    assert moved == left == Window(80, 32, 112, 64)
    assert gone is None
