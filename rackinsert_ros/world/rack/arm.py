"""Makes an arm's model ready for the cell."""

import functools
from dataclasses import dataclass

import mujoco
import numpy as np

from rackinsert_ros.errors import InputError
from rackinsert_ros.world.models import check_numbers, compile_mjcf, find, names_of
from rackinsert_ros.world.parts import lineage, position_servos
from rackinsert_ros.world.rack.arm_file import Arm

_SERVO_FREQUENCY = 60.0  # rad/s, of a servo that we add
_MIN_INERTIA = 0.3  # kg m^2, that such a servo is made for, so that it holds against a push
_TOOL_NAMES = {
    "body": ("tool0", "plug", "panel"),
    "site": ("tool0", "plug_tip"),
    "camera": ("wrist", "overview"),
}


@dataclass(frozen=True)
class ArmModel:
    spec: mujoco.MjSpec
    base: str  # the body that stands on the table
    joints: tuple[str, ...]  # from the base to the flange
    home: tuple[float, ...]


@functools.cache
def arm_model(arm: Arm) -> ArmModel:
    """With gravity compensation, position servos, and collisions with the fixtures only.

    Raises `InputError` if the file is no arm that can place a plug.
    """
    model = compile_mjcf(arm.path)
    check_numbers(model, arm.path)
    flange = find(model, "site", arm.flange, f" for the flange of {arm.path.name}")
    links = lineage(model, model.site_bodyid[flange])
    joints = [joint for joint in range(model.njnt) if model.jnt_bodyid[joint] in links]
    _check_joints(arm, model, joints)
    key = names_of(model, "key").get("home")
    qpos = model.qpos0 if key is None else model.key_qpos[key]
    home = arm.home or tuple(qpos[model.jnt_qposadr[joints]].tolist())

    spec = mujoco.MjSpec.from_file(str(arm.path))
    spec.compile()  # which numbers its elements as they are in `model`
    base = spec.bodies[links[-1]]
    base.name = base.name or "base_link"
    named = [spec.joints[joint] for joint in joints]
    for index, (joint, element) in enumerate(zip(joints, named, strict=True)):
        element.name = element.name or f"joint{index + 1}"
        if not position_servos(model, joint):
            _add_servo(spec, model, joint, element.name)
    for body in spec.bodies[1:]:
        body.gravcomp = 1
    for geom in spec.geoms:
        geom.contype, geom.conaffinity = int(bool(geom.contype or geom.conaffinity)), 0
    for element in (*spec.keys, *spec.lights, *spec.sensors):
        spec.delete(element)
    for kind, names in _TOOL_NAMES.items():
        for name in names:
            taken = getattr(spec, kind)(name)
            if taken:
                taken.name = f"arm/{name}"
    return ArmModel(spec, base.name, tuple(element.name for element in named), home)


def flange_site(spec: mujoco.MjSpec, arm: Arm) -> mujoco.MjsSite:
    """In a copy of `arm_model`'s spec."""
    return spec.site(arm.flange) or spec.site(f"arm/{arm.flange}")


def _check_joints(arm: Arm, model: mujoco.MjModel, joints: list[int]) -> None:
    allowed = (mujoco.mjtJoint.mjJNT_HINGE, mujoco.mjtJoint.mjJNT_SLIDE)
    if any(int(model.jnt_type[joint]) not in allowed for joint in joints):
        raise InputError(
            f"{arm.path} has a free or ball joint before {arm.flange!r}; "
            "an arm needs a fixed base, and hinges or slides"
        )
    if len(joints) < 6:
        raise InputError(
            f"{arm.path} has {len(joints)} joints before {arm.flange!r}; placing a plug takes 6"
        )
    if arm.home is not None and len(arm.home) != len(joints):
        raise InputError(f"the arm {arm.name} has {len(joints)} joints; give home as many values")


def _add_servo(spec: mujoco.MjSpec, model: mujoco.MjModel, joint: int, name: str) -> None:
    """For a joint that has a torque motor, whose limit the servo takes over, or nothing."""
    inertia = max(model.dof_M0[model.jnt_dofadr[joint]], _MIN_INERTIA)
    servo = spec.add_actuator(name=f"{name}_servo", target=name, trntype=mujoco.mjtTrn.mjTRN_JOINT)
    gain = inertia * _SERVO_FREQUENCY**2
    servo.set_to_position(kp=gain, kv=2 * gain / _SERVO_FREQUENCY)
    on_joint = (model.actuator_trntype == mujoco.mjtTrn.mjTRN_JOINT) & (
        model.actuator_trnid[:, 0] == joint
    )
    for motor in np.flatnonzero(on_joint)[:1]:
        control, output = model.actuator_ctrladr[motor], model.actuator_outadr[motor]
        scale = model.actuator_gainprm[motor, 0] * model.actuator_gear[output, 0]
        servo.forcerange = np.sort(model.actuator_ctrlrange[control] * scale)
