"""Addresses and calls into MuJoCo's C library. No other module knows of either.

A kernel reaches an array through a *span*, and a model with its data through a *handle*. Both are
fields of its state. Whoever fills one in must keep the objects alive for as long as it is used.
"""

import ctypes
import functools
import threading
import weakref
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, TypeAlias

import mujoco
import numpy as np
from llvmlite import binding
from mujoco.introspect.structs import STRUCTS
from numba import carray, from_dtype, types
from numba.extending import intrinsic
from numpy.typing import NDArray

from rackinsert_ros.engine.kernels.compiler import Record, compile_callback, kernel
from rackinsert_ros.engine.kernels.mirror import numba_type
from rackinsert_ros.errors import RackInsertError
from rackinsert_ros.pose import Array
from rackinsert_ros.world.simulation import FATAL_WARNINGS

SPAN = np.dtype([("address", np.intp), ("rows", np.intp), ("columns", np.intp)])
HANDLE = np.dtype([("model", np.intp), ("data", np.intp)])

_PACKAGE = Path(mujoco.__file__).parent
_LIBRARY = str(next(_PACKAGE.glob("libmujoco.*"), _PACKAGE / "mujoco.dll"))
binding.load_library_permanently(_LIBRARY)
_C_TYPES = {
    "int": np.intc,
    "mjtNum": np.float64,
    "mjtBool": np.bool_,
    "mjtSize": np.int64,
    "uint64_t": np.uint64,
    "size_t": np.uintp,
    "uintptr_t": np.uintp,
}


def _dtype(declared: Any) -> np.dtype:
    """Of a C type, as MuJoCo's own description of its headers declares it."""
    if hasattr(declared, "extents"):
        return np.dtype((_dtype(declared.inner_type), declared.extents))
    if hasattr(declared, "inner_type"):  # a pointer
        return np.dtype(np.intp)
    if declared.name in _C_TYPES:
        return np.dtype(_C_TYPES[declared.name])
    return _struct(declared.name)


@functools.cache
def _struct(name: str) -> Any:
    return np.dtype([(each.name, _dtype(each.type)) for each in STRUCTS[name].fields], align=True)


# Contacts and constraints move within MuJoCo's arena, so they have no lasting view.
_DATA = _struct("mjData")[["ncon", "contact", "ne", "efc_id", "efc_force"]]
_CONTACT = _struct("mjContact")[["pos", "frame", "geom", "exclude"]]
_WARNINGS_OFFSET = _struct("mjData").fields["warning"][1]
_WARNINGS_SHAPE = (int(mujoco.mjtWarning.mjNWARNING), len(_struct("mjWarningStat")))
_WARNING_COUNT = _struct("mjWarningStat").names.index("number")


def set_span(span: Record, array: NDArray) -> None:
    """Let `span` stand for `array`, which has one or two axes. Read it by its own type."""
    is_readable = array.dtype.names or array.dtype in (np.float64, np.intp, np.intc, np.bool_)
    if not (array.flags.c_contiguous and is_readable):
        raise TypeError(f"a kernel cannot read a strided array, nor one of {array.dtype}")
    span["address"] = array.ctypes.data
    span["rows"] = len(array)
    span["columns"] = array.shape[1] if array.ndim == 2 else 1


class PlainData:
    """An `mjData` for kernels alone. It spares the 0.3 MB that Python's `MjData` adds to one.

    Args:
        model: whose data it is.
        content: of all its arrays, if it is a copy.
    """

    def __init__(self, model: mujoco.MjModel, content: bytes = b"") -> None:
        self._model = model
        self._address = _library.mj_makeData(model._address)
        weakref.finalize(self, _library.mj_deleteData, self._address).atexit = False
        layout = _struct("mjData")
        memory = _bytes_type(layout.itemsize).from_address(self._address)
        self._fields = np.frombuffer(memory, layout)[0]
        self.buffer = int(self._fields["buffer"]), int(self._fields["nbuffer"])
        assert len(content) in (0, self.buffer[1])
        ctypes.memmove(self.buffer[0], content, len(content))

    def array(self, name: str, shape: tuple[int, ...]) -> Array:
        """A live view of one of its arrays of floats."""
        return view_at(self, self._fields[name] - self.buffer[0], np.dtype(float), shape, None)

    def __reduce__(self) -> tuple[Any, ...]:
        return PlainData, (self._model, ctypes.string_at(*self.buffer))


