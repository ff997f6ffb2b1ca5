"""The URDF against MuJoCo, as read by parsers that we did not write."""

import shutil

import mujoco
import numpy as np
import pytest
from pytransform3d.urdf import UrdfTransformManager
from scipy.spatial.transform import Rotation
from support.bags import awkward_suite, xyz, xyzw
from support.processes import CHECKOUT, run

from rackinsert_ros.engine.setup import TrialSetup
from rackinsert_ros.engine.trial import Trial
from rackinsert_ros.replay.bag_writer import typestore
from rackinsert_ros.replay.messages import TF, TF_STATIC, Messages
from rackinsert_ros.replay.urdf import ArmDescription
from rackinsert_ros.world.suite import load_suite


def described(suite, seed=0):
    simulation = Trial(TrialSetup(suite=suite), seed).simulation
    return simulation, ArmDescription(simulation.model, simulation.parts)


@pytest.fixture(scope="module", params=["cell", "gantry", "awkward"])
def scene(request, tmp_path_factory):
    if request.param == "awkward":
        return described(awkward_suite(tmp_path_factory.mktemp("scene")))
    gantry = CHECKOUT / "examples" / "gantry" / "suite.yaml"
    return described(load_suite("random" if request.param == "cell" else gantry))


def postures(simulation, arm, count):
    """Puts MuJoCo and the parsed URDF into the same random posture."""
    model, data, parts = simulation.model, simulation.data, simulation.parts
    parsed = UrdfTransformManager(check=False)
    parsed.load_urdf(arm.urdf())
    limited = model.jnt_limited[parts.joints, np.newaxis]
    low, high = np.where(limited, model.jnt_range[parts.joints], (-7, 7)).T
    for positions in np.random.default_rng(0).uniform(low, high, (count, 6)):
        data.qpos[parts.qpos] = positions
        mujoco.mj_kinematics(model, data)
        for joint, position in zip(parts.joints, positions, strict=True):
            parsed.set_joint(model.joint(joint).name, position)
        yield parsed


def test_the_wrist_is_where_mujoco_has_it(scene):
    simulation, arm = scene
    wrist = simulation.data.site(simulation.parts.wrist)
    for parsed in postures(simulation, arm, 100):
        tool = parsed.get_transform("tool0", "world")
        assert np.linalg.norm(tool[:3, 3] - wrist.xpos) < 1e-6
        assert tool[:3, :3].ravel() == pytest.approx(wrist.xmat, abs=1e-6)


def test_every_visual_is_where_its_geom_is(scene):
    simulation, arm = scene
    shapes = [shape for link in arm.links for _, shape in link.visuals]
    for parsed in postures(simulation, arm, 2):
        assert len(parsed.visuals) == len(shapes) > 0
        for visual, shape in zip(parsed.visuals, shapes, strict=True):
            pose, geom = (
                parsed.get_transform(visual.frame, "world"),
                simulation.data.geom(shape.geom),
            )
            size = simulation.model.geom_size[shape.geom]
            is_cap = shape.kind == "ellipsoid"  # of a capsule, if its size has a length
            distance = np.linalg.norm(pose[:3, 3] - geom.xpos)
            assert distance == pytest.approx(size[1] if is_cap else 0, abs=1e-6)
            assert pose[:3, :3].ravel() == pytest.approx(geom.xmat, abs=1e-6)
            if shape.kind == "box":
                assert visual.size == pytest.approx(2 * size, abs=1e-6)
            else:
                assert visual.radius == pytest.approx(size[0], abs=1e-6)
            if shape.kind == "cylinder":
                assert visual.length == pytest.approx(2 * size[1], abs=1e-6)


def test_our_transforms_are_those_of_the_urdf(scene):
    simulation, arm = scene
    build, qpos = Messages(typestore().types.__getitem__), simulation.data.qpos
    for parsed in postures(simulation, arm, 3):
        moving, fixed = (arm.transforms(build, t, qpos, 1).transforms for t in (TF, TF_STATIC))
        assert (len(moving), len(fixed)) == (6, 2)
        for each in (*moving, *fixed):
            expected = parsed.get_transform(each.child_frame_id, each.header.frame_id)
            rotation = Rotation.from_quat(xyzw(each.transform.rotation)).as_matrix()
            assert xyz(each.transform.translation) == pytest.approx(expected[:3, 3], abs=1e-6)
            assert rotation == pytest.approx(expected[:3, :3], abs=1e-6)


@pytest.mark.skipif(not shutil.which("check_urdf"), reason="needs liburdfdom-tools")
def test_check_urdf_accepts_it(scene, tmp_path):
    (tmp_path / "arm.urdf").write_text(scene[1].urdf())
    done = run("check_urdf", tmp_path / "arm.urdf")
    assert (done.returncode, done.stderr) == (0, "")
    assert "root Link: world" in done.stdout
    assert "tool0" in done.stdout


def test_it_is_the_same_whatever_the_seed_and_the_plug():
    suite = load_suite("uncertain")
    suites = [suite.model_copy(update={"connectors": (name,)}) for name in ("sfp", "sc")]
    assert len({described(each, seed)[1].urdf() for seed, each in enumerate(suites)}) == 1
