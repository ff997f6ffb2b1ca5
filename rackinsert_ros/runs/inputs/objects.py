"""Digests of the objects that a script or a notebook gives to `evaluate`.

A pickle will not do, as it holds line numbers, the names of cells and random ids. These digests
stay the same when a cell is run again, also in a new kernel. They cover all that is copied to the
workers: functions with their globals, defaults and closures, classes with their bases, and data.
"""

import dis
import functools
import hashlib
import inspect
import random
import sys
from collections.abc import Iterator, Mapping
from types import CodeType, FunctionType, MappingProxyType, ModuleType
from typing import Any

import cloudpickle
import numpy as np

from rackinsert_ros.runs.inputs.ledger import DIGEST_LENGTH, Input

_PLAIN = (type(None), bool, int, float, complex, str, bytes, type(...))
_CYCLE = "cycle"  # in place of the digest of an object within itself
# Names in a class or among a function's globals that have no bearing on what it does.
_INCIDENTAL = {
    *("__dict__", "__weakref__", "__doc__", "__file__", "__firstlineno__"),
    *("__annotations__", "__slotnames__", "_abc_impl"),
}
_LARGEST_SEED = 2**64  # that anybody types; the system's entropy has 128 bits


def global_generators() -> dict[str, Any]:
    """Those behind `random.gauss`, `numpy.random.normal` and the like. Each trial seeds them."""
    functions: dict[str, Any] = {"random": random.gauss, "numpy": np.random.normal}
    return {name: function.__self__ for name, function in functions.items()}


def object_inputs(objects: Mapping[str, Any]) -> list[Input]:
    """An input for each of the named `objects`, and for each global and copied class in them.

    A part comes before what holds it, so the first that differs is the one that was changed.
    Call it while the modules that are copied are registered with cloudpickle.
    """
    digests = _Digests()
    for name, value in objects.items():
        digests.named[name] = digests.of(value)
    return [Input(name, "", digest) for name, digest in digests.named.items()]


class _Digests:
    def __init__(self) -> None:
        self.named: dict[str, str] = {}
        self._seen: dict[int, tuple[object, str]] = {}  # the object is kept, and with it its id

    def of(self, value: Any) -> str:
        if type(value) in _PLAIN:
            return _hash(ascii(value).encode())
        if id(value) not in self._seen:
            self._seen[id(value)] = (value, _CYCLE)
            parts = [type(value).__name__, *map(self.of, self._parts(value))]
            self._seen[id(value)] = (value, _hash(ascii(parts).encode()))
            if inspect.isclass(value) and _is_copied(value):
                self.named.setdefault(value.__name__, self.of(value))
        return self._seen[id(value)][1]

    def _parts(self, value: Any) -> list[Any]:
        """What makes up an object that is no plain value."""
        if type(value) in (list, tuple):
            return list(value)
        if type(value) in (dict, MappingProxyType):
            return list(value.items())
        if isinstance(value, set | frozenset):
            return sorted(map(self.of, value))
        if isinstance(value, ModuleType):
            return [value.__name__]
        if inspect.isclass(value) or isinstance(value, FunctionType):
            return self._definition_parts(value)
        if _has_arbitrary_state(value):
            return []
        return _instance_parts(value)

    def _definition_parts(self, definition: Any) -> list[Any]:
        if not _is_copied(definition):  # a worker imports it, and notes that module's file
            return [definition.__module__, definition.__qualname__]
        if inspect.isclass(definition):
            members = vars(definition)
            names = sorted(members.keys() - _INCIDENTAL)
            return [definition.__bases__, *((name, members[name]) for name in names)]
        used = set(_global_names(definition.__code__)) & definition.__globals__.keys()
        variables = {name: definition.__globals__[name] for name in sorted(used - _INCIDENTAL)}
        for name, value in variables.items():
            if self.of(value) != _CYCLE:
                self.named.setdefault(name, self.of(value))
        defaults = (definition.__defaults__, definition.__kwdefaults__)
        closure = [_content(cell) for cell in definition.__closure__ or ()]
        return [definition.__code__, defaults, closure, variables, vars(definition)]


def _has_arbitrary_state(value: Any) -> bool:
    """Whether it is a random generator that the user's code does not seed."""
    if isinstance(value, np.random.Generator):
        entropy = getattr(value.bit_generator.seed_seq, "entropy", None)
        return isinstance(entropy, int) and entropy > _LARGEST_SEED
    return any(value is each for each in global_generators().values())


def _instance_parts(value: Any) -> list[Any]:
    if isinstance(value, CodeType):
        names = (value.co_names, value.co_varnames)
        return [value.co_code, value.co_exceptiontable, value.co_consts, names]
    if isinstance(value, np.ndarray) and not value.dtype.hasobject:
        return [str(value.dtype), value.shape, _hash(value.tobytes())]
    torch = sys.modules.get("torch")
    if torch and isinstance(value, torch.Tensor):  # whose pickle holds its address
        numbers = value.detach().to_dense().cpu()
        return [str(value.dtype), numbers.to(torch.float64).numpy()]
    if isinstance(value, property):
        return [value.fget, value.fset]
    if isinstance(value, functools.cached_property):
        return [value.func]
    if inspect.ismethod(value):
        return [value.__func__, value.__self__]
    if isinstance(value, staticmethod | classmethod):
        return [value.__func__]
    if "__wrapped__" in getattr(value, "__dict__", ()):  # a function that is cached or compiled
        return [value.__wrapped__]
    try:
        recipe = value.__reduce_ex__(4)
    except Exception:  # one that only cloudpickle knows, such as `sys.stdout`
        return []
    if isinstance(recipe, str):
        return [recipe]
    return [list(part) if isinstance(part, Iterator) else part for part in recipe]


def _is_copied(definition: Any) -> bool:
    """Whether cloudpickle sends a class's or a function's code, and not its name."""
    module = definition.__module__
    if module == "builtins":
        return False
    if module == "__main__" or module in cloudpickle.list_registry_pickle_by_value():
        return True
    found = sys.modules.get(module)
    for name in definition.__qualname__.split("."):
        found = getattr(found, name, None)
    return found is not definition


def _global_names(code: CodeType) -> Iterator[str]:
    for instruction in dis.get_instructions(code):
        if instruction.opname in ("LOAD_GLOBAL", "LOAD_NAME"):
            yield instruction.argval
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _global_names(constant)


def _content(cell: Any) -> Any:
    try:
        return cell.cell_contents
    except ValueError:  # it has none yet
        return None


def _hash(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:DIGEST_LENGTH]
