"""What a robot config holds. It needs no model: names are checked when a `Robot` is built."""

import difflib
import math
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import pydantic
from pydantic import AfterValidator, BeforeValidator, Field, NonNegativeFloat, PositiveFloat

from rackinsert_ros.config import Config, user_path
from rackinsert_ros.pose import Pose

HdrId = int | str
Distribution = Literal["uniform", "gaussian"]


def _pair(value: object) -> object:
    if not isinstance(value, list | tuple) or len(value) != 2:
        raise ValueError(f"write it as [low, high], not {value!r:.60}")
    return value


def _ordered(pair: tuple[float, float]) -> tuple[float, float]:
    if pair[0] > pair[1]:
        raise ValueError(f"write the lower limit first, as [{pair[1]:g}, {pair[0]:g}]")
    return pair


def _includes_zero(pair: tuple[float, float]) -> tuple[float, float]:
    if not pair[0] <= 0 <= pair[1]:
        raise ValueError("must include 0, or the actuator could never stand still")
    return pair


def _not_zero(scale: float) -> float:
    if not scale:
        raise ValueError("must not be 0; use 1 for no scaling")
    return scale


def _listed(value: object) -> object:
    return value if isinstance(value, list | tuple) else (value,)


def _listed_pairs(value: object) -> object:
    nested = isinstance(value, list | tuple) and all(isinstance(v, list | tuple) for v in value)
    return value if nested else (value,)


def _hdr_id(value: object) -> HdrId | None:
    if isinstance(value, str) and value.removeprefix("-").isdecimal():
        value = int(value)
    if value is None or value == -1:
        return None
    if isinstance(value, bool) or not isinstance(value, int | str):
        raise ValueError(f"expected a whole number or a name, not {value!r:.60}")
    return value


def _hdr_ids(value: object) -> tuple[HdrId, ...]:
    ids = [_hdr_id(each) for each in (value if isinstance(value, list | tuple) else (value,))]
    if None in ids and len(ids) > 1:
        raise ValueError("-1 cannot be part of a list; give every value a channel")
    return tuple(each for each in ids if each is not None)


Range = Annotated[tuple[float, float], BeforeValidator(_pair), AfterValidator(_ordered)]
Scale = Annotated[float, AfterValidator(_not_zero)]
Name = Annotated[str, Field(min_length=1)]
# One value for all of a sensor's values, or one each.
_EACH = (BeforeValidator(_listed), Field(min_length=1))


class SensorConfig(Config):
    """A sensor of the model, a joint's position (`JOINT`) or its velocity (`JOINT/velocity`)."""

    name: Name = Field(
        description="a sensor of the model, a joint for its position, or `JOINT/velocity`; in a "
        "trial also `wrench`, the wrist's force and then its torque"
    )
    range: Annotated[tuple[Range, ...], BeforeValidator(_listed_pairs)] = Field(
        (),
        description="`[low, high]` in the model's units, to which a reading is clamped before "
        "noise is added; one pair for all of the sensor's values, or one each",
    )
    noise: Annotated[tuple[NonNegativeFloat, ...], *_EACH] = Field(
        (0.0,),
        description="in simulation, the amplitude of uniform noise or the standard deviation of "
        "Gaussian noise; one for all values, or one each",
    )
    distribution: Distribution = Field(
        "uniform", description="of the noise: `uniform` or `gaussian`"
    )
    delay: Annotated[float, Field(ge=0, le=10)] = Field(
        0.0, description="s by which a simulated reading is late; a multiple of the control period"
    )
    force_limit: PositiveFloat | None = Field(
        None,
        description="N; the robot stops when the norm of the first three values is over this, "
        "before `range` and noise. For `wrench`, the tool's weight counts unless "
        "`weight_removed`, in simulation too",
    )
    hdr_id: Annotated[tuple[HdrId, ...], BeforeValidator(_hdr_ids)] = Field(
        (),
        description="the device's channel, or a list of channels; with none, or -1, the sensor "
        "exists only in the model",
    )
    scale: Annotated[tuple[Scale, ...], *_EACH] = Field(
        (1.0,),
        description="on hardware a reading is `raw * scale + offset`; one for all values, or one "
        "each",
    )
    offset: Annotated[tuple[float, ...], *_EACH] = Field(
        (0.0,), description="in the model's units; see `scale`"
    )


