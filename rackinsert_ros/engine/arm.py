"""The arm as a robot config describes it, through a `Robot`: readings out, limited targets in."""

from collections.abc import Callable

import numpy as np

from rackinsert_ros.engine.arm_config import WRENCH, arm_config
from rackinsert_ros.engine.setup import TrialSetup
from rackinsert_ros.pose import Array
from rackinsert_ros.robot.arm_robot import ArmRobot
from rackinsert_ros.robot.hardware.reset import ask_on_terminal
from rackinsert_ros.world.simulation import Simulation


class ConfiguredArm:
    """In simulation. It takes the servos' present set points for its last command."""

    def __init__(self, simulation: Simulation, setup: TrialSetup, rng: np.random.Generator) -> None:
        self._simulation = simulation
        self._wrench = np.zeros(6)
        self.config = arm = arm_config(setup.robot, simulation, setup.hardware)
        confirm: Callable[[str], bool] = (lambda _: True) if setup.unattended else ask_on_terminal
        self.robot = robot = ArmRobot(
            simulation.model,
            arm.config,
            data=simulation.data,
            dt=setup.suite.control_period,
            seed=rng,
            signals={WRENCH: self._wrench},
            hardware=setup.hardware,
            confirm=confirm,
        )
        robot.restart()
        self._readings = np.r_[*(robot.sensor_slices[name] for name in arm.sensors)].tolist()
        self._config_order = [arm.actuators.index(name) for name in robot.actuator_names]

    def sense(self, errors: Array | float = 0.0) -> Array:
        """The joints' positions, their velocities and the wrench, in one new array.

        The suite's `errors` are added to the config's own, so that no config eases a suite.

        Raises:
            SafetyError: a force is over its limit.
        """
        self._wrench[:] = self._simulation.wrench()
        if self.robot.config.weight_removed:  # so the real sensor's limit never sees the weight
            self.robot.tare_force_limit(WRENCH, self._simulation.tool_weight())
        return self.robot.get_sensors().values[self._readings] + errors

    def move(self, targets: list[float]) -> None:
        """Make `targets`, within the limits, the servos' set points for the end of the tick."""
        self.robot.apply(self._in_config_order(targets))

    def take_positions_again(self) -> None:
        """Carry on from the servos' set points, after an impedance or torques have moved them."""
        self.robot.follow_model()

    def _in_config_order(self, targets: list[float]) -> list[float]:
        return [targets[index] for index in self._config_order]

    def halt(self, reason: str) -> None:
        """Stop hardware for good. A simulation has nothing to stop."""
        self.robot.stop(reason)
