"""Drives and reads a model's robots through one `Robot`, which adds a config's limits and noise."""

from collections.abc import Mapping
from typing import Any

import mujoco
import numpy as np
from pclick import ValueType

from rackinsert_ros.click.discovery import Found
from rackinsert_ros.click.protocol import Control, Readings
from rackinsert_ros.click.scene import body_pose, drive_torques
from rackinsert_ros.errors import InputError, one_line
from rackinsert_ros.robot import Robot, RobotConfig
from rackinsert_ros.robot.config import ActuatorConfig, DeviceConfig, SensorConfig
from rackinsert_ros.robot.names import QPOS, QVEL, SENSORDATA, actuator_ids, sensor_sources
from rackinsert_ros.world.models import names_of

_DEVICE = "(click)"
_SIGNALS = ("(qpos)", "(qvel)", "(sensordata)")  # in the order of QPOS, QVEL and SENSORDATA


class ModelRobots:
    """A model at its start: the keyframe `home`, if it has one, with position servos holding it."""

    def __init__(
        self,
        model: mujoco.MjModel,
        objects: Mapping[str, Found],
        config: RobotConfig | None,
        time_step: float,
        seed: int,
    ) -> None:
        self._model, self._objects = model, objects
        self.data = data = _start(model, objects)
        self._ctrl = data.ctrl.copy()  # as asked for, before limits and noise
        self._drives = {
            name: [
                (int(model.actuator_ctrladr[actuator]), float(drive.scale), float(drive.offset))
                for actuator, drive in found.controls.values()
            ]
            for name, found in objects.items()
        }
        signals = dict(zip(_SIGNALS, (data.qpos, data.qvel, data.sensordata), strict=True))
        self._robot = robot = Robot(
            model, _completed(model, config), data=data, dt=time_step, seed=seed, signals=signals
        )
        robot.restart()
        ids = actuator_ids(model)
        self._commanded = model.actuator_ctrladr[[ids[name] for name in robot.actuator_names]]
        # `Robot` takes only actuators of one control, which a <pid> need not be.
        self._direct = np.setdiff1d(np.arange(model.nu), self._commanded)
        self._places = self._find_readings(config)
        self._reading = robot.get_sensors()

    def _find_readings(self, config: RobotConfig | None) -> list[tuple[list[Any], ...]]:
        """For each object, where its angles, velocities and sensors are in the robot's reading.

        A value comes from the config's sensor of it, if there is one, or else from the state.
        """
        model, slices = self._model, self._robot.sensor_slices
        where = {name: np.arange(each.start, each.stop) for name, each in slices.items()}
        state, sources = [where[name] for name in _SIGNALS], sensor_sources(model, {})
        for sensor in config.sensors.values() if config else ():
            array, start, size = sources[sensor.name].write
            state[array][start : start + size] = where[sensor.name]
        places = []
        for found in self._objects.values():
            joints = list(found.joints.values())
            starts = model.sensor_adr[[each for ids in found.sensors.values() for each in ids]]
            dofs = model.jnt_dofadr[joints]
            sensors = state[SENSORDATA][starts[:, np.newaxis] + np.arange(3)]
            indices = state[QPOS][model.jnt_qposadr[joints]], state[QVEL][dofs], dofs, sensors
            places.append(tuple(each.tolist() for each in indices))
        return places

    def step(self, controls: Mapping[str, Control]) -> None:
        ctrl = self._ctrl
        for name, control in controls.items():
            for (index, scale, offset), value in zip(
                self._drives[name], control.values, strict=True
            ):
                ctrl[index] = scale * value + offset
            for event, active in control.events.items():
                for switch in self._objects[name].events[event]:
                    ctrl[switch.ctrl] = switch.active if active else switch.inactive
        if self._direct.size:
            self.data.ctrl[self._direct] = ctrl[self._direct]
        self._reading = self._robot.step(ctrl[self._commanded])

    def read(self) -> list[Readings]:
        values = self._reading.values.tolist()
        torques = drive_torques(self._model, self.data).tolist()
        return [
            Readings(
                *body_pose(self.data, found.body),
                [values[i] for i in angles],
                [values[i] for i in velocities],
                [torques[i] for i in dofs],
                [[values[i] for i in vector] for vector in sensors],
            )
            for found, (angles, velocities, dofs, sensors) in zip(
                self._objects.values(), self._places, strict=True
            )
        ]


def _start(model: mujoco.MjModel, objects: Mapping[str, Found]) -> mujoco.MjData:
    data = mujoco.MjData(model)
    if (key := names_of(model, "key").get("home")) is not None:
        mujoco.mj_resetDataKeyframe(model, data, key)
    try:
        mujoco.mj_forward(model, data)
    except mujoco.FatalError as error:
        raise InputError(f"MuJoCo cannot step the model: {one_line(error)}") from error
    for found in objects.values():
        for actuator, drive in found.controls.values():
            if drive.kind == ValueType.Angle:
                position = data.actuator_length[model.actuator_outadr[actuator]] / drive.gear
                data.ctrl[model.actuator_ctrladr[actuator]] = drive.scale * position + drive.offset
    return data


def _completed(model: mujoco.MjModel, config: RobotConfig | None) -> RobotConfig:
    """A user's config, with a further device for the raw state and the actuators it leaves out."""
    listed = {each.name for each in config.actuators.values()} if config else set()
    device = DeviceConfig(
        sensor=tuple(SensorConfig(name=name) for name in _SIGNALS),
        actuator=tuple(
            ActuatorConfig(name=name)
            for name, actuator in actuator_ids(model).items()
            if name not in listed and model.actuator_ctrlnum[actuator] == 1
        ),
    )
    if config is None:
        return RobotConfig(devices={_DEVICE: device})
    return config.model_copy(update={"devices": config.devices | {_DEVICE: device}})
