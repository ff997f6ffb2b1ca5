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
from rackinsert_ros.runs.folder.migrations.results import migrated_settings
from rackinsert_ros.runs.folder.reader import Run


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


@pytest.mark.parametrize("source", ["recorded", "unrecorded", "trace"])
def test_it_replays(run, source):
    warnings = []
    if source == "trace":
        clip = sources.trace_clip(run / "trials/0000/trace.csv", None, pytest.fail)
    else:
        clip = sources.trial_clip(Run(run), int(source != "recorded"), None, warnings.append)
    assert len(warnings) == (source == "unrecorded")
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
    warnings = []
    clip = sources.trial_clip(stored, index, None, warnings.append)
    assert f"trial {index} is a reconstruction" in warnings[0]
    assert clip.stage[-1] == "SUCCESS"
    assert clip.depth[-1] == pytest.approx(stored.trial(index)["axial_depth"], abs=1e-5)


def test_its_settings_take_nothing_from_todays_defaults():
    """If this fails after a key was added, give its earlier value in `migrations/results.py`."""
    stored = Run(CHECKOUT / "test/data/run_v1_uncertain")
    migrated = migrated_settings(stored.results)
    assert migrated == stored.settings.model_dump(mode="json")


def test_no_rule_of_todays_suite_closes_it(run):
    def outdate(results):
        results["settings"]["setup"]["suite"] |= {"friction": [20.0, 0.0], "ports": ["retired"]}

    assert Run(edit_results(run, outdate)).settings.setup.suite.friction == (20, 0)
