"""Overlays force against depth for a run on hardware and the runs that it is compared with."""

import itertools
import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from rackinsert_ros.diagnosis.goals import is_job
from rackinsert_ros.errors import InputError
from rackinsert_ros.frames import TrialRecord
from rackinsert_ros.pose import Array
from rackinsert_ros.report.charts import Axis, Chart
from rackinsert_ros.runs.folder.reader import Run
from rackinsert_ros.scoring.geometry import offsets

MAX_DRAWN = 20  # trials of each run
_COLOURS = 7  # the classes k0 to k6
# Lengths are in mm, and forces in N.
_BEFORE_MOUTH = 3.0  # that the chart shows
_MATING_STROKE = 3.0  # before the bottom, in which the mating force is looked for
_CLICK_REACH = 1.5  # likewise for a click; before that, a drop is one of friction
_AT_BOTTOM = 0.35  # from where on the bottom bears the push
_CLICK_TICKS = 3  # within which a latch's resistance drops
_CLICK_DROP = 0.2  # by this share, at least
_CLICK_ADVANCE = 0.1  # while the plug goes on by this
_LEAST_FORCE = 1.5  # a smaller drop or difference may be the sensor's noise
_LEAST_SHARE = 0.1  # of the mating force, by which two must differ to be worth a change


@dataclass(frozen=True)
class Stroke:
    """One trial's way in, a row for each tick.

    Attributes:
        depth: of the tip past the mouth, in mm. A seated plug's is shifted to end at the bottom,
            as joints give depth only to within the error of `socket_pose`.
        force: along the plug, in N.
        deepest: the depth that it reached, before that shift.
        is_seated: whether the trial inserted.
    """

    depth: Array
    force: Array
    deepest: float
    is_seated: bool

    @classmethod
    def of(cls, record: TrialRecord, is_seated: bool) -> "Stroke":
        history = record.history
        depth = 1e3 * offsets(history.tip[:, :3], history.mouth[:, :3], history.bottom)[1]
        deepest = float(depth.max())
        if is_seated:
            depth = depth - deepest + 1e3 * record.info.task.socket_depth
        first = max(int(np.argmax(depth > -_BEFORE_MOUTH)) - 1, 0)
        return cls(
            depth[first:], history.group("effects")["axial_force"][first:], deepest, is_seated
        )

    @property
    def mating_force(self) -> float:
        """The peak before the latch clicks, or else the most that the plug meets short of home."""
        bottom = self.depth.max()
        last = int(self.depth.argmax())
        first = np.flatnonzero(self.depth[:last] < bottom - _MATING_STROKE).max(initial=-1) + 1
        depth = self.depth[first : last + 1]
        force = self.force[first : last + 1]
        for tick in np.flatnonzero(depth[:-1] > bottom - _CLICK_REACH)[::-1].tolist():
            later = slice(tick + 1, tick + 1 + _CLICK_TICKS)
            drop = force[tick] - force[later].min()
            has_dropped = drop > max(_CLICK_DROP * force[tick], _LEAST_FORCE)
            if has_dropped and depth[later].max() > depth[tick] + _CLICK_ADVANCE:
                return float(force[max(tick - _CLICK_TICKS, 0) : tick + 1].max())
        at_bottom = int(np.argmax(depth > bottom - _AT_BOTTOM))
        return float(force[max(at_bottom - _CLICK_TICKS, 0) : max(at_bottom, 1)].max())

    @property
    def sliding_force(self) -> float:
        """The mean over the middle half of the port's depth."""
        depths = np.linspace(0.25, 0.75, 20) * self.depth.max()
        ticks = np.searchsorted(np.maximum.accumulate(self.depth), depths)
        return float(self.force[ticks].mean())


@dataclass(frozen=True)
class Strokes:
    """Those of one run. They are all seated, or else none is.

    Attributes:
        file_mating_force: what the run's connector gave, in N.
        socket_depth: likewise, in mm.
    """

    run: str
    is_real: bool
    strokes: list[Stroke]
    file_mating_force: float
    socket_depth: float

    @property
    def is_seated(self) -> bool:
        return self.strokes[0].is_seated

    def median(self, figure: str) -> float:
        """Of an attribute of `Stroke`."""
        return float(np.median([getattr(stroke, figure) for stroke in self.strokes]))

    @property
    def peak_force(self) -> float:
        return float(np.median([stroke.force.max() for stroke in self.strokes]))


