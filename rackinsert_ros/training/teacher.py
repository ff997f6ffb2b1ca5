"""The teacher, which says what to do in any state. It reads the truth; its student never does.

It keeps no memory, so it can correct a student wherever that has led the plug. It uses the truth
only where the student has something to infer it from. By touch alone, that is once the plug is at
the opening; until then the teacher searches in a spiral. With cameras, it is from the start.
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from rackinsert_ros.contract import Pose, Task
from rackinsert_ros.control.policy.actions import AXES, nearest_action
from rackinsert_ros.control.policy.state import STATE_SCALES
from rackinsert_ros.gym.privileged import PRIVILEGED_SCALES
from rackinsert_ros.pose import Array

_SIDE_STIFFNESS, _AXIAL_STIFFNESS = 5000.0, 2000.0
_STIFFNESS = (_SIDE_STIFFNESS, _SIDE_STIFFNESS, _AXIAL_STIFFNESS, 15.0, 15.0, 4.0)
_APPROACH_FORCE, _PRESS_FORCE, _INSERT_FORCE = 25.0, 8.0, 13.0  # N, of the axial spring
_BRAKING = 900.0  # N less for each metre nearer to where the rim may be
_RIM_MARGIN = 0.004  # m before the estimated mouth, from which the rim may be
_ENTRY_DEPTH = 0.001  # m, from which the walls guide the plug
_STALL_SPEED = 0.015  # m/s
_PUSH_SPEED = 0.025  # m/s, at which the push grows
_RESPONSE_TIME = 0.12  # s, in which the target takes up an error of position or of force
_LAG = 0.08  # s, by which the tip follows the target sideways
_SEARCH_START, _SEARCH_TIME = 1.1, 5.5  # s; the spiral widens for this long, and then narrows
_SEARCH_RADIUS, _SEARCH_SPEED = 0.0042, 0.015  # m and m/s
_DRAG_FORCE = 5.0  # N sideways, above which the target gives way
_CAPTURE_RADIUS = 0.0007  # m from the port's axis, within which the plug starts to dip
_RIM_HEIGHT = 0.0005  # m, that the tip's centre may be above the rim on which a tilted plug rests
_DIP_DEPTH = 0.00015  # m, from which the plug is in the chamfer
_TURN_GAIN, _TORQUE_GAIN = 2.0, 10.0  # 1/s and N m/rad, towards the right orientation


@dataclass(frozen=True)
class _Situation:
    """In SI units. `true_tip` is in the true mouth's frame, and the rest in the estimate's."""

    time: float
    tip: Pose
    true_tip: Pose
    offset: Array  # of the target from the tip
    velocity: Array
    force: Array

    @classmethod
    def read(cls, task: Task, state: NDArray, privileged: NDArray) -> "_Situation":
        values = {
            name: share * scale
            for shares, scales in ((state, STATE_SCALES), (privileged, PRIVILEGED_SCALES))
            for share, (name, scale) in zip(shares.tolist(), scales.items(), strict=True)
        }

        def part(name: str) -> Array:
            return np.array([values[f"{name}_{axis}"] for axis in AXES])

        return cls(
            time=values["time"] * task.time_limit,
            tip=Pose.from_rotation_vector(*part("tip").reshape(2, 3)),
            true_tip=Pose.from_rotation_vector(*part("true_tip").reshape(2, 3)),
            offset=part("target_offset")[:3],
            velocity=part("velocity")[:3],
            force=part("wrench")[:3],
        )


def teach(task: Task, state: NDArray, privileged: NDArray, sees: bool) -> NDArray[np.float32]:
    """The action to take.

    Args:
        task: the episode's.
        state: the observation's numbers.
        privileged: `info["privileged"]`.
        sees: whether the student has cameras.
    """
    now = _Situation.read(task, state, privileged)
    miss, depth = now.true_tip.position[:2], now.true_tip.position[2]
    is_entering = depth > -_RIM_HEIGHT and math.hypot(*miss) < _CAPTURE_RADIUS
    is_inside = depth > _DIP_DEPTH and math.hypot(*miss) < 1.5 * _CAPTURE_RADIUS
    sideways = _give_way(now, allowed=0.0 if is_inside else _DRAG_FORCE)
    if is_entering or is_inside or sees:
        sideways -= (miss + _LAG * now.velocity[:2]) / (2 * _RESPONSE_TIME)
    else:
        sideways += _search(now)
    push = _push(task, now, is_inside, sees)
    inwards = now.velocity[2] + min(
        (push / _AXIAL_STIFFNESS - now.offset[2]) / _RESPONSE_TIME,
        _PUSH_SPEED if depth > -_RIM_MARGIN else math.inf,
    )
    turn = (now.true_tip if is_inside or sees else now.tip).rotation_vector
    velocity = np.array((*sideways, inwards))
    if sees:  # the estimate's axes may be far from the port's
        velocity = (now.tip @ now.true_tip.inverse()).rotation @ velocity
    change = (*velocity, *(-_TURN_GAIN * turn))
    wrench = (0.0, 0.0, 0.0, *(-_TORQUE_GAIN * turn))
    return np.array(nearest_action(change, 1.0, _STIFFNESS, wrench), np.float32)


def _give_way(now: _Situation, allowed: float) -> Array:
    """The velocity that brings the sideways force down to `allowed`."""
    force = now.force[:2]
    excess = max(1 - allowed / max(math.hypot(*force), 1e-9), 0.0)
    return excess * force / (_SIDE_STIFFNESS * _RESPONSE_TIME)


def _search(now: _Situation) -> Array:
    """The target's velocity along a spiral about the estimate, which widens ever more slowly."""
    target = now.tip.position[:2] + now.offset[:2]
    sweeps = max(now.time - _SEARCH_START, 0.0) / _SEARCH_TIME
    wanted = _SEARCH_RADIUS * abs(math.remainder(sweeps, 2)) ** 0.65
    radius = math.hypot(*target)
    outwards = target / max(radius, 0.0005)
    along = np.array((-outwards[1], outwards[0]))
    speed = min(_SEARCH_SPEED, 10 * wanted)
    return speed * along + (wanted - radius) / _RESPONSE_TIME * outwards


def _push(task: Task, now: _Situation, is_inside: bool, sees: bool) -> float:
    """The force that the axial spring is to have."""
    x, y, depth = now.true_tip.position
    if is_inside and depth > _ENTRY_DEPTH:
        # A student cannot tell the latch from a tight place, so both get the same push.
        seating_force = 1.3 * (task.mating_force or 0.0) + 10
        return seating_force if now.velocity[2] < _STALL_SPEED else _INSERT_FORCE
    if not sees:
        height = max(-now.tip.position[2] - _RIM_MARGIN, 0.0)
        return min(_PRESS_FORCE + _BRAKING * height, _APPROACH_FORCE)
    # It comes down a funnel, since the plug hides the port when it is near.
    height = -depth - max(math.hypot(x, y) - 0.002, 0.0) * 3
    return float(np.clip(_PRESS_FORCE + _BRAKING / 3 * height, 0.0, _APPROACH_FORCE))
