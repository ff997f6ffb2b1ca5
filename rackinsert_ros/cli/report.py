"""`rackinsert report`: the report of one run or a sweep, or a comparison of several."""

import argparse
from pathlib import Path

from rackinsert_ros.cli.notices import warn
from rackinsert_ros.config import user_path
from rackinsert_ros.errors import InputError
from rackinsert_ros.report.pages import caveats, percent
from rackinsert_ros.report.run_report import write_report
from rackinsert_ros.runs.folder.reader import Run
from rackinsert_ros.runs.terminal_text import as_typed, success_line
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
    out = user_path(arguments.out) if arguments.out else None
    if out and out.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"--out names the page to write; end {out.name!r} in .html")
    if out and not out.parent.is_dir():
        raise InputError(f"there is no folder {out.parent}; create it, or choose another --out")
    sweeps = [folder for folder in arguments.folders if (user_path(folder) / PLAN).exists()]
    if sweeps and len(arguments.folders) > 1:
        raise InputError(f"{sweeps[0]} is a sweep; name it alone, or compare the runs inside it")
    if sweeps:
        sweep = Sweep(sweeps[0])
        warn(*sweep_caveats(sweep))
        print(f"report: {as_typed(write_sweep(sweep, out))}")
        return 0
    runs = [Run(folder) for folder in arguments.folders or [None]]
    if len({each.path for each in runs}) < len(runs):
        raise InputError("a run is named twice; name different runs to compare")
    if len(runs) == 1:
        warn(*caveats(runs[0]))
        page = write_report(runs[0], out)
    else:
        page = _compare(runs, out or user_path(COMPARISON))
    print(f"report: {as_typed(page)}")
    return 0


def _compare(runs: list[Run], out: Path) -> Path:
    from rackinsert_ros.report.compare import Comparison  # SciPy is slow to import

    comparison = Comparison(runs)
    for rank, (name, _) in enumerate(comparison.ranking(), 1):
        summary = comparison.runs[name].summary
        print(f"{rank}. {name}: {success_line(summary) if summary['trials'] else 'no trial'}")
    for pair in comparison.pairs:
        print(f"from {pair.first} to {pair.second}, shared seeds: {len(pair.trials)}")
        if pair.trials:
            success, score = pair.differences["success"], pair.differences["score"]
            rates = f"{percent(success.first)} -> {percent(success.second)}"
            print(f"  inserted:   {rates}; {pair.verdict('success')}")
            print(f"  mean score: {score.first:.2f} -> {score.second:.2f}; {pair.verdict('score')}")
    warn(*comparison.warnings())
    return comparison.write(out)
