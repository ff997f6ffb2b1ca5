"""Finds the run to resume, and checks the flags that were given again."""

from pathlib import Path

from rackinsert_ros.config import user_path
from rackinsert_ros.errors import InputError
from rackinsert_ros.runs.folder.reader import Run
from rackinsert_ros.runs.settings import RunOptions, RunSettings


def find_resumed(
    resume: str | Path, out: str | Path | None, options: RunOptions
) -> tuple[Run, RunSettings]:
    """The run in `resume`, or else in `out`, or else the newest; and the settings to go on with."""
    run = Run(resume or out)
    if out and user_path(out) != run.path:
        raise InputError("--resume goes on in the run's own folder; leave out --out")
    for name, value in options.resolve() if options.model_fields_set else ():
        if value != getattr(run.settings, name):
            raise InputError(
                f"{run.path} was started with other settings ({name} differs); "
                "resume it with the same flags and files, or with none"
            )
    return run, run.settings.model_copy(update={"setup": run.setup})
