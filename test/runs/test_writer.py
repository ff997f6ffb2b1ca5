import json
import random

import pytest
from support.runs import adder, content, recorded

from rackinsert_ros.runs.folder.reader import Run
from rackinsert_ros.runs.folder.writer import RunWriter, create_run
from rackinsert_ros.runs.settings import RunOptions

COUNT = 50


def written(folder, record, order):
    """Half way, a new writer takes over, as on `--resume`."""
    settings = RunOptions(trials=COUNT, record=record).resolve()
    add = adder(settings)
    create_run(settings, folder)
    for half in (order[: COUNT // 2], order[COUNT // 2 :]):
        writer = RunWriter(folder)
        for index in half:
            add(writer, index)
        writer.save()
    return folder


def test_writes_grow_in_step_with_the_trials_and_a_kill_loses_none(tmp_path):
    settings = RunOptions(trials=300, record="none").resolve()
    add, writer = adder(settings), RunWriter(create_run(settings, tmp_path))
    sizes = set()
    for index in range(290):
        add(writer, index)
        sizes.add((tmp_path / "results.json").stat().st_size)
    assert sum(sizes) < 20 * max(sizes)  # and 145 times, were it written after each trial
    assert len(json.loads((tmp_path / "results.json").read_text())["trials"]) < 290
    with (tmp_path / "pending.jsonl").open("a") as file:
        file.write('{"trial": {"ind')
    killed = Run(tmp_path)
    assert killed.trials == writer.trials and not killed.problems
    assert (killed.summary["trials"], killed.summary["inserted"]) == (290, 145)
    # A kill can also come between the writing of the results and the removal of what was pending.
    pending = (tmp_path / "pending.jsonl").read_bytes()
    RunWriter(tmp_path).save()
    (tmp_path / "pending.jsonl").write_bytes(pending)
    assert Run(tmp_path).trials == writer.trials


def test_the_sample_is_the_first_trial_20_failures_and_20_penalised_insertions_in_any_order(
    tmp_path,
):
    in_order = written(tmp_path / "in order", "sample", range(COUNT))
    assert recorded(in_order) == sorted([0, *range(1, 40, 2), *range(4, 44, 2)])
    shuffled = written(
        tmp_path / "shuffled", "sample", random.Random(0).sample(range(COUNT), COUNT)
    )
    assert content(shuffled) == content(in_order)


@pytest.mark.parametrize(("record", "expected"), [("all", list(range(COUNT))), ("none", [])])
def test_all_or_none_are_recorded_and_every_trial_keeps_its_commands(tmp_path, record, expected):
    assert recorded(written(tmp_path, record, range(COUNT))) == expected
    run = Run(tmp_path)
    assert run.record(COUNT - 1).history.command.shape == (1, 6)
    assert run.results["summary"]["wall_seconds"] == 2


def test_runs_that_start_in_the_same_second_get_folders_of_their_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("time.strftime", lambda _: "now")
    settings = RunOptions().resolve()
    assert [create_run(settings).name for _ in range(3)] == ["now", "now-2", "now-3"]
