"""Brings the objects that `evaluate` was given to the workers, which never import the script."""

import contextlib
import copy
import functools
import inspect
import io
import json
import linecache
import marshal
import os
import pickle
import sys
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

import cloudpickle
import numpy as np

from rackinsert_ros.control.policy.controller import PolicyController
from rackinsert_ros.errors import InputError, one_line
from rackinsert_ros.runs.inputs.ledger import Input
from rackinsert_ros.runs.inputs.named import may_hold_weights, texts_in
from rackinsert_ros.runs.inputs.objects import global_generators, object_inputs

_CONTROLLER = "controller"
_PARAMS = "params."
_PATH = type(Path())  # a subclass may hold more than its text
_MAX_STORED_NUMBERS = 100  # of one array


@dataclass(frozen=True)
class PythonObjects:
    """What `results.json` cannot hold of a controller: its class, or some of its parameters."""

    names: tuple[str, ...] = ()  # `controller`, and `params.KEY`
    pickled: bytes = field(default=b"", repr=False)
    cells: dict[str, Any] = field(default_factory=dict, repr=False)  # entries of `linecache`
    paths: tuple[str, ...] = ()  # in the objects, and kept apart so that a Ray node can move them
    inputs: tuple[Input, ...] = ()  # their digests
    named_files: tuple[str, ...] = ()  # by texts in their code or their data

    def unpack(self) -> tuple[Any, dict[str, Any]]:
        """The controller, or None if it goes by its name; and the parameters."""
        linecache.cache.update(self.cells)
        try:
            objects = _Unpickler(self).load() if self.names else {}
        except Exception as error:  # whatever the user's modules raise on import
            raise InputError(
                f"a worker cannot load {' and '.join(self.names)}: "
                f"{type(error).__name__}: {one_line(error)}"
            ) from error
        controller = objects.pop(_CONTROLLER, None)
        return controller, {name.removeprefix(_PARAMS): each for name, each in objects.items()}


def pack(controller: Any, params: Mapping[str, Any] | None) -> tuple[dict[str, Any], PythonObjects]:
    """The options `controller` and `param` as they are stored, and the objects behind them."""
    options: dict[str, Any] = {}
    objects: dict[str, Any] = {}
    if params is not None:
        if not isinstance(params, Mapping):
            raise InputError(f"params is a {type(params).__name__}; give a dict")
        options["param"] = stored = {key: _as_json(value) for key, value in params.items()}
        objects |= {f"{_PARAMS}{key}": params[key] for key in stored if not _is_json(params[key])}
    if controller is None or isinstance(controller, str):
        options |= {} if controller is None else {"controller": controller}
        return options, _pickled(objects, None)
    definition = definition_of(controller)
    options["controller"] = f"{definition.__module__}:{definition.__qualname__}"
    module = sys.modules.get(definition.__module__)
    importable = module is not None and _is_importable(module)
    if not (importable and getattr(module, definition.__qualname__, None) is controller):
        objects[_CONTROLLER] = controller
    return options, _pickled(objects, None if importable else module)


def definition_of(controller: Any) -> Any:
    """The class or the function that holds a controller's code."""
    if isinstance(controller, PolicyController):
        controller = controller.policy
    while isinstance(controller, functools.partial):
        controller = controller.func
    is_definition = inspect.isclass(controller) or inspect.isroutine(controller)
    return controller if is_definition else type(controller)


def as_class(controller: Any) -> Any:
    """What makes a new controller when it is called. An instance is copied for each trial."""
    if inspect.isclass(controller) or not hasattr(controller, "act"):
        return controller
    return lambda: copy.deepcopy(controller)


