"""Refuses a scene that MuJoCo allows, but whose scores would be wrong."""

import logging

import mujoco
import numpy as np

from rackinsert_ros.errors import InputError
from rackinsert_ros.world.scene_parts import FIXTURE, ROBOT
from rackinsert_ros.world.simulation import Simulation

_MAX_SAG = 0.0005  # m


def check_scene(simulation: Simulation) -> None:
    """Check a scene at a trial's start.

    Raises:
        InputError: the robot starts against a fixture, or its force sensor would go unread.
    """
    model, data, parts = simulation.model, simulation.data, simulation.parts
    for contact in data.contact:
        pair = contact.geom
        if contact.dist > contact.includemargin or set(parts.roles[pair]) != {ROBOT, FIXTURE}:
            continue
        first, second = (model.body(model.geom_bodyid[geom]).name for geom in pair)
        raise InputError(
            f"the robot starts in contact with a fixture (bodies {first!r} and {second!r}), which "
            "would cost every trial the contact penalty; move them apart, or <exclude> the pair"
        )
    if parts.force is None and mujoco.mjtSensor.mjSENS_FORCE in model.sensor_type:
        raise InputError(
            "no force sensor is called 'wrist_force', so the wrench would be zero and no force "
            "scored; name the wrist's in the suite, as names.force_sensor"
        )
    sag = _sag(simulation)
    if sag > _MAX_SAG:
        logging.getLogger(__name__).warning(
            "warning: the arm's weight will pull the plug %.1f mm from its target, and a force "
            'controller may then press hard; add gravcomp="1" to the bodies of the arm and tool',
            1e3 * sag,
        )


def _sag(simulation: Simulation) -> float:
    """How far the tip moves before the servos bear the weight that nothing else does."""
    model, data, parts = simulation.model, simulation.data, simulation.parts
    weight = (data.qfrc_gravcomp - data.qfrc_bias)[parts.dofs]
    jacobian = np.empty((3, model.nv))
    mujoco.mj_jac(model, data, jacobian, None, data.site_xpos[parts.tip], parts.carriers[0])
    stiffness = model.actuator_gainprm[parts.actuators, 0]
    return float(np.linalg.norm(jacobian[:, parts.dofs] @ (weight / stiffness)))
