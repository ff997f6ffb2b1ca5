"""`sweep.json`: which runs a sweep consists of. Each run's own folder holds all its settings."""

import hashlib
import itertools
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field, field_validator

from rackinsert_ros.config import merged, user_path, validate
from rackinsert_ros.errors import InputError, one_line
from rackinsert_ros.runs.folder.files import replacing
from rackinsert_ros.runs.folder.reader import RUNS
from rackinsert_ros.runs.folder.seal import SEALED_SEED, no_key_error, open_seal, seal_seed
from rackinsert_ros.runs.folder.writer import awaits_first_trial
from rackinsert_ros.runs.settings import RunOptions
from rackinsert_ros.sweeps.keys import label, labels

PLAN = "sweep.json"
TABLE = "sweep.csv"
_MAX_NAME_LENGTH = 80


@dataclass(frozen=True)
class Point:
    """One run of a sweep."""

    controller: str
    values: dict[str, Any]

    @property
    def folder(self) -> Path:
        """Relative to the sweep's folder."""
        values = ",".join(f"{key}={label(value)}" for key, value in self.values.items())
        return Path("runs", _file_name(self.controller), _file_name(values))

    def __str__(self) -> str:
        return f"{self.controller}, {labels(self.values)}"


class Plan(BaseModel):
    format_version: Literal[1] = 1
    controllers: dict[str, str] = Field(min_length=1)  # by the name that the sweep shows
    vary: dict[str, Annotated[list[Any], Field(min_length=1)]] = Field(min_length=1)
    flags: dict[str, Any]  # those of `rackinsert run` that all runs share

    @field_validator("flags")
    @classmethod
    def _complete(cls, flags: dict[str, Any]) -> dict[str, Any]:
        for name in ("suite", "trials", "seed", "set", "param"):
            if name not in flags:
                raise ValueError(f"{name} is missing")
        return validate(RunOptions, flags).model_dump(include=set(flags))

    def points(self) -> Iterator[Point]:
        """In the order that they run, which gives every controller a value before the next."""
        for values in itertools.product(*self.vary.values()):
            for controller in self.controllers:
                yield Point(controller, dict(zip(self.vary, values, strict=True)))


def write_plan(folder: Path, plan: Plan, reveal_seed: bool = False) -> None:
    """A sealed sweep's seed is withheld, unless `reveal_seed`."""
    stored = plan.model_dump()
    if plan.flags.get("sealed") and not reveal_seed:
        stored[SEALED_SEED] = seal_seed(plan.flags["seed"])
        stored["flags"]["seed"] = None
    with replacing(folder / PLAN) as draft:
        draft.write_text(json.dumps(stored, indent=2) + "\n", encoding="utf-8")


def read_plan(folder: Path) -> Plan:
    """Raises `InputError` if the folder holds no sweep."""
    path = folder / PLAN
    if not path.exists() and any(map(awaits_first_trial, folder.glob("runs/*/*"))):
        raise InputError(
            f"the sweep in {folder} was stopped before its first trial; start it again, "
            "with the same command and without --resume"
        )
    try:
        stored = json.loads(path.read_bytes())
        if not (isinstance(stored, dict) and SEALED_SEED in stored):
            return validate(Plan, stored)
        if (seed := open_seal(stored[SEALED_SEED])) is not None:
            return validate(Plan, merged(stored, {"flags": {"seed": seed}}))
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}; name a sweep's folder") from error
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is damaged ({one_line(error)}); copy it again") from error
    raise no_key_error(folder)


def sweep_folder(path: str | Path | None) -> Path:
    """The folder as given, or else the newest sweep under `runs/`."""
    if path:
        return user_path(path)
    found = list(RUNS.glob(f"*/{PLAN}"))
    if not found:
        raise InputError(f"there is no sweep under {RUNS}/; name a sweep's folder")
    return user_path(max(found, key=lambda plan: plan.stat().st_mtime_ns).parent)


def _file_name(text: str) -> str:
    """The text itself where every system takes it, and else a safe form with a digest."""
    safe = re.sub(r"[^A-Za-z0-9_.=,+-]+", "_", text).strip(".")[:_MAX_NAME_LENGTH]
    if safe and safe == text:
        return text
    return f"{safe}-{hashlib.sha256(ascii(text).encode()).hexdigest()[:8]}"
