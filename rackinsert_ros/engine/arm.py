"""The arm as a trial sees it, through a `Robot`: noisy readings out, limited targets in."""

import operator
from collections.abc import Callable

import numpy as np

from rackinsert_ros.engine.arm_config import WRENCH, arm_config
from rackinsert_ros.engine.setup import TrialSetup
from rackinsert_ros.pose import Array
from rackinsert_ros.robot import Robot
from rackinsert_ros.robot.hardware.reset import ask_on_terminal
from rackinsert_ros.robot.noise import noise_stream
from rackinsert_ros.vectors import float_view
from rackinsert_ros.world.simulation import Period, Simulation


class Arm:
    """In simulation. The suite's noise is added to the config's, so no config eases a suite."""

    takes_only_positions = False

    def __init__(self, simulation: Simulation, setup: TrialSetup, rng: np.random.Generator) -> None:
        self._simulation = simulation
        wrench = np.zeros(6)
        self._wrench = float_view(wrench)
        arm = arm_config(setup.robot, simulation, setup.hardware)
        confirm: Callable[[str], bool] = (lambda _: True) if setup.unattended else ask_on_terminal
        self.robot = robot = Robot(
            simulation.model,
            arm.config,
            data=simulation.data,
            dt=setup.suite.control_period,
            seed=rng,
            signals={WRENCH: wrench},
            hardware=setup.hardware,
            confirm=confirm,
        )
        robot.restart()
        self._readings = np.r_[*(robot.sensor_slices[name] for name in arm.sensors)].tolist()
        self._config_order = [arm.actuators.index(name) for name in robot.actuator_names]

        noise = setup.suite.noise
        self._count = count = len(simulation.parts.joints)
        sizes = np.repeat((noise.joint, 0, noise.force, noise.torque), (count, count, 3, 3))
        self._suite_noise = noise_stream(rng, sizes, ["uniform"] * 2 * count + ["gaussian"] * 6)
        scene = simulation.scene
        self._wrench_errors = list(zip(scene.wrench_bias, scene.wrench_drift, strict=True))

    def sense(self) -> tuple[Array, Array, Array]:
        """Joint positions, joint velocities and the wrench, as new arrays."""
        for index, value in enumerate(self._simulation.wrench()):
            self._wrench[index] = value
        readings = self.robot.get_sensors().values.tolist()
        values = [readings[index] for index in self._readings]
        if self._suite_noise:
            values = list(map(operator.add, values, next(self._suite_noise)))
        time, count = self._simulation.data.time, self._count
        for index, (bias, drift) in enumerate(self._wrench_errors, start=2 * count):
            values[index] += bias + drift * time
        return np.array(values[:count]), np.array(values[count:-6]), np.array(values[-6:])

    def move(self, targets: list[float]) -> Period:
        """Run one control period towards `targets`, within the limits."""
        start = self._simulation.set_points()
        self.robot.apply(self._in_config_order(targets))
        return self._simulation.advance(self._simulation.set_points(), start)

    def _in_config_order(self, targets: list[float]) -> list[float]:
        return [targets[index] for index in self._config_order]

    def halt(self, reason: str) -> None:
        """Stop hardware for good. A simulation has nothing to stop."""
        self.robot.stop(reason)
