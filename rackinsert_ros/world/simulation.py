"""One trial's MuJoCo model and data, and their ground truth. The engine steps them."""

import math

import mujoco
import numpy as np

from rackinsert_ros.errors import InputError, one_line
from rackinsert_ros.frames import Port
from rackinsert_ros.pose import Array, Pose
from rackinsert_ros.world.models import data_at_home, site_pose
from rackinsert_ros.world.opening import measure_opening
from rackinsert_ros.world.parts.arm_file import MAX_SERVO_LAG
from rackinsert_ros.world.scene import Scene
from rackinsert_ros.world.suite import MAX_STEPS_PER_TICK, whole_multiple

FATAL_WARNINGS = tuple(
    int(getattr(mujoco.mjtWarning, f"mjWARN_{name}"))
    for name in ("BADQPOS", "BADQVEL", "BADQACC", "CONTACTFULL", "CNSTRFULL")
)
"""After any of these the state is not a solution of the physics."""


class DivergedError(Exception):
    """The physics blew up."""


class Simulation:
    """One trial's scene, at its start.

    Attributes:
        steps: physics steps in a control period.
        servo_lag: s, from the model's custom number of that name, if it has one.
        force_reading: a live view of the wrist's force sensor, or zeros.
        torque_reading: likewise.
        held_masses: kg that each free body that the tool holds hangs on it, by body id.
        tool_mass: kg, of all that hangs on the wrist sensor, if there is one.
        is_oriented: whether the mouth's z points at the bottom, so that a plug's turn is judged.
        opening: the target's, from `measure_opening`, if the connector does not give its shape.
    """

    def __init__(self, scene: Scene) -> None:
        self.scene = scene
        self.model = scene.model
        self.parts = scene.parts
        self.steps = _steps_per_tick(scene.control_period, self.model.opt.timestep)
        self.servo_lag = servo_lag(self.model)
        self.data = data_at_home(self.model)
        self._start()
        self.force_reading = self._sensor(self.parts.force)
        self.torque_reading = self._sensor(self.parts.torque)
        self.held_masses = {body: self._hanging_mass(body) for body in self.parts.held_bodies}
        self.tool_mass = math.fsum(self._tool_masses().values())
        target = self.target()
        axis = target.bottom - target.mouth.position
        self.is_oriented = bool(target.mouth.rotation[:, 2] @ axis > 0.9999 * np.linalg.norm(axis))
        self.opening: list[list[float]] = []
        if not scene.has_connectors_shape:
            self.opening = measure_opening(self.model, self.data, self.parts, target)

    def port_reach(self) -> float:
        """The distance from a port's axis, in m, within which the tip is in that port."""
        to_walls = np.linalg.norm(self.opening, axis=-1).min() if self.opening else math.inf
        return min(min(self.scene.connector.size) / 2, float(to_walls))

    def _hanging_mass(self, root: int) -> float:
        """That of a free body's tree, less what its own `gravcomp` bears."""
        model = self.model
        borne = (model.body_mass * model.body_gravcomp)[model.body_rootid == root].sum()
        return float(model.body_subtreemass[root] - borne)

    def _tool_masses(self) -> dict[int, float]:
        """What each tree hangs on the wrist sensor, by its root."""
        if self.parts.force is None:
            return {}
        tool = self.parts.carriers[0]
        return {tool: float(self.model.body_subtreemass[tool]), **self.held_masses}

    def tool_center(self) -> Array:
        """The centre of `tool_mass` in `world`, as of the last full step."""
        if not self.tool_mass:
            return self.data.subtree_com[self.model.site_bodyid[self.parts.wrist]].copy()
        masses = self._tool_masses()
        return np.average(self.data.subtree_com[list(masses)], 0, list(masses.values()))

    def _start(self) -> None:
        model, data, parts = self.model, self.data, self.parts
        if self.scene.start_qpos is not None:
            data.qpos[:] = self.scene.start_qpos
        if self.scene.job:
            self.set_gripper(closed=False)
        data.qpos[parts.qpos] = self.scene.start
        data.ctrl[parts.ctrl] = data.qpos[parts.qpos]
        for servo, start in zip(parts.actuators, data.qpos[parts.qpos], strict=True):
            if model.actuator_actnum[servo]:  # a lag or a delay would pull it towards zero at first
                data.act[model.actuator_actadr[servo]] = start
            if samples := model.actuator_history[servo, 0]:
                mujoco.mj_initCtrlHistory(model, data, servo, None, np.full((samples, 1), start))
        try:
            mujoco.mj_forward(model, data)
            check_physics(data)
        except (mujoco.FatalError, DivergedError) as error:
            raise InputError(f"MuJoCo cannot step the scene: {one_line(error)}") from error
        for mouth, bottom in ((parts.mouth, parts.bottom), *parts.ports.values()):
            if np.linalg.norm(data.site_xpos[mouth] - data.site_xpos[bottom]) < 1e-6:
                raise InputError(
                    f"sites {model.site(mouth).name!r} and {model.site(bottom).name!r} coincide; "
                    "put them at a port's mouth and bottom"
                )

    def _sensor(self, sensor: int | None) -> Array:
        return np.zeros(3) if sensor is None else self.data.sensor(sensor).data

    def set_points(self) -> Array:
        """The arm's controls."""
        return self.data.ctrl[self.parts.ctrl]

    def wrench(self) -> Array:
        """What acts on the tool. MuJoCo's sensors give the opposite: the arm's hold on it."""
        return -np.concatenate((self.force_reading, self.torque_reading))

    def tool_weight(self) -> Array:
        """The part of the force of `wrench` that is the weight of `tool_mass`, in N."""
        rotation = self.data.site_xmat[self.parts.wrist].reshape(3, 3)
        return (self.tool_mass * self.model.opt.gravity) @ rotation

    def joint_efforts(self) -> Array:
        """The torque or force that each of the arm's drives exerts, holding up the arm included."""
        data = self.data
        passive = self.model.jnt_actgravcomp[self.parts.joints] == 0
        driven = (data.qfrc_actuator + data.qfrc_applied)[self.parts.dofs]
        return driven + passive * data.qfrc_gravcomp[self.parts.dofs]

    def site_pose(self, site: int) -> Pose:
        """In `world`."""
        return site_pose(self.data, site)

    def port(self, mouth: int, bottom: int) -> Port:
        """The one between these two sites."""
        return Port(self.site_pose(mouth), self.data.site_xpos[bottom].copy())

    def target(self) -> Port:
        """The port that the plug must go into."""
        return self.port(self.parts.mouth, self.parts.bottom)

    def set_gripper(self, closed: bool) -> None:
        """Send the fingers to one end of their travel, if they can move."""
        if self.parts.gripper is not None:
            index = self.model.actuator_ctrladr[self.parts.gripper]
            self.data.ctrl[index] = self.model.actuator_ctrlrange[index, 0 if closed else 1]

    def set_gripper_opening(self, opening: float) -> None:
        """Send a job's fingers to this gap, in m."""
        self.data.ctrl[self.model.actuator_ctrladr[self.parts.gripper]] = opening / 2


