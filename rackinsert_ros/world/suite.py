"""A suite says what a trial draws, and from which ranges."""

from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from rackinsert_ros.config import Config, ConfigPath, load_extended
from rackinsert_ros.errors import suggest
from rackinsert_ros.world.board.layout import PORTS

JOINT_NAMES = (
    "shoulder_pan_joint",
    "shoulder_lift_joint",
    "elbow_joint",
    "wrist_1_joint",
    "wrist_2_joint",
    "wrist_3_joint",
)
HOME = (-0.1597, -1.3542, -1.6648, -1.6933, 1.5710, 1.4110)
MAX_TICKS = 1_000_000
MAX_STEPS_PER_TICK = 1000

JointNames = Annotated[tuple[str, ...], Field(min_length=1, max_length=64)]
Friction = Annotated[float, Field(gt=0, le=10)]


def _known_port(name: str) -> str:
    if name not in PORTS:
        raise ValueError(f"the board has no port {name!r}; {suggest(name, PORTS)}")
    return name


def whole_multiple(value: float, unit: float) -> int | None:
    """`value / unit` if that is a whole number."""
    count = round(value / unit)
    return count if abs(count * unit - value) < 1e-9 * unit else None


class Layout(Config):
    """Half-widths of uniform draws. The controller is told the result."""

    board_position: float = Field(default=0.0, ge=0, le=0.1)
    board_yaw_deg: float = Field(default=0.0, ge=0, le=180)
    card_slide: float = Field(default=0.0, ge=0, le=0.06)
    adapter_slide: float = Field(default=0.0, ge=0, le=0.09)
    start_joints: float = Field(default=0.0, ge=0, le=0.5)


class Errors(Config):
    """Half-widths of uniform draws, per axis. The controller is not told the result."""

    socket_position: float = Field(default=0.0, ge=0, le=0.1)
    socket_orientation_deg: float = Field(default=0.0, ge=0, le=45)
    grasp_position: float = Field(default=0.0, ge=0, le=0.01)
    grasp_orientation_deg: float = Field(default=0.0, ge=0, le=20)


class Noise(Config):
    """Drawn anew each tick."""

    force: float = Field(default=0.0, ge=0)  # Gaussian, one sigma
    torque: float = Field(default=0.0, ge=0)  # Gaussian, one sigma
    joint: float = Field(default=0.0, ge=0)  # uniform, half-width


class Names(Config):
    """What things are called in a user's scene."""

    joints: JointNames = JOINT_NAMES
    actuators: JointNames | None = None  # by default, those that drive the joints
    plug_tip: str = "plug_tip"
    socket_mouth: str = "socket_mouth"
    socket_bottom: str = "socket_bottom"
    # These three may be absent from the scene, unless they are set.
    force_sensor: str | None = None
    torque_sensor: str | None = None
    gripper_actuator: str | None = None


class Suite(Config):
    time_limit: float = Field(default=30.0, gt=0)
    control_period: float = Field(default=0.02, ge=1e-5, le=1)
    timestep: float | None = Field(default=None, ge=1e-6)  # by default, the scene's
    connectors: tuple[Literal["sfp", "sc"], ...] = Field(default=("sfp",), min_length=1)
    ports: tuple[Annotated[str, AfterValidator(_known_port)], ...] = ("sfp0",)
    friction: tuple[Friction, Friction] = (0.4, 0.4)
    home: tuple[float, ...] | None = None  # by default, the scene's keyframe `home`
    layout: Layout = Layout()
    errors: Errors = Errors()
    noise: Noise = Noise()
    scene: ConfigPath | None = None
    names: Names = Names()
    scoring: str = "default"  # the profile that a run uses, unless it names another

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.friction[0] > self.friction[1]:
            raise ValueError("friction: write the range as [low, high]")
        if self.time_limit / self.control_period > MAX_TICKS:
            raise ValueError(f"time_limit: a trial may have at most {MAX_TICKS} ticks")
        count = len(self.names.joints)
        for name, values in (("home", self.home), ("names.actuators", self.names.actuators)):
            if values is not None and len(values) != count:
                raise ValueError(
                    f"{name}: give {count} items, one for each joint, not {len(values)}"
                )
        for connector in self.connectors:
            if not self.ports_of(connector):
                raise ValueError(f"ports: none takes {connector}; add one, or write [] for all")
        if self.scene is None and self.names != Names():
            raise ValueError("names: these apply to a scene of your own; set scene too")
        if self.scene is not None and (key := self._needs_our_scene()):
            raise ValueError(
                f"{key} varies the built-in scene, and cannot apply to {self.scene.name}; "
                "use a suite without it, such as nominal"
            )
        return self

    def _needs_our_scene(self) -> str | None:
        varied = {
            "connectors": self.connectors != ("sfp",),
            "ports": self.ports != ("sfp0",),
            "friction": self.friction != (0.4, 0.4),
            **{f"layout.{k}": v for k, v in self.layout if k != "start_joints"},
            **{f"errors.{k}": v for k, v in self.errors if k.startswith("grasp")},
        }
        return next((key for key, value in varied.items() if value), None)

    @property
    def user_model(self) -> Path | None:
        """The user's MJCF file that the trials need, which a run keeps a copy of."""
        return self.scene

    def with_user_model(self, path: Path) -> Self:
        """The same suite, with `user_model` read from `path`."""
        return self.model_copy(update={"scene": path})

    def ports_of(self, connector: str) -> list[str]:
        return [port for port in self.ports or PORTS if PORTS[port] == connector]

    @property
    def varies(self) -> bool:
        """Whether two seeds can give different trials."""
        targets = {port for connector in self.connectors for port in self.ports_of(connector)}
        ranges = [value for group in (self.layout, self.errors, self.noise) for _, value in group]
        return len(targets) > 1 or self.friction[0] < self.friction[1] or any(ranges)


def load_suite(
    name: str | Path, scene: Path | None = None, changes: dict[str, Any] | None = None
) -> Suite:
    """A shipped suite by name, or a YAML file, with nested `changes` to its keys.

    `scene` replaces the suite's own. Raises `InputError` for a bad file or change.
    """
    return load_extended(
        Suite, name, "suites", (changes or {}) | ({"scene": scene} if scene else {})
    )
