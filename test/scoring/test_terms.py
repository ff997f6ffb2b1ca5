"""A profile's `terms` say what counts, in any cell."""

from dataclasses import replace

import pytest
from support.rack import MM, Rig
from support.trials import scored

from rackinsert_ros.errors import InputError
from rackinsert_ros.frames import Ending, History
from rackinsert_ros.scoring.evaluator import evaluate
from rackinsert_ros.scoring.profile import load_profile
from rackinsert_ros.scoring.terms import most_points


@pytest.fixture(scope="module")
def on_board():
    return scored()[1]


def profile_with(folder, terms, base="rack"):
    (folder / "mine.yaml").write_text(f"extends: {base}\nterms: [{terms}]\n")
    return load_profile(folder / "mine.yaml")


def test_only_the_listed_terms_count(tmp_path, on_board):
    assert evaluate(on_board, profile_with(tmp_path, "insertion", "default"))["total"] == 1 + 75
    mixed = profile_with(tmp_path, "seating_time, insertion, duration")
    result = evaluate(on_board, mixed)
    for_seating = 20 / (1 + (result["seated_time"] / 7) ** 2)
    for_duration = 12 * (60 - result["duration"]) / 55
    assert (result["tier2"], result["tier3"]) == pytest.approx((for_seating + for_duration, 75))
    assert most_points(mixed) == {"tier1": 1, "tier2": 32, "tier3": 75, "total": 108}


@pytest.mark.parametrize("name", ["default", "rack", "aic", "rackinsert_c"])
def test_each_shipped_profile_is_out_of_a_hundred_and_scores_either_cell(name, on_board):
    profile = load_profile(name)
    assert most_points(profile)["total"] == 100
    rig = Rig("usb_c")
    rig.enter(rig.depth - 1.5 * MM).exert(2, 1.1 * rig.task.mating_force, hold=1.5)
    for record in (on_board, rig.log.record()):
        result = evaluate(record, profile)
        assert result["outcome"] == "inserted"
        assert 80 < result["total"] <= 100


@pytest.mark.parametrize(
    ("terms", "base", "message"),
    [
        ("insertion, insertion", "default", "listed twice"),
        ("insertion, gentleness", "default", "graded: the terms need it"),
        ("insertion", "rack", "graded: none of the terms uses it"),
        ("insertion, speed", "default", "terms.*'duration'"),
    ],
)
def test_bad_terms_are_refused(tmp_path, terms, base, message):
    with pytest.raises(InputError, match=message):
        profile_with(tmp_path, terms, base)


def test_a_fault_scores_nothing_but_by_the_original_rules(on_board):
    faulty = replace(on_board, ending=Ending("diverged", "it blew up"))
    assert evaluate(faulty, load_profile("default"))["tier3"] == 0
    assert evaluate(faulty, load_profile("rackinsert_c"))["tier3"] == 75


def test_a_capped_penalty_is_never_a_bonus(tmp_path, on_board):
    history = History(**on_board.history.columns | {"forces": on_board.history.forces + 100})
    profile = profile_with(tmp_path, "force_penalty, capped_contact_penalty")
    result = evaluate(replace(on_board, history=history), profile)
    assert (result["contact_penalty"], result["tier2"]) == (0, -12)