def _pickled(objects: dict[str, Any], by_value: ModuleType | None) -> PythonObjects:
    if not objects:
        return PythonObjects()
    pickled = io.BytesIO()
    pickler = _Pickler(pickled, getattr(by_value, "__file__", None))
    try:
        with _pickling_by_value(by_value):
            pickler.dump(objects)
            inputs = tuple(object_inputs(objects))
    except Exception as error:  # whatever an object's own __reduce__ raises
        raise InputError(
            f"cannot send {' and '.join(objects)} to the workers ({one_line(error)}); "
            "open files, sessions and the like in the controller's constructor"
        ) from error
    # A notebook's cells are in no file, and without their text a traceback shows no lines.
    cached = {name: linecache.cache[name] for name in pickler.files & linecache.cache.keys()}
    cells = {name: entry for name, entry in cached.items() if entry[1:2] == (None,)}  # no mtime
    return PythonObjects(
        names=tuple(sorted(objects)),
        pickled=pickled.getvalue(),
        cells=cells,
        paths=tuple(pickler.paths),
        inputs=inputs,
        named_files=tuple(sorted(text for text in pickler.texts if may_hold_weights(Path(text)))),
    )


class _Pickler(cloudpickle.Pickler):
    """Keeps each function's file name, which cloudpickle erases and a traceback needs.

    Each `Path`, and the `__file__` of the `script`, goes into `paths` and not into the pickle.
    A global random generator is not copied: the worker's own, which each trial seeds, stands in.
    """

    def __init__(self, file: io.BytesIO, script: str | None) -> None:
        super().__init__(file)
        self._script = script
        self.files: set[str] = set()
        self.texts: set[str] = set()
        self.paths: dict[str, int] = {}  # each with its place in this dict

    def persistent_id(self, value: object) -> tuple[bool, int] | None:
        if isinstance(value, str | CodeType) and value is not self._script:
            self.texts.update(texts_in(value))
        is_path = type(value) is _PATH
        if is_path or (self._script and value is self._script):
            return is_path, self.paths.setdefault(str(value), len(self.paths))
        return None

    def reducer_override(self, value: object) -> Any:
        for name, generator in global_generators().items():
            if value is generator:
                return _global_generator, (name,)
        if not isinstance(value, CodeType):
            return super().reducer_override(value)
        self.files.add(value.co_filename)
        return marshal.loads, (marshal.dumps(value),)


def _global_generator(name: str) -> Any:
    return global_generators()[name]


class _Unpickler(pickle.Unpickler):
    def __init__(self, objects: PythonObjects) -> None:
        super().__init__(io.BytesIO(objects.pickled))
        self._paths = objects.paths

    def persistent_load(self, saved: tuple[bool, int]) -> Path | str:
        is_path, place = saved
        return Path(self._paths[place]) if is_path else self._paths[place]


@contextlib.contextmanager
def _pickling_by_value(module: ModuleType | None) -> Iterator[None]:
    with contextlib.ExitStack() as stack:
        if module and module.__name__ not in cloudpickle.list_registry_pickle_by_value():
            cloudpickle.register_pickle_by_value(module)
            stack.callback(cloudpickle.unregister_pickle_by_value, module)
        yield


def _is_importable(module: ModuleType) -> bool:
    """Whether a new process finds the module by its name. A script or a test file may be hidden."""
    names, folders = module.__name__.split("."), None
    for count in range(1, len(names) + 1):
        name = ".".join(names[:count])
        specs = (finder.find_spec(name, folders) for finder in sys.meta_path)
        spec = next(filter(None, specs), None)
        if spec is None:
            return False
        folders = list(spec.submodule_search_locations or ())
    return name != "__main__"


def _is_json(value: object) -> bool:
    """Whether JSON gives the value back as it is."""
    try:
        return bool(json.loads(json.dumps(value, allow_nan=False)) == value)
    except (TypeError, ValueError):
        return False


def _as_json(value: object) -> Any:
    """The value as the results show it."""

    def describe(part: object) -> object:
        if isinstance(part, np.ndarray | np.generic) and part.size <= _MAX_STORED_NUMBERS:
            return part.tolist()
        return str(part) if isinstance(part, os.PathLike) else f"<{type(part).__name__}>"

    try:
        return json.loads(json.dumps(value, default=describe), parse_constant=str)
    except (TypeError, ValueError):  # a key that is no text, or a cycle
        return describe(value)
