"""Makes and compares the folders of `rackinsert run`."""

import json
from dataclasses import replace
from pathlib import Path

from rackinsert_ros.engine.trial import Trial
from rackinsert_ros.frames import FrameLog
from rackinsert_ros.runs.folder.reader import Run
from rackinsert_ros.scoring.evaluator import evaluate

CONTROLLERS = Path(__file__).with_name("controllers.py")


def brief_flags(folder, controller="Wander", /, **parameters):
    """Flags for `uncertain` trials of five ticks, with one of the controllers beside this file."""
    (folder / "brief.yaml").write_text("extends: uncertain\ntime_limit: 0.1\n")
    (folder / "parameters.yaml").write_text(json.dumps(parameters, default=str))
    return [
        *("--suite", str(folder / "brief.yaml")),
        *("--controller", f"{CONTROLLERS}:{controller}"),
        *("--controller-params", str(folder / "parameters.yaml")),
    ]


def adder(settings):
    """What stores trial `index`. Odd trials fail, and from 3 up all are penalised."""
    trial = Trial(settings.setup, 0)
    log = FrameLog(trial.info)
    log.add(trial.frame)
    stopped = log.record()
    result = evaluate(stopped, settings.profile)

    def add(writer, index):
        which = {"index": index, "seed": index}
        outcome = {
            "outcome": "missed" if index % 2 else "inserted",
            "force_penalty": -12.0 * (index > 2),
        }
        info = replace(trial.info, **which)
        writer.add(replace(stopped, info=info), result | which | outcome, 1)

    return add


def content(folder):
    """All of a run that must not depend on how it was run. Reading it checks each trial's files."""
    run = Run(folder)
    files = {}
    for trial in run.trials:
        columns = run.record(trial["index"]).history.columns
        del columns["compute_time"]
        files[trial["index"]] = {name: rows.tobytes() for name, rows in columns.items()}
    for path in (*run.path.glob("trials/*/*.csv"), *run.path.glob("trials/*/*.xml")):
        files[str(path.relative_to(run.path))] = path.read_bytes()
    return run.trials, run.results["summary"] | {"wall_seconds": None}, files


def recorded(folder):
    return sorted(int(path.parent.name) for path in folder.glob("trials/*/trace.csv"))


def stored_count(folder):
    """Fails if `results.json` is there and not whole."""
    return len(Run(folder, warn=False).trials) if (folder / "results.json").exists() else 0


def error_line(stderr):
    (line,) = stderr.splitlines()
    assert line.startswith("rackinsert: ")
    return line
