"""Makes every OpenGL call of the process on one thread, which owns the one context.

OpenGL acts on whichever context is current on the calling thread, and so does the destructor of
`MjrContext`. Left to the caller's thread and to the garbage collector, one camera would free the
buffers of another, and a second thread could not use a context that the first still holds.
All cameras share the context, because a software renderer compiles its shaders anew for each.
Cameras that need the same buffers share those too, so a new trial's scene opens none.
"""

import atexit
import contextlib
import ctypes
import ctypes.util
import importlib
import os
import queue
import sys
import threading
import warnings
from collections.abc import Callable, Hashable, Iterator
from concurrent.futures import Future
from dataclasses import dataclass, field
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple, TypeVar

import mujoco

from rackinsert_ros.errors import InputError, RackInsertError, one_line
from rackinsert_ros.world.render_needs import RenderNeeds

Result = TypeVar("Result")

_AFTER_FORK = (
    "cannot render in a process that was forked after its parent had rendered; start it with "
    "multiprocessing's 'spawn' method, as in make_vec(..., vector_kwargs={'context': 'spawn'})"
)

_SPARE_GEOMS = 2000  # for what is drawn besides the model's geoms, such as sites and tendons
_MAX_IDLE = 2  # sets of buffers that are kept for the next scene, though no camera has them open


class Format(NamedTuple):
    """Of an image."""

    width: int
    height: int
    multisampling: bool
    shadow_size: int  # texels along each side of a light's shadow map; 0 for no shadows
    facets: tuple[int, int]  # slices and stacks of round shapes


@dataclass(eq=False)
class Buffers:
    """All that MuJoCo renders with. Each image overwrites what the one before has left in them."""

    context: mujoco.MjrContext
    meshes: list[bytes]  # the digest of each one that `context` holds now
    owners: set[object] = field(default_factory=set)
    scene: mujoco.MjvScene = field(default_factory=mujoco.MjvScene)


# The OpenGL context, and the buffers in it. The extra reference keeps Python from destroying
# them as it shuts down, which in a forked child waits for threads that do not exist.
_gl: list[Any] = []  # of one item, once it is open
_buffers: dict[Hashable, Buffers] = {}  # the last used comes last
ctypes.pythonapi.Py_IncRef(ctypes.py_object((_gl, _buffers)))
_owners: set[object] = set()  # of any of them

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


def context(owner: object, model: mujoco.MjModel, needs: RenderNeeds, form: Format) -> Buffers:
    """Make buffers current that serve `model`, opening them if need be. Only for a job of `call`.

    Args:
        owner: stands for the caller. The buffers stay open at least until its `release`.
        model: the scene.
        needs: the model's.
        form: of the images.

    Raises:
        InputError: The machine has no OpenGL.
    """
    key = (needs.assets, form)
    buffers = _buffers.get(key)
    if buffers is None or len(buffers.meshes) < model.nmesh:
        larger = Buffers(_open(model, form), list(needs.meshes))
        if buffers:
            larger.owners = buffers.owners
            buffers.context.free()
        buffers = larger
    _buffers.pop(key, None)
    _buffers[key] = buffers
    buffers.owners.add(owner)
    _owners.add(owner)

    if buffers.scene.maxgeom < model.ngeom + _SPARE_GEOMS:
        buffers.scene = new_scene(model)
    for mesh, digest in enumerate(needs.meshes):
        if buffers.meshes[mesh] != digest:
            mujoco.mjr_uploadMesh(model, buffers.context, mesh)
            buffers.meshes[mesh] = digest
    mujoco.mjr_setBuffer(mujoco.mjtFramebuffer.mjFB_OFFSCREEN, buffers.context)
    return buffers


def new_scene(model: mujoco.MjModel) -> mujoco.MjvScene:
    """An empty one, with room for all that is drawn of `model`. It needs no OpenGL."""
    return mujoco.MjvScene(model, maxgeom=model.ngeom + _SPARE_GEOMS)


def release(owner: object) -> None:
    """Let `owner`'s buffers be freed, if it has any. It never waits, so a finalizer may call it."""
    if owner in _owners and not _exiting.is_set():
        _jobs.put((lambda: _release(owner), Future()))


def _serve() -> None:
    while True:
        _run(*_jobs.get())


def _run(job: Callable[[], Any], result: Future[Any]) -> None:
    try:
        result.set_result(job())
    except BaseException as error:  # the caller raises it
        result.set_exception(error)


def _release(owner: object) -> None:
    _owners.discard(owner)
    for buffers in _buffers.values():
        buffers.owners.discard(owner)
    idle = [key for key, buffers in _buffers.items() if not buffers.owners]
    for key in idle[:-_MAX_IDLE]:
        _buffers.pop(key).context.free()


def _free_all() -> None:
    while _buffers:
        _buffers.popitem()[1].context.free()
    _gl.pop().free()


def _free_at_exit() -> None:
    _exiting.set()
    if _process == os.getpid():
        call(_free_all)


def _open(model: mujoco.MjModel, form: Format) -> mujoco.MjrContext:
    try:
        with warnings.catch_warnings(action="ignore"):  # GLFW only warns; `MjrContext` raises
            if not _gl:
                _gl.append(_import_privately(_back_end()).GLContext(1, 1))
                # Last in, first out: before the back end's own handler closes the display.
                atexit.register(_free_at_exit)
            _gl[0].make_current()
            with _asking_for(model, form):
                opened = mujoco.MjrContext(model, mujoco.mjtFontScale.mjFONTSCALE_100)
    except Exception as error:  # each back end fails in a way of its own
        raise InputError(
            f"cannot render without OpenGL ({one_line(error)}); {_remedy()}"
        ) from error
    opened.readDepthMap = mujoco.mjtDepthMap.mjDEPTH_ZEROFAR
    if type(_gl[0]).__module__ == "mujoco.osmesa":
        from rackinsert_ros.world import osmesa

        osmesa.streamline(model, opened)
    return opened


@contextlib.contextmanager
def _asking_for(model: mujoco.MjModel, form: Format) -> Iterator[None]:
    """MuJoCo takes the buffers' sizes from the model, and those of most models are far larger."""
    quality = model.vis.quality
    changes = [
        (model.vis.global_, "offwidth", form.width),
        (model.vis.global_, "offheight", form.height),
        (quality, "numslices", form.facets[0]),
        (quality, "numstacks", form.facets[1]),
        (quality, "shadowsize", form.shadow_size),
    ]
    if not form.multisampling:
        changes.append((quality, "offsamples", 0))
    with contextlib.ExitStack() as undo:
        for holder, name, value in changes:
            undo.callback(setattr, holder, name, getattr(holder, name))
            setattr(holder, name, value)
        yield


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
