"""What a sensor is, beyond the arm's joints and wrench."""

from abc import ABC, abstractmethod
from typing import ClassVar

from numpy.typing import ArrayLike

from rackinsert_ros.engine.setup import TrialSetup
from rackinsert_ros.world.simulation import Simulation


class Sensor(ABC):
    """Its `fields` reach the controller, the run folder, ROS and Gymnasium by their names."""

    fields: ClassVar[dict[str, int]]
    """The name and length of each array that `read` gives."""

    def __init__(self, simulation: Simulation) -> None:
        self.simulation = simulation

    @staticmethod
    @abstractmethod
    def applies(setup: TrialSetup) -> bool:
        """Whether trials of this setup have the sensor."""

    @abstractmethod
    def read(self) -> tuple[ArrayLike, ...]:
        """This tick's values, in the order of `fields`."""
