"""`rackinsert check`: opens the runs, applies each mark, and writes the JUnit report."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from rackinsert_ros.checking import regression
from rackinsert_ros.checking.junit import JUNIT_FILE, write_junit, write_junit_error
from rackinsert_ros.checking.marks import Marks, apply_marks
from rackinsert_ros.checking.verdict import CheckedRun, Finding, Verdict
from rackinsert_ros.checking.wholeness import WHOLE, check_whole
from rackinsert_ros.config import user_path, validate
from rackinsert_ros.errors import InputError, one_line
from rackinsert_ros.report.pages import caveats
from rackinsert_ros.runs.folder.reader import RESULTS, Run, is_part_of_run
from rackinsert_ros.runs.output_files import check_output
from rackinsert_ros.runs.terminal_text import as_typed, fault_line
from rackinsert_ros.sweeps.folder_names import Name
from rackinsert_ros.sweeps.plan import PLAN, read_plan

AnyRun = str | Path | Run
_ALONE: Name = ()  # the place of a run that is in no sweep


@dataclass(frozen=True)
class _Folder:
    """A run to check. `planned` is its sweep's number of trials, and 0 if it is in no sweep."""

    path: Path
    planned: int = 0


def check_run(
    run: AnyRun,
    marks: Mapping[str, object],
    no_worse_than: AnyRun | None = None,
    junit: str | Path | None = None,
) -> Verdict:
    """As `rackinsert_ros.check`, with `marks` by the names of the fields of `Marks`."""
    report = None if junit is None else _report_path(junit)
    try:
        verdict = _check(run, validate(Marks, dict(marks)), no_worse_than)
    except InputError as error:
        if report:
            write_junit_error(report, str(getattr(run, "path", run)), one_line(error))
        raise
    if report:
        write_junit(report, verdict)
    return verdict


def _report_path(name: str | Path) -> Path:
    path = check_output(name, JUNIT_FILE, new_folders=True)
    if is_part_of_run(path):
        raise InputError(f"{path} is among a run's own files; give --junit another path")
    return path


def _check(run: AnyRun, marks: Marks, no_worse_than: AnyRun | None) -> Verdict:
    if not marks.names and no_worse_than is None:
        raise InputError(
            "there is no mark to check; give --min-success, --max-damage, --min-score "
            "or --no-worse-than"
        )
    folders = _folders(run, "RUN")
    if no_worse_than is None:
        return Verdict([_check_one(each, marks, None, 1) for each in folders.values()])
    stored = _folders(no_worse_than, "--no-worse-than")
    if stored.keys() != folders.keys():
        raise InputError(
            "--no-worse-than takes a run for a run, and for a sweep one of the same controllers "
            "and values; name one run of each"
        )
    count = len(folders)
    return Verdict(
        [_check_one(each, marks, stored[place].path, count) for place, each in folders.items()]
    )


def _folders(given: AnyRun, flag: str) -> dict[Name, _Folder]:
    """That of the run, or of each of a sweep's runs by its place in the sweep."""
    name = given if isinstance(given, str | os.PathLike) else given.path
    if name == "":  # as from a variable that is not set, and it would mean the working folder
        raise InputError(f"{flag} is empty; name a run folder")
    path = user_path(name)
    if (path / PLAN).exists():
        plan = read_plan(path)
        planned = plan.flags["trials"]
        return {point.identity: _Folder(path / point.folder, planned) for point in plan.points()}
    return {_ALONE: _Folder(path)}


def _check_one(folder: _Folder, marks: Marks, stored: Path | None, tests: int) -> CheckedRun:
    names = marks.names + (list(regression.MARKS.values()) if stored else [])
    skipped = [Finding(name, "skip", "not applied, as the run is not whole") for name in names]
    if folder.planned and not (folder.path / RESULTS).exists():
        missing = Finding(WHOLE, "fail", "the sweep is unfinished, and lacks this run; resume it")
        return CheckedRun(as_typed(folder.path), [missing, *skipped])

    run = Run(folder.path, warn=False, needs_seed=False)
    whole = check_whole(run, folder.planned)
    if whole.status == "fail":
        return CheckedRun(as_typed(run.path), [whole, *skipped])
    findings = [whole, *apply_marks(run, marks)]
    warnings = caveats(run)
    if fault := fault_line(run.trials):
        warnings.append(f"{fault}; a fault counts as a trial that did not insert")
    if marks.max_damage == 1:
        warnings.append("a --max-damage of 1 allows every plug to break; 1% is 0.01")
    if stored:
        with_seeds = Run(folder.path, warn=False) if run.withholds_seed else run
        compared, of_pair = regression.no_worse_than(with_seeds, Run(stored, warn=False), tests)
        findings += compared
        warnings += of_pair
    return CheckedRun(as_typed(run.path), findings, warnings, run.summary["wall_seconds"])