def check_physics(data: mujoco.MjData) -> None:
    """Raise `DivergedError` if MuJoCo has warned that a step failed."""
    if (counts := data.warning.number).any():
        for warning in (each for each in FATAL_WARNINGS if counts[each]):
            raise DivergedError(mujoco.mju_warningText(warning, data.warning[warning].lastinfo))


def servo_lag(model: mujoco.MjModel) -> float | None:
    """The model's custom number of that name, in s. Raises `InputError` if it is out of range."""
    if mujoco.mj_name2id(model, mujoco.mjtObj.mjOBJ_NUMERIC, "servo_lag") < 0:
        return None
    lag = float(model.numeric("servo_lag").data[0])
    if not 0 <= lag <= MAX_SERVO_LAG:
        raise InputError(f"the scene's servo_lag is {lag:g}; give 0 to {MAX_SERVO_LAG} seconds")
    return lag


def _steps_per_tick(control_period: float, timestep: float) -> int:
    steps = whole_multiple(control_period, timestep)
    if not steps or steps > MAX_STEPS_PER_TICK:
        raise InputError(
            f"control_period ({control_period} s) must be 1 to {MAX_STEPS_PER_TICK} whole time "
            f"steps ({timestep} s); set control_period or timestep in the suite"
        )
    return steps
