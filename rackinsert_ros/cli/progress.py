"""Shows the trials of `rackinsert run` as they end."""

import contextlib
import sys
from collections.abc import Callable, Iterator

from rich import progress
from rich.console import Console

from rackinsert_ros.runs.folder.writer import RunWriter
from rackinsert_ros.runs.terminal_text import trial_line
from rackinsert_ros.scoring.evaluator import TrialResult

_FEW_TRIALS = 20


@contextlib.contextmanager
def showing_progress(writer: RunWriter, bar: bool) -> Iterator[Callable[[TrialResult], None]]:
    """A line for each trial. A terminal gets a bar, and in a long run only the failures' lines."""
    total, console = writer.settings.trials, Console(soft_wrap=True)
    bar = bar and sys.stdout.isatty() and console.is_interactive
    inserted = sum(trial["outcome"] == "inserted" for trial in writer.trials)
    display = progress.Progress(
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TextColumn("trials, {task.fields[inserted]} inserted,"),
        progress.TimeRemainingColumn(),
        progress.TextColumn("left"),
        console=console,
        transient=True,
        refresh_per_second=2,
        speed_estimate_period=300,
        redirect_stdout=False,
        redirect_stderr=False,
    )
    task = display.add_task("", total=total, completed=len(writer.trials), inserted=inserted)
    first_error = True

    def show(result: TrialResult) -> None:
        nonlocal inserted, first_error
        inserted += result["outcome"] == "inserted"
        display.update(task, advance=1, inserted=inserted)
        if not bar or total <= _FEW_TRIALS or result["outcome"] != "inserted":
            lines = [trial_line(result)]
            if result["error"] and first_error:
                lines += [f"    {line}" for line in result["error"].splitlines()]
                first_error = False
            text = "\n".join(lines).encode(console.encoding, "backslashreplace")
            console.out(text.decode(console.encoding), highlight=False)

    with display if bar else contextlib.nullcontext():
        yield show
