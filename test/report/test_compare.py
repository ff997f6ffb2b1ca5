import numpy as np
import pytest
from scipy import stats
from support.pages import Page
from support.stored import command, edit_results, stored_run

from rackinsert_ros.report.compare import Comparison
from rackinsert_ros.report.power import trials_for_insertions, trials_for_scores
from rackinsert_ros.runs.folder.reader import Run

# Student's sleep data, as R has it. R's paired t.test gives p = 0.002833, and 0.7001 to 2.4599.
SLEEP = (
    (0.7, -1.6, -0.2, -1.2, -0.1, 3.4, 3.7, 0.8, 0.0, 2.0),
    (1.9, 0.8, 1.1, 0.1, -0.1, 4.4, 5.5, 1.6, 4.6, 3.4),
)


@pytest.fixture
def make(tmp_path_factory, tmp_path):
    """A run with these scores, in which those over 75 are insertions, and -50 is damage."""

    def make(name, scores, seed=0, **setup):
        def change(results):
            results["settings"]["trials"] = len(scores)
            results["settings"]["setup"] |= setup
            results["trials"] = [
                results["trials"][0]
                | {"index": index, "seed": seed + index, "total": score}
                | {"outcome": "inserted" if score > 75 else "damaged" if score == -50 else "missed"}
                for index, score in enumerate(scores)
            ]

        return Run(edit_results(stored_run(tmp_path_factory, "gantry", tmp_path / name), change))

    return make


def test_scores_are_compared_by_a_paired_t_test(make):
    (pair,) = Comparison([make("a", SLEEP[0]), make("b", SLEEP[1])]).pairs
    assert pair.differences["score"].p == pytest.approx(0.002833, abs=1e-6)
    assert pair.differences["score"].interval == pytest.approx((0.7001, 2.4599), abs=1e-4)
    assert pair.verdict("score") == "b is significantly better (p = 0.003)"
    assert not pair.warnings()


@pytest.mark.parametrize(
    ("wins", "p", "verdict"),
    [(8, 2 * 10 / 2**9, "a is significantly better"), (7, 2 * 9 / 2**8, "no significant")],
)
def test_insertions_are_compared_where_only_one_run_inserted(make, wins, p, verdict):
    ties = [99] * 30 + [0] * 5
    runs = make("a", [99] * wins + [0] + ties), make("b", [0] * wins + [99] + ties)
    (pair,) = Comparison(runs).pairs
    assert pair.by_one("success") == (wins, 1)
    assert pair.differences["success"].p == pytest.approx(p)
    assert pair.verdict("success").startswith(verdict)


def test_trials_are_paired_by_seed_and_equal_runs_do_not_differ(make):
    scores = np.linspace(0, 100, 20).tolist()
    (pair,) = Comparison([make("a", scores[:17]), make("b", scores[5:], seed=5)]).pairs
    assert [a["seed"] for a, _ in pair.trials] == list(range(5, 17))
    assert (
        pair.verdict("success") == pair.verdict("score") == "no significant difference (p = 1.000)"
    )


def test_breaking_plugs_ranks_below_a_few_more_misses(make):
    rough, gentle = make("rough", [85] * 27 + [-50] * 3), make("gentle", [85] * 25 + [10] * 5)
    assert [name for name, _ in Comparison([rough, gentle]).ranking()] == ["gentle", "rough"]


def test_damage_is_compared_and_shown(make, tmp_path, capsys):
    rough, gentle = make("rough", [-50] * 8), make("gentle", [10] * 8)
    code, out, _ = command(capsys, "report", rough.path, gentle.path, "--out", tmp_path / "c.html")
    verdict = "gentle is significantly better (p = 0.008)"
    assert code == 0 and f"damaged:    100.0% -> 0.0%; {verdict}" in out
    assert "mean score -50.00, damaged 8" in out
    assert "100.0%" in Page(tmp_path / "c.html").row("2")


def test_scores_by_different_rules_are_neither_tested_nor_ranked(make):
    def lenient(results):
        results["settings"]["profile"]["damage_penalty"] = 0.0

    strict = make("strict", [80] * 11 + [10])
    other = Run(edit_results(make("other", [99] * 10 + [10] * 2).path, lenient))
    comparison = Comparison([other, strict])
    assert [name for name, _ in comparison.ranking()] == ["strict", "other"]
    assert "different scoring profiles" in comparison.pairs[0].verdict("score")


