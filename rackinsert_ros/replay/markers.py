"""What RViz shows of a trial: the arm's URDF, and markers for everything else."""

import math
from collections import Counter
from dataclasses import replace
from typing import Self

import mujoco
import numpy as np

from rackinsert_ros.frames import Frame, Port, TrialInfo
from rackinsert_ros.pose import Array, Pose
from rackinsert_ros.replay.job_markers import JobMarkers
from rackinsert_ros.replay.marker_array import Marker, MarkerTemplate, marker
from rackinsert_ros.replay.shapes import VISIBLE_GROUPS, Shape, tendon_colour
from rackinsert_ros.replay.signs import GREEN, PINK, RED, WHITE, YELLOW, ring, text
from rackinsert_ros.replay.urdf import ArmDescription
from rackinsert_ros.runs.terminal_text import outcome_text
from rackinsert_ros.scoring.evaluator import TrialResult
from rackinsert_ros.scoring.summary import went_well
from rackinsert_ros.world.scene import SceneModel
from rackinsert_ros.world.scene_parts import PLUG, ROBOT

PATH_POINTS = 100  # at most
_PATH_STEP = 0.001  # m between the path's points, until it has too many
_METRES_PER_NEWTON, _SHORTEST_ARROW, _LONGEST_ARROW = 0.005, 0.005, 0.3
_STATUS_HALF_HEIGHT = 0.035  # m, with its three lines
_KINDS = {
    "box": Marker.CUBE,
    "cylinder": Marker.CYLINDER,
    "ellipsoid": Marker.SPHERE,
    "triangles": Marker.TRIANGLE_LIST,
}