Data: TypeAlias = mujoco.MjData | PlainData


def set_handle(handle: Record, model: mujoco.MjModel, data: Data) -> None:
    """Let `handle` stand for `model` and `data`."""
    handle["model"] = model._address
    handle["data"] = data._address


Owner: TypeAlias = mujoco.MjModel | Data


def _buffer_of(owner: Owner) -> tuple[int, int]:
    """The address and the size of the block that holds all its arrays."""
    if isinstance(owner, PlainData):
        return owner.buffer
    first_array = owner.qpos0 if isinstance(owner, mujoco.MjModel) else owner.qpos
    return first_array.ctypes.data, owner.nbuffer


def place_of(view: NDArray, owners: Iterable[Owner]) -> tuple[NDArray | Owner, int] | None:
    """What holds a view's memory, and at how many bytes from its start.

    That is an array or one of `owners`. If it is neither, the result is None.
    """
    address = view.ctypes.data
    if isinstance(view.base, np.ndarray) and view.base.flags.forc:  # in one block
        return view.base, address - view.base.ctypes.data
    for owner in owners:
        start, size = _buffer_of(owner)
        if start <= address < start + size:
            return owner, address - start
    return None


def view_at(holder: NDArray | Owner, offset: int, dtype: np.dtype, shape: Any, strides: Any) -> Any:
    """The inverse of `place_of`. The view keeps `holder` alive."""
    memory: Any = holder
    if not isinstance(holder, np.ndarray):
        start, size = _buffer_of(holder)
        memory = _bytes_type(size).from_address(start)
        memory.owner = holder
    return np.ndarray(shape, dtype, memory, offset, strides)


@functools.lru_cache(maxsize=64)
def _bytes_type(size: int) -> Any:
    return ctypes.c_char * size


def _pointer_to(item: Any) -> Any:
    """A function for kernels that turns an address into a pointer to the numba type `item`."""
    pointer = types.CPointer(item)

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.inttoptr(arguments[0], context.get_value_type(pointer))

    return intrinsic(lambda _, address: (pointer(types.intp), generate))


_to_floats = _pointer_to(types.float64)
_to_integers = _pointer_to(types.intp)
_to_c_integers = _pointer_to(types.intc)
_to_flags = _pointer_to(types.uint8)
_to_data = _pointer_to(from_dtype(_DATA))
_to_contacts = _pointer_to(from_dtype(_CONTACT))


@kernel
def floats(span: Record) -> Array:
    """The span's values in one row."""
    return carray(_to_floats(span.address), span.rows * span.columns)


@kernel
def sequence(span: Record) -> Sequence[float]:
    """`floats`, under the type that portable functions take."""
    values: Any = floats(span)
    return values


@kernel
def matrix(span: Record) -> Array:
    """The span's values in rows and columns."""
    return carray(_to_floats(span.address), (span.rows, span.columns))


@kernel
def integers(span: Record) -> NDArray[np.intp]:
    """The span's whole numbers in one row."""
    return carray(_to_integers(span.address), span.rows * span.columns)


@kernel
def c_integers(span: Record) -> NDArray[np.intc]:
    """Those of one of MuJoCo's own arrays, which `State.share` has set."""
    return carray(_to_c_integers(span.address), span.rows * span.columns)


@kernel
def flags(span: Record) -> NDArray[np.uint8]:
    """The span's booleans, as 0 and 1."""
    return carray(_to_flags(span.address), span.rows * span.columns)


def record_reader(layout: np.dtype) -> Callable[[Record], Record]:
    """A kernel that gives the first record of a span of this layout."""
    to_records = _pointer_to(numba_type(layout))

    @kernel
    def first_record(span: Record) -> Record:
        return carray(to_records(span.address), 1)[0]

    return first_record


@kernel
def entry_at(states: Any, index: int) -> Record:
    """One of the states that a `Runner` hands its callback."""
    return carray(states, index + 1)[index]


@kernel
def contacts(handle: Record) -> NDArray:
    """MuJoCo's contacts, each with its `pos`, `frame`, `geom` and `exclude`."""
    data = carray(_to_data(handle.data), 1)[0]
    return carray(_to_contacts(data.contact), data.ncon)


