"""The cameras over ROS: for a Python class, and for a node on either interface."""

import json
import shlex
import sys

import numpy as np
from support.cameras import OFF_CENTRE, project, scene_with_spots, spot_centres
from support.display import needs_opengl
from support.launching import read_bag
from support.processes import CHECKOUT

from rackinsert_ros import Pose, load_run
from rackinsert_ros.replay.messages import nanoseconds

pytestmark = needs_opengl
LOOKING = """
from rackinsert_ros import Command

class Looking:
    def reset(self, task): pass
    def act(self, observation):
        log = {name: image[:100].sum() for name, image in observation.images.items()}
        log |= {"depth": observation.depths["left"][112, 50], "time": observation.image_time}
        return Command(joint_velocities=[0.2] * 6, log=log)
"""


def pose_of(transform):
    move, turn = transform.translation, transform.rotation
    return Pose((move.x, move.y, move.z), (turn.x, turn.y, turn.z, turn.w))


def test_a_python_class_gets_the_images_that_it_would_without_ros(launch, tmp_path):
    (tmp_path / "looking.py").write_text(LOOKING)
    suite = tmp_path / "suite.yaml"
    suite.write_text("{extends: vision, time_limit: 0.14, cameras: {depth: true}}")
    run = launch(controller=f"{tmp_path}/looking.py:Looking", suite=suite, trials=2, record="none")
    run.succeeds()
    stored = load_run(run.out)
    for index in (0, 1):
        signals, images = stored.signals(index), stored.images(index)
        assert signals["log/time"][:7].tolist() == [0] * 5 + [0.1] * 2
        for tick in (0, 4, 5):
            shot = images.at(tick)
            assert signals["log/depth"][tick] == shot.depths["left"][112, 50]
            for name in ("left", "center", "right"):
                assert signals[f"log/{name}"][tick] == shot.images[name][:100].sum()


def test_known_points_project_through_camera_info_onto_their_pixels(launch, tmp_path):
    scene, spots = scene_with_spots(tmp_path)
    suite, seen = tmp_path / "suite.yaml", tmp_path / "seen.json"
    suite.write_text(json.dumps({"time_limit": 0.24, "cameras": OFF_CENTRE}))
    node = [sys.executable, str(CHECKOUT / "test/support/peers/camera_node.py"), str(seen)]
    topics = ["cameras/side/camera_info", "cameras/side/image_raw"]
    run = launch(
        interface="ur",
        controller_cmd=shlex.join(node),
        namespace="cell",
        suite=suite,
        scene=scene,
        record_topics=",".join(topics),
    )
    run.succeeds()
    bag = read_bag(run.out, 0)
    info, image = (bag[f"/{topic}"][-1][1] for topic in topics)
    assert (info.header.frame_id, image.encoding) == (image.header.frame_id, "rgb8")
    assert (info.width, info.height, image.step) == (200, 120, 600)
    assert np.array_equal(np.reshape(info.p, (3, 4))[:, :3], np.reshape(info.k, (3, 3)))

    transforms = bag["/tf_static"][0][1].transforms + bag["/tf"][-1][1].transforms
    by_child = {each.child_frame_id: each for each in transforms}
    frame, pose = info.header.frame_id, Pose()
    while frame != "world":
        pose = pose_of(by_child[frame].transform) @ pose
        frame = by_child[frame].header.frame_id
    pixels, _ = project(np.reshape(info.k, (3, 3)), pose, spots)
    np.testing.assert_allclose(spot_centres(image.data.reshape(120, 200, 3)), pixels, atol=0.25)

    ticks = [nanoseconds(each.header.stamp) for _, each in bag["/joint_states"]]
    assert nanoseconds(image.header.stamp) == nanoseconds(info.header.stamp) == ticks[10]
    # At each of the node's ticks, it already had the latest image.
    assert json.loads(seen.read_text()) == [
        [tick, ticks[i - i % 5]] for i, tick in enumerate(ticks[:-1])
    ]
