import json
import shutil
from xml.etree import ElementTree

import pytest
from support.pages import Page
from support.processes import CHECKOUT
from support.stored import GANTRY, command, edit_results

import rackinsert_ros
from rackinsert_ros.errors import InputError
from rackinsert_ros.replay.sources import trial_clip
from rackinsert_ros.robot import load_robot_config
from rackinsert_ros.runs.folder.archive import load_record, save_record
from rackinsert_ros.runs.folder.reader import ARCHIVE, trial_folder
from rackinsert_ros.runs.progress import Progress
from rackinsert_ros.runs.terminal_text import summary_lines

DATA = CHECKOUT / "test" / "data"
GOOD, MISS, BROKEN, CRASH = 90.0, 10.0, -50.0, 0.0
OUTCOMES = {MISS: "missed", BROKEN: "damaged", CRASH: "controller_error"}


@pytest.fixture(scope="module")
def brief_run(tmp_path_factory):
    """Forty trials of one tick each."""
    out = tmp_path_factory.mktemp("check") / "run"
    suite = {"suite": GANTRY / "suite.yaml", "record": "none", "progress": False}
    changes = {"time_limit": 0.02, "errors.socket_position": 0.001}
    controller = f"{CHECKOUT}/examples/python/straight.py:Straight"
    return rackinsert_ros.evaluate(controller, trials=40, set=changes, out=out, **suite).path


@pytest.fixture
def make(brief_run, tmp_path, monkeypatch):
    """A whole run with these scores, in the working folder."""
    monkeypatch.chdir(tmp_path)

    def make(name, scores, change=lambda results: None):
        def with_scores(results):
            results["settings"]["trials"] = len(scores)
            results["trials"] = [
                trial | {"total": score, "outcome": OUTCOMES.get(score, "inserted")}
                for trial, score in zip(results["trials"], scores, strict=False)
            ]
            change(results)

        return edit_results(shutil.copytree(brief_run, tmp_path / name), with_scores)

    return make


def cases(path):
    """By name: what each test case holds."""
    root = ElementTree.parse(path).getroot()
    for tag, count in (("testcase", "tests"), ("failure", "failures"), ("error", "errors")):
        assert int(root.get(count)) == len(list(root.iter(tag)))
    return {case.get("name"): case[0].tag for case in root.iter("testcase")}


@pytest.mark.parametrize(
    ("flags", "code"),
    [
        ("--min-success 0.9", 0),
        ("--min-success 90%", 0),
        ("--min-success 0.901", 1),
        ("--max-damage 0.05", 0),
        ("--max-damage 5%", 0),
        ("--max-damage 0", 1),
        ("--min-score 79", 0),
        ("--min-score 79.01", 1),
        ("--min-score -5", 0),
        ("--min-success 0.5 --max-damage 0.01 --min-score 70", 1),
    ],
)
def test_a_mark_holds_if_the_observed_figure_meets_it(make, capsys, flags, code):
    run = make("run", [GOOD] * 18 + [MISS, BROKEN])
    assert command(capsys, "check", run, *flags.split())[0] == code


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("", "there is no mark to check"),
        ("--min-success 95", "write 0.95 or 95%"),
        ("--min-success 0,95", "write it as 0.95 or 95%"),
        ("--min-success nan", "no share"),
        ("--max-damage 101%", "no share"),
        ("--max-damage=-0.1", "no share"),
        ("--min-score inf", "min_score"),
        ("--no-worse-than=", "--no-worse-than is empty"),
        ("--no-worse-than absent", "cannot read"),
    ],
)
def test_bad_input_exits_2_and_replaces_a_passing_report(make, capsys, flags, message):
    make("run", [GOOD] * 3)
    assert command(capsys, "check", "run", "--min-score", 1, "--junit", "out/j.xml")[0] == 0
    code, _, errors = command(capsys, "check", "run", *flags.split(), "--junit", "out/j.xml")
    assert code == 2
    assert message in errors
    assert cases("out/j.xml") == {"input": "error"}


def test_too_few_trials_are_said_and_do_not_change_the_status(make):
    verdict = rackinsert_ros.check(make("few", [GOOD] * 20), min_success=0.95)
    assert verdict
    # With no failure, Wilson's lower end is n / (n + 1.96²), which passes 0.95 at 73.
    assert "83.9% to 100.0%, includes the mark" in verdict.findings[1].doubt
    assert "about 73 trials" in verdict.findings[1].doubt
    assert str(verdict).endswith("passed, but with too few trials to be sure")
    assert "too few" not in str(rackinsert_ros.check("few", min_success=0.8, min_score=80))

    verdict = rackinsert_ros.check(make("near", [GOOD] * 18 + [MISS] * 2), min_success=0.95)
    assert not verdict
    assert verdict.findings[1].doubt
    assert "rackinsert replay near --trial 18" in str(verdict)


