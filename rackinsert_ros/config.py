"""Reads YAML settings into typed models, and finds the files that ship with the package."""

import functools
import typing
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, TypeVar

import pydantic
from ruamel.yaml import YAML, YAMLError
from ruamel.yaml.composer import MaxDepthExceededError

from rackinsert_ros.errors import InputError, RackInsertError, one_line, suggest

MAX_BYTES = 256 * 1024
MAX_DEPTH = 32
MAX_VALUES = 100_000  # with aliases expanded
_PLAINER = {
    "tuple_type": "expected a list in [brackets]",
    "model_type": "expected keys of its own, indented below it",
}


class Config(pydantic.BaseModel):
    """Base of all settings: immutable, finite, and with no unknown keys."""

    model_config = pydantic.ConfigDict(
        extra="forbid", frozen=True, allow_inf_nan=False, defer_build=True
    )

    @pydantic.field_validator("*", mode="wrap")
    @classmethod
    def _no_switch_as_number(cls, given: Any, parse: pydantic.ValidatorFunctionWrapHandler) -> Any:
        """Pydantic reads `true` as 1, and its strict mode would also refuse text and lists."""
        parsed = parse(given)
        if _holds(given, bool) and not _holds(parsed, bool, Config):
            raise ValueError("expected a number, not true or false")
        return parsed


def _holds(data: object, *kinds: type) -> bool:
    return any(isinstance(value, kinds) for value, _ in _walk(data))


ConfigT = TypeVar("ConfigT", bound=pydantic.BaseModel)


def user_path(path: str | Path, folder: Path = Path()) -> Path:
    """The absolute form of a path as typed: `~` is expanded, and a relative one is in `folder`."""
    try:
        return (folder / Path(path).expanduser()).resolve()
    except (RuntimeError, ValueError) as error:
        raise InputError(f"{str(path)!r} is not a usable path: {error}") from error


def _beside_file(path: Path, info: pydantic.ValidationInfo) -> Path:
    return user_path(path, (info.context or {}).get("folder", Path()))


# A path in a settings file, relative to that file.
ConfigPath = Annotated[Path, pydantic.AfterValidator(_beside_file)]


@functools.cache
def share_folder() -> Path:
    """The folder that holds `config/`, `assets/` and `launch/`, in a checkout or an install."""
    parents = Path(__file__).resolve().parents
    for folder in (parents[1], *(parent / "share" / "rackinsert_ros" for parent in parents)):
        if (folder / "package.xml").is_file() and (folder / "assets").is_dir():
            return folder
    raise RackInsertError("share/rackinsert_ros is missing; install the package again")


def shipped_configs(kind: str) -> dict[str, Path]:
    return {path.stem: path for path in sorted((share_folder() / "config" / kind).glob("*.yaml"))}


def find_config(name: str | Path, kind: str) -> Path:
    """The shipped file `config/KIND/NAME.yaml` if there is one, or else the user's file."""
    shipped = shipped_configs(kind)
    path = shipped.get(str(name)) or user_path(name)
    if not path.exists() and not Path(name).suffix:
        raise InputError(
            f"{str(name)!r} is not a file, nor in config/{kind}; {suggest(str(name), shipped)}"
        )
    return path


def read_bytes(path: Path, limit: int = MAX_BYTES) -> bytes:
    """A user's file, whole, unless it has more than `limit` bytes."""
    try:
        with path.open("rb") as file:
            content = file.read(limit + 1)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}; check the path") from error
    if len(content) > limit:
        raise InputError(f"{path} is over the limit of {limit // 1024} KiB; is it the right file?")
    return content


def read_yaml(path: Path) -> dict[str, Any]:
    """A YAML 1.2 mapping. An empty file is an empty mapping."""
    content = read_bytes(path)
    parser = YAML(typ="safe", pure=True)
    parser.max_depth = MAX_DEPTH + 1
    try:
        data = parser.load(content)
    except MaxDepthExceededError:
        raise _too_deep(path) from None
    except (YAMLError, ValueError, TypeError) as error:
        mark = getattr(error, "problem_mark", None)
        place = f"{path}:{mark.line + 1}" if mark else path
        problem = one_line(getattr(error, "problem", None) or error)
        if "\N{NO-BREAK SPACE}".encode() in content:
            problem += "; replace the file's no-break spaces with plain ones"
        raise InputError(f"{place}: not valid UTF-8 YAML: {problem}") from error
    if data is None:
        return {}
    if not isinstance(data, dict):
        raise InputError(f"{path}: expected lines of the form 'key: value'")
    check_size(data, path)
    return data


