"""The URDF against MuJoCo, as read by parsers that we did not write."""

from xml.etree import ElementTree

import mujoco
import numpy as np
import pytest
from pytransform3d.urdf import UrdfTransformManager
from scipy.spatial.transform import Rotation
from support.bags import awkward_suite, xyz, xyzw
from support.processes import CHECKOUT, run
from support.system import needs_system

from rackinsert_ros import Pose
from rackinsert_ros.engine.setup import TrialSetup
from rackinsert_ros.engine.trial import Trial
from rackinsert_ros.replay.bag_writer import bag_messages, typestore
from rackinsert_ros.replay.messages import TF
from rackinsert_ros.replay.transforms import Transforms
from rackinsert_ros.replay.urdf import ArmDescription
from rackinsert_ros.world.scene_parts import ROBOT
from rackinsert_ros.world.suite import load_suite


def described(suite, seed=0):
    simulation = Trial(TrialSetup(suite=suite), seed).simulation
    return simulation, ArmDescription(simulation.scene)


@pytest.fixture(scope="module", params=["cell", "gantry", "awkward"])
def trial(request, tmp_path_factory):
    gantry = CHECKOUT / "examples" / "gantry" / "suite.yaml"
    if request.param == "awkward":
        suite = awkward_suite(tmp_path_factory.mktemp("scene"))
    else:
        suite = load_suite("random" if request.param == "cell" else gantry)
    return Trial(TrialSetup(suite=suite), 0)


@pytest.fixture(scope="module")
def scene(trial):
    return trial.simulation, ArmDescription(trial.simulation.scene)


def postures(simulation, arm, count):
    """Puts MuJoCo and the parsed URDF into the same random posture."""
    model, data, parts = simulation.model, simulation.data, simulation.parts
    parsed = UrdfTransformManager(check=False)
    parsed.load_urdf(arm.urdf())
    limited = model.jnt_limited[parts.joints, np.newaxis]
    low, high = np.where(limited, model.jnt_range[parts.joints], (-7, 7)).T
    for positions in np.random.default_rng(0).uniform(low, high, (count, len(low))):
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


def transforms_of(trial, joint_positions):
    """The moving ones and the fixed ones, each by its child's name."""
    arm = ArmDescription(trial.simulation.scene)
    transforms = Transforms(bag_messages(), arm, trial.info.task)
    both = transforms.moving(trial.frame, joint_positions, 1), transforms.fixed(1)
    decoded = (typestore().deserialize_cdr(data, TF.type).transforms for data in both)
    return [{each.child_frame_id: each for each in message} for message in decoded]


def in_world(transforms, name):
    pose = Pose()
    while name != "world":
        step = transforms[name].transform
        pose = Pose(xyz(step.translation), xyzw(step.rotation)) @ pose
        name = transforms[name].header.frame_id
    return pose


def assert_same_pose(one, other):
    assert one.position == pytest.approx(other.position, abs=1e-7)
    assert one.rotation == pytest.approx(other.rotation, abs=1e-7)


def test_our_transforms_are_those_of_the_urdf(trial, scene):
    simulation, arm = scene
    for parsed in postures(simulation, arm, 3):
        moving, fixed = transforms_of(trial, simulation.data.qpos[simulation.parts.qpos])
        assert len(moving) == len(simulation.parts.joints) + 1
        for link in arm.links:
            expected = parsed.get_transform(link.name, "world")
            pose = in_world(moving | fixed, link.name)
            assert pose.position == pytest.approx(expected[:3, 3], abs=1e-6)
            assert pose.rotation == pytest.approx(expected[:3, :3], abs=1e-6)


