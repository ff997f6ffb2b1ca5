"""The arm of a MuJoCo model as a URDF, which is the same for every trial of a suite.

It has the six arm joints, so `joint_states` poses all of it. Whatever else moves or is drawn
from the seed, and any shape that a URDF cannot hold without a file, is left to the markers.
"""

import math
import re
from dataclasses import dataclass, field
from xml.etree import ElementTree

import mujoco
import numpy as np
from numpy.typing import ArrayLike

from rackinsert_ros.pose import Array, Pose
from rackinsert_ros.replay.messages import TF_STATIC, TOOL, WORLD, Message, Messages, Topic
from rackinsert_ros.replay.shapes import Shape, mujoco_pose, visible_shapes
from rackinsert_ros.world.parts import PLUG, ROBOT, Parts

BASE = "base_link"
_NO_LIMIT = 1e6  # a URDF wants numbers where MuJoCo has none


@dataclass(frozen=True, eq=False)
class Link:
    """A link with the joint that carries it: MuJoCo's joint `joint`, or a fixed one."""

    name: str
    parent: str
    origin: Pose
    joint: int | None = None
    visuals: list[tuple[Pose, Shape]] = field(default_factory=list)


class ArmDescription:
    """`other_shapes` are the model's visible shapes that the URDF does not show."""

    def __init__(self, model: mujoco.MjModel, parts: Parts) -> None:
        self._model, self._joints = model, parts.joints.tolist()
        self.links = [Link(BASE, WORLD, Pose())]
        self._places = {0: (self.links[0], Pose())}  # of each body, on a link
        self._follows = {0}  # the bodies that only arm joints move
        for body in range(1, model.nbody):
            self._add_body(body)
        link, offset = self._places[int(model.site_bodyid[parts.wrist])]
        site = mujoco_pose(model.site_pos[parts.wrist], model.site_quat[parts.wrist])
        self.links.append(Link(TOOL, link.name, offset @ site))

        root = model.body_rootid[model.jnt_bodyid[self._joints[0]]]
        self.other_shapes: list[Shape] = []
        for shape in visible_shapes(model):
            role = parts.roles[shape.geom]
            on_arm = role == ROBOT or (shape.body == root and role != PLUG)
            if on_arm and shape.body in self._follows and _geometry(shape):
                link, offset = self._places[shape.body]
                link.visuals.append((offset @ shape.pose, shape))
            else:
                self.other_shapes.append(shape)

    def _add_body(self, body: int) -> None:
        """A URDF joint turns about its link's origin, from zero; MuJoCo's need do neither."""
        model = self._model
        parent = int(model.body_parentid[body])
        link, offset = self._places[parent]
        offset = offset @ mujoco_pose(model.body_pos[body], model.body_quat[body])
        joints = np.flatnonzero(model.jnt_bodyid == body).tolist()
        ours = [joint for joint in joints if joint in self._joints]
        for joint in ours:
            anchor = Pose(model.jnt_pos[joint])
            is_body = joint == ours[-1] and not anchor.position.any() and model.body(body).name
            name = self._new_name(is_body or f"{model.joint(joint).name}_link")
            zero = self._motion(joint, -model.qpos0[model.jnt_qposadr[joint]])
            link, offset = Link(name, link.name, offset @ anchor @ zero, joint), anchor.inverse()
            self.links.append(link)
        self._places[body] = link, offset
        if parent in self._follows and ours == joints:
            self._follows.add(body)

    def _new_name(self, wanted: str) -> str:
        name = re.sub(r"\W", "_", wanted, flags=re.ASCII)
        while name in (WORLD, TOOL, *(link.name for link in self.links)):
            name += "_"
        return name

    def _slides(self, joint: int) -> bool:
        return int(self._model.jnt_type[joint]) == mujoco.mjtJoint.mjJNT_SLIDE

    def _motion(self, joint: int, position: float) -> Pose:
        step = self._model.jnt_axis[joint] * position
        return Pose(step) if self._slides(joint) else Pose.from_rotation_vector((0, 0, 0), step)

    def transforms(self, build: Messages, topic: Topic, qpos: Array, stamp_ns: int) -> Message:
        """The fixed links' message for `tf_static`, or the moving ones' for `tf`."""
        transforms = [
            build.transform(stamp_ns, self._pose_in_parent(link, qpos), link.name, link.parent)
            for link in self.links
            if (link.joint is None) == (topic is TF_STATIC)
        ]
        return build.new(topic.type, transforms=transforms)

    def _pose_in_parent(self, link: Link, qpos: Array) -> Pose:
        if link.joint is None:
            return link.origin
        return link.origin @ self._motion(link.joint, qpos[self._model.jnt_qposadr[link.joint]])

    def urdf(self) -> str:
        robot = ElementTree.Element("robot", name="rackinsert")
        colours = {shape.colour: None for link in self.links for _, shape in link.visuals}
        materials = {colour: f"colour{index}" for index, colour in enumerate(colours)}
        for colour, name in materials.items():
            _add(_add(robot, "material", name=name), "color", rgba=_numbers(colour, 4))
        _add(robot, "link", name=WORLD)
        for link in self.links:
            element = _add(robot, "link", name=link.name)
            for pose, shape in link.visuals:
                visual = _add(element, "visual")
                _add_origin(visual, pose)
                _add(visual, "geometry").extend(_geometry(shape))
                _add(visual, "material", name=materials[shape.colour])
            self._add_joint(robot, link)
        ElementTree.indent(robot)
        return ElementTree.tostring(robot, encoding="unicode") + "\n"

    def _add_joint(self, robot: ElementTree.Element, link: Link) -> None:
        model, joint = self._model, link.joint
        element = _add(robot, "joint", name=f"{link.parent}-{link.name}", type="fixed")
        _add(element, "parent", link=link.parent)
        _add(element, "child", link=link.name)
        _add_origin(element, link.origin)
        if joint is None:
            return
        limited = model.jnt_limited[joint]
        turning = "revolute" if limited else "continuous"
        element.set("name", model.joint(joint).name)
        element.set("type", "prismatic" if self._slides(joint) else turning)
        _add(element, "axis", xyz=_numbers(model.jnt_axis[joint]))
        low, high = model.jnt_range[joint] if limited else (-_NO_LIMIT, _NO_LIMIT)
        limits = {"lower": low, "upper": high, "effort": _NO_LIMIT, "velocity": _NO_LIMIT}
        _add(element, "limit", **{key: _numbers(value) for key, value in limits.items()})


