"""Turns a trial's ground truth into its entry of `results.json`."""

from dataclasses import asdict
from typing import Any

import numpy as np

from rackinsert_ros.frames import FAULTS, FrameLog, TrialInfo, TrialRecord
from rackinsert_ros.pose import Array, Pose, roll_error
from rackinsert_ros.scoring import motion, tiers
from rackinsert_ros.scoring.geometry import in_opening, measure, offsets
from rackinsert_ros.scoring.jumps import jump_warnings
from rackinsert_ros.scoring.profile import Profile
from rackinsert_ros.scoring.rack import graded_score, measure_rack, rack_seating

TrialResult = dict[str, Any]


class Evaluator(FrameLog):
    """Takes frames as they come, and can score the trial at any time."""

    def __init__(self, info: TrialInfo, profile: Profile) -> None:
        super().__init__(info)
        self._profile = profile

    def result(self) -> TrialResult:
        return evaluate(self.record(), self._profile)


def evaluate(record: TrialRecord, profile: Profile) -> TrialResult:
    info, ending = record.info, record.ending
    measured = _measure(record, profile)
    rack = measure_rack(record) if info.limits else None
    is_damaged = ending.reason == "damaged"
    outcome = ending.reason if measured.fault or is_damaged else tiers.seating(measured, profile)
    if is_damaged:
        points = tiers.damage_score(profile)
    elif rack and profile.graded and not measured.fault:
        points = graded_score(measured, rack, info.limits, profile.graded, profile.contact_penalty)
    else:
        points = tiers.score(measured, profile)
    last_stage = str(record.history.stage[-1])
    false_claim = last_stage == "SUCCESS" and outcome != "inserted"
    if false_claim and not is_damaged:
        points = tiers.with_false_claim(points, profile)
    return {
        "index": info.index,
        "seed": info.seed,
        "connector": info.task.connector,
        "port": info.port,
        "outcome": outcome,
        "completed": ending.reason in ("completed", "link_up"),
        "ending": ending.reason,
        "last_stage": last_stage,
        "false_claim": false_claim,
        "warnings": jump_warnings(record),
        "error": ending.message,
        "duration": measured.duration,
        "path_length": measured.path_length,
        "average_jerk": measured.average_jerk,
        "peak_force": measured.peak_force,
        "retries": measured.retries,
        "initial_plug_port_distance": measured.initial_distance,
        **asdict(measured.geometry),
        **(asdict(rack) if rack else {}),
        **asdict(points),
        "draws": info.draws,
    }


def _measure(record: TrialRecord, profile: Profile) -> tiers.Measurements:
    info, history = record.info, record.history
    path, tip = history.tip[:, :3], Pose.from_numbers(history.tip[-1])
    _, depths, _, distances = offsets(path, history.mouth[:, :3], history.bottom)
    jerk = motion.average_jerk(path, info.task.control_period) if profile.measure_jerk else 0.0
    forceful_steps = np.count_nonzero(history.forces > profile.force_penalty.sustained)
    mouth = Pose.from_numbers(history.mouth[-1])
    seating: tiers.Seating | None = None
    if info.limits:  # a roll in which the plug mates is no error
        relative = mouth.inverse() @ tip
        free_roll = roll_error(relative, 1) - roll_error(relative, int(info.limits["symmetry"]))
        tip = tip @ Pose.from_rotation_vector((0, 0, 0), (0, 0, -free_roll))
    geometry = measure(tip, mouth, history.bottom[-1], info.oriented)
    if info.limits:
        seating = rack_seating(record, geometry, profile)
    elif not _went_through_opening(record, depths / geometry.socket_depth):
        seating = "missed" if tiers.seating_in(geometry, profile) != "missed" else None
    return tiers.Measurements(
        geometry=geometry,
        seating=seating,
        other_ports=[
            measure(tip, port.mouth, port.bottom, info.oriented)
            for port in info.other_ports.values()
        ],
        initial_distance=float(distances[0]),
        duration=float(history.time[-1]),
        path_length=motion.path_length(path),
        average_jerk=jerk,
        retries=motion.count_retries(depths.tolist(), history.touched, profile.retry_distance),
        peak_force=float(history.forces.max()),
        forceful_time=round(float(forceful_steps * info.timestep), 9),
        off_limits=bool(history.off_limits.any()),
        fault=record.ending.reason in FAULTS,
    )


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
