"""Marks functions as kernels, and compiles the tick or loads it from numba's cache."""

import hashlib
import inspect
import pickle
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import mujoco
import numba
from numba.core.caching import FunctionCache
from numba.extending import register_jitable

from rackinsert_ros import vectors

Record = Any
"""One entry of a structured NumPy array. A kernel reads and writes its fields as attributes."""
Function = TypeVar("Function", bound=Callable[..., Any])

_kernels: list[Callable[..., Any]] = []


def kernel(function: Function) -> Function:
    """Let other kernels call `function`. It must not raise, and must not allocate an array."""
    _kernels.append(function)
    register_jitable(error_model="numpy")(function)
    return function


def compile_callback(function: Callable[..., None], signature: Any, layout: object) -> Any:
    """Compile `function`, and the kernels that it calls, for C to call.

    Args:
        function: a plain function at a module's top level.
        signature: its C types, as numba writes them.
        layout: the dtype of the state that it works on.

    Returns:
        An object whose `address` is the compiled function's for as long as the object lives.
    """
    # numba's cache notices a change to the function's own file only. It names its files after the
    # function, so a name that follows from all the sources can never find stale code.
    function.__qualname__ = f"{function.__name__}_{_fingerprint([function, *_kernels], layout)}"
    try:
        return _compile_with_cache(function, signature)
    except (RuntimeError, OSError):  # neither the install nor the user's cache folder is writable
        return numba.cfunc(signature, error_model="numpy")(function)


def _compile_with_cache(function: Callable[..., None], signature: Any) -> Any:
    compile_function = numba.cfunc(signature, cache=True, error_model="numpy")
    try:
        return compile_function(function)
    except (EOFError, pickle.UnpicklingError):  # a file was cut short, as by a power cut
        FunctionCache(function).flush()
        return compile_function(function)


def _fingerprint(functions: list[Callable[..., Any]], layout: object) -> str:
    """Of all that their compiled code follows from."""
    digest = hashlib.sha256(f"{mujoco.__version__} {layout}".encode())
    for source in sorted({__file__, *map(inspect.getfile, functions)}):
        digest.update(Path(source).read_bytes())
    # numba also compiles in the constants that they import, from files that may have no kernel.
    constants = set()
    for function in functions:
        for name in function.__code__.co_names:
            value = function.__globals__.get(name)
            if isinstance(value, int | float | tuple):
                constants.add(f"{function.__module__}.{name} = {value}")
    digest.update("\n".join(sorted(constants)).encode())
    return digest.hexdigest()[:16]


for _function in vectors.KERNELS:
    kernel(_function)
