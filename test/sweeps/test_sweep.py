"""Real sweeps of the gantry, whose peg has 0.5 mm of room on each side."""

import csv
import itertools
import json
import shutil
import signal

import pytest
from support.pages import Page
from support.processes import CHECKOUT, RACKINSERT, Process
from support.runs import CONTROLLERS, content, error_line, stored_count
from support.stored import GANTRY, command

from rackinsert_ros import Command, check, evaluate, load_sweep, sweep
from rackinsert_ros.errors import InputError
from rackinsert_ros.sweeps.controllers import SweptController, beside_stored, by_short_name

KEY = "errors.socket_position"
STRAIGHT = f"{CHECKOUT}/examples/python/straight.py:Straight"
FLAGS = {"suite": GANTRY / "suite.yaml", "trials": 4, "seed": 7, "progress": False}
NAME = "=<b>idle"


class Idle:
    def reset(self, task): ...

    def act(self, observation):
        return Command(observation.joint_positions, stage="SUCCESS")


@pytest.fixture(scope="module")
def swept(tmp_path_factory):
    out = tmp_path_factory.mktemp("sweep") / "out"
    return sweep({"straight": STRAIGHT, NAME: Idle}, {KEY: [0.004, 0]}, out=out, **FLAGS)


def test_each_row_is_the_run_that_evaluate_makes(swept, tmp_path):
    figures = [(row[KEY], row["controller"], row["success_rate"]) for row in swept.rows]
    assert figures == [(0.004, "straight", 0), (0.004, NAME, 0), (0, "straight", 1), (0, NAME, 0)]
    assert {tuple(trial["seed"] for trial in run.trials) for run in swept.runs} == {(7, 8, 9, 10)}
    alone = evaluate(STRAIGHT, set={KEY: 0.004}, out=tmp_path / "alone", **FLAGS)
    assert content(alone.path) == content(swept.runs[0].path)
    (limit,) = swept.limits
    assert (limit["controller"], limit["side"]) == ("straight", "above")
    assert limit["value"] == pytest.approx(0.0004)


def test_the_table_and_the_page_survive_a_move_and_keep_names_as_text(swept, tmp_path, capsys):
    moved = shutil.copytree(swept.path, tmp_path / "moved")
    (moved / "sweep.csv").unlink()
    (moved / "report.html").unlink()
    assert command(capsys, "report", moved, "--out", tmp_path / "elsewhere.html")[0] == 0
    assert not (moved / "sweep.csv").exists()
    assert command(capsys, "report", moved)[0] == 0
    rows = list(csv.DictReader((moved / "sweep.csv").read_text().splitlines()))
    assert [float(row["mean_score"]) for row in rows] == [row["mean_score"] for row in swept.rows]
    assert [rows[1][key] for key in (KEY, "controller", "false_claims")] == [
        "0.004",
        f"'{NAME}",
        "4",
    ]
    page = Page(moved / "report.html")
    assert page.row("straight")[0].startswith("under 90% above 0.0004")
    assert page.row(NAME) == ["under 90% at every value"]
    assert "4 × never touched" in page.text  # noqa: RUF001
    links = [attributes["href"] for tag, attributes in page.elements if tag == "a"]
    assert len(links) == 4 and all((moved / link.replace("%3D", "=")).is_file() for link in links)
    assert not {"b", "script"} & {tag for tag, _ in page.elements}


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"resume": False}, "already holds a sweep"),
        ({"seed": 8}, "seed differs"),
        ({"trials": 3}, "can only add"),
        ({"vary": "friction=0.1"}, "start a new one"),
        ({"vary": f"{KEY}=0.5"}, f"at {KEY}=0.5: "),
        ({"controllers": {"straight": "tactile"}}, "straight differs"),
        ({"vary": f"{KEY}=0.001"}, "same call of sweep"),
    ],
)
def test_a_stored_sweep_refuses_what_does_not_fit(swept, keywords, message):
    with pytest.raises(InputError, match=message):
        sweep(**{"out": swept.path, "resume": True} | keywords)
    assert load_sweep(swept.path).rows == swept.rows


def test_a_value_that_differs_only_in_its_last_bits_adds_no_run(swept):
    again = sweep(vary={KEY: [0.004 + 1e-18]}, resume=swept.path, progress=False)
    assert again.rows == swept.rows


def test_a_controller_that_is_added_is_told_from_the_stored_by_its_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a").mkdir()
    stored = {
        "net.onnx": f"{tmp_path}/a/net.onnx",
        "baseline": "tactile",
        "moved.onnx": f"{tmp_path}/gone/moved.onnx",
    }

    def shown(*names):
        return list(beside_stored(by_short_name([*map(SweptController, names)]), stored))

    assert shown("b/net.onnx", "tactile", "compliant") == ["b/net.onnx", "baseline", "compliant"]
    assert shown("a/net.onnx", "b/net.onnx") == ["net.onnx", "b/net.onnx"]
    assert shown("b/moved.onnx") == ["moved.onnx"]  # which the plan then refuses


