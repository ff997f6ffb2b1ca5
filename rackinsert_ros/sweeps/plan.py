"""`sweep.json`: which runs a sweep consists of. Each run's own folder holds all its settings."""

import itertools
import json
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
from rackinsert_ros.sweeps.folder_names import Name, clashing, folder_name
from rackinsert_ros.sweeps.keys import label, labels

PLAN = "sweep.json"
TABLE = "sweep.csv"


@dataclass(frozen=True)
class Point:
    """One run of a sweep."""

    controller: str
    values: dict[str, Any]
    folder: Path  # relative to the sweep's

    @property
    def identity(self) -> Name:
        """It is the same in any sweep that has this controller at these values."""
        return (self.controller, *_name_of(self.values))

    def __str__(self) -> str:
        return f"{self.controller}, {labels(self.values)}"


class Plan(BaseModel):
    format_version: Literal[1] = 1
    controllers: dict[str, str] = Field(min_length=1)  # by the name that the sweep shows
    vary: dict[str, Annotated[list[Any], Field(min_length=1)]] = Field(min_length=1)
    flags: dict[str, Any]  # those of `rackinsert run` that all runs share
    # Those whose usual folder was another's, as that of `mode=a` is after `mode=A`.
    controllers_set_apart: list[Name] = []
    values_set_apart: list[Name] = []

    @field_validator("flags")
    @classmethod
    def _complete(cls, flags: dict[str, Any]) -> dict[str, Any]:
        for name in ("suite", "trials", "seed", "set", "param"):
            if name not in flags:
                raise ValueError(f"{name} is missing")
        return validate(RunOptions, flags).model_dump(include=set(flags))

    def points(self) -> Iterator[Point]:
        """In the order that they run, which gives every controller a value before the next."""
        for values in self._grid():
            for controller in self.controllers:
                yield self.point(controller, values)

    def point(self, controller: str, values: dict[str, Any]) -> Point:
        """`values` has one for each key of `vary`, in that order."""
        outer = folder_name((controller,), self.controllers_set_apart)
        inner = folder_name(_name_of(values), self.values_set_apart)
        return Point(controller, values, Path("runs", outer, inner))

    def with_own_folders(self, stored: "Plan | None") -> "Plan":
        """With a folder of its own for each run. Those of the `stored` plan stay where they are."""
        if stored is None:
            controllers = clashing(self._controller_names(), ())
            values = clashing(self._value_names(), ())
        else:
            controllers = clashing(self._controller_names(), stored._controller_names())
            controllers += stored.controllers_set_apart
            values = clashing(self._value_names(), stored._value_names())
            values += stored.values_set_apart
        set_apart = {"controllers_set_apart": controllers, "values_set_apart": values}
        return self.model_copy(update=set_apart)

    def _grid(self) -> Iterator[dict[str, Any]]:
        for values in itertools.product(*self.vary.values()):
            yield dict(zip(self.vary, values, strict=True))

    def _controller_names(self) -> list[Name]:
        return [(controller,) for controller in self.controllers]

    def _value_names(self) -> list[Name]:
        return [_name_of(values) for values in self._grid()]


def _name_of(values: dict[str, Any]) -> Name:
    return tuple(f"{key}={label(value)}" for key, value in values.items())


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
        raise InputError(f"{path} is corrupt ({one_line(error)}); copy it again") from error
    raise no_key_error(folder)


def sweep_folder(path: str | Path | None) -> Path:
    """The folder as given, or else the newest sweep under `runs/`."""
    if path:
        return user_path(path)
    found = list(RUNS.glob(f"*/{PLAN}"))
    if not found:
        raise InputError(f"there is no sweep under {RUNS}/; name a sweep's folder")
    return user_path(max(found, key=lambda plan: plan.stat().st_mtime_ns).parent)
