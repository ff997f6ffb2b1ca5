"""Trials with cameras, and a scene with coloured spots at known places."""

import mujoco
import numpy as np

from rackinsert_ros import Pose
from rackinsert_ros.engine.setup import TrialSetup
from rackinsert_ros.engine.trial import Trial
from rackinsert_ros.world.suite import load_suite

_SPOTS = ((0.05, -0.06, 0.2), (-0.02, -0.07, 0.22), (0.0, -0.05, 0.17))  # in tool0
OFF_CENTRE = {
    "size": [200, 120],
    "mounts": {
        "side": {
            "position": [0.05, -0.1, 0.0],
            "quaternion": [-0.15, -0.05, 0.1, 0.982],
            "intrinsics": [180.0, 150.0, 111.3, 52.8],
        }
    },
}


def camera_trial(seed=0, suite="vision", **changes):
    return Trial(TrialSetup(suite=load_suite(suite, None, changes)), seed)


def scene_with_spots(folder):
    """The board as a file, all black but for a red, a green and a blue ball; and their centres."""
    trial = camera_trial(suite="nominal")
    wrist = trial.simulation.site_pose(trial.simulation.parts.wrist)
    spots = [(wrist @ Pose(spot)).position for spot in _SPOTS]
    balls = "".join(
        f'<geom size=".006" pos="{x} {y} {z}" material="spot{index}" contype="0" conaffinity="0"/>'
        for index, (x, y, z) in enumerate(spots)
    )
    materials = "".join(
        f'<material name="spot{index}" emission="1" specular="0" rgba="{colour} 1"/>'
        for index, colour in enumerate(("1 0 0", "0 1 0", "0 0 1"))
    )
    added = f"<asset>{materials}</asset><worldbody>{balls}</worldbody></mujoco>"
    spec = mujoco.MjSpec.from_string(trial.info.scene_xml.replace("</mujoco>", added))
    spec.visual.headlight.ambient = spec.visual.headlight.diffuse = (0, 0, 0)
    spec.visual.headlight.specular = (0, 0, 0)
    for light in spec.lights:
        light.ambient = light.diffuse = light.specular = (0, 0, 0)
    for texture in spec.textures:
        texture.rgb1 = texture.rgb2 = (0, 0, 0)
    path = folder / "spots.xml"
    path.write_text(spec.to_xml())
    return path, spots


def spot_centres(image):
    """The column and row of each colour's centre of brightness."""
    rows, columns = np.indices(image.shape[:2])
    return [
        [np.average(each, weights=image[..., colour]) for each in (columns, rows)]
        for colour in range(3)
    ]


def project(intrinsics, optical_frame, points):
    """The pixels of `points` as columns and rows, and their depths."""
    local = (np.array(points) - optical_frame.position) @ optical_frame.rotation
    return (local @ np.transpose(intrinsics))[:, :2] / local[:, 2:], local[:, 2]