def check_size(data: object, path: Path) -> None:
    """Refuse data that is too deep, or too large once its aliases are expanded."""
    for count, (_, depth) in enumerate(_walk(data)):
        if depth > MAX_DEPTH:
            raise _too_deep(path)
        if count > MAX_VALUES:
            raise InputError(f"{path} expands to over {MAX_VALUES} values; use fewer aliases")


def _walk(data: object, depth: int = 0) -> Iterator[tuple[object, int]]:
    yield data, depth
    if isinstance(data, dict | list | tuple):
        for child in data.values() if isinstance(data, dict) else data:
            yield from _walk(child, depth + 1)


def _too_deep(path: Path) -> InputError:
    return InputError(f"{path} is nested more than {MAX_DEPTH} levels deep; flatten it")


def load_config(model: type[ConfigT], path: Path) -> ConfigT:
    return validate(model, read_yaml(path), path)


def load_extended(
    model: type[ConfigT], name: str | Path, kind: str, overrides: dict[str, Any] | None = None
) -> ConfigT:
    """Load `find_config(name, kind)`, whose key `extends` may name a shipped file to start from."""
    path = find_config(name, kind)
    return validate(model, _extended(path, kind) | (overrides or {}), path)


def _extended(path: Path, kind: str) -> dict[str, Any]:
    if not (data := read_yaml(path)):
        raise InputError(f"{path} sets nothing; start from a file in config/{kind}")
    if "extends" not in data:
        return data
    name, shipped = str(data.pop("extends") or ""), shipped_configs(kind)
    if name not in shipped:
        raise InputError(f"{path}: extends: {name!r} is not shipped; {suggest(name, shipped)}")
    return merged(_extended(shipped[name], kind), data)


def merged(base: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    """`base` with `changes` applied, key by key at every depth."""
    nested = {
        key: merged(base[key], value)
        for key, value in changes.items()
        if isinstance(value, dict) and isinstance(base.get(key), dict)
    }
    return base | changes | nested


def validate(model: type[ConfigT], data: object, source: str | Path = "") -> ConfigT:
    """Check `data` against `model`. An error names `source`, the key, and the nearest valid key."""
    context = {"folder": source.parent} if isinstance(source, Path) else None
    try:
        return model.model_validate(data, context=context)
    except pydantic.ValidationError as error:
        # A misspelt key is also reported as a missing one; the misspelling is the cause.
        first = min(error.errors(), key=lambda each: each["type"] != "extra_forbidden")
        key = ".".join(map(str, first["loc"]))
        if first["type"] == "extra_forbidden":
            hint = suggest(str(first["loc"][-1]), _keys_at(model, first["loc"][:-1]))
            problem = f"unknown key {key!r}; {hint}"
        else:
            problem = _PLAINER.get(first["type"]) or first["msg"].removeprefix("Value error, ")
            if first["input"] is None and key:
                problem = "has no value; give one, or remove the key"
            if first["type"] != "value_error" and isinstance(first["input"], str | int | float):
                problem += f", not {first['input']!r:.60}"
            problem = f"{key}: {problem}" if key else problem
        raise InputError(f"{source}: {problem}" if source else problem) from None


def _keys_at(model: type[pydantic.BaseModel], location: tuple[int | str, ...]) -> list[str]:
    """The keys that are valid at a place in `model`. List indices and mapping keys are skipped."""
    for step in location:
        if field := model.model_fields.get(str(step)):
            model = next(_models_in(field.annotation), model)
    return [field.alias or name for name, field in model.model_fields.items()]


def _models_in(annotation: object) -> Iterator[type[pydantic.BaseModel]]:
    if isinstance(annotation, type) and issubclass(annotation, pydantic.BaseModel):
        yield annotation
    for argument in typing.get_args(annotation):
        yield from _models_in(argument)
