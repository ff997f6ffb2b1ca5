"""Marks functions as kernels, and compiles a callback or loads it from numba's cache."""

import contextlib
import hashlib
import inspect
import pickle
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from types import ModuleType
from typing import Any

import mujoco
import numba
from numba.core import event
from numba.core.caching import FunctionCache
from numba.extending import register_jitable

from rackinsert_ros.portable import PORTABLE, Function

Record = Any
"""One entry of a structured NumPy array. A kernel reads and writes its fields as attributes."""

_kernels: set[Callable[..., Any]] = set()
_INSTALL_FOLDERS = {"site-packages", "dist-packages"}
# numba takes the first that is writable: NUMBA_CACHE_DIR, the user's cache folder, the source's.
_OUTSIDE_FIRST = "UserProvidedCacheLocator,UserWideCacheLocator,InTreeCacheLocator"


def kernel(function: Function) -> Function:
    """Let other kernels call `function`. It must not raise, nor allocate around a MuJoCo call."""
    _kernels.add(function)
    register_jitable(error_model="numpy")(function)
    return function


def compile_callback(function: Callable[..., None], signature: Any, layout: object) -> Any:
    """Compile `function`, and the kernels that it calls, for C to call.

    Args:
        function: a plain function at a module's top level.
        signature: its C types, as numba writes them.
        layout: the dtypes of the states that it works on.

    Returns:
        An object whose `address` is the compiled function's for as long as the object lives.
    """
    functions = _with_callees(function)
    for callee in functions & PORTABLE - _kernels:
        kernel(callee)
    # numba's cache notices a change to the function's own file only. It names its files after the
    # function, so a name that follows from all the sources can never find stale code.
    function.__qualname__ = f"{function.__name__}_{_fingerprint(functions, layout)}"
    try:
        with event.install_listener("numba:compile", _Notice()), _cache_outside_install(function):
            return _compile_with_cache(function, signature)
    except (RuntimeError, OSError):  # neither the install nor the user's cache folder is writable
        return numba.cfunc(signature, error_model="numpy")(function)


class _Notice(event.Listener):
    """Tells a person why nothing happens for a while. A cache hit compiles nothing."""

    has_begun = False

    def on_start(self, _: event.Event) -> None:
        if not self.has_begun and sys.stderr.isatty():
            print("compiling the engine, which takes half a minute, once", file=sys.stderr)
        self.has_begun = True

    def on_end(self, _: event.Event) -> None:
        pass


@contextlib.contextmanager
def _cache_outside_install(function: Callable[..., None]) -> Iterator[None]:
    """During the block, an installed `function` is cached in the user's cache folder.

    pip removes only the files that it installed. A cache beside them would keep the package's
    folder, which Python would then import in place of a later editable install.
    """
    config: Any = numba.config  # mypy cannot see its names, which it makes as it loads
    users_choice = config.CACHE_LOCATOR_CLASSES
    is_installed = bool(_INSTALL_FOLDERS.intersection(Path(inspect.getfile(function)).parts))
    if is_installed and not users_choice:
        config.CACHE_LOCATOR_CLASSES = _OUTSIDE_FIRST
    try:
        yield
    finally:
        config.CACHE_LOCATOR_CLASSES = users_choice


def _compile_with_cache(function: Callable[..., None], signature: Any) -> Any:
    compile_function = numba.cfunc(signature, cache=True, error_model="numpy")
    try:
        return compile_function(function)
    except (EOFError, pickle.UnpicklingError):  # a file was cut short, as by a power cut
        FunctionCache(function).flush()
        return compile_function(function)


def _named_by(function: Callable[..., Any]) -> dict[str, object]:
    """The globals that it may use, and the attributes of the modules among those."""
    names = function.__code__.co_names
    found = {name: function.__globals__.get(name) for name in names}
    for key, value in list(found.items()):
        if isinstance(value, ModuleType):
            found |= {f"{key}.{name}": vars(value).get(name) for name in names}
    return found


def _with_callees(function: Callable[..., Any]) -> set[Callable[..., Any]]:
    """It, and every kernel or portable function that it leads to."""
    marked = _kernels | PORTABLE
    found = {function}
    waiting = [function]
    while waiting:
        for value in _named_by(waiting.pop()).values():
            if inspect.isfunction(value) and value in marked and value not in found:
                found.add(value)
                waiting.append(value)
    return found


def _fingerprint(functions: set[Callable[..., Any]], layout: object) -> str:
    """Of all that their compiled code follows from."""
    digest = hashlib.sha256(f"{mujoco.__version__} {layout}".encode())
    for source in sorted({__file__, *map(inspect.getfile, functions)}):
        digest.update(Path(source).read_bytes())
    # numba also compiles in the constants that they import, from files that may have no kernel.
    constants = set()
    for function in functions:
        for name, value in _named_by(function).items():
            if isinstance(value, int | float | tuple):
                constants.add(f"{function.__module__}.{name} = {value}")
    digest.update("\n".join(sorted(constants)).encode())
    return digest.hexdigest()[:16]
