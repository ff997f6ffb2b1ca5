"""The renderer: collected, shared by threads, forked, and left open at exit."""

import sys

import mujoco
import numpy as np
import pytest
from support.display import needs_opengl
from support.processes import CHECKOUT, run
from support.robots import small_model
from support.system import needs_system

from rackinsert_ros import Pose
from rackinsert_ros.errors import InputError
from rackinsert_ros.world import opengl
from rackinsert_ros.world.camera import Camera, MountedView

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
    rgb = camera.rgb(data)
    depth = camera.depth(data)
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


def picture(assets="", shapes="", view="top", size=32):
    model = mujoco.MjModel.from_xml_string(f"""
        <mujoco><statistic extent="1"/>{assets}
          <worldbody><camera name="top" pos="0 0 2"/><site pos="0 0 2" group="4"/>{shapes}
        </worldbody></mujoco>""")
    with Camera(model, view, size, size, shadows=False) as camera:
        return camera.rgb(mujoco.MjData(model))


def looking_down(focal_length):
    intrinsics = np.array([[focal_length, 0, 15.5], [0, focal_length, 15.5], [0, 0, 1]])
    return MountedView(0, Pose(quaternion=(1, 0, 0, 0)), intrinsics)


@pytest.mark.parametrize(
    ("assets", "shapes"),
    [
        (
            '<texture name="t" type="2d" builtin="flat" rgb1="X 0 0" width="4" height="4"/>'
            '<material name="m" texture="t"/>',
            '<geom type="plane" size="1 1 1" material="m"/>',
        ),
        ("", '<geom type="plane" size="X X 1"/>'),
        (
            '<hfield name="h" nrow="2" ncol="2" size="X X .1 .1" elevation="0 1 1 0"/>',
            '<geom type="hfield" hfield="h"/>',
        ),
        ('<mesh name="m" vertex="0 0 0 X 0 0 0 X 0 0 0 .1"/>', '<geom type="mesh" mesh="m"/>'),
    ],
    ids=["texture", "plane", "height field", "mesh"],
)
def test_a_scene_is_never_drawn_with_the_assets_of_the_one_before(assets, shapes):
    small, large, again = (
        picture(f"<asset>{assets}</asset>".replace("X", number), shapes.replace("X", number))
        for number in ("0.2", "0.7", "0.2")
    )
    assert large.sum() > 2 * small.sum() > 0
    assert np.array_equal(small, again)


def test_cords_that_differ_only_in_pose_and_look_share_buffers(monkeypatch):
    def cord(y, radius, rgba, edges="0 1 1 2"):
        flex = f"""<deformable><flex name="cord" dim="1" body="world a b" element="{edges}"
            vertex="-.5 {y} 0 0 0 0 .5 {y} 0" radius="{radius}" rgba="{rgba}"/></deformable>"""
        return picture(flex, '<body name="a"/><body name="b"/>', size=41)

    green = cord(0.5, 0.1, "0 1 0 1")
    assert not np.array_equal(cord(0.5, 0.1, "0 1 0 1", edges="0 1 0 2"), green)
    monkeypatch.setattr(opengl, "_open", lambda *_: pytest.fail("it opened buffers"))
    red = cord(-0.5, 0.05, "1 0 0 1")
    assert red[25:, :, 0].any()
    assert not red[:15].any()
    assert np.array_equal(cord(0.5, 0.1, "0 1 0 1"), green)


def test_a_mounted_view_is_the_same_after_an_orthographic_one():
    shapes = '<geom size=".3"/><camera name="flat" pos="0 0 2" projection="orthographic"/>'
    before = picture("", shapes, looking_down(40))
    picture("", shapes, "flat")
    assert before.any()
    assert np.array_equal(picture("", shapes, looking_down(40)), before)


