"""`rackinsert report`: the report of one run or a sweep, or a comparison of several."""

import argparse
import functools
from collections.abc import Callable
from pathlib import Path

from rackinsert_ros.cli.notices import warn
from rackinsert_ros.config import user_path
from rackinsert_ros.errors import InputError
from rackinsert_ros.report.pages import REPORT_FILE, caveats, percent
from rackinsert_ros.report.run_report import write_report
from rackinsert_ros.runs.folder.reader import Run
from rackinsert_ros.runs.output_files import check_output, writing_output
from rackinsert_ros.runs.terminal_text import as_typed, goal_lines, success_line
from rackinsert_ros.sweeps.page import sweep_caveats, write_sweep
from rackinsert_ros.sweeps.plan import PLAN
from rackinsert_ros.sweeps.stored import Sweep

COMPARISON = "comparison.html"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "folders",
        nargs="*",
        metavar="RUN",
        help="run folders, or one sweep's (default: the newest run under runs/)",
    )
    parser.add_argument(
        "--out",
        metavar="FILE",
        help=f"the page (default: report.html in the run's folder, or {COMPARISON} here)",
    )


def run(arguments: argparse.Namespace) -> int:
    out = _checked_page(arguments.out) if arguments.out else None
    sweeps = [folder for folder in arguments.folders if (user_path(folder) / PLAN).exists()]
    if sweeps and len(arguments.folders) > 1:
        raise InputError(f"{sweeps[0]} is a sweep; name it alone, or compare the runs inside it")
    if sweeps:
        sweep = Sweep(sweeps[0])
        warn(*sweep_caveats(sweep))
        page = _write(functools.partial(write_sweep, sweep), out)
    elif len(arguments.folders) > 1:
        out = out or _checked_page(COMPARISON)
        page = _compare([Run(folder) for folder in arguments.folders], out)
    else:
        stored = Run(*arguments.folders)
        warn(*caveats(stored))
        page = _write(functools.partial(write_report, stored), out)
    print(f"report: {as_typed(page)}")
    return 0


def _checked_page(name: str) -> Path:
    path = user_path(name)
    if path.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"--out names the page to write; end {path.name!r} in .html")
    return check_output(path, REPORT_FILE)


def _write(write: Callable[..., Path], out: Path | None) -> Path:
    """Have `write` make its page at `out`, or else in its own folder."""
    if out is None:
        return write()
    with writing_output(out, REPORT_FILE) as draft:
        write(draft)
    return out


def _compare(runs: list[Run], out: Path) -> Path:
    from rackinsert_ros.report.compare import Comparison  # SciPy is slow to import

    if len({each.path for each in runs}) < len(runs):
        raise InputError("a run is named twice; name different runs to compare")
    comparison = Comparison(runs)
    for rank, (name, _) in enumerate(comparison.ranking(), 1):
        run = comparison.runs[name]
        figures = success_line(run.results, run.trials) if run.trials else "no trial"
        print(f"{rank}. {name}: {figures}")
        for line in goal_lines(run.trials):
            print(f"   {line}")
    for pair in comparison.pairs:
        if pair.is_real_and_simulated:
            continue
        print(f"from {pair.first} to {pair.second}, shared seeds: {len(pair.trials)}")
        if pair.trials:
            for measure, title in (("success", "inserted:"), ("damage", "damaged:")):
                if measure not in pair.differences:
                    continue
                rate = pair.differences[measure]
                rates = f"{percent(rate.first)} -> {percent(rate.second)}"
                print(f"  {title:11} {rates}; {pair.verdict(measure)}")
            score = pair.differences["score"]
            print(f"  mean score: {score.first:.2f} -> {score.second:.2f}; {pair.verdict('score')}")
    for overlay in comparison.overlays:
        for advice in overlay.advice():
            print(advice)
    warn(*comparison.warnings())
    return _write(comparison.write, out)