class ActuatorConfig(Config):
    name: Name = Field(description="an actuator of the model that takes one control")
    pos_range: Range | None = Field(
        None,
        description="`[low, high]` in the model's units, to which each target is clamped; also "
        "written `range` (default: the model's `ctrlrange`)",
    )
    vel_range: Annotated[Range, AfterValidator(_includes_zero)] | None = Field(
        None,
        description="`[low, high]` per second, which limits the move from one target to the next; "
        "it must include 0 (default: none, or in a simulated trial the arm's own)",
    )
    noise: NonNegativeFloat = Field(
        0.0,
        description="in simulation, added to each target within both ranges; it does not "
        "accumulate",
    )
    distribution: Distribution = Field(
        "uniform", description="of the noise: `uniform` or `gaussian`"
    )
    hdr_id: Annotated[HdrId | None, BeforeValidator(_hdr_id)] = Field(
        None,
        description="the device's channel; with none, or -1, the actuator exists only in the model",
    )
    scale: Scale = Field(
        1.0,
        description="the device is sent `target * scale + offset`, so give the inverse of the "
        "joint's sensor: `1 / scale` and `-offset / scale`",
    )
    offset: float = Field(0.0, description="in the device's units; see `scale`")
    mode: str = Field(
        "Position",
        description="RoboHive's operating mode of a Dynamixel; any other is refused on connecting",
    )
    following_error: PositiveFloat | None = Field(
        None,
        description="hardware stops when the actuator is this far from its recent targets "
        "(default: 0.02 rad, or 0.005 m for a slide; 10 N m over the joint's stiffness for "
        "`franka`; 0.1 rad for `dynamixel`; none for `robotiq` or a tendon). Give any other "
        "finger, or a joint that is meant to yield, its whole travel",
    )

    @pydantic.model_validator(mode="before")
    @classmethod
    def _accept_range(cls, data: Any) -> Any:
        return _renamed(data, "range", "pos_range")


class CameraConfig(Config):
    """One image: RGB in 0-255, or depth in metres."""

    name: Name = Field(
        description="a camera of the model; if there is none of this name, the device's name is "
        "tried. A trial's `Observation` has the suite's cameras, not these"
    )
    hdr_id: Literal["rgb", "d"] = Field(
        "rgb", description="`rgb` for colour from 0 to 255, or `d` for depth in m"
    )
    width: Annotated[int, Field(gt=0, le=8192)] = Field(640, description="of the image, in pixels")
    height: Annotated[int, Field(gt=0, le=8192)] = Field(480, description="of the image, in pixels")
    range: Range | None = Field(
        None, description="`[low, high]`, to which each pixel is clamped before noise is added"
    )
    noise: NonNegativeFloat = Field(
        0.0, description="as for a sensor, for each pixel of a rendered image"
    )
    distribution: Distribution = Field(
        "uniform", description="of the noise: `uniform` or `gaussian`"
    )
    scale: Scale = Field(1.0, description="on hardware a pixel is `raw * scale + offset`")
    offset: float = Field(0.0, description="in the image's units; see `scale`")


class DeviceConfig(Config):
    interface: dict[str, pydantic.JsonValue] = Field(
        default_factory=dict,
        description="on hardware, the device's `type` and that type's own keys, of which one that "
        "ends in `_file` is a path beside the config; without it, or with the type `tbd`, the "
        "device exists only in the model",
    )
    timeout: Annotated[float, Field(gt=0, le=600)] = Field(
        0.25, description="s; an older reading, or a longer call to the device, stops the robot"
    )
    wrench_timeout: Annotated[float, Field(gt=0, le=600)] = Field(
        0.04,
        description="s; under a command with `stiffness`, a wrench that has not been renewed for "
        "this long stops the robot",
    )
    following_lag: Annotated[float, Field(gt=0, le=10)] = Field(
        0.15,
        description="s by which an actuator may trail its targets before that counts as following "
        "error; raise it for a slow servo",
    )
    sensor: tuple[SensorConfig, ...] = Field((), description="a list of the device's sensors")
    actuator: tuple[ActuatorConfig, ...] = Field(
        (), description="a list of its actuators; a trial commands only the arm's"
    )
    cam: tuple[CameraConfig, ...] = Field(
        (), description="a list of its images; also written `cams`"
    )

    @property
    def type(self) -> str | None:
        """None for a device that exists only in the model."""
        kind = self.interface.get("type")
        return None if kind in (None, "", "tbd") else str(kind)

    @pydantic.model_validator(mode="before")
    @classmethod
    def _tidy(cls, data: Any) -> Any:
        if isinstance(data, dict):  # a key with nothing under it is as good as absent
            data = {key: value for key, value in data.items() if value is not None}
        return _renamed(data, "cams", "cam")

    @pydantic.field_validator("interface")
    @classmethod
    def _typed(cls, keys: dict[str, Any]) -> dict[str, Any]:
        if keys.keys() - {"type"} and not keys.get("type"):
            raise ValueError("has no type; give one, or 'tbd' for a device that is only simulated")
        return keys

    @pydantic.field_validator("interface")
    @classmethod
    def _find_files(cls, keys: dict[str, Any], info: pydantic.ValidationInfo) -> dict[str, Any]:
        folder = (info.context or {}).get("folder", Path())
        return keys | {
            key: str(user_path(value, folder))
            for key, value in keys.items()
            if key.endswith("_file") and isinstance(value, str)
        }


