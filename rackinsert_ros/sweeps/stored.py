"""Reads a sweep's folder. docs/running.md gives the format."""

import itertools
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np

from rackinsert_ros.errors import InputError
from rackinsert_ros.frames import FAULTS
from rackinsert_ros.runs.folder.reader import RESULTS, Run
from rackinsert_ros.runs.terminal_text import as_typed
from rackinsert_ros.sweeps.keys import labels
from rackinsert_ros.sweeps.limits import Sample, find_limits, is_number
from rackinsert_ros.sweeps.plan import Point, read_plan, sweep_folder


@dataclass(frozen=True)
class Curves:
    """Each controller's runs along one key, with the other keys at one value each."""

    key: str
    others: dict[str, Any]
    values: list[Any]  # in rising order, if they are numbers
    runs: dict[str, list[tuple[Any, Run]]]  # by controller: each value whose run has a trial

    @property
    def title(self) -> str:
        return f"{self.key} at {labels(self.others)}" if self.others else self.key

    def samples(self, controller: str) -> list[Sample]:
        found = []
        for value, run in self.runs[controller]:
            rate = run.summary["success_rate"]
            found.append(Sample(value, rate, *(run.summary["success_ci95"] or (rate, rate))))
        return found


class Sweep:
    """A stored sweep, finished or not. With no path, the newest under `runs/`.

    Attributes:
        path: the folder.
        rows: a dict for each run, as in `sweep.csv`.
        runs: the run of each row, as `load_run` gives it.
    """

    def __init__(self, path: str | Path | None = None) -> None:
        self.path = sweep_folder(path)
        self.plan = read_plan(self.path)
        self.points = list(self.plan.points())
        for point in self.points:
            if not (self.path / point.folder / RESULTS).exists():
                raise InputError(
                    f"the sweep lacks its run {point.folder}; copy it again, "
                    f"or run it with: rackinsert sweep --resume {as_typed(self.path)}"
                )
        self.runs = [Run(self.path / point.folder) for point in self.points]
        self.rows = [row(point, run) for point, run in zip(self.points, self.runs, strict=True)]

    def __repr__(self) -> str:
        return f"<Sweep {self.path}: {len(self.runs)} runs over {', '.join(self.plan.vary)}>"

    @property
    def limits(self) -> list[dict[str, Any]]:
        """A dict for each place where a controller's success rate falls below 90%."""
        return [
            {"controller": controller, "key": curves.key, "others": curves.others} | asdict(limit)
            for curves in self.curves()
            if all(map(is_number, curves.values))
            for controller in curves.runs
            for limit in find_limits(curves.samples(controller))
        ]

    def curves(self) -> Iterator[Curves]:
        """For each key that has several values, and each choice of the other keys' values."""
        vary = self.plan.vary
        by_folder = {point.folder: run for point, run in zip(self.points, self.runs, strict=True)}
        for key in [key for key in vary if len(vary[key]) > 1] or list(vary)[:1]:
            values = sorted(vary[key]) if all(map(is_number, vary[key])) else vary[key]
            other_keys = [each for each in vary if each != key]
            for chosen in itertools.product(*(vary[each] for each in other_keys)):
                curves = Curves(key, dict(zip(other_keys, chosen, strict=True)), values, {})
                for controller, value in itertools.product(self.plan.controllers, values):
                    point = self.plan.point(
                        controller, {each: curves.others.get(each, value) for each in vary}
                    )
                    if (run := by_folder[point.folder]).trials:
                        curves.runs.setdefault(controller, []).append((value, run))
                yield curves


def row(point: Point, run: Run) -> dict[str, Any]:
    """A line of `sweep.csv`."""
    summary, trials = run.summary, run.trials
    low, high = summary["success_ci95"] or (None, None)
    times = [trial["duration"] for trial in trials if trial["outcome"] == "inserted"]
    forces = [trial["peak_force"] for trial in trials]
    figures = {
        "controller": point.controller,
        "trials": summary["trials"],
        "inserted": summary["inserted"],
        "success_rate": summary["success_rate"],
        "success_ci95_low": low,
        "success_ci95_high": high,
        "mean_score": summary["mean_score"],
        "damaged": summary["damaged"],
        "false_claims": summary["false_claims"],
        "faults": sum(trial["outcome"] in FAULTS for trial in trials),
        "median_insertion_time": float(np.median(times)) if times else None,
        "peak_force_p95": float(np.percentile(forces, 95)) if forces else None,
        "run": point.folder.as_posix(),
    }
    names = {key: f"param.{key}" if key in figures else key for key in point.values}
    return {names[key]: value for key, value in point.values.items()} | figures