@pytest.mark.parametrize(
    ("before", "after", "failed"),
    [
        ([GOOD] * 36 + [MISS] * 4, [GOOD] * 18 + [MISS] * 22, {"success", "score"}),
        ([GOOD] * 18 + [MISS] * 22, [GOOD] * 36 + [MISS] * 4, set()),
        ([GOOD] * 10 + [MISS] * 30, [GOOD] * 30 + [BROKEN] * 10, {"damage"}),
        ([GOOD] * 40, [GOOD - 5] * 40, {"score"}),
        ([GOOD] * 40, [GOOD - 1e-6] * 40, set()),
        ([GOOD] * 40, [GOOD] * 40, set()),
    ],
)
def test_a_significant_change_for_the_worse_fails(make, before, after, failed):
    verdict = rackinsert_ros.check(make("new", after), no_worse_than=make("old", before))
    found = {each.mark for each in verdict.findings if each.status == "fail"}
    assert found == {f"no-worse-than/{measure}" for measure in failed}
    assert verdict.passed == (not failed)


def test_a_fall_that_may_be_chance_holds_and_says_so(make):
    old = make("old", [GOOD] * 40)
    verdict = rackinsert_ros.check(make("new", [GOOD] * 18 + [MISS] * 2), no_worse_than=old)
    assert verdict.passed
    assert "it looks worse; about" in verdict.findings[1].doubt
    assert "only 20 are paired" in str(verdict)


def test_where_nothing_is_drawn_any_fall_fails(make):
    def no_draws(results):
        results["settings"]["setup"]["suite"]["errors"]["socket_position"] = 0.0
        results["settings"]["setup"]["suite"]["layout"]["start_joints"] = 0.0

    old = make("old", [GOOD], no_draws)
    assert not rackinsert_ros.check(make("new", [MISS], no_draws), no_worse_than=old)
    assert rackinsert_ros.check(make("same", [GOOD], no_draws), no_worse_than=old)


def real_run(path, axial_force):
    """Two insertions on hardware, each with this peak force. With None, it has no forces."""

    def on_hardware(results):
        robot = load_robot_config(DATA / "rehearsal_bag" / "cell.yaml").model_dump(mode="json")
        results["settings"]["setup"] |= {"hardware": True, "robot": robot}
        for trial in results["trials"]:
            del trial["axial_force"], trial["side_force"], trial["bending_moment"]
            trial["outcome"] = "inserted"
            if axial_force is not None:
                trial["axial_force"] = axial_force

    return edit_results(shutil.copytree(DATA / "run_v2_rack", path), on_hardware)


def test_on_hardware_an_overload_counts_as_damage_and_for_no_other_mark(tmp_path):
    rough = real_run(tmp_path / "rough", 500.0)

    def texts(stored):
        verdict = rackinsert_ros.check(rough, min_success=1, max_damage=0, no_worse_than=stored)
        return {each.mark: each.text for each in verdict.findings}

    found = texts(real_run(tmp_path / "gentle", 1.0))
    assert found["min-success"].startswith("inserted 2 of 2")
    assert found["no-worse-than/success"].startswith("inserted 100.0% -> 100.0%")
    assert "limits in 2 of 2" in found["max-damage"]
    assert found["no-worse-than/damage"].startswith("damaged 0.0% -> 100.0%")
    assert texts(real_run(tmp_path / "numb", None))["no-worse-than/damage"].startswith("not comp")


def test_a_stored_overload_is_damage_in_summaries_and_reports_too(tmp_path, capsys):
    gentle = real_run(tmp_path / "gentle", 1.0)
    rough = real_run(tmp_path / "rough", 500.0)
    assert rackinsert_ros.load_run(gentle).summary["damaged"] == 0
    assert rackinsert_ros.load_run(rough).summary["damaged"] == 2
    output = command(capsys, "report", gentle, rough, "--out", tmp_path / "both.html")[1]
    assert "damaged:    0.0% -> 100.0%" in output
    assert "Damaged 0.0% → 100.0%" in Page(tmp_path / "both.html").text


def test_an_overloaded_insertion_is_the_one_to_replay_and_its_replay_says_why(tmp_path):
    path = real_run(tmp_path / "run", 1.0)
    edit_results(path, lambda results: results["trials"][1].update(axial_force=500.0))
    run = rackinsert_ros.load_run(path)
    last_line = summary_lines(run.path, run.results, run.trials)[-1]
    assert last_line.endswith("--trial 1  # inserted (overloaded)")
    assert trial_clip(run, 1, None, print).verdict.startswith("inserted (overloaded), score")


