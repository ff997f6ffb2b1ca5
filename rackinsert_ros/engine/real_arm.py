"""A trial's arm on hardware. The scene mirrors it, so the plug's pose comes from kinematics."""

import math
from dataclasses import replace

import mujoco
import numpy as np

from rackinsert_ros.engine.arm import Arm
from rackinsert_ros.engine.arm_config import WRENCH
from rackinsert_ros.engine.hardware_session import HardwareSession
from rackinsert_ros.engine.setup import TrialSetup
from rackinsert_ros.errors import InputError
from rackinsert_ros.pose import Array, Pose
from rackinsert_ros.robot import Reading
from rackinsert_ros.world.board import cable
from rackinsert_ros.world.board.connectors import CONNECTORS, GRIP_LENGTH
from rackinsert_ros.world.board.draws import draw_trial
from rackinsert_ros.world.board.scene import board_scene
from rackinsert_ros.world.cells import build_scene
from rackinsert_ros.world.kinematics import Kinematics
from rackinsert_ros.world.scene import Scene
from rackinsert_ros.world.simulation import Period, Simulation

_CLEAR = 0.02  # m from the mouth, beyond which the plug may move sideways
_WITHDRAWAL_STEP = 0.005  # m; over this, a straight line in joint space is straight enough
_SAME_POSE = 1e-4  # m and rad


def scene_at_real_socket(setup: TrialSetup, seed: int) -> Scene:
    """The trial with the board moved, so that its port is at the config's `socket_pose`."""
    suite, given = setup.suite, setup.robot and setup.robot.socket_pose
    scene = build_scene(suite, seed)
    if not given:
        if suite.scene:
            return scene
        raise InputError(
            "robot config: a trial on hardware needs socket_pose; "
            "give the position and quaternion of the real socket's mouth"
        )
    simulation, model = Simulation(scene), scene.model
    shift = given.to_pose() @ simulation.site_pose(scene.parts.mouth).inverse()
    if suite.scene:
        if np.abs((*shift.position, *shift.rotation_vector)).max() > _SAME_POSE:
            raise InputError(
                f"robot config: socket_pose is not where {suite.scene.name} has the socket; "
                "put the socket there in your scene, and remove socket_pose"
            )
        return scene
    board = simulation.data.body(model.body_rootid[model.site_bodyid[scene.parts.mouth]])
    board_pose = shift @ Pose(board.xpos, np.roll(board.xquat, -1))
    return board_scene(suite, replace(draw_trial(suite, seed), board_pose=board_pose))


class RealArm(Arm):
    """Building one connects, and moves the arm to the trial's start."""

    takes_only_positions = True

    def __init__(
        self,
        simulation: Simulation,
        setup: TrialSetup,
        kinematics: Kinematics,
        session: HardwareSession,
    ) -> None:
        start = simulation.data.qpos.copy()
        super().__init__(simulation, setup, np.random.default_rng(0))
        session.take_over(self.robot)
        self._kinematics = kinematics
        connector = CONNECTORS.get(simulation.scene.data_sheet["connector"])
        self._plug_length = connector.length + GRIP_LENGTH if connector else None
        measured = self.robot.measured
        self._add_weight = WRENCH not in measured or self.robot.config.weight_removed
        slices = self.robot.sensor_slices
        self._derived = ~np.isin(self._readings[6:12], [slices[name].start for name in measured])
        self._values = self.robot.get_sensors().values[self._readings]
        self._mirror(self.robot.reset(start, via=self._way_out()))
        self._values[6:12][self._derived] = 0

    def _way_out(self) -> list[Array]:
        """Model states that draw the plug along the socket's axis, if it is in the socket."""
        simulation, parts = self._simulation, self._simulation.parts
        port, joints = simulation.target(), self._values[:6]
        axis = port.bottom - port.mouth.position
        axis /= np.linalg.norm(axis)
        offset = simulation.site_pose(parts.tip).position - port.mouth.position
        depth = float(offset @ axis)
        if np.linalg.norm(offset - depth * axis) > _CLEAR:
            return []
        tcp, states = self._kinematics.forward(joints), []
        for step in range(1, math.ceil((depth + _CLEAR) / _WITHDRAWAL_STEP) + 1):
            pose = Pose(tcp.position - step * _WITHDRAWAL_STEP * axis, tcp.quaternion)
            joints = self._kinematics.inverse(pose, near=joints)
            states.append(simulation.data.qpos.copy())
            states[-1][parts.qpos] = joints
        return states

    def sense(self) -> tuple[Array, Array, Array]:
        values = self._values.copy()
        return values[:6], values[6:12], values[12:]

    def move(self, targets: list[float]) -> Period:
        return self._mirror(self.robot.step(self._in_config_order(targets)))

    def _mirror(self, reading: Reading) -> Period:
        """One reading stands for the whole period."""
        simulation, values = self._simulation, reading.values[self._readings]
        speeds = (values[:6] - self._values[:6]) / self.robot.dt
        values[6:12] = np.where(self._derived, speeds, values[6:12])
        wrist = simulation.site_pose(simulation.parts.wrist)
        weight = simulation.tool_mass * simulation.model.opt.gravity @ wrist.rotation
        if self._add_weight:
            lever = (wrist.inverse() @ Pose(simulation.tool_center())).position
            values[12:] += (*weight, *np.cross(lever, weight))
        self._values = values
        self._drape_cable()
        force = np.linalg.norm(values[12:15] - weight)
        return Period(np.full(simulation.steps, force), *simulation.contacts())

    def _drape_cable(self) -> None:
        """Nothing measures the built-in cable, so it is drawn hanging from the plug."""
        if self._plug_length is None:
            return
        model, data = self._simulation.model, self._simulation.data
        rear = self._simulation.site_pose(self._simulation.parts.tip) @ Pose(
            (0, 0, -self._plug_length)
        )
        for body, point in zip(model.flex_vertbodyid, cable.hanging_shape(rear), strict=True):
            if model.body_jntnum[body]:
                start = model.jnt_qposadr[model.body_jntadr[body]]
                data.qpos[start : start + 3] = point - model.body_pos[body]
        mujoco.mj_kinematics(model, data)
