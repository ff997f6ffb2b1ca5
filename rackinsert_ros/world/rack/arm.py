"""Makes an arm's model ready for the cell."""

import functools
from dataclasses import dataclass

import mujoco

from rackinsert_ros.errors import InputError
from rackinsert_ros.world.models import check_numbers, compile_mjcf, find, names_of
from rackinsert_ros.world.parts import lineage
from rackinsert_ros.world.rack.arm_file import Arm
from rackinsert_ros.world.rack.servos import fit_servos
from rackinsert_ros.world.rack.table_overlap import geoms_in_the_table

# Values of `contype`. The table's `conaffinity` has the first, and the panel's has both.
_HITS_ALL_FIXTURES = 1
_HITS_PANEL_ONLY = 2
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
    original: mujoco.MjModel  # as the file has it
    joint_ids: tuple[int, ...]  # of `joints`, in `original`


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
    for index, element in enumerate(named):
        element.name = element.name or f"joint{index + 1}"
    for element in (*spec.keys, *spec.lights, *spec.sensors, *spec.pairs):
        spec.delete(element)
    fit_servos(spec, model, joints)
    for body in spec.bodies[1:]:
        body.gravcomp = 1
    _collide_with_fixtures(spec, joints)
    for kind, names in _TOOL_NAMES.items():
        for name in names:
            taken = getattr(spec, kind)(name)
            if taken:
                taken.name = f"arm/{name}"
    joint_names = tuple(element.name for element in named)
    return ArmModel(spec, base.name, joint_names, home, model, tuple(joints))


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


def _collide_with_fixtures(spec: mujoco.MjSpec, joints: list[int]) -> None:
    geoms = spec.geoms
    for geom in geoms:
        if geom.contype or geom.conaffinity:
            geom.contype = _HITS_ALL_FIXTURES
        geom.conaffinity = 0
    for index in geoms_in_the_table(spec, joints):
        geoms[index].contype = _HITS_PANEL_ONLY