@pytest.mark.parametrize(
    ("axial_force", "tally", "lines"),
    [
        (1.0, "2 inserted, 0 damaged", 0),
        (500.0, "2 inserted, 2 damaged", 2),
        (None, "2 inserted", 0),
    ],
)
def test_a_notebooks_counter_hides_no_overload_and_counts_only_known_damage(
    tmp_path, capsys, monkeypatch, axial_force, tally, lines
):
    run = rackinsert_ros.load_run(real_run(tmp_path / "run", axial_force))
    monkeypatch.setattr("rich.console._is_jupyter", lambda: True)
    progress = Progress(bar=True)
    progress.start(run.settings.model_copy(update={"trials": 100}), [])
    for trial in run.trials:
        progress.show(trial)
    output = capsys.readouterr().out
    assert output.rstrip().endswith(f"2/100 trials, {tally}")
    assert output.count("inserted (overloaded)") == lines


def test_without_forces_no_page_says_that_nothing_was_damaged(tmp_path, capsys):
    numb = real_run(tmp_path / "numb", None)
    rough = real_run(tmp_path / "rough", 500.0)
    assert repr(rackinsert_ros.load_run(numb)).endswith("damaged unknown>")
    assert command(capsys, "report", numb)[0] == 0
    assert "Damaged unknown" in Page(numb / "report.html").text
    code, output = command(capsys, "report", numb, rough, "--out", tmp_path / "both.html")[:2]
    assert code == 0
    assert output.count("damaged unknown") == 1
    page = Page(tmp_path / "both.html")
    assert "Damaged 0.0%" not in page.text
    assert [row[7] for row in page.rows if row[1:2] == ["numb"]] == ["unknown"]


def with_first_seed(run, seed):
    results = json.loads((run / "results.json").read_text())
    results["settings"]["seed"] = seed
    for trial in results["trials"]:
        trial["seed"] = seed + trial["index"]
        path = trial_folder(run, trial["index"]) / ARCHIVE
        save_record(path, load_record(path), results["id"], sealed=True, with_scene=False)
    (run / "results.json").write_text(json.dumps(results))
    return run


@pytest.mark.parametrize("seed", [5, 1000])
def test_runs_on_other_seeds_are_refused(make, seed):
    new = with_first_seed(make("new", [GOOD] * 10), seed)
    with pytest.raises(InputError, match="with --seed 0 --trials 10"):
        rackinsert_ros.check(new, no_worse_than=make("old", [GOOD] * 10))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda r: r["settings"]["setup"]["suite"].update(time_limit=9.0), "suite.time_limit"),
        (lambda r: r["settings"]["profile"].update(depth_tolerance=0.1), "depth_tolerance"),
        (lambda r: r.update(benchmark_version=1), "benchmark version 1"),
        (lambda r: r["settings"].update(trials=11) or r.update(finished=False), "unfinished"),
    ],
)
def test_a_stored_run_of_other_trials_is_refused(make, change, message):
    with pytest.raises(InputError, match=message):
        rackinsert_ros.check(
            make("new", [GOOD] * 10), no_worse_than=make("old", [GOOD] * 10, change)
        )


def test_another_release_or_checkout_only_warns(make):
    def elsewhere(results):
        results["versions"]["rackinsert"] = "9.9"
        results["settings"]["setup"]["suite"]["scoring"] = "/elsewhere/profile.yaml"

    old = make("old", [GOOD] * 10, elsewhere)
    verdict = rackinsert_ros.check(make("new", [GOOD] * 10), no_worse_than=old)
    assert verdict.passed
    assert verdict.runs[0].warnings == ["the stored run differs in versions.rackinsert"]


def test_a_controller_with_the_ground_truth_can_set_the_bar(make):
    old = make("old", [GOOD] * 10, lambda r: r["settings"]["setup"].update(ground_truth=True))
    verdict = rackinsert_ros.check(make("new", [MISS] * 10), no_worse_than=old)
    assert "failed: no-worse-than/success" in str(verdict)
    assert verdict.runs[0].warnings == ["the stored run differs in ground_truth"]


def test_a_run_is_no_worse_than_itself(make, capsys):
    make("run", [GOOD] * 3)
    code, output, _ = command(capsys, "check", "run", "--no-worse-than", "./run/")
    assert code == 0
    assert "warning: --no-worse-than names the run itself" in output


def test_a_score_is_not_rounded_past_its_mark(make):
    verdict = rackinsert_ros.check(make("run", [69.996]), min_score=70)
    assert "FAIL  min-score: the mean score is 69.996, and the mark is at least 70" in str(verdict)


