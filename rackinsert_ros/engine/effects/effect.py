"""What an effect is: physics that MuJoCo's model does not hold, such as a latch."""

from abc import ABC, abstractmethod

from rackinsert_ros.frames import Ending
from rackinsert_ros.world.scene import Scene
from rackinsert_ros.world.simulation import Simulation


class Effect(ABC):
    """It acts between physics steps, and may end the trial."""

    ending: Ending | None = None
    """Once this is set, the trial ends with the control period."""
    defers_success: bool = False
    """While this is true, a claim of `SUCCESS` holds the arm still, and does not end the trial."""

    def __init__(self, simulation: Simulation) -> None:
        self.simulation = simulation

    @staticmethod
    @abstractmethod
    def applies(scene: Scene) -> bool:
        """Whether this scene has the effect."""

    def after_step(self) -> None:  # noqa: B027
        """Called after every physics step, so keep to plain floats."""

    def after_period(self) -> dict[str, float]:
        """Called at every tick, the first included. What it returns is stored as `effects/NAME`."""
        return {}
