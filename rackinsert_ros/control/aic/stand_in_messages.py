"""Python classes for an interface package that has not been built, made from its own files."""

import array
import importlib
import sys
from importlib.machinery import ModuleSpec
from importlib.util import module_from_spec
from pathlib import Path
from types import ModuleType
from typing import Any, ClassVar

import numpy as np
from rosidl_adapter import parser

from rackinsert_ros.errors import InputError, one_line

# ROS 2 holds arrays of these as NumPy arrays if their length is fixed, and else as `array.array`.
_TYPE_CODES = {
    "float32": "f", "float64": "d",
    "int8": "b", "int16": "h", "int32": "i", "int64": "q",
    "uint8": "B", "uint16": "H", "uint32": "I", "uint64": "Q", "char": "B",
}  # fmt: skip
_OTHER_DEFAULTS = {"bool": False, "byte": b"\0", "string": "", "wstring": ""}
_READ_ERRORS = (OSError, ValueError, NameError, TypeError, parser.InvalidSpecification)


class StandInMessage:
    """As a generated message, it takes its fields as keywords, and no other attributes."""

    __slots__ = ()
    _fields: ClassVar[dict[str, parser.Field]]

    def __init__(self, **values: Any) -> None:
        for name, field in self._fields.items():
            setattr(self, name, values.pop(name) if name in values else _default(field))
        if values:
            raise TypeError(f"{type(self).__name__} has no field {next(iter(values))!r}")

    def __setattr__(self, name: str, value: Any) -> None:
        kind = self._fields[name].type if name in self._fields else None
        if kind and kind.is_array and kind.type in _TYPE_CODES:
            code = _TYPE_CODES[kind.type]
            value = np.array(value, code) if _has_fixed_size(kind) else array.array(code, value)
            if _has_fixed_size(kind) and value.shape != (kind.array_size,):
                raise ValueError(
                    f"{type(self).__name__}.{name} takes a flat list of {kind.array_size} "
                    f"numbers, not one of shape {value.shape}"
                )
        object.__setattr__(self, name, value)

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and all(
            np.array_equal(getattr(self, name), getattr(other, name)) for name in self._fields
        )

    def __repr__(self) -> str:
        values = ", ".join(f"{name}={getattr(self, name)!r}" for name in self._fields)
        return f"{type(self).__module__}.{type(self).__name__}({values})"

    @classmethod
    def get_fields_and_field_types(cls) -> dict[str, str]:
        return {name: str(field.type) for name, field in cls._fields.items()}


def install(folder: Path) -> None:
    """Make the package in `folder` importable, with its `msg`, `srv` and `action` modules.

    Raises `InputError` if it has no messages, or a definition cannot be read.
    """
    if not any(folder.glob("msg/*.msg")):
        raise InputError(f"{folder} has no msg/*.msg files; use a whole checkout of AIC")
    classes: dict[str, dict[str, type]] = {"msg": {}, "srv": {}, "action": {}}
    for kind, by_name in classes.items():
        for path in sorted(folder.glob(f"{kind}/*.{kind}")):
            try:
                by_name[path.stem] = _read(folder.name, kind, path)
            except _READ_ERRORS as error:
                raise InputError(f"cannot read {path}: {one_line(error)}") from error
    modules = {kind: add_module(f"{folder.name}.{kind}", each) for kind, each in classes.items()}
    add_module(folder.name, modules)


def add_module(name: str, members: dict[str, Any]) -> ModuleType:
    """Make `import name` give a module with these members."""
    module = sys.modules[name] = module_from_spec(ModuleSpec(name, None, is_package=True))
    vars(module).update(members)
    return module


def _read(package: str, kind: str, path: Path) -> type:
    module, text = f"{package}.{kind}", path.read_text(encoding="utf-8-sig")
    if kind == "msg":
        return _message_class(module, parser.parse_message_string(package, path.stem, text))
    if kind == "srv":
        parsed = parser.parse_service_string(package, path.stem, text)
        parts = ["Request", "Response"]
    else:
        parsed = parser.parse_action_string(package, path.stem, text)
        parts = ["Goal", "Result", "Feedback"]
    members = {part: _message_class(module, getattr(parsed, part.lower())) for part in parts}
    return type(path.stem, (), {"__module__": module, **members})


def _message_class(module: str, definition: parser.MessageSpecification) -> type:
    fields = {field.name: field for field in definition.fields}
    members = {"__module__": module, "__slots__": tuple(fields), "_fields": fields}
    constants = {each.name: each.value for each in definition.constants}
    return type(definition.msg_name, (StandInMessage,), members | constants)


def _has_fixed_size(kind: parser.Type) -> bool:
    return bool(kind.array_size) and not kind.is_upper_bound


def _default(field: parser.Field) -> Any:
    kind = field.type
    if field.default_value is not None:
        return list(field.default_value) if kind.is_array else field.default_value
    if kind.is_array:
        return [_default_item(kind) for _ in range(kind.array_size if _has_fixed_size(kind) else 0)]
    return _default_item(kind)


def _default_item(kind: parser.Type) -> Any:
    if kind.pkg_name:
        return getattr(importlib.import_module(f"{kind.pkg_name}.msg"), kind.type)()
    return _OTHER_DEFAULTS.get(kind.type, 0.0 if kind.type.startswith("float") else 0)
