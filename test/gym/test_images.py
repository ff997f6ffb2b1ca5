import sys

import gymnasium
import mujoco
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from support.cameras import camera_trial
from support.display import needs_opengl
from support.processes import CHECKOUT, run

ID = "rackinsert_ros.gym:RackInsert-v1"
KEYWORDS = {"suite": "random", "action": "cartesian", "observation": "si"}
WIDTH, HEIGHT = 160, 120
DOWN = np.array((0, 0, 1, 0, 0, 0), np.float32)


def wrist_camera(width, height):
    """Keywords for the changelog's camera, which is where the scene has one called `wrist`."""
    mount = {"position": [0.052, 0, 0.09], "quaternion": [-0.1111, -0.1111, 0.6983, 0.6983]}
    cameras = {"mounts": {"wrist": mount}, "fov_deg": 58, "period": 0.02, "depth": True}
    return KEYWORDS | {"set": {"cameras": cameras | {"size": [width, height]}}}


def ray_depths(simulation):
    """Through each pixel's centre, along the camera's axis; -1 where nothing is hit."""
    model, data = simulation.model, simulation.data
    mujoco.mj_fwdKinematics(model, data)
    camera, shown = data.camera("wrist"), mujoco.MjvOption().geomgroup
    focal = HEIGHT / 2 / np.tan(np.radians(model.camera("wrist").fovy[0]) / 2)
    depths = np.empty((HEIGHT, WIDTH))
    for row, column in np.ndindex(depths.shape):
        ray = ((column + 0.5 - WIDTH / 2) / focal, (HEIGHT / 2 - row - 0.5) / focal, -1)
        direction = camera.xmat.reshape(3, 3) @ ray
        depths[row, column] = mujoco.mj_ray(model, data, camera.xpos, direction, shown, 1, -1, None)
    return depths


@needs_opengl
def test_depth_agrees_with_rays_while_the_arm_moves():
    with gymnasium.make(ID, **wrist_camera(WIDTH, HEIGHT)) as env:
        first = env.reset(seed=3, options={"set": {"connectors": ["sc"]}})[0]
        seen = [env.step(DOWN) for _ in range(5)][-1][0]
        rays = ray_depths(env.unwrapped._episode.trial.simulation)
    errors = np.abs(seen["depth_wrist"] - rays)[rays > 0]
    assert errors.size > 0.8 * rays.size
    assert np.percentile(errors, 90) < 0.0015  # the rest are edges, and the cable
    assert np.median(np.abs(first["depth_wrist"] - rays)) > 0.003
    assert np.median(seen["depth_wrist"][rays < 0]) > 5
    red, _, blue = np.moveaxis(seen["image_wrist"].astype(int), -1, 0)
    assert (blue > 2 * red)[HEIGHT // 2 :][rays[HEIGHT // 2 :] < 0.2].sum() > 100  # the SC plug


@needs_opengl
def test_images_do_not_disturb_the_physics():
    def wrench(**options):
        with gymnasium.make(ID, **options | {"suite": "uncertain"}) as env:
            env.reset(seed=0)
            return [env.step(DOWN) for _ in range(3)][-1][0]["wrench"].tolist()

    assert wrench(**KEYWORDS) == wrench(**wrist_camera(8, 8))


@pytest.mark.parametrize("suite", ["random", CHECKOUT / "examples/gantry/suite.yaml"])
@needs_opengl
def test_render_shows_the_trial(suite):
    keywords = KEYWORDS | {"suite": suite, "render_mode": "rgb_array", "render_size": (96, 64)}
    with gymnasium.make(ID, **keywords) as env:
        env.reset(seed=0)
        before = env.render()
        for _ in range(20):
            env.step(-DOWN)
        after = env.render()
    assert (after.shape, after.dtype) == ((64, 96, 3), np.uint8)
    assert 0 < (before != after).any(axis=2).mean() < 0.5


@pytest.mark.filterwarnings("error")
@needs_opengl
def test_passes_check_env_with_images():
    options = wrist_camera(16, 12) | {"render_size": (16, 12)}
    with gymnasium.make(ID, render_mode="rgb_array", **options) as env:
        check_env(env.unwrapped)


@needs_opengl
def test_forked_vector_envs_render():
    script = f"""
import gymnasium
envs = gymnasium.make_vec({ID!r}, 2, "async", **{wrist_camera(16, 12)!r})
images = envs.reset(seed=0)[0]["image_wrist"]
envs.close()
print(images.shape, (images[0] != images[1]).any())
"""
    done = run(sys.executable, "-c", script)
    assert (done.stdout, done.stderr) == ("(2, 12, 16, 3) True\n", "")


@pytest.mark.filterwarnings("error")
@needs_opengl
def test_a_suites_cameras_are_in_the_observation(tmp_path):
    (tmp_path / "suite.yaml").write_text("extends: vision\ncameras: {size: [16, 12], depth: true}")
    with gymnasium.make(ID, suite=tmp_path / "suite.yaml", observation="si") as env:
        observed = env.reset(seed=2)[0]
        assert observed in env.observation_space
    seen = camera_trial(2, tmp_path / "suite.yaml").observe()
    for name in ("left", "center", "right"):
        assert np.array_equal(observed[f"image_{name}"], seen.images[name])
        assert np.array_equal(observed[f"depth_{name}"], seen.depths[name])


RENDER_AND_THEN_STEP = """
import ctypes, mujoco
from rackinsert_ros.world import camera, opengl
opengl._back_end = lambda: "mujoco.osmesa"
camera.check_opengl()
import gymnasium
env = gymnasium.make("rackinsert_ros.gym:RackInsert-v1", suite="vision", set={"cameras.size": 8})
print(env.reset(seed=0)[0]["image_left"].any(), hasattr(ctypes.CDLL(None), "LLVMContextCreate"))
"""


@needs_opengl
@pytest.mark.skipif(sys.platform != "linux", reason="OSMesa is for Linux")
def test_osmesa_keeps_its_llvm_from_numba_and_triton():
    done = run(sys.executable, "-c", RENDER_AND_THEN_STEP, env={"MUJOCO_GL": None})
    assert (done.returncode, done.stdout) == (0, "True False\n"), done.stderr
