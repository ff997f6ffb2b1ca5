"""Steps a scene one control period at a time, and reads its ground truth."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

import mujoco
import numpy as np

from rackinsert_ros.errors import InputError, one_line
from rackinsert_ros.frames import Port
from rackinsert_ros.pose import Array, Pose
from rackinsert_ros.vectors import float_view
from rackinsert_ros.world.models import names_of
from rackinsert_ros.world.parts import FIXTURE, PLUG, ROBOT
from rackinsert_ros.world.scene import Scene
from rackinsert_ros.world.suite import MAX_STEPS_PER_TICK, whole_multiple

# After any of these the state is not a solution of the physics.
_FATAL_WARNINGS = [
    int(getattr(mujoco.mjtWarning, f"mjWARN_{name}"))
    for name in ("BADQPOS", "BADQVEL", "BADQACC", "CONTACTFULL", "CNSTRFULL")
]
_IN_GAP = 1  # of `mjContact.exclude`


class DivergedError(Exception):
    """The physics blew up."""


@dataclass(slots=True, eq=False)
class Period:
    """What happened between two ticks. The fields are those of `Frame`."""

    forces: Array
    touched: bool = False
    off_limits: bool = False


class Simulation:
    """One trial's scene, at its start."""

    def __init__(self, scene: Scene) -> None:
        self.scene, self.model, self.parts = scene, scene.model, scene.parts
        self.steps = _steps_per_tick(scene.control_period, self.model.opt.timestep)
        self.data = mujoco.MjData(self.model)
        self.after_step: list[Callable[[], None]] = []
        """Each is called after every physics step."""
        self.exerted: dict[str, Sequence[float]] = {}
        """The force and torque that each effect puts on the plug's centre of mass, by its class."""
        self._start()

        self._shares_left = np.linspace(1, 0, self.steps + 1)[1:].tolist()
        self._ctrl, self._arm_controls = float_view(self.data.ctrl), self.parts.ctrl.tolist()
        self._contacts, self._warnings = self.data.contact, self.data.warning.number
        self._site_positions = list(self.data.site_xpos)
        self._site_rotations = list(self.data.site_xmat)
        self._has_gaps = bool(self.model.geom_gap.any() or self.model.pair_gap.any())
        self._contact_flags: dict[bytes, tuple[bool, bool]] = {}
        self._force = self._sensor(self.parts.force)
        self._torque = self._sensor(self.parts.torque)
        self._quaternion = np.empty(4)
        ends = [self.parts.mouth, self.parts.bottom]
        bodies = self.model.site_bodyid[ends]
        moves = self.model.body_weldid[bodies].any() or self.model.nmocap
        self._fixed_target = None if moves else self.port(*ends)
        self.tool_mass = math.fsum(self._tool_masses().values())
        self._weight = (self.tool_mass * self.model.opt.gravity).tolist()
        self._free_masses = [
            (mass, self.data.qacc[self.model.body_dofadr[root] :][:3])
            for root, mass in list(self._tool_masses().items())[1:]
        ]

    def _borne_weight(self) -> list[float]:
        """A free body's weight reaches the wrist only as far as the body is not falling."""
        falling = sum(mass * acceleration for mass, acceleration in self._free_masses)
        return np.subtract(self._weight, falling).tolist()

    def _tool_masses(self) -> dict[int, float]:
        """What each of the tool's trees hangs on the wrist. A free body may bear its own weight."""
        model, masses = self.model, {}
        for root in self.parts.tool_bodies:
            borne = (model.body_mass * model.body_gravcomp)[model.body_rootid == root].sum()
            is_tool = root == self.parts.tool_bodies[0]
            masses[root] = float(model.body_subtreemass[root] - (0.0 if is_tool else borne))
        return masses

    def tool_center(self) -> Array:
        """The centre of `tool_mass` in `world`, as of the last full step."""
        if not self.tool_mass:
            return self.data.subtree_com[self.model.site_bodyid[self.parts.wrist]].copy()
        masses = self._tool_masses()
        return np.average(self.data.subtree_com[list(masses)], 0, list(masses.values()))

    def _start(self) -> None:
        model, data, parts = self.model, self.data, self.parts
        key = names_of(model, "key").get("home")
        if key is not None:
            mujoco.mj_resetDataKeyframe(model, data, key)
        data.qpos[parts.qpos] = self.scene.start
        data.ctrl[parts.ctrl] = data.qpos[parts.qpos]
        for servo, start in zip(parts.actuators, data.qpos[parts.qpos], strict=True):
            if model.actuator_actnum[servo]:  # a lag or a delay would pull it towards zero at first
                data.act[model.actuator_actadr[servo]] = start
            if samples := model.actuator_history[servo, 0]:
                mujoco.mj_initCtrlHistory(model, data, servo, None, np.full((samples, 1), start))
        try:
            mujoco.mj_forward(model, data)
        except mujoco.FatalError as error:
            raise InputError(f"MuJoCo cannot step the scene: {one_line(error)}") from error
        for mouth, bottom in ((parts.mouth, parts.bottom), *parts.ports.values()):
            if np.linalg.norm(data.site_xpos[mouth] - data.site_xpos[bottom]) < 1e-6:
                raise InputError(
                    f"sites {model.site(mouth).name!r} and {model.site(bottom).name!r} coincide; "
                    "put them at a port's mouth and bottom"
                )

    def _sensor(self, sensor: int | None) -> Array:
        """A live view of the reading, or zeros."""
        return np.zeros(3) if sensor is None else self.data.sensor(sensor).data

    def set_points(self) -> list[float]:
        """The arm's controls."""
        return [self._ctrl[index] for index in self._arm_controls]

    def advance(self, targets: Iterable[float], start: Iterable[float] | None = None) -> Period:
        """Run one control period, over which the arm's set points move evenly to `targets`.

        They move from `start`, or else from where they are.
        """
        ctrl = self._ctrl
        start = self.set_points() if start is None else start
        ramps = [
            (index, end, end - begin)
            for index, begin, end in zip(self._arm_controls, start, targets, strict=True)
        ]

        def move_set_points() -> Iterator[None]:
            for left in self._shares_left:
                for index, end, change in ramps:
                    ctrl[index] = end - left * change
                yield

        return self.run_period(move_set_points())

    def run_period(self, actuation: Iterator[None]) -> Period:
        """Take a physics step each time that `actuation` yields, which it does `steps` times."""
        model, data, after_step = self.model, self.data, self.after_step
        force, rotation = self._force, self._site_rotations[self.parts.wrist]
        (u, v, w), forces = self._weight, []
        touched = off_limits = False
        try:
            for _ in actuation:
                mujoco.mj_step(model, data)
                if self._free_masses:
                    u, v, w = self._borne_weight()
                (x, y, z), (a, b, c, d, e, f, g, h, i) = force.tolist(), rotation.tolist()
                # force + weight @ rotation: the sensor's hold on the tool, less what bears it
                forces.append(
                    math.hypot(
                        x + u * a + v * d + w * g,
                        y + u * b + v * e + w * h,
                        z + u * c + v * f + w * i,
                    )
                )
                if data.ncon:
                    plug, robot = self.contacts()
                    touched, off_limits = touched or plug, off_limits or robot
                for call in after_step:
                    call()
        except mujoco.FatalError as error:
            raise DivergedError(one_line(error)) from error
        if any(self._warnings.tolist()):
            check_physics(data)
        mujoco.mj_kinematics(model, data)  # mj_step leaves poses one step behind qpos
        return Period(np.array(forces), touched, off_limits)

    def contacts(self) -> tuple[bool, bool]:
        """Whether the plug, and whether the robot, touches a fixture now."""
        geoms = self._contacts.geom
        if self._has_gaps:  # MuJoCo then also lists pairs that are near, and exert no force
            geoms = geoms[self._contacts.exclude != _IN_GAP]
        key = geoms.tobytes()
        if key not in self._contact_flags:
            pairs = np.sort(self.parts.roles[geoms]).tolist()
            self._contact_flags[key] = [PLUG, FIXTURE] in pairs, [ROBOT, FIXTURE] in pairs
        return self._contact_flags[key]

    def wrench(self) -> list[float]:
        """What acts on the tool. MuJoCo's sensors give the opposite: the arm's hold on it."""
        return [-value for value in self._force.tolist() + self._torque.tolist()]

    def joint_efforts(self) -> Array:
        """The torque or force that each of the arm's drives exerts, holding up the arm included."""
        data = self.data
        passive = self.model.jnt_actgravcomp[self.parts.joints] == 0
        driven = (data.qfrc_actuator + data.qfrc_applied)[self.parts.dofs]
        return driven + passive * data.qfrc_gravcomp[self.parts.dofs]

    def site_pose(self, site: int) -> Pose:
        mujoco.mju_mat2Quat(self._quaternion, self._site_rotations[site])
        w, x, y, z = self._quaternion.tolist()
        return Pose(self._site_positions[site].tolist(), (x, y, z, w))

    def port(self, mouth: int, bottom: int) -> Port:
        return Port(self.site_pose(mouth), self._site_positions[bottom].copy())

    def target(self) -> Port:
        return self._fixed_target or self.port(self.parts.mouth, self.parts.bottom)

    def set_gripper(self, closed: bool) -> None:
        """Moves the fingers only: the plug is fixed to the gripper."""
        if self.parts.gripper is not None:
            index = self.model.actuator_ctrladr[self.parts.gripper]
            self.data.ctrl[index] = self.model.actuator_ctrlrange[index, 0 if closed else 1]


def check_physics(data: mujoco.MjData) -> None:
    """Raise `DivergedError` if MuJoCo has warned that a step failed."""
    if (counts := data.warning.number).any():
        for warning in (each for each in _FATAL_WARNINGS if counts[each]):
            raise DivergedError(mujoco.mju_warningText(warning, data.warning[warning].lastinfo))


def _steps_per_tick(control_period: float, timestep: float) -> int:
    steps = whole_multiple(control_period, timestep)
    if not steps or steps > MAX_STEPS_PER_TICK:
        raise InputError(
            f"control_period ({control_period} s) must be 1 to {MAX_STEPS_PER_TICK} whole time "
            f"steps ({timestep} s); set control_period or timestep in the suite"
        )
    return steps
