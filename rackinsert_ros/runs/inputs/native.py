"""Learns of the files that libraries open from C or C++, of which Python itself hears nothing."""

import functools
import importlib.util
import os
import re
import sys
from collections.abc import Callable
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import ModuleType
from typing import Any

READ_EVENT = "rackinsert.read"  # audit events, with a path
WRITE_EVENT = "rackinsert.write"
# By library: its functions that are given a file's name, and what they do with the file.
_FUNCTIONS = {
    "onnxruntime": {"InferenceSession.__init__": READ_EVENT},
    "torch": {"jit.load": READ_EVENT, "save": WRITE_EVENT, "ScriptModule.save": WRITE_EVENT},
    "pyarrow.parquet": {"read_table": READ_EVENT, "write_table": WRITE_EVENT},
    "safetensors": {"safe_open": READ_EVENT},
    "mujoco": {"MjModel.from_xml_path": READ_EVENT, "MjModel.from_binary_path": READ_EVENT},
    "cv2": {
        "imread": READ_EVENT,
        "imwrite": WRITE_EVENT,
        "dnn.readNet": READ_EVENT,
        "dnn.readNetFromONNX": READ_EVENT,
    },
}
# In ONNX's protobuf, a tensor's `external_data` has the key `location`. The value's length follows.
_LOCATION = re.compile(rb"\x0a\x08location\x12([\x00-\x7f]|[\x80-\xff][\x00-\x7f])")


def external_data(model: Path) -> set[Path]:
    """The files in which an ONNX model keeps weights."""
    content = model.read_bytes()
    files = set()
    for found in _LOCATION.finditer(content):
        length = sum((byte & 0x7F) << (7 * place) for place, byte in enumerate(found[1]))
        files.add(model.parent / os.fsdecode(content[found.end() : found.end() + length]))
    return files


@functools.cache
def audit_native_files() -> None:
    """Make the known libraries raise audit events, whether they are imported by now or later."""
    for name in _FUNCTIONS.keys() & sys.modules.keys():
        _audit_library(name, sys.modules[name])
    sys.meta_path.insert(0, _AuditingFinder())


class _AuditingFinder:
    """Lets the other finders find a known library, and audits it once its code has run."""

    def __init__(self) -> None:
        self._finding: set[str] = set()

    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        if name not in _FUNCTIONS or name in self._finding:
            return None
        self._finding.add(name)
        try:
            spec = importlib.util.find_spec(name)
        finally:
            self._finding.remove(name)
        if spec is None or spec.loader is None:
            return spec
        loader: Any = spec.loader
        execute = loader.exec_module

        def execute_and_audit(module: ModuleType) -> None:
            execute(module)
            _audit_library(name, module)

        loader.exec_module = execute_and_audit
        return spec


def _audit_library(name: str, module: ModuleType) -> None:
    for dotted_name, event in _FUNCTIONS[name].items():
        *owners, last = dotted_name.split(".")
        try:
            owner = functools.reduce(getattr, owners, module)
            setattr(owner, last, _audited(getattr(owner, last), event))
        except AttributeError:  # another version of the library
            continue


def _audited(function: Callable[..., Any], event: str) -> Callable[..., Any]:
    @functools.wraps(function, updated=())
    def audited(*arguments: Any, **keywords: Any) -> Any:
        for argument in (*arguments, *keywords.values()):
            if isinstance(argument, str | os.PathLike):
                sys.audit(event, argument)
                break
        return function(*arguments, **keywords)

    return audited
