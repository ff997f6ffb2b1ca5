"""A run of format version 1, as `rackinsert launch` wrote it. Every release must open it, whole.

It has two trials of `scripted` with a robot config, of which the first was recorded.
"""

import json
import shutil

import pytest
from support.bags import bag_of, by_topic
from support.processes import CHECKOUT
from support.stored import edit_results

from rackinsert_ros.cli.main import main
from rackinsert_ros.replay import sources
from rackinsert_ros.runs.folder.formats import migrated_settings
from rackinsert_ros.runs.folder.reader import Run
from rackinsert_ros.runs.folder.writer import library_versions


@pytest.fixture
def run(tmp_path):
    return shutil.copytree(CHECKOUT / "test/data/run_v1", tmp_path / "run")


def test_it_scores_as_it_did(run, capsys):
    stored = json.loads((run / "results.json").read_bytes())
    assert stored["format_version"] == 1
    assert main(["score", str(run), "--json"]) == 0
    trials = json.loads(capsys.readouterr().out)["trials"]
    assert [round(trial["total"], 2) for trial in trials] == [99.53, 99.53]
    for now, then in zip(trials, stored["trials"], strict=True):
        assert now["draws"] == then.pop("draws")
        assert {key: now[key] for key in then} == pytest.approx(then, abs=1e-9)


@pytest.mark.parametrize("source", ["recorded", "simulated again", "trace"])
def test_it_replays(run, source):
    if source == "trace":
        clip = sources.trace_clip(run / "trials/0000/trace.csv", None, pytest.fail)
    else:
        clip = sources.trial_clip(Run(run), int(source != "recorded"), None, pytest.fail)
    assert (len(clip.time), clip.stage[-1]) == (57, "SUCCESS")
    assert clip.depth[-1] == pytest.approx(0.0453, abs=1e-4)


def test_it_reports(run, capsys):
    (run / "report.html").unlink()
    assert main(["report", str(run)]) == 0
    assert "99.53" in (run / "report.html").read_text(encoding="utf-8")
    assert not capsys.readouterr().err


def test_its_bag_has_every_tick(run):
    assert len(by_topic(bag_of(run))["/joint_states"]) == 57


@pytest.mark.parametrize("index", range(3))
def test_an_unrecorded_trial_of_uncertain_replays_in_its_own_scene(index):
    stored = Run(CHECKOUT / "test/data/run_v1_uncertain")
    clip = sources.trial_clip(stored, index, None, pytest.fail)
    assert clip.stage[-1] == "SUCCESS"
    assert clip.depth[-1] == pytest.approx(stored.trial(index)["axial_depth"], abs=1e-5)


def test_its_settings_take_nothing_from_todays_defaults():
    """If this fails after a key was added, give its release-1 value in `formats._LACKED_BY`."""
    stored = Run(CHECKOUT / "test/data/run_v1_uncertain")
    migrated = migrated_settings(stored.results["settings"], 1)
    assert migrated == stored.settings.model_dump(mode="json")


def test_no_rule_of_todays_suite_closes_it(run):
    def outdate(results):
        results["settings"]["setup"]["suite"] |= {"friction": [20.0, 0.0], "ports": ["retired"]}

    assert Run(edit_results(run, outdate)).settings.setup.suite.friction == (20, 0)


def test_it_resumes_and_its_own_trials_stay(run):
    def interrupt(results):
        results["finished"] = False
        results["versions"] |= library_versions() | {"rackinsert": "0.1.0"}
        results["versions"].pop("controller", None)
        results["trials"].pop()

    before = Run(run).trials
    first = (run / "trials/0000/frames.npz").read_bytes()
    assert main(["run", "--resume", str(edit_results(run, interrupt))]) == 0
    resumed = Run(run)
    assert resumed.results["first_versions"]["rackinsert"] == "0.1.0"
    assert resumed.results["format_version"] == 3 and resumed.results["finished"]
    assert resumed.trials[0] == before[0] and not resumed.problems
    assert resumed.trials[1]["total"] == pytest.approx(before[1]["total"], abs=1e-6)
    assert (run / "trials/0000/frames.npz").read_bytes() == first
    assert "wrench" in resumed.signals(1) and "wrench" not in resumed.signals(0)


def test_it_does_not_resume_with_another_releases_shipped_controller(run, capfd):
    def outdate(results):
        results["versions"] |= library_versions() | {"rackinsert": "0.1.0", "controller": "as then"}

    assert main(["run", "--resume", str(edit_results(run, outdate)), "--trials=3"]) == 2
    assert "the controller differs" in capfd.readouterr().err