def test_nothing_is_added_once_a_file_of_any_stored_run_has_changed(tmp_path):
    folder = shutil.copytree(GANTRY, tmp_path / "gantry")
    suites = [folder / "suite.yaml", shutil.copy(folder / "suite.yaml", folder / "last.yaml")]
    flags = {"trials": 1, "set": {"time_limit": 0.02}, "progress": False}
    stored = sweep(STRAIGHT, {"suite": suites}, out=tmp_path / "out", **flags)
    changes = [
        ("suite.yaml", "start_joints: 0.03", "start_joints: 0.02", "suite differs"),
        ("scene.xml", "<worldbody>", "<worldbody><site/>", "scene.xml differs"),
    ]
    for name, old, new, message in changes:
        text = (folder / name).read_text()
        (folder / name).write_text(text.replace(old, new))
        with pytest.raises(InputError, match=message):
            sweep(Idle, resume=stored.path, progress=False)
        (folder / name).write_text(text)
    assert load_sweep(stored.path).rows == stored.rows


def test_a_key_inside_a_python_object_cannot_vary(tmp_path):
    with pytest.raises(InputError, match=r"a.b cannot vary, as params\['a'\]"):
        sweep(Idle, "a.b=1,2", params={"a": {"c": (1, 2)}}, out=tmp_path / "out", **FLAGS)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"flags": {}}, "is corrupt"),
        ({"vary": {KEY: []}}, "is corrupt"),
        ({}, f"lacks its run runs/straight/{KEY}=0.004"),
    ],
)
def test_a_corrupt_sweep_is_named(swept, tmp_path, change, message):
    plan = json.loads((swept.path / "sweep.json").read_text())
    (tmp_path / "sweep.json").write_text(json.dumps(plan | change))
    with pytest.raises(InputError, match=message):
        load_sweep(tmp_path)


def test_the_runs_of_a_sweep_are_compared_under_their_controllers_names(swept, tmp_path, capsys):
    page, paths = tmp_path / "page.html", [run.path for run in swept.runs[2:]]
    assert command(capsys, "report", *paths, "--out", page)[1].startswith("1. straight: inserted 4")
    assert "is a sweep; name it alone" in command(capsys, "report", swept.path, paths[0])[2]


def test_a_controller_that_cannot_be_loaded_leaves_no_folder(tmp_path):
    with pytest.raises(InputError, match="no parameter 'gain'"):
        sweep(Idle, "gain=1,2", out=tmp_path / "out", **FLAGS)
    assert not (tmp_path / "out").exists()


def test_an_interrupted_sweep_has_a_report_and_resumes_with_its_own_secret_seed(tmp_path, capfd):
    gate, out = tmp_path / "gate", tmp_path / "out"
    gate.touch()
    flags = ("--suite=contact", "--set", "time_limit=0.1", "--sealed", "--trials=2", f"--out={out}")
    controller = (f"--controller={CONTROLLERS}:Blocking", "--param", f"gate={gate}", "after=1")
    with Process(*RACKINSERT, "sweep", "--vary=connectors=sfp", *controller, *flags) as one:
        first = out / "runs"
        one.wait_until(lambda: (tmp_path / "blocked").exists())
        one.wait_until(lambda: stored_count(next(first.glob("*/*"))) == 1)
        one.signal(signal.SIGTERM)
        assert one.finish() == 1
        assert error_line(one.stderr).endswith(f"rackinsert sweep --resume {out}")
    assert "the sweep is unfinished" in Page(out / "report.html").text
    gate.unlink()
    code, text, _ = command(capfd, "sweep", "--resume", out, "--vary=connectors=peg", "--workers=1")
    assert code == 0
    seed = json.loads((out / "sweep.json").read_text())["flags"]["seed"]
    assert f"--sealed --seed {seed}" in text
    found = [
        [(each["connector"], each["seed"]) for each in run.trials] for run in load_sweep(out).runs
    ]
    assert found == [[(name, seed), (name, seed + 1)] for name in ("sfp", "peg")]


@pytest.mark.parametrize(
    ("controllers", "vary"),
    [
        (Idle, "gain=" + ",".join(map(str, range(5000)))),
        (Idle, {"gain": range(10**15)}),
        (Idle, {"gain": itertools.count()}),
        (Idle, {"gain": [1] * 1001}),
        (Idle, {"gain": [1] * 100, "speed": [1] * 100}),
        ([Idle] * 5000, "gain=1"),
        ([Idle, STRAIGHT], {"gain": range(501)}),
    ],
    ids=["text", "range", "endless", "twins", "grid", "controllers", "both"],
)
def test_too_many_runs_are_refused_before_the_values_are_looked_at(controllers, vary, tmp_path):
    with pytest.raises(InputError, match="a sweep has at most 1,000 runs"):
        sweep(controllers, vary, out=tmp_path / "out", **FLAGS)
    assert not (tmp_path / "out").exists()


def test_a_users_table_in_the_folder_is_kept(tmp_path):
    (tmp_path / "sweep.csv").write_text("mine")
    with pytest.raises(InputError, match=r"already holds sweep\.csv"):
        sweep(Idle, f"{KEY}=0", out=tmp_path, **FLAGS)
    assert (tmp_path / "sweep.csv").read_text() == "mine"


def test_names_that_differ_in_case_are_stored_apart_and_checked_like_with_like(tmp_path):
    def swept(name, controllers, **more):
        flags = FLAGS | {"trials": 1, "out": tmp_path / name} | more
        return sweep(controllers, {"time_limit": [0.04]}, **flags)

    swept("one", {"Mine": STRAIGHT})
    one = swept("one", {"mine": Idle}, resume=True)
    assert [row["false_claims"] for row in load_sweep(one.path).rows] == [0, 1]
    assert len({path.name.lower() for path in (one.path / "runs").iterdir()}) == 2
    other = swept("other", {"mine": Idle, "Mine": STRAIGHT})
    assert check(one.path, no_worse_than=other.path).passed
