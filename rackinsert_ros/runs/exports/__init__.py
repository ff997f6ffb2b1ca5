"""Writes a stored run for other tools. A format is a module here with `write(run, path)`."""

import importlib
import pkgutil
from pathlib import Path

from rackinsert_ros.errors import InputError, suggest
from rackinsert_ros.runs.folder.reader import Run

FORMATS = sorted(module.name for module in pkgutil.iter_modules(__path__))


def export(run: Run, format_name: str, path: Path) -> None:
    """Write `run` to `path` in one of `FORMATS`.

    Raises `InputError` for an unknown format, a run with no trial, or a path that cannot take it.
    """
    if format_name not in FORMATS:
        raise InputError(f"there is no format {format_name!r}; {suggest(format_name, FORMATS)}")
    if not run.trials:
        raise InputError(f"{run.path} has no finished trial; run it again")
    if path.is_relative_to(run.path / "trials"):
        raise InputError(f"{path} is among the run's own files; choose another --out")
    if not path.parent.is_dir():
        raise InputError(f"there is no folder {path.parent}; create it, or choose another --out")
    importlib.import_module(f"{__name__}.{format_name}").write(run, path)
