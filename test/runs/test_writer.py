import random
from dataclasses import replace

import pytest
from support.runs import content, recorded

from rackinsert_ros.engine.trial import Trial
from rackinsert_ros.frames import FrameLog
from rackinsert_ros.runs.folder.reader import Run
from rackinsert_ros.runs.folder.writer import RunWriter, create_run
from rackinsert_ros.runs.settings import RunOptions
from rackinsert_ros.scoring.evaluator import evaluate

COUNT = 50


def written(folder, record, order):
    """Odd trials fail, and from 3 up all are penalised.

    Half way, a new writer takes over, as on `--resume`.
    """
    settings = RunOptions(trials=COUNT, record=record).resolve()
    trial = Trial(settings.setup, 0)
    log = FrameLog(trial.info)
    log.add(trial.frame)
    stopped = log.record()
    result = evaluate(stopped, settings.profile)
    create_run(settings, folder)
    for half in (order[: COUNT // 2], order[COUNT // 2 :]):
        writer = RunWriter(folder)
        for index in half:
            which = {"index": index, "seed": index}
            outcome = {
                "outcome": "missed" if index % 2 else "inserted",
                "force_penalty": -12.0 * (index > 2),
            }
            info = replace(trial.info, **which)
            writer.add(replace(stopped, info=info), result | which | outcome, 1)
        writer.save()
    return folder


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
