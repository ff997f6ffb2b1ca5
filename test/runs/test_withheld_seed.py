"""A sealed run's folder gives no seed away while trials are still to run."""

import json
import shutil
import signal
import zipfile

import pytest
from support.processes import RACKINSERT, Process
from support.runs import content, error_line, stored_count

from rackinsert_ros import evaluate, load_run, load_sweep, sweep
from rackinsert_ros.cli.main import main
from rackinsert_ros.errors import InputError

SEED = 3141592653589000
DIGITS = str(SEED)[:-3]  # which the seeds of all the trials share
BRIEF = {"suite": "contact", "set": {"time_limit": 0.1}, "sealed": True, "progress": False}
# Fails wherever it finds the digits. It stops in its third trial for as long as `gate` is there.
SEARCHER = f"""
import os, time, zipfile
from pathlib import Path
from rackinsert_ros import Command, load_run

def search():
    found = [name for name, value in os.environ.items() if "{DIGITS}" in value]
    for path in Path("runs").rglob("*"):
        try:
            data = zipfile.ZipFile(path).read("header.npy") if path.suffix == ".npz" else None
            if b"{DIGITS}" in (data or path.read_bytes()):
                found.append(path)
        except (OSError, zipfile.BadZipFile):  # a folder, or a file that is being written
            continue
        if path.name == "results.json" and load_run(path).settings.seed is not None:
            found.append("load_run")
    assert not found, found

search()
trials = 0

class Searcher:
    def reset(self, task):
        global trials
        trials += 1
        while trials == 3 and Path("gate").exists():
            time.sleep(0.02)
        search()

    def act(self, observation):
        return Command(observation.joint_positions)
"""


@pytest.fixture
def searcher(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MAKEFLAGS", f"SEED={SEED}")
    (tmp_path / "searcher.py").write_text(SEARCHER)
    return "searcher.py:Searcher"


def showing_seed(folder):
    """The names of the files that hold a seed."""
    names = set()
    for path in filter(lambda path: path.is_file(), folder.rglob("*")):
        is_archive = path.suffix == ".npz"
        data = zipfile.ZipFile(path).read("header.npy") if is_archive else path.read_bytes()
        if DIGITS.encode() in data:
            names.add(path.name)
    return names


def check_finished(run, trials):
    stored = json.loads((run.path / "results.json").read_text())
    assert stored["settings"]["seed"] == SEED and "sealed_seed" not in stored
    assert [trial["seed"] for trial in stored["trials"]] == list(range(SEED, SEED + trials))
    assert [trial["error"] for trial in run.trials] == [None] * trials
    assert run.record(trials - 1).info.seed == SEED + trials - 1
    assert f"--sealed --seed {SEED}" in (run.path / "report.html").read_text()


def test_a_killed_run_shows_no_seed_and_resumes(searcher, tmp_path, monkeypatch, capfd):
    out = tmp_path / "runs/killed"
    (tmp_path / "gate").touch()
    flags = ["--suite=uncertain", "--set=time_limit=0.1", "--sealed", f"--seed={SEED}"]
    flags += [f"--controller={searcher}", "--trials=4", f"--out={out}"]
    with Process(*RACKINSERT, "run", *flags) as process:
        process.wait_until(lambda: stored_count(out) == 2 and "trial 1: " in process.stdout)
        process.signal(signal.SIGKILL)
        process.finish()
        assert DIGITS not in process.stdout
    (tmp_path / "gate").unlink()
    assert main(["report", str(out)]) == 0
    assert not showing_seed(out)
    assert [trial["seed"] for trial in load_run(out).trials] == [SEED, SEED + 1]

    copy = shutil.copytree(out, tmp_path / "copy")
    with monkeypatch.context() as elsewhere:
        elsewhere.setenv("XDG_STATE_HOME", str(tmp_path / "another machine"))
        elsewhere.setattr("rackinsert_ros.runs.folder.seal._offered_seeds", set())
        keyless = load_run(copy)
        assert [trial["seed"] for trial in keyless.trials] == [None, None]
        assert len(keyless.signals(1)["time"]) == 6 and not keyless.problems
        capfd.readouterr()
        assert main(["run", "--resume", str(copy), "--seed=5"]) == 2
        assert "seal.key is not the key" in error_line(capfd.readouterr().err)
        assert main(["run", "--resume", str(copy), f"--seed={SEED}"]) == 0

    assert main(["run", "--resume", str(out)]) == 0
    check_finished(load_run(out), 4)
    assert content(out) == content(copy)


def test_a_finished_run_withholds_its_seed_again_from_more_trials(searcher, tmp_path):
    run = evaluate(searcher, seed=SEED, **BRIEF)
    assert showing_seed(run.path) == {"results.json", "report.html"}
    before = content(run.path)

    (tmp_path / "searcher.py").write_text("raise ImportError")
    with pytest.raises(InputError, match="searcher"):
        evaluate(resume=run.path, trials=2)
    check_finished(load_run(run.path), 1)
    assert content(run.path) == before

    (tmp_path / "searcher.py").write_text(SEARCHER)
    check_finished(evaluate(resume=run.path, trials=2), 2)


def test_a_sweep_withholds_its_seed_until_its_last_run_ends(searcher):
    folder = sweep(searcher, "connectors=sfp,peg", seed=SEED, trials=1, **BRIEF).path
    with pytest.raises(InputError, match="nothing"):
        sweep(vary="connectors=nothing", resume=folder)
    assert showing_seed(folder) == {"sweep.json", "results.json", "report.html"}
    sweep(vary="connectors=sc", resume=folder)
    assert json.loads((folder / "sweep.json").read_text())["flags"]["seed"] == SEED
    assert f"--sealed --seed {SEED}" in (folder / "report.html").read_text()
    runs = load_sweep(folder).runs
    assert len(runs) == 3
    for run in runs:
        check_finished(run, 1)


def test_a_key_that_cannot_be_kept_is_refused_before_any_folder_is_made(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "file"))
    with pytest.raises(InputError, match="set XDG_STATE_HOME"):
        evaluate("scripted", out=tmp_path / "run", **BRIEF)
    assert not (tmp_path / "run").exists()