class SceneView:
    """One trial. It only reads the model, and has its own `MjData`.

    `arm.urdf()` is for `robot_description`, and `markers()` for `scene/markers`. Each of those
    messages is the whole scene, because RViz drops its markers when time jumps back. For a
    viewer that stays open, name the trial `before`: each message then removes what only it had.
    """

    def __init__(self, scene: SceneModel, info: TrialInfo, before: Self | None = None) -> None:
        self.arm = ArmDescription(scene)
        model, parts = scene.model, scene.parts
        self._model, self._data, self._info = model, mujoco.MjData(model), info
        shapes = self.arm.other_shapes
        self._bodies = np.array([shape.body for shape in shapes], dtype=int)
        self._offsets = np.reshape([shape.pose.to_numbers() for shape in shapes], (-1, 7))
        names = [_namespace(parts.roles[shape.geom]) for shape in shapes]
        rigid = _shape_markers(shapes, names)
        self._job = JobMarkers(scene, info.task) if info.task.cord else None
        ports = dict(info.other_ports)
        standing = []
        if self._job:
            rigid += self._job.rigid
            mujoco.mj_kinematics(model, self._data)
            mouth, bottom = self._data.site_xpos[[parts.mouth, parts.bottom]]
            ports[info.port] = Port(Pose(mouth), bottom)
        else:
            rigid += [ring("target", 0, 0.016, GREEN), ring("estimate", 0, 0.019, YELLOW)]
            standing.append(info.task.socket_pose)
        for number, (name, port) in enumerate(ports.items()):
            rigid.append(text("ports", number, name, 0.008, WHITE))
            standing.append(Pose(_outside(port, 0.01)))
        keys = {(each.ns, each.id) for each in rigid}
        if self._job:
            keys |= self._job.keys
        self._keys: set[tuple[str, int]] = keys | (before._keys if before else set())
        for name, number in sorted(self._keys - keys):
            rigid.append(replace(text(name, number, "", 0, WHITE), action=Marker.DELETE))
            standing.append(Pose())
        self._standing = np.array([pose.to_numbers() for pose in standing])
        self._template = MarkerTemplate(rigid)
        self._path, self._path_step = list[Array](), _PATH_STEP

    def markers(self, frame: Frame, result: TrialResult | None = None) -> bytes:
        """A serialised `MarkerArray`, which an rclpy publisher takes as it is.

        Frames come in order, and any may be left out. The tip's path joins those that were given.
        """
        model, data = self._model, self._data
        data.qpos = frame.qpos
        mujoco.mj_kinematics(model, data)
        mujoco.mj_flex(model, data)
        if model.ntendon:
            mujoco.mj_comPos(model, data)
            mujoco.mj_tendon(model, data)
        if self._job:
            # Either plug may be in the fingers, so the path is that of the tool's own tip.
            tip = frame.tcp_pose.position
            more_poses = self._job.poses(data)
            x, y, z = _status_place(frame)
            cables = self._job.changing(data, frame, (x, y, z - _STATUS_HALF_HEIGHT))
        else:
            tip = frame.tip.position
            more_poses = np.array(self._target(frame).to_numbers())
            cables = self._cables()
        poses = np.vstack((self._shape_poses(), more_poses, self._standing))
        changing = [self._tip_path(tip), self._force(frame, tip), self._status(frame, result)]
        return self._template.fill(poses, [*cables, *self._tendons(), *changing])

    def _target(self, frame: Frame) -> Pose:
        if self._info.oriented:
            return frame.mouth
        return Pose(frame.mouth.position, self._info.task.socket_pose.quaternion)

    def _shape_poses(self) -> Array:
        data, bodies, offsets = self._data, self._bodies, self._offsets
        turned = data.xmat[bodies].reshape(-1, 3, 3) @ offsets[:, :3, np.newaxis]
        w, x, y, z = data.xquat[bodies].T
        product = np.array(((w, -z, y, x), (z, w, -x, y), (-y, x, w, z), (-x, -y, -z, w)))
        quaternions = np.einsum("ijn,nj->ni", product, offsets[:, 3:])
        return np.hstack((data.xpos[bodies] + turned[..., 0], quaternions))

    def _cables(self) -> list[Marker]:
        """Each flex as its edges."""
        model, found = self._model, []
        for flex in range(model.nflex):
            edges = model.flex_edge[model.flex_edgeadr[flex] :][: model.flex_edgenum[flex]]
            ends = self._data.flexvert_xpos[model.flex_vertadr[flex] + edges.ravel()]
            width, colour = max(2 * model.flex_radius[flex], 0.001), model.flex_rgba[flex].tolist()
            found.append(
                marker("cable", flex, Marker.LINE_LIST, (width, 0, 0), colour, points=ends)
            )
        return found

    def _tendons(self) -> list[Marker]:
        """Each visible spatial tendon, through its sites."""
        model, data, found = self._model, self._data, []
        for tendon in np.flatnonzero(data.ten_wrapnum).tolist():
            colour = tendon_colour(model, tendon)
            if model.tendon_group[tendon] >= VISIBLE_GROUPS or not colour[3]:
                continue
            first, count = data.ten_wrapadr[tendon], data.ten_wrapnum[tendon]
            points = data.wrap_xpos.reshape(-1, 3)[first : first + count]
            scale, number = (2 * model.tendon_width[tendon], 0, 0), model.nflex + tendon
            found.append(marker("cable", number, Marker.LINE_STRIP, scale, colour, points=points))
        return found

    def _tip_path(self, tip: Array) -> Marker:
        path = self._path
        if not path or np.linalg.norm(tip - path[-1]) > self._path_step:
            path.append(tip)
        if len(path) >= PATH_POINTS:
            del path[1::2]
            self._path_step *= 2
        return marker("path", 0, Marker.LINE_STRIP, (0.0008, 0, 0), PINK, points=[*path, tip])

    def _force(self, frame: Frame, tip: Array) -> Marker:
        """The wrist's force less the tool's weight, beside the gripper, which would hide it."""
        task = self._info.task
        force = (frame.tcp_pose @ task.grasp.inverse()).rotation @ frame.wrench[:3]
        step = _METRES_PER_NEWTON * (force - task.tool_mass * self._model.opt.gravity)
        length = float(np.linalg.norm(step))
        start = tip + task.socket_pose.rotation @ (0.06, -0.03, 0.0)
        ends = (start, start + step * _LONGEST_ARROW / max(length, _LONGEST_ARROW))
        arrow = marker("force", 0, Marker.ARROW, (0.004, 0.009, 0), RED, points=ends)
        return arrow if length > _SHORTEST_ARROW else replace(arrow, action=Marker.DELETE)

    def _status(self, frame: Frame, result: TrialResult | None) -> Marker:
        lines = [
            f"trial {self._info.index}: {frame.stage}".rstrip(": "),
            f"{frame.time:.2f} s, {frame.forces.max():.1f} N",
        ]
        colour = WHITE
        if result:
            lines.append(f"{outcome_text(result)}, score {result['total']:.1f}")
            colour = GREEN if went_well(result) else RED
        return text("status", 0, "\n".join(lines), 0.02, colour, _status_place(frame))


def _status_place(frame: Frame) -> tuple[float, float, float]:
    """Above the port and beyond it, as the arm comes from the side of its base."""
    x, y, z = frame.mouth.position.tolist()
    return x + math.copysign(0.2, x), y, z + 0.27


def _namespace(role: int) -> str:
    return {ROBOT: "robot", PLUG: "plug"}.get(role, "cell")


def _shape_markers(shapes: list[Shape], namespaces: list[str]) -> list[Marker]:
    counts, found = Counter[str](), []
    for shape, name in zip(shapes, namespaces, strict=True):
        points = () if shape.corners is None else shape.corners
        found.append(
            marker(name, counts[name], _KINDS[shape.kind], shape.size, shape.colour, points=points)
        )
        counts[name] += 1
    return found


def _outside(port: Port, distance: float) -> Array:
    outward = port.mouth.position - port.bottom
    return port.mouth.position + distance * outward / np.linalg.norm(outward)
