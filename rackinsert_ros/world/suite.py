"""A suite says what a trial draws, and from which ranges."""

from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    Field,
    PlainSerializer,
    PlainValidator,
    TypeAdapter,
    ValidationInfo,
    field_validator,
    model_validator,
)

from rackinsert_ros.config import Config, ConfigPath, load_extended
from rackinsert_ros.errors import InputError, suggest
from rackinsert_ros.world.board.layout import PORTS
from rackinsert_ros.world.camera_settings import CameraSettings
from rackinsert_ros.world.rack.arm_file import Arm
from rackinsert_ros.world.rack.connector import Connector
from rackinsert_ros.world.rack.panel import PORT_NAMES
from rackinsert_ros.world.rack.part_files import load_part
from rackinsert_ros.world.rack.settings import (
    IN_ORDER,
    ONE_OR_TWO,
    AppearanceSwitches,
    CableRanges,
    GripRange,
    LatencyRange,
    PanelRanges,
)

JOINT_NAMES = (
    "shoulder_pan_joint",
    "shoulder_lift_joint",
    "elbow_joint",
    "wrist_1_joint",
    "wrist_2_joint",
    "wrist_3_joint",
)
HOME = (-0.1597, -1.3542, -1.6648, -1.6933, 1.5710, 1.4110)
RACK_KEYS = ("arm", "panel", "cable", "grip", "latency", "clearance_scale", "appearance")
MAX_TICKS = 1_000_000
MAX_STEPS_PER_TICK = 1000

JointNames = Annotated[tuple[str, ...], Field(min_length=1, max_length=64)]
PerAxis = float | tuple[float, ...]
_AS_IT_IS = PlainSerializer(lambda value: value)  # pydantic's own warns of a tuple in JSON
Friction = Annotated[float, Field(gt=0, le=10)]


def _one_or_three(limit: float) -> PlainValidator:
    """For a half-width that is the same on every axis, or given for x, y and z."""
    one = TypeAdapter(Annotated[float, Field(ge=0, le=limit, allow_inf_nan=False)])

    def parse(given: Any) -> float | tuple[float, ...]:
        if not isinstance(given, list | tuple):
            return one.validate_python(given)
        if len(given) != 3:
            raise ValueError("give one number, or three: for x, y and z")
        return tuple(map(one.validate_python, given))

    return PlainValidator(parse)


def whole_multiple(value: float, unit: float) -> int | None:
    """`value / unit` if that is a whole number."""
    count = round(value / unit)
    return count if abs(count * unit - value) < 1e-9 * unit else None


def check_whole_ticks(key: str, seconds: float, control_period: float) -> None:
    """Raise `InputError`, which names `key`, if a time would have to be rounded to whole ticks."""
    if whole_multiple(seconds, control_period) is None:
        raise InputError(
            f"{key}: must be a multiple of the control period, {control_period:g} s, "
            f"not {seconds:g} s"
        )


class Layout(Config):
    """Half-widths of uniform draws. The controller is told the result."""

    board_position: float = Field(default=0.0, ge=0, le=0.1)
    board_yaw_deg: float = Field(default=0.0, ge=0, le=180)
    card_slide: float = Field(default=0.0, ge=0, le=0.06)
    adapter_slide: float = Field(default=0.0, ge=0, le=0.09)
    start_joints: float = Field(default=0.0, ge=0, le=0.5)


class Errors(Config):
    """Half-widths of uniform draws, per axis. The controller is not told the result."""

    socket_position: Annotated[PerAxis, _one_or_three(0.1), _AS_IT_IS] = 0.0
    socket_orientation_deg: Annotated[PerAxis, _one_or_three(45), _AS_IT_IS] = 0.0
    grasp_position: Annotated[PerAxis, _one_or_three(0.01), _AS_IT_IS] = 0.0
    grasp_orientation_deg: Annotated[PerAxis, _one_or_three(20), _AS_IT_IS] = 0.0