@kernel
def equality_forces(handle: Record) -> tuple[NDArray[np.intc], Array]:
    """For each row of the active equality constraints: the equality's id, and the row's force."""
    data = carray(_to_data(handle.data), 1)[0]
    return carray(_to_c_integers(data.efc_id), data.ne), carray(_to_floats(data.efc_force), data.ne)


@kernel
def has_diverged(handle: Record) -> bool:
    """Whether MuJoCo has warned that its state is no solution of the physics."""
    counts = carray(_to_c_integers(handle.data + _WARNINGS_OFFSET), _WARNINGS_SHAPE)
    total = 0
    for warning in FATAL_WARNINGS:
        total += counts[warning, _WARNING_COUNT]
    return total > 0


_P = types.intp
_INT = types.intc


def _declare(name: str, signature: Any) -> Any:
    """One of MuJoCo's functions, for kernels. Unlike one from ctypes, it survives in the cache."""
    return types.ExternalFunction(name, signature)


_mj_step = _declare("mj_step", types.void(_P, _P))
_mj_forward = _declare("mj_forward", types.void(_P, _P))
_mj_kinematics = _declare("mj_kinematics", types.void(_P, _P))
_mj_comPos = _declare("mj_comPos", types.void(_P, _P))
_mj_jacBody = _declare("mj_jacBody", types.void(_P, _P, _P, _P, _INT))
_mj_fullM = _declare("mj_fullM", types.void(_P, _P, _P))
_mj_contactForce = _declare("mj_contactForce", types.void(_P, _P, _INT, _P))
_mju_mat2Quat = _declare("mju_mat2Quat", types.void(_P, _P))
_mju_cholFactor = _declare("mju_cholFactor", _INT(_P, _INT, types.float64))
_mju_cholSolve = _declare("mju_cholSolve", types.void(_P, _P, _P, _INT))
_TICK = "rackinsert_tick"
_tick = _declare(_TICK, types.void(_P, _P, _INT, _P))
_FLOAT_BYTES = 8
_SMALLEST_PIVOT = 1e-12


@kernel
def call_tick(trial: Record) -> None:
    """Run the callback of `export_as_tick` on the span `trial`, which spares compiling it again."""
    _tick(0, 0, 0, trial.address)


@kernel
def mj_step(handle: Record) -> None:
    _mj_step(handle.model, handle.data)


@kernel
def mj_forward(handle: Record) -> None:
    _mj_forward(handle.model, handle.data)


@kernel
def mj_kinematics(handle: Record) -> None:
    _mj_kinematics(handle.model, handle.data)


@kernel
def body_jacobian(handle: Record, body: int, result: Record) -> None:
    """Put the body's Jacobian in `world` into the 6 x nv span `result`, after `mj_kinematics`."""
    angular = result.address + 3 * result.columns * _FLOAT_BYTES
    _mj_comPos(handle.model, handle.data)
    _mj_jacBody(handle.model, handle.data, result.address, angular, body)


@kernel
def mass_matrix(handle: Record, result: Record) -> None:
    """Put the mass matrix of the last step into the nv x nv span `result`."""
    _mj_fullM(handle.model, handle.data, result.address)


@kernel
def contact_wrench(handle: Record, contact: int, result: Record) -> None:
    """Put a contact's force and torque, along its own axes, into the span `result`."""
    _mj_contactForce(handle.model, handle.data, contact, result.address)


@kernel
def quaternion_of(rotations: Record, row: int, result: Record) -> None:
    """Put w, x, y, z of one row of the span `rotations` into the span `result`."""
    _mju_mat2Quat(result.address, rotations.address + 9 * row * _FLOAT_BYTES)


@kernel
def invert(source: Record, result: Record) -> None:
    """Put the inverse of a symmetric, positive definite span into `result`. It spoils `source`."""
    size = source.rows
    inverse = matrix(result)
    _mju_cholFactor(source.address, size, _SMALLEST_PIVOT)
    for row in range(size):
        for column in range(size):
            inverse[row, column] = row == column
        address = result.address + row * size * _FLOAT_BYTES
        _mju_cholSolve(address, source.address, address, size)


