"""A `Robot` whose arm, on hardware, can be handed to a law that runs at the device's rate."""

import contextlib
from collections.abc import Callable, Sequence
from typing import Any

from rackinsert_ros.pose import Array
from rackinsert_ros.robot.errors import SafetyError
from rackinsert_ros.robot.hardware.arm_loop import ArmWiring, Law
from rackinsert_ros.robot.hardware.rig import Rig
from rackinsert_ros.robot.hardware.servo import Servo
from rackinsert_ros.robot.robot import Robot
from rackinsert_ros.robot.sensors import Reading

_LOADING_TIME = 300.0  # s, for a law to be made; it may have to compile


class ArmRobot(Robot):
    """`steer`, `hold` and `report` need an attached law. All may raise `SafetyError`."""

    _device: str | None = None  # which has the law
    _is_steering = False

    @property
    def _hardware(self) -> Rig:
        assert self._rig is not None
        return self._rig

    def following_errors(self, actuators: Sequence[str]) -> tuple[float, ...]:
        """How far each of these may be from its recent targets."""
        return tuple(self._hardware.following_errors[name] for name in actuators)

    def follow_model(self) -> None:
        """In simulation: take the model's `ctrl` as the last command. The sensors carry on."""
        self._actuators.hold(self._actuators.in_model())

    def tare_force_limit(self, sensor: str, force: Array) -> None:
        """In simulation: the sensor's `force_limit` leaves `force` out. Its readings do not."""
        self._sensors.tare_force_limit(sensor, force)

    def attach(self, device: str, wiring: ArmWiring, make_law: Callable[[], Law]) -> None:
        """From now on, a law feels each of the device's cycles. The arm must have been reset.

        Args:
            device: The name of the one that drives all actuators, and reads the wrench.
            wiring: Its entries.
            make_law: Called where the device is, so it must survive pickling.
        """
        self._hardware.call(device, Servo.attach, wiring, make_law, patience=_LOADING_TIME)
        self._device = device
        names = [entry.name for entry in wiring.actuators]
        self._config_order = [names.index(name) for name in self.actuator_names]

    def steer(self, command: object) -> Reading:
        """As `step`, but the law follows the command, until the next one or until `hold`."""
        assert self._device is not None
        self._is_steering = True
        self._hardware.steer(self._device, command)
        self._hardware.wait()
        return self.get_sensors()

    def hold(self) -> None:
        """Take the arm from the law, if it has it. Positions then carry on from its targets."""
        if self._device and self._is_steering:
            self._is_steering = False
            targets = self._hardware.call(self._device, Servo.hold)
            if targets is not None:
                self._hardware.take_back(self._device, targets[self._config_order])
            self._adopt(targets)

    def report(self) -> Any:
        """The law's own. This also puts its latest targets into the model."""
        assert self._device is not None
        targets, report = self._hardware.call(self._device, Servo.report)
        self._adopt(targets)
        return report

    def _adopt(self, targets: Array | None) -> None:
        if targets is not None:
            self._actuators.hold(targets[self._config_order])
            self._actuators.write()

    def detach(self) -> None:
        """End the law, if there is one. The arm stays at its latest targets."""
        if self._device:
            with contextlib.suppress(SafetyError):  # the connection keeps it for the next call
                self.hold()
                self._hardware.call(self._device, Servo.detach)
        self._device = None

    def close(self) -> None:
        self.detach()  # the device may live on, for another robot
        super().close()