class Noise(Config):
    """The first three are drawn anew each tick."""

    force: float = Field(default=0.0, ge=0)  # Gaussian, one sigma
    torque: float = Field(default=0.0, ge=0)  # Gaussian, one sigma
    joint: float = Field(default=0.0, ge=0)  # uniform, half-width
    # On the rack only: half-widths of uniform draws, per axis, once a trial. Drift is per second.
    force_bias: float = Field(default=0.0, ge=0)
    torque_bias: float = Field(default=0.0, ge=0)
    force_drift: float = Field(default=0.0, ge=0)
    torque_drift: float = Field(default=0.0, ge=0)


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
    cell: Literal["board", "rack"] = "board"
    time_limit: float = Field(default=30.0, gt=0)
    control_period: float = Field(default=0.02, ge=1e-5, le=1)
    timestep: float | None = Field(default=None, ge=1e-6)  # by default, the scene's
    # On the rack, a connector's file is read here, so that stored settings need no other file.
    connectors: tuple[str | Connector, ...] = Field(default=("sfp",), min_length=1)
    ports: tuple[str, ...] = ("sfp0",)
    friction: Annotated[tuple[Friction, Friction], ONE_OR_TWO, IN_ORDER] = (0.4, 0.4)
    home: tuple[float, ...] | None = None  # by default, the scene's keyframe `home`
    layout: Layout = Layout()
    errors: Errors = Errors()
    noise: Noise = Noise()
    scene: ConfigPath | None = None
    names: Names = Names()
    scoring: str = "default"  # the profile that a run uses, unless it names another
    cameras: CameraSettings | None = None
    # On the rack only.
    arm: Arm | None = None
    panel: PanelRanges = PanelRanges()
    cable: CableRanges | None = CableRanges()
    grip: GripRange = (65.0, 65.0)
    latency: LatencyRange = (0.0, 0.0)
    clearance_scale: float = Field(default=1.0, ge=0.05, le=10)
    appearance: AppearanceSwitches = AppearanceSwitches()

    @model_validator(mode="before")
    @classmethod
    def _rack_defaults(cls, given: Any) -> Any:
        if not isinstance(given, dict) or given.get("cell") != "rack":
            return given
        return {"arm": "ur5e", "connectors": ["sfp"], "ports": [], "scoring": "rack"} | given

    @field_validator("connectors", mode="before")
    @classmethod
    def _read_connectors(cls, given: Any, info: ValidationInfo) -> Any:
        is_rack = info.data.get("cell") == "rack"
        if is_rack and isinstance(given, str | Path):
            given = [given]
        if not isinstance(given, list | tuple):
            return given
        if is_rack:
            return [load_part(Connector, "connectors", each, info) for each in given]
        for name in given:
            if name not in ("sfp", "sc"):
                raise ValueError(
                    f"the board takes 'sfp' or 'sc', not {name!r:.60}; others need cell: rack"
                )
        return given

    @field_validator("ports")
    @classmethod
    def _known_ports(cls, names: tuple[str, ...], info: ValidationInfo) -> tuple[str, ...]:
        cell = info.data.get("cell", "board")
        known = PORT_NAMES if cell == "rack" else tuple(PORTS)
        for name in names:
            if name not in known:
                raise ValueError(f"the {cell} has no port {name!r}; {suggest(name, known)}")
        return names

    @field_validator("arm", mode="before")
    @classmethod
    def _read_arm(cls, given: Any, info: ValidationInfo) -> Any:
        return load_part(Arm, "arms", given, info)

    @field_validator("cable", "cameras", mode="before")
    @classmethod
    def _none(cls, given: Any) -> Any:
        return None if given == "none" else given

    @model_validator(mode="after")
    def _keys_of_its_cell(self) -> Self:
        board = Suite.model_construct()
        keys: tuple[str, ...]
        if self.cell == "rack":
            other, keys = "board", ("home", "layout", "scene", "names")
        else:
            other, keys = "rack", RACK_KEYS
        wrong = [key for key in keys if getattr(self, key) != getattr(board, key)]
        if self.cell == "board":
            wrong += [f"noise.{key}" for key, value in self.noise if value and "_" in key]
        if wrong:
            raise ValueError(
                f"{wrong[0]} applies to cell: {other}, and this suite's is {self.cell}"
            )
        if self.cell == "rack" and self.arm is None:
            raise ValueError("arm: has no value; give one, or remove the key")
        return self

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.time_limit / self.control_period > MAX_TICKS:
            raise ValueError(f"time_limit: a trial may have at most {MAX_TICKS} ticks")
        if self.cameras:
            check_whole_ticks("cameras.period", self.cameras.period, self.control_period)
        for latency in self.latency:
            check_whole_ticks("latency", latency, self.control_period)
        count = len(self.names.joints)
        for name, values in (("home", self.home), ("names.actuators", self.names.actuators)):
            if values is not None and len(values) != count:
                raise ValueError(
                    f"{name}: give {count} items, one for each joint, not {len(values)}"
                )
        for connector in self.connector_names:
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
        return self.arm.user_model if self.arm else self.scene

    def with_user_model(self, path: Path) -> Self:
        """The same suite, with `user_model` read from `path`."""
        if self.arm:
            return self.model_copy(update={"arm": self.arm.model_copy(update={"model": path})})
        return self.model_copy(update={"scene": path})

    @property
    def connector_names(self) -> list[str]:
        return [each if isinstance(each, str) else each.name for each in self.connectors]

    def ports_of(self, connector: str) -> list[str]:
        if self.cell == "rack":
            return list(self.ports or PORT_NAMES)
        return [port for port in self.ports or PORTS if PORTS[port] == connector]

    @property
    def varies(self) -> bool:
        """Whether two seeds can give different trials."""
        targets = {(name, port) for name in self.connector_names for port in self.ports_of(name)}
        widths = [value for group in (self.layout, self.errors, self.noise) for _, value in group]
        widths += [self.cameras and self.cameras.varies, *dict(self.appearance).values()]
        ranges = [self.friction]
        if self.cell == "rack":
            panel = self.panel
            widths += [panel.position, panel.yaw_deg, panel.roll_deg, panel.start_position]
            widths += [0 < panel.occupied < 1, self.cable is not None]
            ranges += [panel.tilt_deg, self.grip, self.latency]
        return len(targets) > 1 or any(low < high for low, high in ranges) or any(widths)


def load_suite(
    name: str | Path, scene: Path | None = None, changes: dict[str, Any] | None = None
) -> Suite:
    """A shipped suite by name, or a YAML file, with nested `changes` to its keys.

    `scene` replaces the suite's own. Raises `InputError` for a bad file or change.
    """
    return load_extended(
        Suite, name, "suites", (changes or {}) | ({"scene": scene} if scene else {})
    )
