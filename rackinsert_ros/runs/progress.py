"""Shows a run's trials as they end."""

from rich import progress
from rich.console import Console

from rackinsert_ros.runs.settings import RunSettings
from rackinsert_ros.runs.terminal_text import trial_line
from rackinsert_ros.scoring.evaluator import TrialResult

_FEW_TRIALS = 20


class Progress:
    """A line for each trial. With `bar`, a terminal gets one, and of a long run only failures."""

    def __init__(self, bar: bool = False) -> None:
        self._console = console = Console(soft_wrap=True)
        self._has_bar = bar and console.file.isatty() and console.is_interactive
        self._bar = progress.Progress(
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
        self._error_shown = False

    def start(self, settings: RunSettings, stored: list[TrialResult]) -> None:
        """`stored` are the trials that a resumed run already has."""
        self._total = settings.trials
        self._inserted = sum(trial["outcome"] == "inserted" for trial in stored)
        self._task = self._bar.add_task(
            "", total=self._total, completed=len(stored), inserted=self._inserted
        )
        # A debugger in the controller, or the question before a robot moves, needs the terminal.
        if settings.setup.hardware or not settings.controller_timeout:
            self._has_bar = False
        if self._has_bar:
            self._bar.start()

    def show(self, result: TrialResult) -> None:
        inserted = result["outcome"] == "inserted"
        self._inserted += inserted
        self._bar.update(self._task, advance=1, inserted=self._inserted)
        if not (self._has_bar and inserted and self._total > _FEW_TRIALS):
            self.print(trial_line(result))
        if result["error"] and not self._error_shown:
            self.print(*(f"    {line}" for line in result["error"].splitlines()))
            self._error_shown = True

    def print(self, *lines: str) -> None:
        encoding = self._console.encoding
        text = "\n".join(lines).encode(encoding, "backslashreplace").decode(encoding)
        self._console.out(text, highlight=False)

    def stop(self) -> None:
        if self._has_bar:
            self._bar.stop()
            self._has_bar = False
