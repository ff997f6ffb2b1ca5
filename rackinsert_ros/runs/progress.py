"""Shows a run's trials as they end."""

from rich import progress
from rich.console import Console

from rackinsert_ros.error_text import printable
from rackinsert_ros.runs.settings import RunSettings
from rackinsert_ros.runs.terminal_text import trial_line
from rackinsert_ros.scoring.evaluator import TrialResult
from rackinsert_ros.scoring.summary import is_damaged, shows_damage, went_well

_FEW_TRIALS = 20


class Progress:
    """A line for each trial, and the summary.

    Args:
        bar: a terminal gets a bar and a notebook a counter, and of a long run only the failures.
        stderr: write there, except in a notebook, which would show that as an error.
        quiet: show nothing.
    """

    def __init__(self, bar: bool = False, stderr: bool = False, quiet: bool = False) -> None:
        self._choices, self._has_lines = (bar, stderr, quiet), True
        notebook = Console().is_jupyter
        # In a notebook, rich's own bar needs widgets, and each of its lines is a block of HTML.
        self._console = console = Console(
            stderr=stderr and not notebook, soft_wrap=True, force_jupyter=False, quiet=quiet
        )
        self._has_counter = bar and notebook and not quiet
        self._counter = ""
        self._has_bar = bar and console.file.isatty() and console.is_interactive
        self._bar = progress.Progress(
            progress.BarColumn(),
            progress.MofNCompleteColumn(),
            progress.TextColumn("trials, {task.fields[tally]},"),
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

    def bar_only(self) -> "Progress":
        """For one of several runs: its bar or counter, and none of its lines."""
        inner = Progress(*self._choices)
        inner._has_lines = False
        return inner

    def start(self, settings: RunSettings, stored: list[TrialResult]) -> None:
        """`stored` are the trials that a resumed run already has."""
        self._total = settings.trials
        self._shows_seeds = not settings.sealed  # a controller may be able to read this output
        self._inserted = sum(trial["outcome"] == "inserted" for trial in stored)
        self._damaged = sum(map(is_damaged, stored))
        self._is_hardware = settings.setup.hardware
        self._shows_damage = shows_damage(stored, self._is_hardware)
        self._task = self._bar.add_task(
            "", total=self._total, completed=len(stored), tally=self._tally()
        )
        # A debugger in the controller, or the question before a robot moves, needs the terminal.
        if settings.setup.hardware or not settings.controller_timeout:
            self._has_bar = False
        if self._has_bar:
            self._bar.start()

    def show(self, result: TrialResult) -> None:
        self._inserted += result["outcome"] == "inserted"
        self._damaged += is_damaged(result)
        self._shows_damage |= shows_damage([result], self._is_hardware)
        self._bar.update(self._task, advance=1, tally=self._tally())
        is_tally_enough = (self._has_bar or self._has_counter) and self._total > _FEW_TRIALS
        if not (is_tally_enough and went_well(result)):
            self.print(trial_line(result, self._shows_seeds))
        if result["error"] and not self._error_shown:
            self.print(*(f"    {line}" for line in result["error"].splitlines()))
            self._error_shown = True
        if self._has_counter:
            done = self._bar.tasks[self._task].completed
            self._show_counter(f"{done:.0f}/{self._total} trials, {self._tally()}")

    def _tally(self) -> str:
        if not self._shows_damage:
            return f"{self._inserted} inserted"
        return f"{self._inserted} inserted, {self._damaged} damaged"

    def _show_counter(self, text: str) -> None:
        """In place of the last one. The next line overwrites it."""
        if text or self._counter:
            print(text.ljust(len(self._counter)), end="\r", file=self._console.file, flush=True)
        self._counter = text

    def print(self, *lines: str) -> None:
        self._show_counter("")
        if not self._has_lines:
            return
        encoding = self._console.encoding
        text = printable("\n".join(lines)).encode(encoding, "backslashreplace").decode(encoding)
        self._console.out(text, highlight=False)

    def stop(self) -> None:
        if self._has_bar:
            self._bar.stop()
            self._has_bar = False
