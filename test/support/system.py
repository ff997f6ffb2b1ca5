"""What tests need beyond make and python3-venv. A test that lacks it skips, and says so.

A test declares a need with `needs_system`, and a fixture or helper calls `require`. CI has all the
packages, so there `hiding_undeclared` takes away those that a test has not declared.
"""

import contextlib
import functools
import os
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import pytest


@dataclass(frozen=True)
class Need:
    """Debian `packages`, known by their `programs` and `libraries`. `modules` load the latter."""

    packages: tuple[str, ...]
    programs: tuple[str, ...] = ()
    libraries: tuple[str, ...] = ()
    modules: tuple[str, ...] = ()


NEEDS = {
    "OpenGL": Need(("libosmesa6",), libraries=("OSMesa",)),
    "EGL": Need(("libegl1", "libgl1", "libgl1-mesa-dri"), libraries=("EGL", "EGL_mesa", "GL")),
    "a virtual screen": Need(
        ("libgl1", "libgl1-mesa-dri", "xauth", "xdotool", "xvfb"),
        programs=("Xvfb", "xdotool"),
        libraries=("GL",),
    ),
    "libusb": Need(("libusb-1.0-0",), libraries=("usb-1.0",), modules=("pyrealsense2",)),
    "OpenMP": Need(("libgomp1",), libraries=("gomp",), modules=("franky_sim",)),
    "ip": Need(("iproute2",), programs=("ip",)),
    "strace": Need(("strace",), programs=("strace",)),
    "check_urdf": Need(("liburdfdom-tools",), programs=("check_urdf",)),
    "GNU as": Need(("binutils-aarch64-linux-gnu",), programs=("aarch64-linux-gnu-as",)),
    "GCC": Need(("gcc-aarch64-linux-gnu",), programs=("aarch64-linux-gnu-gcc",)),
    "QEMU": Need(("qemu-system-arm",), programs=("qemu-system-aarch64",), libraries=("usb-1.0",)),
}
HIDE_UNDECLARED = "RACKINSERT_HIDE_UNDECLARED"
needs_system = pytest.mark.needs_system

_REAL_ENVIRONMENT = dict(os.environ)
# A library that is listed may still not load, for lack of one that it needs itself.
_LOAD = "import ctypes.util, sys; ctypes.CDLL(ctypes.util.find_library(sys.argv[1]) or '/none')"
_declared: set[str] | None = None  # by the running test, or None while nothing is hidden
_hiding = pytest.MonkeyPatch()


def skip_reason(name):
    return f"needs {name} ({', '.join(NEEDS[name].packages)})"


def require(*names):
    """Declare keys of `NEEDS` for the running test, and skip it if this machine lacks any."""
    missing = [name for name in names if not _is_present(name)]
    if missing:
        pytest.skip("; ".join(map(skip_reason, missing)))
    if _declared is not None and names:
        _declared.update(names)
        _hide_all_but(_declared)


@functools.cache
def _is_present(name):
    need = NEEDS[name]
    if not all(shutil.which(each, path=_REAL_ENVIRONMENT.get("PATH")) for each in need.programs):
        return False
    return sys.platform != "linux" or all(map(_loads, need.libraries))


def _loads(library):
    """In a process of its own, so that this one stays free of it."""
    command = (sys.executable, "-c", _LOAD, library)
    return subprocess.run(command, env=_REAL_ENVIRONMENT, capture_output=True).returncode == 0


@contextlib.contextmanager
def hiding_undeclared():
    """Make the machine look fresh to one test, but for what that goes on to `require`."""
    global _declared
    _declared = set()
    _hide_all_but(_declared)
    try:
        yield
    finally:
        _declared = None
        _hiding.undo()


def _hide_all_but(names):
    _hiding.undo()
    for variable, value in environment_with(frozenset(names)).items():
        _hiding.setenv(variable, value)
    # This process read its library path when it started, so its own ways to load one are barred.
    for name in NEEDS.keys() - names:
        for module in NEEDS[name].modules:
            _hiding.setitem(sys.modules, module, None)
    if "OpenGL" not in names:
        _hiding.setattr("rackinsert_ros.world.opengl.context", _refuse_to_render)


def _refuse_to_render(*_):
    pytest.fail("this test renders, so mark it with needs_opengl")


@functools.cache
def environment_with(names):
    """The variables that leave a new process a minimal Debian, and the needs in the set `names`."""
    folder = Path(tempfile.mkdtemp(dir=_scratch().name))
    packages = [package for name in names for package in NEEDS[name].packages]
    programs = {path.name: path for path in (*_basic_programs(), *_programs_of(packages))}
    programs["python3"] = Path(sys.executable).resolve()
    for program, path in programs.items():
        (folder / program).symlink_to(path)

    # The loader stops at an empty file of a library's name, under whichever version it is asked.
    hidden = {library for need in NEEDS.values() for library in need.libraries}
    hidden -= {library for name in names for library in NEEDS[name].libraries}
    for library in hidden:
        for version in ("", *(f".{number}" for number in range(10))):
            (folder / f"lib{library}.so{version}").touch()
    library_path = filter(None, (str(folder), _REAL_ENVIRONMENT.get("LD_LIBRARY_PATH")))
    return {"PATH": str(folder), "LD_LIBRARY_PATH": os.pathsep.join(library_path)}


@functools.cache
def _scratch():
    return tempfile.TemporaryDirectory(prefix="rackinsert-fresh-")


@functools.cache
def _basic_programs():
    """Those that every Debian has, and make."""
    lines = _dpkg_query("--show", "--showformat=${Priority} ${binary:Package}\n")
    required = [line.split()[1] for line in lines if line.startswith("required ")]
    return _programs_of([*required, "make"])


def _programs_of(packages):
    files = map(Path, _dpkg_query("--listfiles", *packages))
    return [path for path in files if path.parent.name in ("bin", "sbin") and path.is_file()]


def _dpkg_query(*arguments):
    command = ("dpkg-query", *arguments)
    done = subprocess.run(command, env=_REAL_ENVIRONMENT, capture_output=True, text=True)
    return done.stdout.splitlines()


def summary_lines(reasons):
    """What the tests that were skipped for these reasons lack, and the command that mends it."""
    lines = []
    packages = set()
    for name, need in NEEDS.items():
        count = sum(skip_reason(name) in reason for reason in reasons)
        if count:
            lines.append(f"{count:4} skipped for lack of {name}")
            packages.update(need.packages)
    if packages:
        lines.append("To run them on Debian or Ubuntu:")
        lines.append(f"  sudo apt install {' '.join(sorted(packages))}")
    return lines
