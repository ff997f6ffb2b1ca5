"""Makes every OpenGL call of the process on one thread, which owns the one context.

OpenGL acts on whichever context is current on the calling thread, and so does the destructor of
`MjrContext`. Left to the caller's thread and to the garbage collector, one camera would free the
buffers of another, and a second thread could not use a context that the first still holds.
All cameras share the context, because a software renderer compiles its shaders anew for each.
"""

import atexit
import ctypes
import ctypes.util
import importlib
import os
import queue
import sys
import threading
import warnings
from collections.abc import Callable
from concurrent.futures import Future
from pathlib import Path
from types import ModuleType
from typing import Any, TypeVar

import mujoco

from rackinsert_ros.errors import InputError, RackInsertError, one_line

Result = TypeVar("Result")

_AFTER_FORK = (
    "cannot render in a process that was forked after its parent had rendered; start it with "
    "multiprocessing's 'spawn' method, as in make_vec(..., vector_kwargs={'context': 'spawn'})"
)

# The OpenGL context, and each owner's buffers in it. The extra reference keeps Python from
# destroying them as it shuts down, which in a forked child waits for threads that do not exist.
_gl: list[Any] = []  # of one item, once it is open
_contexts: dict[object, mujoco.MjrContext] = {}
ctypes.pythonapi.Py_IncRef(ctypes.py_object((_gl, _contexts)))

_jobs = queue.SimpleQueue[tuple[Callable[[], Any], Future[Any]]]()
_starting = threading.Lock()
_exiting = threading.Event()
_process: int | None = None  # the one that the thread runs in


def call(job: Callable[[], Result]) -> Result:
    """Run `job` on the OpenGL thread, and return its result or raise its error.

    Raises:
        RackInsertError: The process was forked from one that had rendered, or is shutting down.
    """
    global _process
    if _process not in (None, os.getpid()):
        raise RackInsertError(_AFTER_FORK)
    if sys.is_finalizing():
        raise RackInsertError("cannot render while Python shuts down")
    if _exiting.is_set() and threading.current_thread().daemon:
        raise SystemExit  # ends that thread quietly; the process would crash if it left mid-image
    with _starting:
        if _process is None:
            _process = os.getpid()
            threading.Thread(target=_serve, name="OpenGL", daemon=True).start()
    result = Future[Result]()
    _jobs.put((job, result))
    return result.result()


def context(
    owner: object, model: mujoco.MjModel, size: tuple[int, int], multisampling: bool
) -> mujoco.MjrContext:
    """Make `owner`'s buffers current, and open them first if need be. Only for a job of `call`.

    Raises:
        InputError: The machine has no OpenGL.
    """
    if owner not in _contexts:
        _contexts[owner] = _open(model, size, multisampling)
    mujoco.mjr_setBuffer(mujoco.mjtFramebuffer.mjFB_OFFSCREEN, _contexts[owner])
    return _contexts[owner]


def release(owner: object) -> None:
    """Have `owner`'s buffers freed, if it has any. This never waits, so a finalizer may call it."""
    if owner in _contexts and not _exiting.is_set():
        _jobs.put((lambda: _free(owner), Future()))


def _serve() -> None:
    while True:
        _run(*_jobs.get())


def _run(job: Callable[[], Any], result: Future[Any]) -> None:
    try:
        result.set_result(job())
    except BaseException as error:  # the caller raises it
        result.set_exception(error)


def _free(*owners: object) -> None:
    for owner in _contexts.keys() & owners:
        _contexts.pop(owner).free()


def _free_all() -> None:
    _free(*_contexts)
    _gl.pop().free()


def _free_at_exit() -> None:
    _exiting.set()
    if _process == os.getpid():
        call(_free_all)


def _open(model: mujoco.MjModel, size: tuple[int, int], multisampling: bool) -> mujoco.MjrContext:
    samples = model.vis.quality.offsamples
    try:
        with warnings.catch_warnings(action="ignore"):  # GLFW only warns; `MjrContext` raises
            if not _gl:
                _gl.append(_import_privately(_back_end()).GLContext(1, 1))
                # Last in, first out: before the back end's own handler closes the display.
                atexit.register(_free_at_exit)
            _gl[0].make_current()
            model.vis.quality.offsamples = samples if multisampling else 0
            buffers = mujoco.MjrContext(model, mujoco.mjtFontScale.mjFONTSCALE_100)
    except Exception as error:  # each back end fails in a way of its own
        raise InputError(
            f"cannot render without OpenGL ({one_line(error)}); {_remedy()}"
        ) from error
    finally:
        model.vis.quality.offsamples = samples
    buffers.readDepthMap = mujoco.mjtDepthMap.mjDEPTH_ZEROFAR
    mujoco.mjr_resizeOffscreen(*size, buffers)
    return buffers


def _import_privately(back_end: str) -> ModuleType:
    """Import a back end, without making OSMesa's symbols those of the whole process.

    PyOpenGL would, and has no switch for it. OSMesa's LLVM would then stand in for that of any
    library that is loaded later. Triton, which torch's optimisers import, crashes on that.
    """
    if back_end != "mujoco.osmesa":
        return importlib.import_module(back_end)
    flag = ctypes.RTLD_GLOBAL
    ctypes.RTLD_GLOBAL = ctypes.RTLD_LOCAL  # type: ignore[misc]
    try:
        return importlib.import_module(back_end)
    finally:
        ctypes.RTLD_GLOBAL = flag  # type: ignore[misc]


def _remedy() -> str:
    """Installing OSMesa is not enough where another back end would still be chosen."""
    install = "on Debian or Ubuntu, run: sudo apt install libosmesa6"
    is_chosen = any(map(os.environ.get, ("MUJOCO_GL", "DISPLAY", "WAYLAND_DISPLAY")))
    if sys.platform == "linux" and (is_chosen or _has_gpu()):
        return f"set MUJOCO_GL=osmesa to draw in software, and {install}"
    return install


def _back_end() -> str:
    """The module with the `GLContext` to use: MuJoCo's own choice, where that can work."""
    if sys.platform == "darwin":  # where GLFW works on the main thread only
        return "mujoco.cgl"
    if sys.platform == "linux" and not os.environ.get("MUJOCO_GL") and not _has_display():
        in_software = ctypes.util.find_library("OSMesa") and not _has_gpu()
        return "mujoco.osmesa" if in_software else "mujoco.egl"
    return "mujoco"


def _has_gpu() -> bool:
    """One that this user may open, with a driver for EGL."""
    find = ctypes.util.find_library
    if os.access("/dev/nvidiactl", os.W_OK):
        return bool(find("EGL") and find("EGL_nvidia"))  # a container may have CUDA alone
    has_device = any(os.access(node, os.W_OK) for node in Path("/dev/dri").glob("renderD*"))
    return bool(has_device and find("EGL") and find("EGL_mesa"))


def _has_display() -> bool:
    """One that answers: `DISPLAY` often outlives its server, as in tmux or a container."""
    if not (os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")):
        return False
    return bool(importlib.import_module("glfw").init())
