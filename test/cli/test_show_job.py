"""`rackinsert show` on the bench of a whole job."""

import numpy as np
import pytest
from support.display import needs_opengl

from rackinsert_ros import show
from rackinsert_ros.preview import survey
from rackinsert_ros.world.suite import load_suite

ONE = {"connectors": ["rj45"], "ports": [3]}


@pytest.fixture(autouse=True)
def few_seeds(monkeypatch):
    monkeypatch.setattr(survey, "_SEEDS", 1)


def problems(suite, keys):
    return survey.survey(load_suite(suite, changes=ONE | keys), None).problems


def hand_e(**keys):
    return {"gripper": {"extends": "hand_e", **keys}}


@pytest.mark.starts_processes
@needs_opengl
def test_a_sound_bench_is_drawn_and_summed_up():
    preview = show("patch", set={"connectors": ["rj45"], "ports": [1, 16], "job.clips": 1})
    assert (preview.problems, preview.render_error) == ([], "")
    parts = dict(preview.parts)
    assert "pick B, route through clip_1, insert B in" in parts["job"]
    assert parts["cord"].startswith("copper, on rj45")
    assert "upright" in parts["panel"]
    assert "flange" not in parts["plug"]
    red, green, blue = np.asarray(preview.picture)[100:500, 530:1030].T.astype(int)
    assert np.count_nonzero((red > green + 50) & (green > blue + 50)) > 300  # the orange cord


def test_the_shipped_fingers_have_room_between_neighbours():
    assert problems("repatch", {}) == []


@pytest.mark.parametrize(
    ("suite", "keys", "words"),
    [
        ("repatch", hand_e(finger_thickness=0.014), "an open finger hits a plug in another port"),
        ("repatch", {"fixture": {"port_roll_deg": 0}}, "set fixture.port_roll_deg to 90 or 270"),
        ("pick", hand_e(stroke=0.012), "must open to 17.0 mm to go round the plug rj45"),
        ("pick", hand_e(finger_length=0.022, pad_length=0.015), "the gripper hits the panel"),
        ("pick", {"fixture": {"reach": 1.1}}, "the fingers are out of the arm's reach"),
    ],
)
def test_a_problem_is_named_in_a_jobs_own_keys(suite, keys, words):
    found = problems(suite, keys)
    assert any(words in each for each in found)
    assert not any("panel.reach" in each or "panel.height" in each for each in found)