class PoseConfig(Config):
    position: tuple[float, float, float] = Field(description="x, y, z in m")
    quaternion: tuple[float, float, float, float] = Field(description="x, y, z, w, of unit length")

    @pydantic.field_validator("quaternion")
    @classmethod
    def _unit(cls, quaternion: tuple[float, ...]) -> tuple[float, ...]:
        norm = math.hypot(*quaternion)
        if abs(norm - 1) > 0.01:
            raise ValueError(f"has length {norm:.3g}; give a unit quaternion as x, y, z, w")
        return quaternion

    def to_pose(self) -> Pose:
        norm = math.hypot(*self.quaternion)
        return Pose(self.position, [value / norm for value in self.quaternion])


class RobotConfig(Config):
    """Devices, with the limits, noise and calibration of their sensors, actuators and cameras."""

    noise_scale: NonNegativeFloat = Field(
        1.0, description="multiplies all of the config's noise; it is 0 for a RoboHive file"
    )
    history: Annotated[int, Field(ge=1, le=100_000)] = Field(
        5, description="how many readings `Robot.history` keeps"
    )
    reset_speed: Annotated[float, Field(gt=0, le=1)] = Field(
        0.1, description="the fraction of `vel_range` at which a reset moves hardware"
    )
    reset_force_limit: PositiveFloat = Field(
        20.0,
        description="N; the move to a trial's start stops when the force on the tool has grown by "
        "this",
    )
    weight_removed: bool = Field(
        False,
        description="whether the real wrist sensor leaves out the tool's weight, which a trial "
        "then adds back",
    )
    socket_pose: PoseConfig | None = Field(
        None,
        description="the centre of the real port's opening in `world`, with z into the port and x "
        "along its long side; with a `scene` of your own, put the socket there and leave this out",
    )
    connector: Name | None = Field(
        None,
        description="which of the suite's connectors the real gripper holds, if the suite has "
        "several",
    )
    port: Name | None = Field(
        None,
        description="which of the suite's ports is at `socket_pose`, if the suite has several; "
        "with a `panel.layout` it also gives the connector",
    )
    devices: dict[str, DeviceConfig] = Field(
        description="the devices, each under a name of your choice; they may also stand at the "
        "top level"
    )
    ignored_keys: tuple[str, ...] = Field(
        (),
        description="internal: the unknown keys of a RoboHive file, which `robot show` lists",
    )

    @property
    def sensors(self) -> dict[str, SensorConfig]:
        """All sensors in the config's order, each under its key, such as `arm.sensor.0`."""
        return self._entries("sensor")

    @property
    def actuators(self) -> dict[str, ActuatorConfig]:
        return self._entries("actuator")

    @property
    def noisy(self) -> bool:
        """Whether any sensor or actuator has noise in simulation."""
        sizes = [size for entry in self.sensors.values() for size in entry.noise]
        sizes += [entry.noise for entry in self.actuators.values()]
        return bool(self.noise_scale and any(sizes))

    def _entries(self, kind: str) -> dict[str, Any]:
        return {
            f"{name}.{kind}.{index}": entry
            for name, device in self.devices.items()
            for index, entry in enumerate(getattr(device, kind))
        }

    @pydantic.model_validator(mode="before")
    @classmethod
    def _gather_devices(cls, data: Any) -> Any:
        """Devices may also stand at the top level, as in RoboHive."""
        if not isinstance(data, dict) or "devices" in data:
            return data
        parts = [*DeviceConfig.model_fields, "cams"]
        devices = {
            key: value
            for key, value in data.items()
            if isinstance(value, dict)
            and any(difflib.get_close_matches(str(part), parts, cutoff=0.8) for part in value)
        }
        return {k: v for k, v in data.items() if k not in devices} | {"devices": devices}

    @pydantic.model_validator(mode="after")
    def _check_names(self) -> Self:
        if not self.devices:
            raise ValueError("describes no device; add one, with a sensor, actuator or cam list")
        for entries in (self.sensors, self.actuators):
            first: dict[str, str] = {}
            for key, entry in entries.items():
                if first.setdefault(entry.name, key) != key:
                    raise ValueError(f"{key}: {entry.name!r} is listed twice; remove one")
        return self


def _renamed(data: Any, old: str, new: str) -> Any:
    if not isinstance(data, dict) or old not in data:
        return data
    if new in data:
        raise ValueError(f"{old!r} is another name for {new!r}; keep only one")
    return {new if key == old else key: value for key, value in data.items()}
