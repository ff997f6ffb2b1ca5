"""What a trial is scored on, taken from its ground truth."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from rackinsert_ros.frames import TrialRecord, goal_report
from rackinsert_ros.pose import Array, Pose
from rackinsert_ros.scoring import motion
from rackinsert_ros.scoring.geometry import Geometry, in_opening, measure, offsets
from rackinsert_ros.scoring.profile import Profile
from rackinsert_ros.scoring.seating import Seating, is_in_another, seating_in
from rackinsert_ros.vectors import roll_error

_OTHER_AXIS = 0.001  # m; a port that is no nearer to the tip than by this may be on the same axis


@dataclass(frozen=True)
class Loads:
    """The peaks between the plug and the fixtures, in N and N m."""

    axial_force: float
    side_force: float
    bending_moment: float
    overloaded: bool  # whether one of them is over the connector's limit


_LIMITS = {  # by load: the connector's key, and the unit
    "axial_force": ("damage_force", "N"),
    "side_force": ("side_force_limit", "N"),
    "bending_moment": ("bending_limit", "N m"),
}


def loads_over_limits(result: Mapping[str, Any], limits: Mapping[str, float]) -> list[str]:
    """A phrase for each of a trial's peak loads that is over its connector's `limits`.

    On hardware no trial ends as `damaged`, so these are the only sign of damage.
    """
    return [
        f"the {load.replace('_', ' ')} of {result[load]:.3g} {unit} is over the connector's "
        f"{key} of {limits[key]:g} {unit}"
        for load, (key, unit) in _LIMITS.items()
        if load in result and key in limits and result[load] > limits[key]
    ]


@dataclass(frozen=True)
class Measurements:
    geometry: Geometry  # at the end
    seating: Seating
    initial_distance: float
    duration: float
    path_length: float
    average_jerk: float
    retries: int
    peak_force: float = 0.0  # over every physics step, since an impact is over within a tick
    forceful_time: float = 0.0  # spent over the profile's sustained force
    off_limits: bool = False
    seated_time: float | None = None  # from which the plug stayed inserted, or all goals held
    loads: Loads | None = None  # on hardware, those at the wrist sensor, if there is one
    limits: dict[str, float] | None = None  # the connector's
    job_goals: tuple[bool, ...] = ()  # whether each holds at the end; none if the trial is no job

    @property
    def share_done(self) -> float:
        """Of a job's goals, or else of the port's depth."""
        if self.job_goals:
            return sum(self.job_goals) / len(self.job_goals)
        return self.geometry.axial_depth / self.geometry.socket_depth


def measure_trial(record: TrialRecord, profile: Profile) -> Measurements:
    """With the tolerances and thresholds of `profile`."""
    info = record.info
    history = record.history
    effects = history.group("effects")
    path = history.tip[:, :3]
    socket_depths, depths, _, distances = offsets(path, history.mouth[:, :3], history.bottom)
    mouth = Pose.from_numbers(history.mouth[-1])
    tip = without_free_roll(Pose.from_numbers(history.tip[-1]), mouth, info.limits)
    geometry = measure(tip, mouth, history.bottom[-1], info.oriented)

    others = [
        measure(tip, each.mouth, each.bottom, info.oriented) for each in info.other_ports.values()
    ]
    is_within_walls = _went_through_opening(record, depths / geometry.socket_depth)
    if any(_is_rather_in(other, geometry) for other in others):
        is_within_walls = False
    seating = seating_in(geometry, profile, is_within_walls, _last_flag(effects, "seated"))
    if seating == "missed" and is_in_another(
        others, profile, _last_flag(effects, "seated_elsewhere")
    ):
        seating = "wrong_port"
    was_done = effects.get("seated", depths >= socket_depths - profile.depth_tolerance)
    job_goals: tuple[bool, ...] = ()
    if info.task.cord is not None:
        held = np.array([effects[goal_report(index)] for index in range(len(info.task.goals))])
        was_done = held.min(axis=0)
        job_goals = tuple(map(bool, held[:, -1]))
        seating = _job_seating(job_goals, bool(effects["wrong_port"][-1]))
    seated_time = None
    if seating == "inserted":
        seated_time = float(history.time[np.flatnonzero(was_done == 0).max(initial=-1) + 1])

    loads = None
    if "axial_force" in effects:
        peaks = {name: float(effects[name].max()) for name in _LIMITS}
        loads = Loads(**peaks, overloaded=bool(loads_over_limits(peaks, info.limits)))
    jerk = motion.average_jerk(path, info.task.control_period) if profile.measure_jerk else 0.0
    forceful_steps = np.count_nonzero(history.forces > profile.force_penalty.sustained)
    return Measurements(
        geometry=geometry,
        seating=seating,
        initial_distance=float(distances[0]),
        duration=float(history.time[-1]),
        path_length=motion.path_length(path),
        average_jerk=jerk,
        retries=motion.count_retries(depths.tolist(), history.touched, profile.retry_distance),
        peak_force=float(history.forces.max()),
        forceful_time=round(float(forceful_steps * info.timestep), 9),
        off_limits=bool(history.off_limits.any()),
        seated_time=seated_time,
        loads=loads,
        limits=info.limits,
        job_goals=job_goals,
    )


def _job_seating(goals: tuple[bool, ...], is_in_wrong_port: bool) -> Seating:
    if is_in_wrong_port:
        return "wrong_port"
    if all(goals):
        return "inserted"
    return "partial" if any(goals) else "missed"


def without_free_roll(tip: Pose, mouth: Pose, limits: dict[str, float]) -> Pose:
    """`tip`, turned back by a roll in which the connector of these `limits` mates just as well."""
    symmetry = int(limits.get("symmetry", 1))
    if symmetry == 1:
        return tip
    turn = (mouth.inverse() @ tip).quaternion.tolist()
    free_roll = roll_error(turn, 1) - roll_error(turn, symmetry)
    return tip @ Pose.from_rotation_vector((0, 0, 0), (0, 0, -free_roll))


def _is_rather_in(other: Geometry, target: Geometry) -> bool:
    """Whether the tip is in a neighbour, which may be closer than the profile's tolerance."""
    return other.axial_depth > 0 and other.lateral_error < target.lateral_error - _OTHER_AXIS


def _last_flag(effects: dict[str, Array], name: str) -> bool | None:
    return bool(effects[name][-1]) if name in effects else None


def _went_through_opening(record: TrialRecord, depth_shares: Array) -> bool:
    """Whether the tip has been within the port's walls ever since it was last under half way in."""
    history, opening = record.history, record.info.opening
    first = np.flatnonzero(depth_shares < 0.5).max(initial=-1) + 1
    rows = range(min(first, len(depth_shares) - 1), len(depth_shares)) if opening else ()
    return all(
        in_opening(
            Pose.from_numbers(history.tip[row]),
            Pose.from_numbers(history.mouth[row]),
            history.bottom[row],
            opening,
        )
        for row in rows
    )
