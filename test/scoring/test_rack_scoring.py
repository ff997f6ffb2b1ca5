"""The rack's points, on one real insertion whose loads and times are then changed."""

from dataclasses import replace

import numpy as np
import pytest
from support.rack import MM, Rig

from rackinsert_ros import Command, Pose
from rackinsert_ros.frames import History
from rackinsert_ros.robot.config import RobotConfig
from rackinsert_ros.scoring.evaluator import evaluate
from rackinsert_ros.scoring.profile import load_profile

Z = 2


@pytest.fixture(scope="module")
def inserted():
    rig = Rig("rj45")
    return rig.enter(rig.depth - 1.5 * MM).exert(Z, 22, hold=1.5).log.record()


def result(record, time=1.0, **loads):
    columns = record.history.columns | {"time": time * record.history.time}
    columns |= {
        f"effects/{key}": np.full_like(columns["time"], load) for key, load in loads.items()
    }
    return evaluate(replace(record, history=History(**columns)), load_profile("rack"))


def test_the_best_trial_has_a_hundred_points(inserted):
    best = result(inserted, 1e-6, axial_force=20, side_force=0, bending_moment=0)
    assert best["total"] == pytest.approx(100)


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("time", (0.1, 0.5, 1, 2, 5, 10)),
        ("axial_force", (20, 21, 30, 69)),
        ("side_force", (0, 0.1, 1, 10, 29)),
        ("bending_moment", (0, 0.01, 0.1, 0.9)),
    ],
)
def test_gentler_and_faster_are_always_better(inserted, name, values):
    none = {"side_force": 0, "bending_moment": 0}
    totals = [result(inserted, **none | {name: value})["total"] for value in values]
    assert (np.diff(totals) < 0).all()


def test_a_tenfold_side_load_costs_over_six_points(inserted):
    low, high = (result(inserted, side_force=load, bending_moment=0)["total"] for load in (2, 20))
    assert low - high > 6


def test_the_worst_insertion_beats_the_best_miss_which_beats_damage(inserted):
    worst = result(inserted, 100, axial_force=70, side_force=30)
    rig = Rig("rj45")
    partial = rig.enter(rig.depth - 1.5 * MM).result()
    gentle = Rig("rj45").rest_on_rim().result()
    damaged = Rig("rj45").rest_on_rim().exert(Z, 90).result()
    ranked = worst, partial, gentle, damaged
    assert [each["outcome"] for each in ranked] == ["inserted", "partial", "missed", "damaged"]
    assert (np.diff([each["total"] for each in ranked]) < 0).all()


def test_a_claim_before_the_latch_is_false():
    rig = Rig("rj45")
    rig.enter(rig.depth - 1.5 * MM).step(Command(rig.trial.frame.command, stage="SUCCESS"))
    assert (rig.ending, rig.result()["false_claim"]) == ("completed", True)


def test_a_false_claim_costs_ten_points():
    totals = {}
    for stage in ("SUCCESS", "FAIL"):
        rig = Rig("rj45").move((0, 0, -3 * MM))
        rig.step(Command(rig.trial.frame.command, stage=stage))
        totals[stage] = rig.result()["total"]
    assert totals["SUCCESS"] == pytest.approx(totals["FAIL"] - 10)


@pytest.mark.parametrize("force_limit", [None, 60])
def test_a_broken_connector_costs_fifty_points_even_if_the_robot_then_stops(force_limit):
    wrench = {"name": "wrench", "force_limit": force_limit}
    rig = Rig("rj45", robot=RobotConfig.model_validate({"arm": {"sensor": [wrench]}}))
    rig.move((3 * MM, 3 * MM, -0.2 * MM))
    while not rig.ending:
        rig.step(Command(tcp_pose=rig.socket @ Pose((3 * MM, 3 * MM, 30 * MM))))
    result = rig.result()
    assert (result["outcome"], result["damage_penalty"], result["total"]) == ("damaged", -50, -50)


def test_a_claim_after_the_click_waits_for_the_link_and_damage_still_counts():
    for push, ending in ((22, "link_up"), (90, "damaged")):
        rig = Rig("rj45")
        rig.enter(rig.depth - 1.5 * MM)
        while not rig.trial.frame.effects["seated"]:
            rig.exert(Z, rig.wrench[Z] + 0.5, seconds=0.02, hold=0)
        claim = replace(rig.trial.frame.request, wrench=(0, 0, push, 0, 0, 0), stage="SUCCESS")
        while not rig.ending:
            rig.step(claim)
        assert rig.ending == ending
