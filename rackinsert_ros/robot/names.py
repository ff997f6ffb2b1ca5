"""Finds what a config names in a MuJoCo model."""

from collections.abc import Mapping
from typing import NamedTuple, TypeVar

import mujoco

from rackinsert_ros.errors import InputError, suggest
from rackinsert_ros.pose import Array
from rackinsert_ros.robot.config import RobotConfig

T = TypeVar("T")
QPOS, QVEL, SENSORDATA = range(3)
"""Indices into a robot's arrays. The caller's own signals follow."""


class Place(NamedTuple):
    """A slice of one of a robot's arrays."""

    array: int
    start: int
    size: int


class Source(NamedTuple):
    read: Place
    write: Place
    """Where a reading from hardware goes: for a joint's sensor, into the joint's state."""


def ids_by_name(model: mujoco.MjModel, kind: mujoco.mjtObj, count: int) -> dict[str, int]:
    """An element that has no name is called by its index, as in `#3`."""
    return {mujoco.mj_id2name(model, kind, index) or f"#{index}": index for index in range(count)}


def actuator_ids(model: mujoco.MjModel) -> dict[str, int]:
    return ids_by_name(model, mujoco.mjtObj.mjOBJ_ACTUATOR, model.nactuator)


def sensor_sources(model: mujoco.MjModel, signals: Mapping[str, Array]) -> dict[str, Source]:
    """All that can be sensed. A signal hides a sensor of the same name, and a sensor a joint."""
    starts = [*model.jnt_qposadr.tolist(), model.nq], [*model.jnt_dofadr.tolist(), model.nv]

    def state(array: int, joint: int) -> Place:
        start, end = starts[array][joint : joint + 2]
        return Place(array, start, end - start)

    sources = {}
    for name, joint in ids_by_name(model, mujoco.mjtObj.mjOBJ_JOINT, model.njnt).items():
        for array, suffix in ((QPOS, ""), (QVEL, "/velocity")):
            sources[name + suffix] = Source(state(array, joint), state(array, joint))
    types = mujoco.mjtSensor
    of_state = {
        int(types.mjSENS_JOINTPOS): QPOS,
        int(types.mjSENS_BALLQUAT): QPOS,
        int(types.mjSENS_JOINTVEL): QVEL,
        int(types.mjSENS_BALLANGVEL): QVEL,
    }
    for name, sensor in ids_by_name(model, mujoco.mjtObj.mjOBJ_SENSOR, model.nsensor).items():
        read = write = Place(SENSORDATA, model.sensor_adr[sensor], model.sensor_dim[sensor])
        kind = int(model.sensor_type[sensor])
        if kind in of_state:
            write = state(of_state[kind], model.sensor_objid[sensor])
        sources[f"sensor{name}" if name == f"#{sensor}" else name] = Source(read, write)
    for array, (name, signal) in enumerate(signals.items(), SENSORDATA + 1):
        sources[name] = Source(Place(array, 0, len(signal)), Place(array, 0, len(signal)))
    return sources


def look_up(name: str, known: Mapping[str, T], what: str, key: str) -> T:
    if name not in known:
        raise InputError(
            f"robot config: {key}.name: the model has no {what} {name!r}; {suggest(name, known)}"
        )
    return known[name]


def whole_model(model: mujoco.MjModel) -> RobotConfig:
    """The config of a robot that has none: every joint, sensor and actuator, without noise."""
    device = {
        "sensor": [{"name": name} for name in sensor_sources(model, {})],
        "actuator": [{"name": name} for name in actuator_ids(model)],
    }
    return RobotConfig.model_validate({"devices": {"robot": device}})
