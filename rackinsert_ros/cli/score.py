"""`rackinsert score`: a stored run's scores, computed again. The run is not changed."""

import argparse
import json
from typing import Any

from rackinsert_ros.cli.notices import warn, with_progress
from rackinsert_ros.report.pages import caveats
from rackinsert_ros.runs.folder.reader import RESULTS, Run
from rackinsert_ros.runs.rescore import rescore
from rackinsert_ros.runs.terminal_text import summary_lines, trial_line

_TRIALS_LISTED = 20


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "folder", nargs="?", metavar="RUN", help="a run folder (default: the newest under runs/)"
    )
    parser.add_argument(
        "--scoring",
        metavar="PROFILE",
        help="a shipped profile or a YAML file (default: the run's own)",
    )
    parser.add_argument("--json", action="store_true", help=f"print what {RESULTS} would hold")


def run(arguments: argparse.Namespace) -> int:
    stored = Run(arguments.folder)
    results = rescore(stored, with_progress(stored.trials, "scoring"), arguments.scoring)
    pairs = zip(stored.trials, results["trials"], strict=True)
    changed = [new["index"] for old, new in pairs if old != new]
    if arguments.json:
        print(json.dumps(results, indent=2))
    else:
        print(*_lines(stored, results, len(changed)), sep="\n")
    warn(*caveats(stored))
    if changed and results["settings"]["profile"] == stored.results["settings"]["profile"]:
        warn(
            f"{len(changed)} of the trials, from trial {changed[0]}, differ from {RESULTS}; "
            "it was edited, or comes from another release, other libraries or another kind of CPU"
        )
    return 0


def _lines(stored: Run, results: dict[str, Any], changed: int) -> list[str]:
    trials = results["trials"]
    lines = [trial_line(trial) for trial in trials] if len(trials) <= _TRIALS_LISTED else []
    lines.append(summary_lines(stored.path, results, trials)[0])
    if changed:
        was = summary_lines(stored.path, stored.results, stored.trials)[0]
        lines.append(f"{changed} of {len(trials)} trials differ from {RESULTS}, which has: {was}")
    elif trials:
        lines.append(f"the same as {RESULTS}, exactly")
    return lines
