"""What a run's report and a comparison share: the templates, and the words for a run."""

import functools
import math
import re
from pathlib import Path

import jinja2

from rackinsert_ros.diagnosis.goals import first_undone, label_of
from rackinsert_ros.report import charts
from rackinsert_ros.runs.folder.files import replacing
from rackinsert_ros.runs.folder.reader import Run
from rackinsert_ros.runs.output_files import OutputKind, head_of
from rackinsert_ros.runs.settings import GUESSABLE_SEEDS
from rackinsert_ros.runs.terminal_text import (
    ESTIMATED,
    as_assignments,
    driver_lines,
    forced_line,
    import_lines,
    jump_line,
    knowledge_lines,
    outcome_text,
)

# As `page.html.j2` has begun in every release.
_PAGE_START = re.compile(r"<!DOCTYPE html>.*? · RackInsert</title>".encode(), re.DOTALL)
REPORT_FILE = OutputKind("report", lambda path: bool(_PAGE_START.match(head_of(path))))


def write_page(path: Path, template: str, **values: object) -> Path:
    page = _environment().get_template(template).render(values)
    with replacing(path) as draft:
        draft.write_text(page, encoding="utf-8", errors="backslashreplace")
    return path


@functools.cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(is_sealed=is_sealed, shown_seed=shown_seed)
    environment.globals.update(WIDTH=charts.WIDTH, HEIGHT=charts.HEIGHT)
    environment.globals.update(first_undone=first_undone)
    environment.filters.update(
        goal_label=label_of,
        outcome_text=outcome_text,
        percent=percent,
        assignments=as_assignments,
        count="{:,}".format,
        fixed="{:z.2f}".format,
        degrees=lambda radians: f"{math.degrees(radians):z.1f} deg",
        upper_first=_upper_first,
        sentence=lambda phrase: f"{_upper_first(phrase)}.",
        name=lambda path: Path(path).name,
    )
    return environment


def _upper_first(text: str) -> str:
    return text[:1].upper() + text[1:]


def percent(share: float) -> str:
    """With as many decimals as it takes not to round to 0% or 100%."""
    texts = (f"{share:.{decimals}%}" for decimals in range(1, 7))
    exact = share in (0, 1)
    return next((text for text in texts if exact or float(text[:-1]) not in (0, 100)), f"{share:%}")


def is_sealed(run: Run) -> bool:
    """Whether the controller was kept from the truth, by a process of its own and a large seed."""
    settings = run.settings
    if run.withholds_seed:  # which its caveats say, with no figure
        return False
    return settings.sealed and settings.seed >= GUESSABLE_SEEDS and not settings.setup.ground_truth


def shown_seed(run: Run, seed: int) -> int | str:
    """A seed of `run`, as a page in its folder may give it."""
    return "withheld" if run.withholds_seed else seed


def caveats(run: Run, if_unfinished: bool = True) -> list[str]:
    """What a reader must know before trusting the run's figures."""
    found = [] if is_sealed(run) else knowledge_lines(run.results)
    if names := run.results["ground_truth_subscribers"]:
        found.append(
            f"the ground truth was read by {', '.join(names)}, so the controller may have known "
            "more than a real cell would tell it"
        )
    if run.results.get("estimated_from_kinematics"):
        found.append(ESTIMATED)
    found += filter(None, (forced_line(run.trials), jump_line(run.trials)))
    found += driver_lines(run.trials)
    found += import_lines(run.results)
    if if_unfinished and len(run.trials) < run.settings.trials:
        found.append(
            f"the run is unfinished: it has {len(run.trials)} of {run.settings.trials} trials"
        )
    if len(run.trials) > 1 and not run.settings.setup.varies:
        found.append(
            "the suite draws nothing: these are one trial repeated, so there is no interval"
        )
    return found
