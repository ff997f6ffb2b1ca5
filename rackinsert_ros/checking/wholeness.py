"""Whether a run is fit to be held to marks at all."""

from rackinsert_ros.checking.verdict import Finding
from rackinsert_ros.errors import InputError
from rackinsert_ros.frames import FAULTS
from rackinsert_ros.runs.folder.reader import Run
from rackinsert_ros.runs.terminal_text import fault_line

WHOLE = "whole-run"


def check_whole(run: Run, planned: int = 0) -> Finding:
    """It fails if the run is unfinished or corrupt, or if every trial ended in a fault.

    Args:
        run: the one to check.
        planned: the trials that its sweep is to have in each run. A run learns that they were
            raised only when its turn comes.
    """
    if flaw := flaw_of(run):
        return Finding(WHOLE, "fail", flaw)
    if len(run.trials) < planned:
        count = f"{len(run.trials):,} of {planned:,} trials"
        return Finding(WHOLE, "fail", f"the sweep is unfinished, with {count} here; resume it")
    if all(trial["outcome"] in FAULTS for trial in run.trials):
        return Finding(WHOLE, "fail", f"every trial ended in a fault: {fault_line(run.trials)}")
    return Finding(WHOLE, "pass", f"every trial is stored and sound: {len(run.trials):,}")


def flaw_of(run: Run) -> str | None:
    """Why the run's figures are not those of all its trials, with the remedy, or None."""
    if run.problems:
        return f"the run is corrupt: {'; '.join(run.problems)}; copy it again, or resume it"
    count = len(run.trials)
    if count < run.settings.trials or not count or run.results.get("finished") is False:
        return (
            f"the run is unfinished, with {count:,} of {run.settings.trials:,} trials; "
            "let it end, or resume it"
        )
    for trial in run.trials:
        try:
            run.record(trial["index"])  # which checks every array, and not only the header
        except InputError as error:
            return f"the run is corrupt: {error}"
    return None
