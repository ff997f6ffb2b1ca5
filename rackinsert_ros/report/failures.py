"""Why trials failed, and where the failures lie among the drawn values."""

import math
import re
from collections import Counter, defaultdict
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from rackinsert_ros.frames import FAULTS
from rackinsert_ros.pose import Array
from rackinsert_ros.report.charts import Axis, Chart
from rackinsert_ros.scoring.evaluator import TrialResult

MAX_CAUSES = 15
MAX_POINTS = 500  # of each kind, in a scatter chart
MAX_SPREADS = 8  # that a report shows unfolded
BINS = 5
_GROUPS = {  # of draws: title, unit, and units in one SI unit
    "offset": ("Socket and grasp error together", "mm", 1e3),
    "socket_error": ("Socket error", "mm", 1e3),
    "grasp_error": ("Grasp error", "mm", 1e3),
    "socket_tilt": ("Socket tilt", "°", math.degrees(1)),
    "grasp_tilt": ("Grasp tilt", "°", math.degrees(1)),
    "board": ("Board", "mm", 1e3),
    "board_yaw": ("Board yaw", "°", math.degrees(1)),
    "panel": ("Panel", "mm", 1e3),
    "panel_tilt": ("Panel tilt", "°", math.degrees(1)),
    "panel_yaw": ("Panel yaw", "°", math.degrees(1)),
    "panel_roll": ("Panel roll", "°", math.degrees(1)),
    "grip": ("Grip", "N", 1),
    "latency": ("Latency", "ms", 1e3),
    "cable_pull": ("Cable pull", "N", 1),
    "cable_stiffness": ("Cable stiffness", "N mm²", 1e6),
    "force_bias": ("Force bias", "N", 1),
    "torque_bias": ("Torque bias", "N m", 1),
}
# Draws that are choices and not amounts, or too slight to be worth a row.
_NOT_SHOWN = re.compile(
    r"connector|port|occupied_.*|cable_side|(cable_anchor|start|.*_drift)_."
    r"|start_joint.*|slide_.*|plug_.*|.*_hue|.*_saturation|camera_.*_(error|tilt)_."
)


@dataclass(frozen=True)
class Cause:
    outcome: str
    detail: str
    by_connector: Counter[str]
    example: TrialResult


@dataclass(frozen=True)
class Spread:
    """One drawn value's range in equal parts, with the failures and the trials in each."""

    label: str
    low: float
    high: float
    counts: list[tuple[int, int]]

    @property
    def worst(self) -> float:
        return max(failures / trials for failures, trials in self.counts if trials)

    @property
    def unevenness(self) -> float:
        """Pearson's chi-squared of the failures against an even share, but for a common factor."""
        filled = [(failures, trials) for failures, trials in self.counts if trials]
        share = sum(failures for failures, _ in filled) / sum(trials for _, trials in filled)
        return sum((failures - share * trials) ** 2 / trials for failures, trials in filled)


def how_it_ended(trial: TrialResult) -> str:
    if trial["ending"] in FAULTS:
        return (trial["error"] or "").strip().rpartition("\n")[2][:200] or "no cause given"
    stage = trial["last_stage"]
    if trial["ending"] == "link_up":
        return "link up"
    if trial["ending"] == "damaged":  # without the load's size, so that like causes are one
        load = (trial["error"] or "load").partition(" of ")[0]
        return f"too much {load} in {stage}" if stage else f"too much {load}"
    if trial["completed"]:
        return "claimed SUCCESS" if stage == "SUCCESS" else "gave up"
    ending = "time limit" if trial["ending"] == "time_limit" else trial["ending"]
    return f"{ending} in {stage}" if stage else ending


def causes(failures: list[TrialResult]) -> list[Cause]:
    """The commonest first. Beyond `MAX_CAUSES`, the rest are counted as one."""
    groups = defaultdict(list)
    for trial in failures:
        groups[trial["outcome"], how_it_ended(trial)].append(trial)
    ranked = sorted(groups.items(), key=lambda item: -len(item[1]))
    if len(ranked) > MAX_CAUSES + 1:
        rest = [trial for _, trials in ranked[MAX_CAUSES:] for trial in trials]
        ranked[MAX_CAUSES:] = [(("other", f"{len(ranked) - MAX_CAUSES} rarer causes"), rest)]
    return [
        Cause(*key, Counter(trial["connector"] for trial in trials), trials[0])
        for key, trials in ranked
    ]


class Draws:
    """The drawn values that differ between a run's trials."""

    def __init__(self, trials: list[TrialResult]) -> None:
        self._failed: NDArray[np.bool_] = np.array([t["outcome"] != "inserted" for t in trials])
        names = trials[0]["draws"] if trials else ()
        names = [name for name in names if not _NOT_SHOWN.fullmatch(name)]
        drawn = {name: np.array([trial["draws"][name] for trial in trials]) for name in names}
        drawn = {name: values for name, values in drawn.items() if np.ptp(values) > 1e-12}
        # A plug that is sent to the estimated mouth misses the true one by the sum of these two.
        offsets = {
            f"offset_{axis}": drawn[f"socket_error_{axis}"] + drawn[f"grasp_error_{axis}"]
            for axis in "xy"
            if {f"socket_error_{axis}", f"grasp_error_{axis}"} <= drawn.keys()
        }
        self._values: dict[str, Array] = offsets | drawn

    def charts(self) -> list[Chart]:
        charts = []
        for group, (title, unit, scale) in _GROUPS.items():
            if {f"{group}_x", f"{group}_y"} <= self._values.keys():
                x, y = (scale * self._values[f"{group}_{axis}"] for axis in "xy")
                axes = Axis.around(f"x ({unit})", x), Axis.around(f"y ({unit})", y)
                chart = Chart.to_scale(title, *axes)
                chart.dots("good", x[~self._failed][:MAX_POINTS], y[~self._failed][:MAX_POINTS])
                chart.crosses("bad", x[self._failed][:MAX_POINTS], y[self._failed][:MAX_POINTS])
                charts.append(chart)
        return charts

    def spreads(self) -> list[Spread]:
        """The most uneven first."""
        spreads = []
        for name, values in self._values.items():
            group, axis = (name[:-2], f", {name[-1]}") if name[-2] == "_" else (name, "")
            title, unit, scale = _GROUPS.get(group, (group.replace("_", " ").capitalize(), "", 1))
            trials, edges = np.histogram(values, BINS)
            failures, _ = np.histogram(values[self._failed], edges)
            label = f"{title}{axis} ({unit})" if unit else f"{title}{axis}"
            counts = list(zip(failures.tolist(), trials.tolist(), strict=True))
            spreads.append(Spread(label, scale * edges[0], scale * edges[-1], counts))
        return sorted(spreads, key=lambda spread: -spread.unevenness)
