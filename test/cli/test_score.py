import json

import mujoco
import pytest
from support.stored import command, edit_results, stored_run


@pytest.fixture
def run(tmp_path_factory, tmp_path):
    return stored_run(tmp_path_factory, "gantry", tmp_path / "runs" / "a")


@pytest.mark.parametrize("kind", ["gantry", "cell"])
def test_the_scores_come_out_exactly_as_stored(tmp_path_factory, tmp_path, capsys, kind):
    run = stored_run(tmp_path_factory, kind, tmp_path / "run")
    code, out, error = command(capsys, "score", run, "--json")
    assert (code, error) == (0, "")
    assert json.loads(out) == json.loads((run / "results.json").read_text())


def test_with_no_run_it_scores_the_newest(run, capsys, monkeypatch):
    monkeypatch.chdir(run.parents[1])
    lines = command(capsys, "score")[1].splitlines()
    assert lines[7].startswith("trial 7 (seed 7)")
    assert lines[-1] == "the same as results.json, exactly"


def test_another_profile_applies_without_simulating_or_writing(run, capsys, monkeypatch, tmp_path):
    monkeypatch.delattr(mujoco, "MjModel")
    profile = tmp_path / "lenient.yaml"
    profile.write_text("extends: default\nduration: {points: 2.0}\n")
    before = (run / "results.json").read_text()
    code, out, error = command(capsys, "score", run, "--scoring", profile, "--json")
    assert (code, error) == (0, "")
    old, new = json.loads(before), json.loads(out)
    inserted = [t["index"] for t in old["trials"] if t["outcome"] == "inserted"]
    assert inserted
    for index in inserted:  # each is quick enough for all of the 12 points, or now of the 2
        assert new["trials"][index]["total"] == pytest.approx(old["trials"][index]["total"] - 10)
    assert new["summary"]["total_score"] == pytest.approx(sum(t["total"] for t in new["trials"]))
    assert new["settings"]["profile"]["duration"]["points"] == 2
    assert (run / "results.json").read_text() == before


def test_an_edited_score_is_not_believed(run, capsys):
    true = json.loads((run / "results.json").read_text())["trials"]
    edit_results(run, lambda results: results["trials"][2].update(total=100.0))
    code, out, error = command(capsys, "score", run, "--json")
    assert (code, json.loads(out)["trials"]) == (0, true)
    assert "1 of the trials, from trial 2, differ" in error


def test_a_corrupt_trial_or_an_unknown_profile_is_named(run, capsys):
    code, _, error = command(capsys, "score", run, "--scoring", "rackinsert")
    assert code == 2
    assert "did you mean 'rackinsert_c'" in error
    (run / "trials/0003/frames.npz").write_bytes(b"PK\3\4")
    code, out, error = command(capsys, "score", run)
    assert (code, out) == (2, "")
    assert "0003/frames.npz" in error
