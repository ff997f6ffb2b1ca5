"""A trial's arm on hardware. The scene mirrors it, so the plug's pose comes from kinematics."""

import logging
import math
from collections import deque

import numpy as np

from rackinsert_ros.engine.arm import ConfiguredArm
from rackinsert_ros.engine.arm_config import WRENCH
from rackinsert_ros.engine.hardware_session import HardwareSession
from rackinsert_ros.engine.reset_guard import ResetGuard
from rackinsert_ros.engine.setup import TrialSetup
from rackinsert_ros.errors import InputError
from rackinsert_ros.pose import Array, Pose
from rackinsert_ros.robot import Reading
from rackinsert_ros.world.cells import Known, build_scene
from rackinsert_ros.world.kinematics import Kinematics
from rackinsert_ros.world.parts.cable import drape_rod
from rackinsert_ros.world.scene import Scene
from rackinsert_ros.world.simulation import Simulation

_CLEAR = 0.02  # m from the mouth, beyond which the plug may move sideways
_WITHDRAWAL_STEP = 0.005  # m; over this, a straight line in joint space is straight enough
# m. A latch catches early, and short steps are slow ones: the guard looks only once a period.
_LATCH_STEPS = (0.0005, 0.001, 0.0015, 0.002, 0.0025, 0.003)
_ZEROING_TIME = 0.2  # s, at the end of the rest that follows a reset
_SUSPECT_BIAS = 10.0  # N
_SAME_POSE = 1e-4  # m and rad


def scene_at_real_socket(setup: TrialSetup, seed: int) -> Scene:
    """The trial with its fixture moved, so that its port is at the config's `socket_pose`.

    Raises:
        InputError: the config has no such pose, or it is not where the user's own scene has it.
    """
    suite = setup.suite
    given = setup.robot and setup.robot.socket_pose
    if not given and not suite.scene:
        raise InputError(
            "robot config: a trial on hardware needs socket_pose; "
            "give the position and quaternion of the real socket's mouth"
        )
    scene = build_scene(suite, seed, Known(mouth=given.to_pose() if given else None))
    if given and suite.scene:
        shift = given.to_pose() @ Simulation(scene).target().mouth.inverse()
        if np.abs((*shift.position, *shift.rotation_vector)).max() > _SAME_POSE:
            raise InputError(
                f"robot config: socket_pose is not where {suite.scene.name} has the socket; "
                "put the socket there in your scene, and remove socket_pose"
            )
    return scene


class RealArm(ConfiguredArm):
    """Building one connects, moves the arm to the trial's start, and zeroes the wrist sensor.

    Raises:
        RackInsertError: A device does not connect, or the move is not confirmed.
        SafetyError: The move meets too much force, or a device has a fault.
    """

    contact_force: float
    """N; the size of the latest reading, less the tool's weight."""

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
        measured, slices = self.robot.measured, self.robot.sensor_slices
        self._weight_in_readings = WRENCH in measured and not self.robot.config.weight_removed
        count = len(simulation.parts.joints)
        self._position_readings = self._readings[:count]
        self._velocity_readings = self._readings[count : 2 * count]
        self._derived = ~np.isin(self._velocity_readings, [slices[name].start for name in measured])

        if WRENCH in measured:
            self._reset_and_zero(start, session)
        else:
            self.robot.reset(start, via=self._way_out())
        reading = self.robot.get_sensors()
        self._positions = reading.values[self._position_readings]
        self._mirror(reading)

    def _reset_and_zero(self, start: Array, session: HardwareSession) -> None:
        """Move to `start` under a force guard, and take the force left there for the bias."""
        simulation, robot = self._simulation, self.robot
        guard = ResetGuard(robot.config.reset_force_limit, zeroed=session.wrench_bias is not None)
        bias = np.zeros(6) if session.wrench_bias is None else session.wrench_bias
        robot.set_bias(WRENCH, bias)
        at_rest: deque[Array] = deque(maxlen=math.ceil(_ZEROING_TIME / robot.dt))

        def watch(reading: Reading) -> None:
            wrist = simulation.site_pose(simulation.parts.wrist)
            wrench = self._contact_wrench(reading, self._weight())
            guard.check(wrench[:3], self._inward() @ wrist.rotation)
            at_rest.append(wrench)

        robot.reset(start, via=self._way_out(), watch=watch)
        left = np.mean(at_rest, axis=0)
        session.wrench_bias = bias + left
        robot.set_bias(WRENCH, session.wrench_bias)
        force = np.linalg.norm(left[:3])
        if force > _SUSPECT_BIAS:
            logging.getLogger(__name__).warning(
                "warning: at rest the wrist sensor is %.1f N from the modelled weight, which is "
                "taken off as its bias; check that nothing touches the tool, and weight_removed",
                force,
            )

    def _inward(self) -> Array:
        """The socket's unit axis in `world`, from its mouth to its bottom."""
        port = self._simulation.target()
        axis = port.bottom - port.mouth.position
        return axis / np.linalg.norm(axis)

    def _way_out(self) -> list[Array]:
        """Model states that draw the plug along the socket's axis, if it is in the socket."""
        joints = self.robot.get_sensors().values[self._position_readings]
        simulation, parts, axis = self._simulation, self._simulation.parts, self._inward()
        offset = simulation.site_pose(parts.tip).position - simulation.target().mouth.position
        depth = float(offset @ axis)
        if np.linalg.norm(offset - depth * axis) > _CLEAR:
            return []
        steps = np.arange(1, math.ceil((depth + _CLEAR) / _WITHDRAWAL_STEP) + 1)
        distances = [*(_LATCH_STEPS if depth > 0 else ()), *(steps * _WITHDRAWAL_STEP)]
        tcp, states = self._kinematics.forward(joints), []
        for distance in distances:
            pose = Pose(tcp.position - distance * axis, tcp.quaternion)
            joints = self._kinematics.inverse(pose, near=joints)
            states.append(simulation.data.qpos.copy())
            states[-1][parts.qpos] = joints
        return states

    def sense(self, errors: Array | float = 0.0) -> Array:
        """As of the last `move`. Real sensors have errors of their own."""
        return np.concatenate((self._positions, self._velocities, self._real_wrench))

    def move(self, targets: list[float]) -> None:
        """Send `targets`, and let the control period pass."""
        self._mirror(self.robot.step(self._in_config_order(targets)))

    def _mirror(self, reading: Reading) -> None:
        simulation = self._simulation
        positions = reading.values[self._position_readings]
        speeds = (positions - self._positions) / self.robot.dt
        self._positions = positions
        self._velocities = np.where(self._derived, speeds, reading.values[self._velocity_readings])
        weight = self._weight()
        contact = self._contact_wrench(reading, weight)
        self._real_wrench = contact + weight
        self.contact_force = float(np.linalg.norm(contact[:3]))
        drape_rod(simulation.model, simulation.data)  # which nothing measures

    def _weight(self) -> Array:
        """The modelled tool's, as a force and a torque at the wrist sensor."""
        simulation = self._simulation
        wrist = simulation.site_pose(simulation.parts.wrist)
        force = simulation.tool_mass * simulation.model.opt.gravity @ wrist.rotation
        lever = (wrist.inverse() @ Pose(simulation.tool_center())).position
        return np.concatenate((force, np.cross(lever, force)))

    def _contact_wrench(self, reading: Reading, weight: Array) -> Array:
        """What acts on the tool besides its weight."""
        return reading[WRENCH] - weight if self._weight_in_readings else reading[WRENCH]
