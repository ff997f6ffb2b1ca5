"""Rebuilds the scene and the states of a trial that an earlier format did not store them for.

Those formats kept `qpos` and the scene's text only for recorded trials, and format 1 kept no
observations. All of them kept the draws, the ports' poses and the true pose of the plug's tip.

A trial that was not recorded gets today's model of its cell, with the joints solved so that the tip
is where it was. A rod cable hangs at rest, and the fingers stay closed. The rebuilt readings of
format 1 have no noise, and each contact force lies along the port's axis.
"""

from dataclasses import replace
from pathlib import Path

import mujoco
import numpy as np

from rackinsert_ros.engine.sensors.cameras import draw_true_cameras
from rackinsert_ros.engine.setup import TrialSetup
from rackinsert_ros.errors import InputError
from rackinsert_ros.frames import REQUESTED, History, TrialInfo, TrialRecord
from rackinsert_ros.pose import Array, Pose
from rackinsert_ros.runs.folder.stored_trial import StoredTrial, stored_scene
from rackinsert_ros.world.cells import Known, build_scene
from rackinsert_ros.world.draws import Draws
from rackinsert_ros.world.kinematics import Kinematics
from rackinsert_ros.world.models import data_at_home, names_of, read_mjcf, site_pose
from rackinsert_ros.world.parts.cable import drape_rod
from rackinsert_ros.world.parts.fixture_file import TaskBoardFile
from rackinsert_ros.world.parts.tool import SLIP_JOINTS
from rackinsert_ros.world.scene import SceneModel
from rackinsert_ros.world.scene_parts import describe_arm
from rackinsert_ros.world.suite import Suite
from rackinsert_ros.world.suite_keys import Names

_IN_TODAYS_CELL = "today's model of its cell is posed from the stored draws, joints and tip"
_IN_OWN_SCENE = "the arm and the plug are posed from the stored joints and tip, and all else rests"
_READINGS = "its readings are rebuilt without noise, with each contact force along the port's axis"


def migrated_trial(setup: TrialSetup, record: TrialRecord, scene_file: Path) -> StoredTrial:
    """A trial of format 1 or 2, with all that today's format would hold.

    Args:
        setup: its run's, migrated.
        record: as its `frames.npz` has it.
        scene_file: where its `scene.xml` is, if it was recorded.
    """
    suite = setup.suite
    info = _with_names_and_cameras(record.info, suite)
    columns = dict(record.history.columns)
    poses = ""
    readings = ""
    if suite.scene is not None:
        scene = stored_scene(suite, info)
    elif scene_file.exists() and not suite.user_model:  # with a user's arm, it may not compile
        scene = _recorded_scene(suite, info, scene_file)
    else:
        scene = _rebuilt_scene(suite, info, record.history)
        columns.pop("qpos", None)  # whose order is that of the scene that it had
    info = replace(info, scene_xml=scene.xml)
    if "qpos" not in columns:
        columns["qpos"] = _rebuilt_states(scene, record.history, trusts_joints=not setup.robot)
        poses = _IN_OWN_SCENE if suite.scene else _IN_TODAYS_CELL
    if "joint_positions" not in columns:
        info = _with_whole_task(info, suite, scene)
        columns |= _rebuilt_observations(scene, info, History(**columns))
        columns[f"{REQUESTED}/joint_positions"] = _rebuilt_requests(record.history, setup)
        readings = _READINGS
    return StoredTrial(TrialRecord(info, History(**columns), record.ending), scene, poses, readings)


def _with_names_and_cameras(info: TrialInfo, suite: Suite) -> TrialInfo:
    names = suite.names
    if suite.scene is None:
        names = Names(
            joints=info.task.joint_names,
            socket_mouth=f"port/{info.port}/mouth",
            socket_bottom=f"port/{info.port}/bottom",
        )
    cameras = {}
    if suite.cameras:
        cameras = draw_true_cameras(suite.cameras, Draws(info.seed, info.draws))
    return replace(info, scene_names=names.model_dump(), true_cameras=cameras)


def _recorded_scene(suite: Suite, info: TrialInfo, path: Path) -> SceneModel:
    try:
        return stored_scene(suite, replace(info, scene_xml=read_mjcf(path)))
    except InputError as error:
        raise InputError(
            f"{path} is corrupt; copy the run again, or delete it to see a reconstruction"
        ) from error


def _rebuilt_scene(suite: Suite, info: TrialInfo, history: History) -> SceneModel:
    mouth = Pose.from_numbers(history.mouth[0])
    draws = {
        "connector": suite.connector_names.index(info.task.connector),
        "port": suite.ports_of(info.task.connector).index(info.port),
        **_slides(suite, info, mouth),
        **info.draws,
    }
    return build_scene(suite, info.seed, Known(draws, mouth, history.command[0]))


