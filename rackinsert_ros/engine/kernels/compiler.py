"""Marks functions as kernels, and compiles the tick or loads it from numba's cache."""

import hashlib
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import mujoco
import numba
from numba.extending import register_jitable

from rackinsert_ros import vectors

Record = Any
"""One entry of a structured NumPy array. A kernel reads and writes its fields as attributes."""
Function = TypeVar("Function", bound=Callable[..., Any])

_sources = {Path(__file__)}


def kernel(function: Function) -> Function:
    """Let other kernels call `function`. It must not raise, and must not allocate an array."""
    _sources.add(Path(inspect.getfile(function)))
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
    digest = hashlib.sha256(f"{mujoco.__version__} {layout}".encode())
    for source in sorted(_sources):
        digest.update(source.read_bytes())
    function.__qualname__ = f"{function.__name__}_{digest.hexdigest()[:16]}"
    try:
        return numba.cfunc(signature, cache=True, error_model="numpy")(function)
    except (RuntimeError, OSError):  # neither the install nor the user's cache folder is writable
        return numba.cfunc(signature, error_model="numpy")(function)


for _function in vectors.KERNELS:
    kernel(_function)
