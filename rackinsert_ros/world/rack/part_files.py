"""Finds the data file of a connector or an arm."""

from pathlib import Path
from typing import Any

from pydantic import ValidationInfo

from rackinsert_ros.config import ConfigT, read_yaml, share_folder, user_path, validate
from rackinsert_ros.errors import suggest


def shipped_parts(kind: str) -> dict[str, Path]:
    """The files in `assets/KIND`, by name."""
    return {path.stem: path for path in sorted((share_folder() / "assets" / kind).glob("*.yaml"))}


def load_part(model: type[ConfigT], kind: str, given: Any, info: ValidationInfo) -> Any:
    """For a validator: read `given` if it is a shipped part's name or a path, or else keep it."""
    if not isinstance(given, str | Path):
        return given
    shipped = shipped_parts(kind)
    folder = (info.context or {}).get("folder", Path())
    path = shipped.get(str(given)) or user_path(given, folder)
    if not path.exists() and not path.suffix:
        hint = suggest(str(given), shipped)
        raise ValueError(f"{str(given)!r} is not a file, nor in assets/{kind}; {hint}")
    return validate(model, {"name": path.stem} | read_yaml(path), path)
