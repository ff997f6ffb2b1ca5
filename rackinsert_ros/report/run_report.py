"""Writes a run's `report.html`: one file, with no script, that loads nothing."""

import contextlib
import heapq
import itertools
from collections.abc import Hashable, Iterator
from pathlib import Path

import numpy as np

from rackinsert_ros.config import flattened
from rackinsert_ros.diagnosis.goals import is_job, tally_steps
from rackinsert_ros.errors import InputError
from rackinsert_ros.replay.stills import Renderer, Still
from rackinsert_ros.report import connectors, failures
from rackinsert_ros.report.charts import histogram
from rackinsert_ros.report.last_images import last_images
from rackinsert_ros.report.pages import caveats, shown_seed, write_page
from rackinsert_ros.report.pictures import (
    Pictures,
    cell_still,
    render_pictures,
    start_renderer,
    stored_trial,
)
from rackinsert_ros.report.trial_charts import TrialCharts, draw_job, draw_trial
from rackinsert_ros.runs.folder.reader import REPORT, Run
from rackinsert_ros.runs.terminal_text import as_typed
from rackinsert_ros.scoring.evaluator import TrialResult
from rackinsert_ros.scoring.summary import went_well
from rackinsert_ros.scoring.terms import most_points

MAX_LISTED = 25
MAX_DRAWN = 21  # all that `record: sample` keeps
_PENALTIES = ("force_penalty", "contact_penalty", "false_claim_penalty", "damage_penalty")
_COLUMNS = ("tier1", "tier2", "tier3", "total", *_PENALTIES)


def write_report(
    run: Run, path: Path | None = None, pictures: bool = True, renderer: Renderer | None = None
) -> Path:
    """Write a run's page, and return its path.

    Args:
        run: finished or not.
        path: of the page; by default in the run's folder.
        pictures: show the cell and the failures' close-ups, if OpenGL is there.
        renderer: for those, if the caller has started one.
    """
    with contextlib.ExitStack() as stack:
        if not pictures:
            renderer = None
        elif renderer is None:
            renderer = start_renderer(stack)
        return _write(run, path or run.path / REPORT, renderer)


def _write(run: Run, path: Path, renderer: Renderer | None) -> Path:
    groups = failures.group_failures(run)
    listed = failures.list_failures(run, groups, close_ups=renderer is not None)
    failed = [trial for trial in run.trials if trial["outcome"] != "inserted"]
    varies = run.settings.setup.varies
    columns = {
        name: np.array([trial[name] for trial in run.trials])
        for name in (*_COLUMNS, "duration", "peak_force")
    }
    settings = run.results["settings"] | {"seed": shown_seed(run, run.settings.seed)}
    return write_page(
        path,
        "report.html.j2",
        run=run,
        folder=as_typed(run.path),
        caveats=caveats(run),
        summary=run.results["summary"],
        columns=columns,
        most=most_points(run.settings.profile),
        percentile=np.percentile,
        histogram=histogram,
        has_loads=bool(run.trials) and "axial_force" in run.trials[0],
        connectors=connectors.by_connector(run.trials, varies),
        overall=connectors.figures(run.trials, varies) if run.trials else None,
        steps=tally_steps(run.trials),
        groups=groups,
        listed=listed,
        pictures=_pictures(run, listed, renderer) if renderer else Pictures(),
        error_chart=failures.error_chart(run.trials) if failed else None,
        max_points=failures.MAX_POINTS,
        how_it_ended=failures.how_it_ended,
        lowest=heapq.nsmallest(MAX_LISTED, run.trials, key=lambda trial: trial["total"]),
        drawn={each[0]["index"]: each for each in _drawn(run)},
        last_images=last_images,
        settings=flattened(settings | {"versions": run.results["versions"]}),
    )


def _pictures(run: Run, listed: dict[int, failures.Listed], renderer: Renderer) -> Pictures:
    """That of the cell is under `cell`, and a close-up under its trial's index."""
    stills: dict[Hashable, Still] = {}
    if run.trials:
        with contextlib.suppress(InputError):  # the page reports a corrupt trial elsewhere
            stills["cell"] = cell_still(stored_trial(run, run.trials[0]["index"]))
    for index, each in listed.items():
        if each.close_up:
            stills[index] = each.close_up
    return render_pictures(renderer, stills)


def _drawn(run: Run) -> Iterator[tuple[TrialResult, TrialCharts | str]]:
    """Recorded trials, each with its charts or the reason that it has none."""
    failed = [trial for trial in run.trials if not went_well(trial)]
    penalised = [t for t in run.trials if t["force_penalty"] or t["contact_penalty"]]
    wanted = {
        "none": [],
        "sample": run.trials[:1] + failed + penalised,
        "all": run.trials[:1] + failed + penalised + run.trials,
    }[run.settings.record]
    unique = {trial["index"]: trial for trial in wanted}
    colours: dict[str, str] = {}
    for index in itertools.islice(filter(run.is_recorded, unique), MAX_DRAWN):
        try:
            record = run.record(index)
        except InputError as error:
            yield unique[index], str(error)
            continue
        if is_job(unique[index]):
            yield unique[index], draw_job(record, colours)
        else:
            yield unique[index], draw_trial(record.history, record.info.oriented, colours)
