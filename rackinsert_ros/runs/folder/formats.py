"""Reads the settings in `results.json`.

Stored settings are facts, and no input. They are checked for their types alone: a limit or a rule
that `Suite` gains later does not close an old run, and no file that they name has to exist.
"""

import functools
import types
import typing
from pathlib import Path
from typing import Annotated, Any

import pydantic

from rackinsert_ros.errors import InputError
from rackinsert_ros.runs.settings import RunSettings

FORMAT_VERSION = 3
READABLE_VERSIONS = (1, 2, FORMAT_VERSION)


def read_settings(stored: dict[str, Any]) -> RunSettings:
    """Raises `InputError`, which names the key, if one is absent, unknown or of another type."""
    return _restore(RunSettings, stored, "settings")


def _restore(kind: Any, value: Any, key: str) -> Any:
    """`value`, from JSON, as the type `kind`. No validator of `kind` is run."""
    origin, arguments = typing.get_origin(kind), typing.get_args(kind)
    if origin is Annotated:
        return _restore(arguments[0], value, key)
    if origin in (typing.Union, types.UnionType):
        return _restore_union(arguments, value, key)
    if origin is tuple and isinstance(value, list):
        kinds = arguments[:1] * len(value) if ... in arguments else arguments
        if len(kinds) == len(value):
            return tuple(_restore(*pair, key) for pair in zip(kinds, value, strict=True))
    if origin is dict and isinstance(value, dict):
        return {name: _restore(arguments[1], each, f"{key}.{name}") for name, each in value.items()}
    if isinstance(value, dict) and hasattr(kind, "model_fields"):
        return _restore_model(kind, value, key)
    if kind is Path and isinstance(value, str):
        return Path(value)
    try:
        return _adapter(kind).validate_python(value, strict=True)
    except pydantic.ValidationError:
        raise InputError(f"{key}: cannot be {value!r:.60}") from None


def _restore_union(kinds: tuple[Any, ...], value: Any, key: str) -> Any:
    errors = []
    for kind in kinds:
        try:
            return _restore(kind, value, key)
        except InputError as error:
            errors.append(error)
    raise errors[0]


def _restore_model(model: type[pydantic.BaseModel], values: dict[str, Any], key: str) -> Any:
    fields = model.model_fields
    for name in values.keys() - fields.keys():
        raise InputError(f"{key}.{name}: unknown key")
    for name in fields.keys() - values.keys():
        if fields[name].is_required():
            raise InputError(f"{key}.{name}: missing")
    restored = {
        name: _restore(fields[name].annotation, value, f"{key}.{name}")
        for name, value in values.items()
    }
    return model.model_construct(**restored)


@functools.cache
def _adapter(kind: Any) -> pydantic.TypeAdapter:
    return pydantic.TypeAdapter(kind)