def _slides(suite: Suite, info: TrialInfo, mouth: Pose) -> dict[str, float]:
    """Where a task board's modules were on their rails, which only its ports' poses tell."""
    board = suite.fixture
    if not isinstance(board, TaskBoardFile):
        return {}
    position = np.add(board.position, (info.draws["board_x"], info.draws["board_y"]))
    pose = Pose.from_rotation_vector((*position, 0), (0, 0, info.draws["board_yaw"]))
    mouths = {name: port.mouth for name, port in info.other_ports.items()} | {info.port: mouth}
    travel = {"card": suite.layout.card_slide, "adapter": suite.layout.adapter_slide}
    slides = {}
    for module in board.modules:
        port, x = next(iter(module.ports.items()))
        slide = (pose.inverse() @ mouths[port]).position[0] - x
        # On hardware the whole board was moved, and its modules were not.
        slides[f"slide_{module.name}"] = np.clip(slide, -travel[module.kind], travel[module.kind])
    return slides


def _rebuilt_states(scene: SceneModel, history: History, trusts_joints: bool) -> Array:
    """A `qpos` for each row, in which the plug's tip is exactly where it was."""
    model = scene.model
    parts = scene.parts
    data = data_at_home(model)
    mujoco.mj_kinematics(model, data)
    first_tip = site_pose(data, parts.tip)
    grasp = site_pose(data, parts.wrist).inverse() @ first_tip
    kinematics = Kinematics(describe_arm(model, data, parts, parts.wrist, parts.carriers), grasp)
    joints = history.columns.get("joint_positions", history.command)
    pads = names_of(model, "joint").keys() >= set(SLIP_JOINTS)
    plug_root = model.body(model.body_rootid[model.site_bodyid[parts.tip]])
    is_loose = model.jnt_type[plug_root.jntadr[0]] == mujoco.mjtJoint.mjJNT_FREE
    root = data.body(plug_root.id)
    root_in_tip = first_tip.inverse() @ Pose(root.xpos, np.roll(root.xquat, -1))

    states = np.empty((len(history.time), model.nq))
    for row, near in enumerate(joints):
        tip = Pose.from_numbers(history.tip[row])
        slip = Pose()
        if pads and trusts_joints:
            slip = _set_slip(model, data, kinematics.forward(near).inverse() @ tip)
        data.qpos[parts.qpos] = kinematics.inverse(tip @ slip.inverse(), near)
        if plug_root.jntnum[0] and is_loose:
            pose = tip @ root_in_tip
            data.joint(plug_root.jntadr[0]).qpos = (*pose.position, *np.roll(pose.quaternion, 1))
        drape_rod(model, data)
        states[row] = data.qpos
    return states


def _set_slip(model: mujoco.MjModel, data: mujoco.MjData, moved: Pose) -> Pose:
    """Move the plug between the pads as near to `moved` as they allow. Returns where that is."""
    along_x, along_z, turn = SLIP_JOINTS
    angle = moved.rotation_vector[1]
    pivot = Pose(model.joint(turn).pos)
    turned = pivot @ Pose.from_rotation_vector((0, 0, 0), (0, angle, 0)) @ pivot.inverse()
    x, _, z = moved.position - turned.position
    data.joint(along_x).qpos = x
    data.joint(along_z).qpos = z
    data.joint(turn).qpos = angle
    return Pose((x, 0, z)) @ turned


def _with_whole_task(info: TrialInfo, suite: Suite, scene: SceneModel) -> TrialInfo:
    """Format 1's `Task` described neither the arm nor the plug."""
    parts = scene.parts
    data = data_at_home(scene.model)
    mujoco.mj_kinematics(scene.model, data)
    arm = describe_arm(scene.model, data, parts, parts.wrist, parts.carriers)
    task = replace(info.task, arm=arm, port=info.port)
    for connector in suite.connectors:
        if connector.name == task.connector:
            task = replace(task, plug_size=connector.size, clearance=min(connector.clearance))
    return replace(info, task=task)


def _rebuilt_observations(scene: SceneModel, info: TrialInfo, history: History) -> dict[str, Array]:
    """Format 1 kept the size of the force at the wrist, but not its direction."""
    task = info.task
    joints = history.qpos[:, scene.parts.qpos]
    kinematics = Kinematics.of(task)
    weight = task.tool_mass * scene.model.opt.gravity
    outward = history.mouth[:, :3] - history.bottom
    pushes = history.forces[:, -1:] * outward / task.socket_depth
    poses = [kinematics.forward(row) for row in joints]
    wrenches = []
    for pose, push in zip(poses, pushes, strict=True):
        to_wrist = (pose @ task.grasp.inverse()).rotation.T
        torque = np.cross(task.tool_center_of_mass, to_wrist @ weight)
        torque += np.cross(task.grasp.position, to_wrist @ push)
        wrenches.append((*(to_wrist @ (weight + push)), *torque))
    return {
        "joint_positions": joints,
        "joint_velocities": np.diff(joints, axis=0, prepend=joints[:1]) / task.control_period,
        "wrench": np.array(wrenches),
        "tcp_pose": np.array([pose.to_numbers() for pose in poses]),
    }


def _rebuilt_requests(history: History, setup: TrialSetup) -> Array:
    """Format 1 kept each command at the tick that it took effect, and so not the last few."""
    rows = np.arange(len(history.time))
    requested = history.command[np.minimum(rows + setup.latency_ticks, rows[-1])]
    requested[0] = np.nan  # no command led to the first row
    return requested
