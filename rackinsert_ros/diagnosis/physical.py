"""Names what happened to a trial's plug, from its stored path and contacts."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rackinsert_ros.diagnosis.kinds import Diagnosis, job_damage, mishap
from rackinsert_ros.diagnosis.plug_path import PlugPath
from rackinsert_ros.frames import FAULTS
from rackinsert_ros.scoring.evaluator import TrialResult
from rackinsert_ros.scoring.geometry import offsets
from rackinsert_ros.world.parts.connector import CLICK_GAP, MATING_RAMP

# Lengths are in m.
_ENTERED = 0.0015  # the depth from which a plug is past the lead-in chamfers
_AT_FACE = 0.0005  # from the mouth's plane, within which a plug's edge rests on the face
_UNCERTAIN = 0.0025  # is added to that where the face's place or the plug's shape is not known
_STALLED = 0.0003  # from its deepest, within which a plug has not moved
_SUSPECT_ESTIMATE = 0.001  # between a real face and its configured place
_USUAL_SIZE = 0.01  # of a plug whose trial does not say
_JAM_FORCE = 3.0  # N
_JAM_TIME = 0.1  # s for which that force must last
_LAST_MOMENTS = 0.5  # s
_GROSS_ROLL = math.radians(10)  # which is wrong for any plug, however roughly it is known


class _Finding(NamedTuple):
    kind: str
    text: str
    row: int


def diagnose(path: PlugPath, result: TrialResult, depth_tolerance: float) -> Diagnosis:
    """What happened in a trial.

    Args:
        path: of its plug.
        result: its entry in the run's results.
        depth_tolerance: the scoring profile's, in m.
    """
    last = len(path.time) - 1
    outcome = result["outcome"]
    if outcome == "inserted":
        found = _Finding("inserted", "the plug was seated", last)
    elif outcome in (*FAULTS, "damaged"):
        found = _Finding(outcome, _mishap_text(path, result), last)
    else:
        found = _Examination(path, depth_tolerance).finding()
    if outcome == "wrong_port" and found.kind != "wrong_port":
        found = _Finding(outcome, "the plug was seated in another port", last)

    text = found.text
    if outcome != "inserted" and abs(path.face_depth()) > _SUSPECT_ESTIMATE:
        error = mm(abs(path.face_depth()))
        text += f"; by its first contact, socket_pose may be {error} off in depth"
    return _diagnosis(path, found._replace(text=text))


def examine(path: PlugPath, depth_tolerance: float) -> Diagnosis:
    """What happened to a plug that was neither inserted nor broken. See `diagnose`."""
    return _diagnosis(path, _Examination(path, depth_tolerance).finding())


def _diagnosis(path: PlugPath, found: _Finding) -> Diagnosis:
    first_contact = None
    if (row := path.first_contact()) is not None:
        first_contact = path.at(row)
    return Diagnosis(found.kind, found.text, first_contact, found.row, path.estimated)


def diagnose_unreadable(result: TrialResult) -> Diagnosis:
    """What its entry in the results alone tells of a failed trial."""
    if kind := job_damage(result):
        return Diagnosis(kind, result["error"])
    if result["outcome"] in (*FAULTS, "damaged"):
        return Diagnosis(result["outcome"], mishap(result))
    return Diagnosis("unknown", f"its outcome is {result['outcome']}, and its frames are corrupt")


def _mishap_text(path: PlugPath, result: TrialResult) -> str:
    cause = mishap(result)
    if result["outcome"] == "damaged":
        cause = result["error"] or cause
    return f"{cause.rstrip('.')}; the tip was {_place(path, -1)}"


def _place(path: PlugPath, row: int) -> str:
    depth = path.depth[row]
    across = f"{mm(path.offset[row])} off the port's axis"
    if abs(depth) < _AT_FACE:
        return f"level with the mouth, {across}"
    if depth < 0:
        return f"{mm(-depth)} before the mouth, {across}"
    return f"{mm(depth)} past the mouth, {across}"


def mm(metres: float) -> str:
    """A length, as a diagnosis gives it."""
    return f"{1e3 * metres:.1f} mm"


def _degrees(radians: float) -> str:
    """In ASCII, so that a table that holds it needs no byte-order mark."""
    return f"{abs(math.degrees(radians)):.1f} deg"


class _Examination:
    """Of a plug that was neither inserted nor broken. It is judged by the furthest that it got."""

    def __init__(self, path: PlugPath, depth_tolerance: float) -> None:
        info = path.record.info
        self._path = path
        self._depth_tolerance = depth_tolerance
        self._seated = path.record.history.columns.get("effects/seated")
        self._gripper_touched = path.record.history.off_limits.astype(bool)
        self._is_exact = info.task.plug_size is not None and not path.estimated
        self._clearance = info.task.clearance or 0.0
        size = info.task.plug_size or (_USUAL_SIZE,)
        if info.opening:
            size = (2 * float(np.linalg.norm(info.opening, axis=1).min()),)
        self._width = max(size)
        self._reach = min(size) / 2  # from a port's axis, within which a tip is in that port
        if path.estimated:
            self._reach = max(self._reach, _UNCERTAIN)
        self._entered = path.face_depth() + min(_ENTERED, path.port_depth / 3)

    def finding(self) -> _Finding:
        path = self._path
        last = len(path.time) - 1
        if found := self._in_other_port(last):
            return found
        inside = np.flatnonzero((path.depth > self._entered) & (path.offset < self._reach))
        if inside.size:
            return self._inside(inside)
        if found := self._in_other_port(int(path.depth.argmax())):
            return found
        if (on_face := self._rows_on_face()).size:
            return self._on_face(on_face)
        contacts = np.flatnonzero(path.touched | self._gripper_touched)
        if contacts.size:
            return self._blocked(int(contacts[path.depth[contacts].argmax()]))
        nearest = int(np.hypot(path.offset, path.depth).argmin())
        return _Finding(
            "never_touched", f"at its nearest the tip was {_place(path, nearest)}", nearest
        )

    def _nearest_other_port(self, row: int) -> tuple[str, float, float]:
        """Its name, and the tip's offset from its axis and depth in it."""
        tip = self._path.record.history.tip[row, :3]
        nearest = ("", math.inf, 0.0)
        for name, port in self._path.record.info.other_ports.items():
            _, depth, offset, _ = offsets(tip, port.mouth.position, port.bottom)
            if offset < nearest[1]:
                nearest = (name, float(offset), float(depth))
        return nearest

    def _in_other_port(self, row: int) -> _Finding | None:
        if self._path.offset[row] < self._reach:
            return None
        name, offset, depth = self._nearest_other_port(row)
        if offset > self._reach or depth < self._entered:
            return None
        text = f"the plug went {mm(depth)} into port {name}, and not into {self._target}"
        return _Finding("wrong_port", text, row)

    @property
    def _target(self) -> str:
        return self._path.record.info.port

    def _rows_on_face(self) -> NDArray[np.intp]:
        """Those at which the plug touched, with its leading edge at the mouth's plane or beyond."""
        path = self._path
        rows = np.flatnonzero(path.touched)
        edge = (
            path.depth[rows]
            - path.face_depth()
            + self._width * np.abs(np.sin(path.tilts(rows))) * 0.75
        )
        tolerance = _AT_FACE
        if not self._is_exact:
            tolerance += _UNCERTAIN
        return rows[edge > -tolerance]

    def _on_face(self, rows: NDArray[np.intp]) -> _Finding:
        """At its best moment, was the plug kept out more by its roll or by its offset?"""
        path = self._path
        rolls = np.abs(path.rolls(rows))
        swept = rolls * self._width / 2  # by the plug's ends
        best = int((swept + path.offset[rows]).argmin())
        row = int(rows[best])
        offset = path.offset[row]

        name, other_offset, _ = self._nearest_other_port(row)
        if other_offset < min(offset, self._width) and offset > self._width / 2:
            text = f"the plug was pressed on port {name}, {mm(offset)} from {self._target}"
            return _Finding("wrong_port", text, row)
        if offset > self._width:
            text = f"in contact, the tip came no nearer to the port's axis than {mm(offset)}"
            return _Finding("beside_port", text, row)
        is_sure = self._is_exact or rolls[best] > _GROSS_ROLL
        if is_sure and swept[best] > max(offset, self._clearance / 2):
            text = (
                f"at best the plug was rolled by {_degrees(rolls[best])}, {mm(offset)} off centre"
            )
            return _Finding("wrong_roll", text, row)
        text = f"at best the tip was {mm(offset)} off centre{self._tilted(row)}"
        return _Finding("on_rim", text, row)

    def _tilted(self, row: int) -> str:
        tilt = self._path.at(row).tilt
        if tilt is None:
            return ""
        return f", tilted by {_degrees(tilt)}"

    def _blocked(self, row: int) -> _Finding:
        part = "the plug"
        if self._gripper_touched[row]:
            part = "the gripper or the arm"
        text = f"{part} hit something when the tip was {_place(self._path, row)}"
        return _Finding("blocked", text, row)

    def _inside(self, rows: NDArray[np.intp]) -> _Finding:
        path = self._path
        last = len(path.time) - 1
        row = int(rows[path.depth[rows].argmax()])
        depth = path.depth[row]
        stalled = rows[path.depth[rows] > depth - _STALLED]
        how_far = f"{mm(depth)} of {mm(path.port_depth)}"

        roll = path.at(row).roll or 0.0
        if abs(roll) > _GROSS_ROLL:
            return _Finding(
                "wrong_roll", f"the plug went in {how_far}, rolled by {_degrees(roll)}", row
            )
        if self._was_seated(depth):
            if self._seated is None and self._is_at_bottom(path.depth[last]):
                text = f"the tip ended {_place(path, last)}{self._tilted(last)}"
                return _Finding("out_of_tolerance", text, last)
            return _Finding("came_out", f"the plug was in, but ended {_place(path, last)}", last)
        if self._gripper_touched[stalled].mean() > 0.5:
            return self._blocked(int(stalled[self._gripper_touched[stalled]][-1]))
        if self._was_still_going_in(stalled):
            return _Finding("still_going_in", f"the trial ended at {how_far}", last)

        push = self._lasting_push(stalled)
        text = f"the plug got to {how_far}"
        if path.push.any():
            text += f", pushed with {push:.1f} N"
        mating_force = path.record.info.task.mating_force
        if mating_force and depth > path.port_depth - CLICK_GAP - MATING_RAMP:
            return _Finding(
                "stopped_short", f"{text}; seating takes {mating_force:g} N plus friction", row
            )
        if push > _JAM_FORCE:
            return _Finding("jammed", text + self._tilted(row), row)
        return _Finding("stopped_short", text, row)

    def _is_at_bottom(self, depth: float) -> bool:
        return depth >= self._path.port_depth - self._depth_tolerance

    def _was_seated(self, deepest: float) -> bool:
        if self._seated is None:
            return self._is_at_bottom(deepest)
        return bool(self._seated.any())

    def _was_still_going_in(self, stalled: NDArray[np.intp]) -> bool:
        """Whether time ran out, or the trial was stopped, soon after the plug got that deep."""
        time = self._path.time
        was_cut_short = self._path.record.ending.reason in ("time_limit", "stopped")
        return was_cut_short and time[-1] - time[stalled[0]] < _LAST_MOMENTS

    def _lasting_push(self, stalled: NDArray[np.intp]) -> float:
        """The largest force that lasted `_JAM_TIME` in all, so that an impact does not count."""
        ticks = math.ceil(_JAM_TIME / self._path.record.info.task.control_period)
        largest = np.sort(self._path.push[stalled])[-ticks:]
        return float(largest[0])
