import gc
import re

import numpy as np
import pytest
from scipy import stats
from support.pages import Page, values_of
from support.processes import CHECKOUT
from support.stored import command, edit_results, stored_run

from rackinsert_ros import Command, evaluate
from rackinsert_ros.frames import BENCHMARK_VERSION
from rackinsert_ros.report.failures import error_chart
from rackinsert_ros.report.pages import percent
from rackinsert_ros.report.run_report import write_report
from rackinsert_ros.report.trial_charts import draw_trial
from rackinsert_ros.runs.folder.reader import Run
from rackinsert_ros.world.simulation import Simulation

MARKUP = '<img src="x" onerror="alert(1)">&amp;日本'


@pytest.fixture
def run(tmp_path_factory, tmp_path):
    return stored_run(tmp_path_factory, "gantry", tmp_path / "run")


def page_of(run):
    return Page(write_report(Run(run)))


def test_the_report_of_a_run_has_its_figures(run):
    page, trials = Page(run / "report.html"), Run(run).trials
    failed = [trial for trial in trials if trial["outcome"] != "inserted"]
    assert 0 < len(failed) < 8
    low, high = stats.binomtest(8 - len(failed), 8).proportion_ci(method="wilson")
    assert f"{8 - len(failed)} of 8 95% interval {low:.1%} to {high:.1%}" in page.text
    for name, key in (("2: performance", "tier2"), ("3: insertion", "tier3"), ("Total", "total")):
        assert page.row(name)[0] == f"{np.mean([trial[key] for trial in trials]):.2f}"
    assert page.row("custom")[:2] == ["8", f"{1 - len(failed) / 8:.1%}"]
    assert page.row("stayed on the rim") == [str(len(failed)), str(failed[0]["index"])]
    assert f"benchmark version {BENCHMARK_VERSION}" in page.text
    assert f"False claims {len(failed)} said SUCCESS" in page.text
    drawn = {each["id"] for tag, each in page.elements if tag == "h3" and each}
    assert drawn == {f"trial-{trial['index']}" for trial in (trials[0], *failed)}


def test_a_report_needs_no_other_file(run):
    page = Page(run / "report.html")
    targets = {f"#{each['id']}" for _, each in page.elements if "id" in each}
    assert {each["href"] for _, each in page.elements if "href" in each} <= targets
    assert not any(tag == "script" for tag, _ in page.elements)
    assert all(each["src"].startswith("data:") for _, each in page.elements if "src" in each)
    assert not re.search(r"url\(|@import|\bnan\b", (run / "report.html").read_text())


def test_the_words_of_users_stay_text(run):
    def change(results):
        results["settings"] |= {"controller": MARKUP, "controller_params": {MARKUP: MARKUP}}
        results["ground_truth_subscribers"] = [MARKUP]
        fault = dict.fromkeys(("outcome", "ending"), "controller_error")
        results["trials"][1] |= fault | {"error": f"Traceback\n</pre>{MARKUP}", "port": MARKUP}

    page = page_of(edit_results(run, change).rename(run.with_name("<b>; x")))
    assert not {"img", "b"} & {tag for tag, _ in page.elements}
    assert page.row(f"controller error: </pre>{MARKUP}") == ["1", "1"]
    assert f"the ground truth was read by {MARKUP}" in page.text
    assert "/<b>; x' --trial" in page.text


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda results: results["trials"].pop(), "it has 7 of 8 trials"),
        (lambda results: results["trials"].clear(), "No trial finished"),
        (
            lambda results: results["trials"][0].update(
                outcome="inserted", force_penalty=-12, peak_force=2600
            ),
            "with up to 2600 N",
        ),
        (
            lambda results: results.update(estimated_from_kinematics=True),
            "estimated from kinematics",
        ),
        (
            lambda results: results["settings"]["setup"]["suite"].update(layout={}, errors={}),
            "one trial repeated",
        ),
        (
            lambda results: results["settings"]["setup"].update(ground_truth=True),
            "was given the ground truth",
        ),
        (
            lambda results: results["trials"][2].update(warnings=["the port jumps by 9 mm"]),
            "in trial 2, the port jumps by 9 mm",
        ),
        (
            lambda results: results["settings"].update(suite_changes={"noise": {"force": 0.5}}),
            "The suite was changed: noise.force=0.5",
        ),
        (lambda results: results["trials"][1].update(seed=77), "trial 1 is from another run"),
        (
            lambda results: results["settings"].update(sealed=True, seed=2**40),
            f"add --sealed --seed {2**40}",
        ),
        (lambda results: results["settings"].update(sealed=True), "can guess a seed as small as 0"),
    ],
)
def test_what_weakens_the_figures_is_said(run, change, words):
    assert words not in Page(run / "report.html").text
    assert words in page_of(edit_results(run, change)).text