def test_more_pairs_are_corrected_by_holms_method(make):
    runs = [make(f"r{wins}", [99] * wins + [0] * (10 - wins)) for wins in (0, 4, 10)]
    found = [pair.differences["success"].p for pair in Comparison(runs).pairs]
    assert found == pytest.approx([1 * 2 / 2**4, 3 * 2 / 2**10, 2 * 2 / 2**6])


def test_what_cannot_be_tested_is_not(make):
    few, later = make("few", [0, 0, 0]), make("later", [99] * 3, seed=3)
    (pair,) = Comparison([few, make("b", [97, 98, 99])]).pairs
    assert pair.verdict("score") == "not tested: it takes 10 shared seeds"
    assert pair.verdict("success").endswith("about 3 more trials would settle it")  # 2 / 2**6 < 5%
    assert "share no seed" in Comparison([few, later]).warnings()[0]
    fixed = [make(f"fixed{score}", [score] * 20, suite={}) for score in (0, 99)]
    assert Comparison(fixed).pairs[0].verdict("success").startswith("not tested: the suite draws")


def test_settings_and_the_content_of_a_scene_are_compared(make):
    a, b = make("a", [1]), make("b", [1], latency=0.04)
    with (b.path / "scene/scene.xml").open("a") as scene:
        scene.write("<!-- edited -->")
    (pair,) = Comparison([a, b]).pairs
    assert set(pair.differing) == {"suite.scene", "latency"}
    assert "different settings" in pair.warnings()[0]


def test_the_histogram_says_which_run_a_positive_change_favours(make, tmp_path):
    comparison = Comparison([make("low", [10, 20]), make("high", [80, 99])])
    assert comparison.pairs[0].gains.tolist() == [70, 79]
    assert "above 0 favours high" in Page(comparison.write(tmp_path / "page.html")).text


def test_the_page_says_that_a_run_is_corrupt(make, tmp_path):
    a, b = make("a", [1, 2]), make("b", [1, 2])
    edit_results(b.path, lambda results: results["trials"][1].update(seed=77))
    page = Page(Comparison([a, Run(b.path)]).write(tmp_path / "page.html"))
    assert "b: trial 1 is from another run" in page.text


def test_the_command_prints_the_verdicts_and_writes_the_page(make, capsys, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    make("old/<b>", [20] * 11 + [99])
    make("new/<b>", [99] * 12, latency=0.04)
    make("other", [99], seed=50)
    code, out, error = command(capsys, "report", "old/<b>", "new/<b>", "other")
    assert code == 0
    assert "inserted:   8.3% -> 100.0%; 'new/<b>' is significantly better (p < 0.001)" in out
    assert "different settings" in error
    page = Page(tmp_path / "comparison.html")
    assert "b" not in {tag for tag, _ in page.elements}
    assert page.row("latency") == ["0.0", "0.04"]
    assert "'new/<b>' is significantly better" in page.text
    assert "share no seed" in page.text


@pytest.mark.parametrize(("effect", "trials"), [(0.2, 199), (0.5, 34), (0.8, 15)])
def test_a_t_test_needs_the_textbook_number_of_trials(effect, trials):
    assert trials_for_scores(-3 * effect, 3, 0.05) == trials


@pytest.mark.parametrize("shares", [(0.1, 0.25), (0.05, 0.0)])
def test_the_trials_needed_show_a_difference_four_times_in_five(shares):
    trials = trials_for_insertions(*shares, 0.05)
    draws = np.random.default_rng(0).multinomial(trials, [*shares, 1 - sum(shares)], 4000)
    outcomes, counts = np.unique(draws[:, :2], axis=0, return_counts=True)
    shown = [a + b > 0 and stats.binomtest(a, a + b).pvalue < 0.05 for a, b in outcomes.tolist()]
    assert np.average(shown, weights=counts) == pytest.approx(0.8, abs=0.02)


def test_runs_are_ranked_in_one_table_with_what_would_settle_a_close_pair(make, tmp_path):
    scores = {"close": [99] * 16 + [0] * 4, "worst": [0] * 20, "best": [0] + [99] * 18 + [0]}
    page = Page(Comparison([make(*each) for each in scores.items()]).write(tmp_path / "page.html"))
    assert [page.row(rank)[0] for rank in "123"] == ["best", "close", "worst"]
    more = trials_for_insertions(1 / 20, 3 / 20, 0.05 / 3) - 20
    assert page.row("1")[-2] == f"about {more} more trials to tell"
    assert f"about {more} more trials would settle it" in page.text
    assert page.row("2")[-2:] == ["better", "better"]
    assert trials_for_insertions(0.2, 0.2001, 0.05) is None