def _geometry(shape: Shape) -> list[ElementTree.Element]:
    """Empty if a URDF has no such primitive."""
    x, y, z = shape.size
    if shape.kind == "box":
        return [ElementTree.Element("box", size=_numbers(shape.size))]
    if shape.kind == "cylinder":
        return [ElementTree.Element("cylinder", radius=_numbers(x / 2), length=_numbers(z))]
    if shape.kind == "ellipsoid" and x == y == z:
        return [ElementTree.Element("sphere", radius=_numbers(x / 2))]
    return []


def _add(parent: ElementTree.Element, tag: str, /, **attributes: str) -> ElementTree.Element:
    return ElementTree.SubElement(parent, tag, attributes)


def _add_origin(parent: ElementTree.Element, pose: Pose) -> None:
    """Roll is taken from what yaw leaves, which stays exact at a pitch of 90 degrees."""
    x, y, z = np.round(pose.rotation, 10) + 0.0
    yaw = math.atan2(y[0], x[0])
    level = math.cos(yaw) * y - math.sin(yaw) * x
    roll = math.atan2(0.0 - round(level[2], 10), level[1])
    pitch = math.atan2(-z[0], math.hypot(x[0], y[0]))
    _add(parent, "origin", xyz=_numbers(pose.position), rpy=_numbers((roll, pitch, yaw)))


def _numbers(values: ArrayLike, decimals: int = 9) -> str:
    return " ".join(repr(round(value, decimals) + 0.0) for value in np.ravel(values).tolist())