def test_a_corrupt_trial_costs_only_its_charts(run):
    (run / "trials/0000/frames.npz").write_bytes(b"")
    page = page_of(run)
    assert "0000/frames.npz" in page.text
    assert "Force at the wrist" in page.text


def test_failures_are_placed_by_the_sum_of_the_errors():
    def trial(socket, grasp):
        draws = {"socket_error_x": socket / 1e3, "grasp_error_x": grasp / 1e3, "friction": 0.4}
        return {"outcome": "missed" if socket + grasp > 2 else "inserted", "draws": draws}

    chart = error_chart([trial(s, g) for s in (-2, 0, 2) for g in (-0.5, 0.5)])
    inserted, failed = (values_of(chart, mark)[0] for mark in chart.marks)
    assert inserted == pytest.approx([-2.5, -1.5, -0.5, 0.5, 1.5], abs=0.01)
    assert failed == pytest.approx([2.5], abs=0.01)


def test_the_charts_show_the_trial(run):
    history, result = Run(run).record(0).history, Run(run).trial(0)
    history.forces[101, 3] = 40
    drawn = draw_trial(history, True, {})
    _, _, depth, force = drawn.charts
    assert list(drawn.stages) == ["APPROACH", "INSERT", "SUCCESS"]
    time, _ = values_of(depth, next(mark for mark in depth.marks if mark.tooltip == "INSERT"))
    assert (time.min(), time.max()) == pytest.approx((2.5, result["duration"]), abs=0.03)
    _, depths = values_of(depth, next(mark for mark in depth.marks if "data" in mark.style))
    assert depths[-1] == pytest.approx(1e3 * result["axial_depth"], abs=0.05)
    time, forces = values_of(force, force.marks[-1])
    assert (time[forces.argmax()], forces.max()) == pytest.approx((2.02, 40), abs=0.03)


def test_the_wrench_and_the_logs_are_drawn_with_their_peaks_and_gaps(run):
    history = Run(run).record(0).history
    history.wrench[101] = (1, -2, 40, 0.1, 0.2, -3)
    error = history.time.copy()
    error[50:100], error[150] = np.nan, np.inf
    history.columns.update({"log/error": error, "log/wide": np.full((len(error), 9), 1e200)})
    force, torque, log, wide = draw_trial(history, True, {}).signals
    for chart, peaks in ((force, (1, -2, 40)), (torque, (0.1, 0.2, -3))):
        assert list(chart.legend) == ["x", "y", "z"]
        for mark, peak in zip(chart.marks[-3:], peaks, strict=True):
            time, values = values_of(chart, mark)
            top = np.abs(values).argmax()
            assert (time[top], values[top]) == pytest.approx((2.02, peak), abs=0.03)
    time, values = values_of(log, log.marks[-1])
    assert values == pytest.approx(time + 0.02, abs=0.005)  # a log answers the row before
    assert not np.any((time > 0.97) & (time < 1.97))
    assert log.marks[-1].path.count("M") > 1
    assert wide.title == "Log: wide (the first 7 of 9)"
    assert wide.y.ticks()


def test_the_names_of_logs_stay_text(tmp_path):
    class Logs:
        def reset(self, task): ...

        def act(self, observation):
            log = {MARKUP: 1.0} | {f"<b>{number}": [number, 0] for number in range(12)}
            return Command(observation.joint_positions, stage="FAIL", log=log)

    page = Page(evaluate(Logs, out=tmp_path / "run").path / "report.html")
    assert not {"img", "b"} & {tag for tag, _ in page.elements}
    assert f"Log: {MARKUP}" in page.text
    assert "not drawn: <b>11." in page.text


