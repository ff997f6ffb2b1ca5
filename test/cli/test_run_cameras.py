"""Images in `rackinsert run`, and a machine that cannot render them."""

import numpy as np
from support.cameras import camera_trial
from support.display import needs_opengl
from support.processes import rackinsert
from support.runs import error_line

from rackinsert_ros import evaluate

# Reads its first images late, and from another thread.
LOOKING = """
from concurrent.futures import ThreadPoolExecutor
from rackinsert_ros import Command

class Looking:
    def reset(self, task):
        self.first = None

    def act(self, observation):
        self.first = first = self.first or observation
        log = {}
        if observation.time >= 0.1:
            with ThreadPoolExecutor() as pool:
                log["first"] = pool.submit(lambda: first.images["left"].sum()).result()
            log |= {"depth": first.depths["right"].max(), "now": observation.images["left"].sum()}
        return Command(joint_velocities=[0.2] * 6, log=log)
"""


@needs_opengl
def test_a_sealed_controller_gets_the_same_images(tmp_path):
    (tmp_path / "looking.py").write_text(LOOKING)
    changes = {"time_limit": 0.12, "cameras": {"size": [32, 24], "depth": True}}
    controller = f"{tmp_path}/looking.py:Looking"
    run = evaluate(controller, suite="vision", set=changes, sealed=True, seed=4, out=tmp_path / "r")
    signals, seen = run.signals(0), camera_trial(4, **changes).observe()
    assert signals["log/first"][5] == seen.images["left"].sum() != signals["log/now"][5]
    assert signals["log/depth"][5] == seen.depths["right"].max()
    assert max(np.ndim(column) for column in signals.values()) == 2  # no pixels are stored


def test_without_opengl_a_run_stops_before_it_starts(tmp_path):
    no_opengl = {"MUJOCO_GL": "glfw", "DISPLAY": None, "WAYLAND_DISPLAY": None}
    done = rackinsert("run", "--suite=vision", f"--out={tmp_path / 'run'}", env=no_opengl)
    assert done.returncode != 0
    assert error_line(done.stderr).endswith("sudo apt install libosmesa6")
    assert "set MUJOCO_GL=osmesa" in done.stderr  # or GLFW would be tried again
    assert not (tmp_path / "run").exists()
