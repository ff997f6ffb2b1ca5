"""Shows the controller where the plug and the port really are, under `--ground-truth`."""

from typing import ClassVar

from numpy.typing import ArrayLike

from rackinsert_ros.engine.sensors.sensor import Sensor
from rackinsert_ros.engine.setup import TrialSetup
from rackinsert_ros.frames import TRUE_MOUTH, TRUE_TIP


class GroundTruth(Sensor):
    fields: ClassVar = {TRUE_TIP: 7, TRUE_MOUTH: 7}

    @staticmethod
    def applies(setup: TrialSetup) -> bool:
        return setup.ground_truth

    def read(self) -> tuple[ArrayLike, ...]:
        simulation = self.simulation
        tip = simulation.site_pose(simulation.parts.tip)
        return tip.to_numbers(), simulation.target().mouth.to_numbers()