@dataclass(frozen=True)
class Overlay:
    """Of one connector."""

    connector: str
    runs: list[Strokes]

    def charts(self) -> list[Chart]:
        """The whole way in and, if a plug was seated, its end."""
        bottom = max(max(each.socket_depth, each.median("deepest")) for each in self.runs)
        charts = [self._chart("The way in", -_BEFORE_MOUTH, bottom + 1)]
        if seated := [each.socket_depth for each in self.runs if each.is_seated]:
            charts.append(self._chart("Mating", min(seated) - _MATING_STROKE, max(seated) + 0.3))
        return charts

    def _chart(self, title: str, start: float, end: float) -> Chart:
        most = max(stroke.force.max() for each in self.runs for stroke in each.strokes)
        force = Axis("force along the plug, N", 0, 1.05 * max(most, _LEAST_FORCE))
        chart = Chart(title, Axis("depth, mm", start, end), force)
        chart.legend = {each.run: f"k{place % _COLOURS}" for place, each in enumerate(self.runs)}
        for each in sorted(self.runs, key=lambda each: each.is_real):  # so that those are on top
            curves = [(stroke.depth, stroke.force) for stroke in each.strokes]
            chart.lines(f"signal {chart.legend[each.run]}", *curves, tooltip=each.run)
        return chart

    def advice(self) -> Iterator[str]:
        """For each real run and each simulated one: whether their mating forces agree."""
        real = [each for each in self.runs if each.is_real and each.is_seated]
        simulated = [each for each in self.runs if not each.is_real and each.is_seated]
        for cell, model in itertools.product(real, simulated):
            measured = cell.median("mating_force")
            modelled = model.median("mating_force")
            text = (
                f"{self.connector} mates at {measured:.1f} N in {cell.run} "
                f"and at {modelled:.1f} N in {model.run}"
            )
            # A few real trials can be this far off by chance, if they scatter as the simulated do.
            scatter = float(np.std([stroke.mating_force for stroke in model.strokes]))
            by_chance = 2 * scatter / math.sqrt(len(cell.strokes))
            if abs(measured - modelled) < max(_LEAST_FORCE, _LEAST_SHARE * modelled, by_chance):
                yield f"{text}, so its mating_force of {model.file_mating_force:g} fits"
                continue
            better = max(model.file_mating_force + measured - modelled, 0.0)
            yield (
                f"{text}; in the connector's file, change mating_force "
                f"from {model.file_mating_force:g} to about {better:.0f}"
            )


def overlays(runs: Mapping[str, Run]) -> list[Overlay]:
    """One for each connector of which a run on hardware has forces. `runs` are by name."""
    real = [run for run in runs.values() if run.settings.setup.hardware and run.trials]
    connectors = [run.trials[0]["connector"] for run in real if "axial_force" in run.trials[0]]
    found = []
    for connector in dict.fromkeys(connectors):
        of_runs = [_strokes(name, run, connector) for name, run in runs.items()]
        if drawn := [each for each in of_runs if each]:
            found.append(Overlay(connector, drawn))
    return found


def _strokes(name: str, run: Run, connector: str) -> Strokes | None:
    """A simulated run of just one connector counts whatever that is called: it may be a copy."""
    is_real = run.settings.setup.hardware
    trials = [trial for trial in run.trials if "axial_force" in trial and not is_job(trial)]
    suites = run.settings.setup.suite.with_each_part()
    if is_real or len({name for suite in suites for name in suite.connector_names}) > 1:
        trials = [trial for trial in trials if trial["connector"] == connector]
    seated = [trial for trial in trials if trial["outcome"] == "inserted"]
    records = []
    for trial in (seated or trials)[:MAX_DRAWN]:
        try:
            records.append(run.record(trial["index"]))
        except InputError:  # the page lists the run's corrupt trials
            continue
    if not records:
        return None
    info = records[0].info
    strokes = [Stroke.of(record, bool(seated)) for record in records]
    return Strokes(
        name, is_real, strokes, info.limits["mating_force"], 1e3 * info.task.socket_depth
    )
