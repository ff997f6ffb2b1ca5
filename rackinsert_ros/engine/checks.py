"""Finds what is wrong with a setup before its first trial. Nothing here connects to hardware."""

import numpy as np

from rackinsert_ros.engine.arm import ConfiguredArm
from rackinsert_ros.engine.arm_config import WRENCH, arm_config
from rackinsert_ros.engine.real_arm import scene_at_real_socket
from rackinsert_ros.engine.sensors.real_cameras import check_real_cameras
from rackinsert_ros.engine.setup import TrialSetup
from rackinsert_ros.errors import InputError
from rackinsert_ros.robot import SafetyError
from rackinsert_ros.robot.hardware.wiring import wired_devices
from rackinsert_ros.robot.names import sensor_sources
from rackinsert_ros.world.camera import check_opengl
from rackinsert_ros.world.cells import build_scene
from rackinsert_ros.world.scene_checks import check_scene
from rackinsert_ros.world.simulation import Simulation


def check_setup(setup: TrialSetup, seed: int, may_render: bool = True) -> None:
    """A process that is going to fork must not render; it then learns of OpenGL only later."""
    if may_render and setup.suite.cameras and not setup.hardware:
        check_opengl()
    scene = build_scene(setup.suite, seed)
    simulation = Simulation(scene)
    check_scene(simulation)
    if not setup.robot:
        return
    arm = arm_config(setup.robot, simulation, setup.hardware)
    home = scene.start - scene.start_offset
    spread = setup.suite.layout.start_joints
    for key, entry in setup.robot.actuators.items():
        if entry.pos_range and entry.name in arm.actuators:
            start, (low, high) = home[arm.actuators.index(entry.name)], entry.pos_range
            if not low <= start - spread <= start + spread <= high:
                raise InputError(
                    f"robot config: {key}.pos_range: leaves out where trials start, "
                    f"{start:.4g} +- {spread:g}; widen it, or set home in the suite"
                )
    if setup.hardware and setup.suite.cameras:
        check_real_cameras(setup.suite.cameras, setup.robot)
    simulated = setup.model_copy(update={"hardware": False})
    try:
        ConfiguredArm(simulation, simulated, np.random.default_rng(0)).sense()
    except SafetyError as error:
        raise InputError(f"robot config: at rest, {error}; allow for the tool's weight") from error
    if setup.hardware:
        scene_at_real_socket(setup, seed)
        wired_devices(arm.config, sensor_sources(simulation.model, {WRENCH: np.zeros(6)}))
