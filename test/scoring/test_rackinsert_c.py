"""The `rackinsert_c` profile against results of RackInsert-C's own evaluator."""

import json
from dataclasses import asdict
from pathlib import Path

import numpy as np
import pytest

from rackinsert_ros import Pose
from rackinsert_ros.config import merged
from rackinsert_ros.scoring.geometry import measure
from rackinsert_ros.scoring.measurements import Measurements
from rackinsert_ros.scoring.profile import Profile, load_profile
from rackinsert_ros.scoring.seating import seating_in
from rackinsert_ros.scoring.terms import add_up

CASES = json.loads((Path(__file__).parents[1] / "data/score_vectors.json").read_bytes())["cases"]
OUR_KEYS = {
    "lateral_tol_m": lambda value: {"lateral_tolerance": value},
    "depth_tol_m": lambda value: {"depth_tolerance": value},
    "min_duration_full_score_s": lambda value: {"duration": {"best": value}},
    "max_duration_s": lambda value: {"duration": {"worst": value}},
    "force_threshold_n": lambda value: {"force_penalty": {"sustained": value}},
    "offlimit_contact_penalty": lambda value: {"contact_penalty": value},
}
PROFILE = load_profile("rackinsert_c").model_dump()


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_the_original_results_are_reproduced(case):
    given, settings = case["input"], PROFILE
    for key, value in given["config_overrides"].items():
        settings = merged(settings, OUR_KEYS[key](value))
    profile = Profile(**settings)
    tip, mouth = Pose(given["plug_tip"]), Pose(given["socket_mouth"])
    geometry = measure(tip, mouth, np.array(given["socket_bottom"]), oriented=False)
    seating = seating_in(geometry, profile)
    measured = Measurements(
        geometry=geometry,
        seating=seating,
        initial_distance=given["initial_plug_port_distance"],
        **{key: given[key] for key in ("duration", "path_length", "average_jerk", "retries")},
    )
    ours = asdict(measured.geometry) | asdict(add_up(measured, profile))
    ours |= {"full_insertion": seating == "inserted", "partial_insertion": seating == "partial"}
    assert {key: float(ours[key]) for key in case["output"]} == pytest.approx(
        case["output"], abs=1e-9
    )