def test_a_scene_has_its_mirrors_after_one_without():
    shapes = """<geom type="box" size=".3 .3 .01" material="m" rgba=".1 .1 .1 1"/>
        <geom pos=".36 0 .6" size=".12" rgba="1 0 0 1"/>"""
    asset = '<asset><material name="m" reflectance="X"/></asset>'
    plain, mirrored = (picture(asset.replace("X", each), shapes, size=64) for each in "01")
    rows, columns = np.nonzero(mirrored[..., 0] != plain[..., 0])
    assert len(rows) > 10
    assert plain[rows, columns].all()  # the reflection stays within the mirror


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux")
def test_streamlining_osmesa_changes_no_pixel():
    script = """
import numpy as np
from support.cameras import camera_trial
from rackinsert_ros.world import opengl
def images():
    seen = camera_trial(cameras={"depth": True}).observe()
    return [*seen.images.values(), *seen.depths.values()]
streamlined = images()
osmesa = sys.modules["rackinsert_ros.world.osmesa"]
osmesa.streamline = lambda *_: None
while opengl._buffers:
    opengl.call(lambda: opengl._buffers.popitem()[1].context.free())
assert all(map(np.array_equal, streamlined, images()))
"""
    env = {"MUJOCO_GL": "osmesa", "PYOPENGL_PLATFORM": None}
    done = run(sys.executable, "-c", START + script, env=env)
    assert (done.returncode, done.stderr) == (0, "")


def test_depth_is_that_at_each_pixels_centre():
    slopes = np.array((0.5, -0.3))  # of the plane's z, along x and y
    model = mujoco.MjModel.from_xml_string(f"""
        <mujoco><worldbody><site pos="0 0 2" group="4"/>
          <geom type="plane" size="9 9 1" zaxis="{-slopes[0]} {-slopes[1]} 1"/>
        </worldbody></mujoco>""")
    with Camera(model, looking_down(40), 32, 32) as camera:
        depth = camera.depth(mujoco.MjData(model))
    down, right = (np.indices((32, 32)) - 15.5) / 40  # of each ray, for a metre of depth
    assert depth.dtype == np.float32
    # A tenth of a pixel would be over a millimetre.
    np.testing.assert_allclose(depth, 2 / (1 + slopes[0] * right - slopes[1] * down), atol=1e-4)


def test_the_sky_has_its_colour_and_the_depth_of_the_far_plane():
    model = mujoco.MjModel.from_xml_string("""
        <mujoco><asset><texture type="skybox" builtin="flat" rgb2="0 0 1" width="4"/></asset>
          <worldbody><site group="4"/></worldbody></mujoco>""")
    data = mujoco.MjData(model)
    with Camera(model, looking_down(40), 32, 32, shadows=False, multisampling=False) as camera:
        np.testing.assert_allclose(camera.depth(data), 20, rtol=1e-5)
        assert (camera.rgb(data) == (0, 0, 255)).all()


def test_only_small_images_of_a_scene_that_asks_have_fewer_facets():
    def area(focal_length, facets=None):
        custom = f'<custom><numeric name="small_image_facets" data="{facets}"/></custom>'
        disc = f'<geom type="cylinder" size="{28 / focal_length} .001"/>'
        return float(picture(custom if facets else "", disc, looking_down(focal_length)).sum())

    assert area(300, "4 4") / area(300) == pytest.approx(2 / np.pi, abs=0.02)  # a square's share
    assert area(301, "4 4") == area(301)
    with pytest.raises(InputError, match=r"small_image_facets is \[16.0\]"):
        area(300, "16")


def test_less_detail_gives_fewer_facets_and_leaves_the_model_alone():
    model = mujoco.MjModel.from_xml_string("""
        <mujoco><visual><quality numslices="32"/></visual><worldbody>
          <camera name="above" pos="0 0 1"/><geom type="cylinder" size=".3 .001"/>
        </worldbody></mujoco>""")

    def area(detail):
        camera = Camera(model, "above", 128, 128, detail=detail)
        return float(camera.rgb(mujoco.MjData(model)).sum())

    assert area(1 / 8) / area(1) == pytest.approx(2 / np.pi, abs=0.03)  # a square's share
    assert area(2) == area(1)
    assert model.vis.quality.numslices == 32


def test_buffers_that_no_camera_has_open_do_not_pile_up():
    for size in range(3, 9):
        picture(size=size)
    assert opengl.call(lambda: sum(not each.owners for each in opengl._buffers.values())) == 2


def test_an_image_shows_qpos_and_leaves_the_state_alone():
    model = small_model()
    data = mujoco.MjData(model)
    under_the_camera = np.array([5, 0, 1, *data.qpos[3:]])
    with Camera(model, "top", 15, 15) as camera:
        assert camera.depth(data)[7, 7] == pytest.approx(2, abs=0.01)
        depth = camera.depth(data, under_the_camera)
    assert depth[7, 7] == pytest.approx(0.95, abs=0.01)
    assert np.array_equal(data.qpos, model.qpos0)
    assert not data.xpos.any()
