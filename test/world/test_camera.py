"""The renderer: collected, shared by threads, forked, and left open at exit."""

import sys

import mujoco
import numpy as np
import pytest
from support.display import needs_opengl
from support.processes import CHECKOUT, run
from support.robots import small_model
from support.system import needs_system

from rackinsert_ros.world.camera import Camera

pytestmark = needs_opengl

START = f"""
import atexit, gc, os, sys, threading
from concurrent.futures import ThreadPoolExecutor
sys.path.append({str(CHECKOUT / "test")!r})
import mujoco
from support.robots import small_model
from rackinsert_ros.world.camera import Camera

model = small_model()
data = mujoco.MjData(model)
def opened():
    camera = Camera(model, "top", 16, 12)
    assert sees_the_floor(camera)
    return camera
def sees_the_floor(camera):
    rgb, depth = camera.rgb_and_depth(data)
    return rgb[6, 8, 0] > 100 > rgb[6, 8, 1] and abs(depth - 2).max() < 1e-3
"""
LIFE = """
atexit.register(lambda: first.close())

dropped, first = opened(), opened()
dropped.cycle = dropped
del dropped
gc.collect()
assert sees_the_floor(first)

with ThreadPoolExecutor(4) as pool:
    assert all(pool.map(sees_the_floor, [first, opened()] * 8))
    assert all(pool.map(lambda _: sees_the_floor(opened()), range(4)))
    pool.submit(first.close).result()
assert sees_the_floor(first)

theirs = mujoco.Renderer(model, 12, 16)
del theirs
assert sees_the_floor(first)

if not os.fork():
    try:
        sees_the_floor(first)
    except Exception as error:
        print(error, flush=True)
    first.close()
    # OSMesa's own exit handler hangs or crashes in any forked child, so multiprocessing's way out.
    (os._exit if os.environ["MUJOCO_GL"] == "osmesa" else sys.exit)(0)
assert os.wait()[1] == 0

def for_ever():
    while True:
        assert sees_the_floor(busy)
busy = opened()
threading.Thread(target=for_ever, daemon=True).start()
"""


@pytest.mark.parametrize("back_end", ["osmesa", pytest.param("egl", marks=needs_system("EGL"))])
@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux")
def test_cameras_survive_collection_threads_a_fork_and_the_exit(back_end):
    env = {"MUJOCO_GL": back_end, "PYOPENGL_PLATFORM": None}
    done = run(sys.executable, "-W", "ignore::DeprecationWarning", "-c", START + LIFE, env=env)
    assert (done.returncode, done.stderr) == (0, "")
    assert "'spawn' method" in done.stdout


def test_shadows_and_multisampling_can_be_turned_off():
    model = mujoco.MjModel.from_xml_string("""
        <mujoco><visual><headlight active="0"/></visual><worldbody>
          <light pos="1 0 2" dir="-1 0 -2" directional="true" specular="0 0 0"/>
          <camera name="top" pos="0 0 2"/>
          <geom type="plane" size="2 2 .1" rgba="1 0 0 1"/>
          <geom type="box" pos="0 0 .5" size=".2 .2 .01" euler="0 0 30" rgba="0 1 0 1"/>
        </worldbody></mujoco>""")

    def image(**options):
        with Camera(model, "top", 48, 48, **options) as camera:
            return camera.rgb(mujoco.MjData(model)).astype(int)

    def blended_pixels(rgb):
        return ((rgb[..., 0] > 20) & (rgb[..., 1] > 20) & (rgb[..., 2] < 5)).sum()

    assert (image(shadows=False) - image() > 50).sum() > 50
    assert blended_pixels(image()) > 10
    assert blended_pixels(image(multisampling=False)) == 0
    assert model.vis.quality.offsamples == 4


def test_an_image_shows_qpos_and_leaves_the_state_alone():
    model = small_model()
    data = mujoco.MjData(model)
    under_the_camera = np.array([5, 0, 1, *data.qpos[3:]])
    with Camera(model, "top", 15, 15) as camera:
        assert camera.rgb_and_depth(data)[1][7, 7] == pytest.approx(2, abs=0.01)
        depth = camera.rgb_and_depth(data, under_the_camera)[1]
    assert depth[7, 7] == pytest.approx(0.95, abs=0.01)
    assert np.array_equal(data.qpos, model.qpos0)
    assert not data.xpos.any()