def unfinish(run):
    edit_results(run, lambda r: r["settings"].update(trials=9) or r.update(finished=False))


def flip_a_byte(run):
    path = trial_folder(run, 1) / ARCHIVE
    data = bytearray(path.read_bytes())
    data[data.index(b"qpos.npy") + 40] ^= 0xFF
    path.write_bytes(data)


@pytest.mark.parametrize(
    ("harm", "message"),
    [
        (unfinish, "unfinished, with 3 of 9"),
        (lambda run: shutil.rmtree(trial_folder(run, 2)), "corrupt: trial 2"),
        (lambda run: edit_results(run, lambda r: r["trials"].pop()), "trial 2 is missing"),
        (flip_a_byte, "corrupt: cannot read"),
    ],
)
def test_a_run_that_is_not_whole_fails(make, capsys, harm, message):
    harm(make("run", [GOOD] * 3))
    code, output, _ = command(capsys, "check", "run", "--min-success", 0.1, "--junit", "j.xml")
    assert code == 1
    assert message in output
    assert cases("j.xml") == {"whole-run": "failure", "min-success": "skipped"}


def test_an_unfinished_sealed_run_fails_without_its_key(make, capsys):
    def seal(results):
        results["settings"] |= {"sealed": True, "seed": None, "trials": 9}
        results |= {"sealed_seed": "0a-0b-0c", "finished": False}
        for trial in results["trials"]:
            trial["seed"] = None

    run = with_first_seed(make("run", [GOOD] * 3), 0)
    code, output, _ = command(capsys, "check", edit_results(run, seal), "--min-success", 0.1)
    assert code == 1
    assert "unfinished" in output


def test_faults_count_as_failures_and_a_run_of_only_faults_fails(make):
    verdict = rackinsert_ros.check(make("some", [GOOD] * 9 + [CRASH]), min_success=0.9)
    assert verdict.passed
    assert "trial 9 ended in controller_error" in str(verdict)
    assert not rackinsert_ros.check(make("all", [CRASH] * 3), max_damage=0.01)


def test_junit_keeps_any_name_as_text_and_no_file_of_the_users_is_replaced(make, capsys, tmp_path):
    run = make('a<b>&"é\x01', [GOOD, BROKEN])
    flags = ("--min-success", 0.5, "--max-damage", 0.01, "--junit")
    assert command(capsys, "check", run, *flags, "j.xml")[0] == 1
    assert cases("j.xml") == {
        "whole-run": "system-out",
        "min-success": "system-out",
        "max-damage": "failure",
    }
    assert 'a<b>&"é' in ElementTree.parse("j.xml").find("testsuite").get("name")

    theirs = '<testsuites name="pytest tests"/>'
    (tmp_path / "pytest.xml").write_text(theirs)
    assert command(capsys, "check", run, *flags, "pytest.xml")[0] == 2
    assert (tmp_path / "pytest.xml").read_text() == theirs
    assert command(capsys, "check", run, *flags, run / "pending.jsonl")[0] == 2


@pytest.mark.parametrize("name", ["run_v1", "run_v1_uncertain", "run_v2_rack", "run_v2_vision"])
def test_runs_of_earlier_releases_are_checked(name, tmp_path):
    rate = rackinsert_ros.load_run(DATA / name).summary["success_rate"]
    copy = shutil.copytree(DATA / name, tmp_path / "copy")
    assert rackinsert_ros.check(DATA / name, min_success=rate, no_worse_than=copy)
    assert not rackinsert_ros.check(DATA / name, min_score=101)


def test_each_run_of_a_sweep_is_checked(tmp_path):
    sweep = rackinsert_ros.load_sweep(DATA / "sweep_v2")
    copy = shutil.copytree(sweep.path, tmp_path / "copy")
    verdict = rackinsert_ros.check(copy, min_score=-100, no_worse_than=sweep.path)
    assert verdict.passed
    assert len(verdict.runs) == len(sweep.runs)
    with pytest.raises(InputError, match="a run for a run"):
        rackinsert_ros.check(copy, no_worse_than=DATA / "run_v2_rack")

    plan = json.loads((copy / "sweep.json").read_text())
    plan["flags"]["trials"] = 5
    (copy / "sweep.json").write_text(json.dumps(plan))
    verdict = rackinsert_ros.check(copy, min_score=-100)
    assert not verdict
    assert "the sweep is unfinished, with 1 of 5 trials" in str(verdict)

    shutil.rmtree(copy / sweep.points[0].folder)
    assert "lacks this run" in str(rackinsert_ros.check(copy, min_score=-100))