@pytest.mark.parametrize("ground_truth", [False, True])
def test_the_frames_of_the_driver_and_of_the_task(ground_truth):
    trial = Trial(TrialSetup(suite=load_suite("uncertain"), ground_truth=ground_truth), 3)
    moving, fixed = transforms_of(trial, trial.frame.joint_positions)
    frames = moving | fixed
    wrist = in_world(frames, "wrist_3_link")

    def turned(*rpy):  # the angles are those of Universal Robots' description
        return Pose((0, 0, 0), Rotation.from_euler("xyz", rpy).as_quat())

    expected = {
        "base": turned(0, 0, np.pi),
        "flange": wrist @ turned(0, -np.pi / 2, -np.pi / 2),
        "ft_frame": wrist @ turned(np.pi, 0, 0),
        "tool0_controller": in_world(frames, "tool0"),
        "nominal_tip": trial.frame.tcp_pose,
        "socket_estimate": trial.info.task.socket_pose,
    }
    truth = {"plug_tip": trial.frame.tip, "socket_mouth": trial.frame.mouth}
    assert truth.keys() & frames.keys() == (truth.keys() if ground_truth else set())
    for name, pose in (expected | (truth if ground_truth else {})).items():
        assert_same_pose(in_world(frames, name), pose)


def test_mujoco_reads_the_same_inertia_and_limits_from_it():
    simulation, arm = described(load_suite("nominal"))
    model, data, parts = simulation.model, simulation.data, simulation.parts
    read = mujoco.MjModel.from_xml_string(arm.urdf())
    assert read.jnt_range == pytest.approx(model.jnt_range[parts.joints])
    assert read.jnt_actfrcrange[:, 1].tolist() == [150] * 3 + [28] * 3
    limits = ElementTree.fromstring(arm.urdf()).iter("limit")
    assert [float(each.get("velocity")) for each in limits] == pytest.approx([np.pi] * 6)

    tool = model.body("tool0").id
    model.body_mass[model.body_parentid == tool] = 0  # the fingers and the plug are left out
    model.body_inertia[model.body_parentid == tool] = 0
    model.dof_armature[:] = 0
    theirs = mujoco.MjData(read)
    theirs.qpos = data.qpos[parts.qpos]
    for dof in range(6):
        products = []
        for one, state, dofs in ((model, data, parts.dofs), (read, theirs, np.arange(6))):
            mujoco.mj_forward(one, state)
            product = np.zeros(one.nv)
            mujoco.mj_mulM(one, state, product, np.eye(one.nv)[dofs[dof]])
            products.append(product[dofs])
        assert products[1] == pytest.approx(products[0], rel=2e-3, abs=1e-6)


def test_collision_shapes_enclose_the_geoms_that_can_touch(scene):
    simulation, arm = scene
    model = simulation.model
    listed = {shape.geom for link in arm.links for _, shape in link.collisions}
    links = model.jnt_bodyid[simulation.parts.joints]
    touching = (model.geom_contype | model.geom_conaffinity).astype(bool)
    on_links = np.isin(model.geom_bodyid, links) & (simulation.parts.roles[:-1] == ROBOT)
    assert set(np.flatnonzero(touching & on_links)) <= listed
    for parsed in postures(simulation, arm, 1):
        shapes = [shape for link in arm.links for _, shape in link.collisions]
        for found, shape in zip(parsed.collision_objects, shapes, strict=True):
            centre = parsed.get_transform(found.frame, "world")[:3, 3]
            distance = np.linalg.norm(centre - simulation.data.geom_xpos[shape.geom])
            assert distance <= model.geom_rbound[shape.geom]


def test_each_link_has_one_colour_as_rviz2_needs(scene):
    for link in ElementTree.fromstring(scene[1].urdf()).iter("link"):
        assert len({each.get("name") for each in link.iter("material")}) <= 1


@needs_system("check_urdf")
def test_check_urdf_accepts_it(scene, tmp_path):
    (tmp_path / "arm.urdf").write_text(scene[1].urdf())
    done = run("check_urdf", tmp_path / "arm.urdf")
    assert (done.returncode, done.stderr) == (0, "")
    assert "root Link: world" in done.stdout
    assert "tool0" in done.stdout


def test_it_is_the_same_whatever_the_seed_and_the_plug():
    suites = [load_suite("uncertain", changes={"connectors": name}) for name in ("sfp", "sc")]
    assert len({described(each, seed)[1].urdf() for seed, each in enumerate(suites)}) == 1