@kernel
def solve(source: Record, right_side: Record, result: Record) -> None:
    """Solve a symmetric, positive definite system of spans into `result`. It spoils `source`."""
    _mju_cholFactor(source.address, source.rows, _SMALLEST_PIVOT)
    _mju_cholSolve(result.address, source.address, right_side.address, source.rows)


class _BatchConfig(ctypes.Structure):
    _fields_ = (("nthread", ctypes.c_int), ("persistent", ctypes.c_bool))


_ADDRESS = ctypes.c_void_p
_C_INT = ctypes.c_int
_library = ctypes.CDLL(_LIBRARY)
_library.mj_makeData.restype = _ADDRESS
_library.mj_makeData.argtypes = (_ADDRESS,)
_library.mj_deleteData.argtypes = (_ADDRESS,)
_library.mjb_makeBatch.restype = _ADDRESS
_library.mjb_makeBatch.argtypes = (_ADDRESS, _C_INT, _ADDRESS, _ADDRESS, _C_INT)
_library.mjb_deleteBatch.argtypes = (_ADDRESS,)
_library.mjb_apply.argtypes = (_ADDRESS, _ADDRESS, _C_INT, _ADDRESS, _ADDRESS, _C_INT)
_library.mjb_error.restype = ctypes.c_char_p
_library.mjb_error.argtypes = (_ADDRESS, _C_INT)
# The bindings give MuJoCo a clock for `MjData.timer`, and reading it takes a twentieth of a step.
# `mujoco.set_mjcb_time(None)` does not take that clock away, but puts it back.
if mujoco.get_mjcb_time() is None:  # or else the user has set one, which stays
    _ADDRESS.in_dll(_library, "mjcb_time").value = None


@functools.cache
def _compiled(callback: Callable[..., None], layouts: tuple[np.dtype, ...]) -> Any:
    pointer = types.CPointer(numba_type(layouts[0]))
    return compile_callback(callback, types.void(_P, _P, _INT, pointer), layouts)


def export_as_tick(callback: Callable[..., None], layout: np.dtype) -> None:
    """Make a `Runner`'s callback the one that `call_tick` calls, before its caller is loaded."""
    binding.add_symbol(_TICK, _compiled(callback, (layout,)).address)


class Runner:
    """Calls a kernel for each entry of an array of states, on MuJoCo's pool of threads.

    An error in MuJoCo would end the process. Under `mjb_apply` it ends only that entry's call.

    Args:
        callback: takes two addresses that it ignores, an index, and the states.
        states: a structured array.
        threads: how many, the caller's included.
        reached: the layouts of the further records that it reads through spans.
    """

    def __init__(
        self,
        callback: Callable[..., None],
        states: NDArray,
        threads: int,
        reached: tuple[np.dtype, ...] = (),
    ) -> None:
        self._states = states
        self._function = _compiled(callback, (states.dtype, *reached)).address
        self._argument = states.ctypes.data
        self._pool = _Pool(len(states), threads) if len(states) > 1 else None

    def run(self) -> dict[int, str]:
        """Returns MuJoCo's error for each index that had one. Other threads run meanwhile."""
        pool = (self._pool or _this_thread.pool).address
        if not _library.mjb_apply(pool, None, 0, self._function, self._argument, 0):
            return {}
        errors = (_library.mjb_error(pool, index) for index in range(len(self._states)))
        return {index: error.decode() for index, error in enumerate(errors) if error}


class _Pool:
    """MuJoCo's batch, for `count` states. Each names its own model, so the batch's is empty."""

    def __init__(self, count: int, threads: int) -> None:
        config = ctypes.byref(_BatchConfig(threads, False))
        error = ctypes.create_string_buffer(1000)
        model = _empty_model()._address
        self.address = _library.mjb_makeBatch(model, count, config, error, len(error))
        if not self.address:
            raise RackInsertError(f"MuJoCo cannot make a batch: {error.value.decode()}")
        weakref.finalize(self, _library.mjb_deleteBatch, self.address).atexit = False


class _ThisThread(threading.local):
    """A pool takes 0.2 MB, so all runners of one state use that of the thread that calls them."""

    def __init__(self) -> None:
        self.pool = _Pool(count=1, threads=1)


@functools.cache
def _empty_model() -> mujoco.MjModel:
    return mujoco.MjModel.from_xml_string('<mujoco><size memory="16K"/></mujoco>')


_this_thread = _ThisThread()