def test_a_run_of_release_1_has_no_signals_to_draw(tmp_path):
    text = Page(write_report(Run(CHECKOUT / "test/data/run_v1"), tmp_path / "a.html")).text
    assert "Force at the wrist" in text
    assert "Sensed force" not in text


def test_a_trial_that_ended_at_once_can_be_drawn(run):
    history = Run(run).record(0).history
    first = type(history)(**{name: column[:1] for name, column in vars(history).items()})
    assert all(chart.x.ticks() and chart.y.ticks() for chart in draw_trial(first, True, {}).charts)


def test_a_rate_is_never_rounded_to_all_or_none():
    assert [*map(percent, (1, 0.9999, 0.5, 0.0004, 0))] == [
        "100.0%",
        "99.99%",
        "50.0%",
        "0.04%",
        "0.0%",
    ]


def test_the_command_writes_a_page_and_nothing_else(run, capsys, monkeypatch):
    monkeypatch.chdir(run.parent)
    assert command(capsys, "report", run, "--out", "a.html") == (0, "report: a.html\n", "")
    assert "Score by tier" in Page(run.parent / "a.html").text
    for arguments in ((run, "--out", run / "results.json"), (run, run), ("nowhere",)):
        assert command(capsys, "report", *arguments)[0] == 2


def test_a_report_of_the_rack_leads_with_each_connector(tmp_path):
    class Claims:
        def reset(self, task): ...

        def act(self, observation):
            return Command(observation.joint_positions, stage="SUCCESS")

    (tmp_path / "suite.yaml").write_text("extends: contact\nconnectors: [peg]\ncable: none")
    run = evaluate(Claims, suite=tmp_path / "suite.yaml", trials=4, out=tmp_path / "run").path

    def change(results):
        first, second, third, _ = results["trials"]
        seated = {"outcome": "inserted", "ending": "link_up", "connector": MARKUP}
        seated |= {"false_claim": False}
        first |= seated | {"seated_time": 3.0, "axial_force": 10.0}
        second |= seated | {"seated_time": 5.0, "axial_force": 30.0}
        third |= {"outcome": "damaged", "ending": "damaged", "last_stage": "PUSH"}
        third |= {"error": "side force of 51 N, over the limit of 40", "false_claim": False}

    page = page_of(edit_results(run, change))
    assert page.text.index("By connector") < page.text.index("Score by tier")
    trials, inserted, _, time, axial, _, _, damaged, false_claims, _ = page.row(MARKUP)
    assert (trials, inserted, time, axial) == ("2", "100.0%", "4.0", "20.0 (29.0)")
    assert (damaged, false_claims) == ("0", "0")
    assert page.row("peg")[-3:-1] == page.row("All")[-3:-1] == ["1", "1"]
    assert page.row("damaged: too much side force")[0] == "1"
    assert "once a load passes the connector's axial, side or bending limit" in page.text
    assert [page.row(name)[1] for name in ("3: insertion", "Total")] == ["54", "100"]


def test_a_controller_that_moves_the_arm_is_flagged_in_the_summary_and_the_report(tmp_path, capfd):
    class MovesTheArm:
        def reset(self, task): ...

        def act(self, observation):
            if observation.time == 0.04:
                for world in (each for each in gc.get_objects() if isinstance(each, Simulation)):
                    world.data.qpos[world.parts.qpos[0]] += 0.5
            stage = "SUCCESS" if observation.time > 0.1 else "WAIT"
            return Command(observation.joint_positions, stage=stage)

    run = evaluate(MovesTheArm, suite="random", set={"time_limit": 1}, out=tmp_path / "run")
    summary = capfd.readouterr().err
    assert "false claims of SUCCESS: 1\nthe suite was changed: time_limit=1\n" in summary
    for text in (summary, Page(run.path / "report.html").text):
        assert re.search(r"in trial 0, the plug jumps by \d+ mm at 0.06 s", text)
