"""Everything but the seed that decides what a trial does with a sequence of commands."""

from typing import Self

from pydantic import Field, model_validator

from rackinsert_ros.config import Config
from rackinsert_ros.robot.config import RobotConfig
from rackinsert_ros.world.parts.fixture_file import FIXTURE_KEYS
from rackinsert_ros.world.suite import Suite, check_whole_ticks

_SIMULATED_ONLY = (*FIXTURE_KEYS, "errors.grasp_position", "errors.grasp_orientation_deg")


class TrialSetup(Config):
    suite: Suite = Field(default_factory=Suite)
    latency: float = Field(default=0.0, ge=0, le=10)  # s, from a command to its effect
    robot: RobotConfig | None = None
    hardware: bool = False  # a `Trial` then connects to the robot's devices
    ground_truth: bool = False  # the controller sees where the plug and the port really are
    unattended: bool = False  # hardware moves to each trial's start without asking

    @model_validator(mode="after")
    def _whole_ticks(self) -> Self:
        check_whole_ticks("latency", self.latency, self.suite.control_period)
        return self

    @model_validator(mode="after")
    def _possible_on_hardware(self) -> Self:
        if not self.hardware:
            return self
        if not self.robot:
            raise ValueError("hardware needs a robot config that names its devices; set robot too")
        suite = self.suite
        if suite.scene is None and len(suite.ports_of(suite.connector_names[0])) > 1:
            drawn: str | None = "ports"
        else:
            drawn = suite.first_changed(_SIMULATED_ONLY)
        if len(set(suite.connectors)) > 1:
            drawn = "connectors"
        if drawn:
            raise ValueError(
                f"the suite draws its {drawn}, which on hardware stays as it is; "
                "use a suite without that, such as nominal"
            )
        return self

    @property
    def latency_ticks(self) -> int:
        return round(self.latency / self.suite.control_period)

    @property
    def varies(self) -> bool:
        """Whether two seeds can give different trials."""
        return self.suite.varies or self.hardware or bool(self.robot and self.robot.noisy)
