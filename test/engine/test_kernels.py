"""What the compiled tick rests on: MuJoCo's C layout, and numba's cache."""

import contextlib
import ctypes
import json
import sys

import mujoco
import numpy as np
import pytest
from support.processes import Process, run

from rackinsert_ros.engine.kernels import native

PILE = """<mujoco><worldbody>
  <geom type="plane" size="1 1 1"/>
  <body pos="0 0 0.09" euler="1 2 30"><freejoint/><geom type="box" size=".1 .1 .1"/></body>
  <body pos="0.5 0 0.11"><freejoint/><geom size=".1" gap="0.05"/></body>
</worldbody></mujoco>"""


def at_address(address, dtype, count):
    memory = (ctypes.c_char * (dtype.itemsize * count)).from_address(int(address))
    return np.frombuffer(memory, dtype)


def test_the_layout_of_mujocos_structs_agrees_with_its_bindings():
    model = mujoco.MjModel.from_xml_string(PILE)
    data = mujoco.MjData(model)
    mujoco.mj_forward(model, data)
    ours = at_address(data._address, native._DATA, 1)[0]
    assert ours["ncon"] == data.ncon > 2
    contacts = at_address(ours["contact"], native._CONTACT, data.ncon)
    for name in contacts.dtype.names:
        np.testing.assert_array_equal(contacts[name], getattr(data.contact, name), err_msg=name)
    assert set(contacts["exclude"]) == {0, 1}  # the ball is only within its gap

    for number, warning in enumerate(data.warning):
        warning.number = number + 1
        warning.lastinfo = -1
    size = np.prod(native._WARNINGS_SHAPE)
    warnings = at_address(data._address + native._WARNINGS_OFFSET, np.dtype(np.intc), size)
    counts = warnings.reshape(native._WARNINGS_SHAPE)[:, native._WARNING_COUNT]
    assert counts.tolist() == list(range(1, len(data.warning) + 1))


# The tick takes tens of seconds to compile, so these use a small package that is built as it is.
PACKAGE = {
    "constants.py": "OFFSET = 1\n",
    "part.py": """
from rackinsert_ros.engine.kernels.compiler import kernel
from tiny.constants import OFFSET

@kernel
def shifted(value):
    return 2 * value + OFFSET
""",
    "whole.py": """
from tiny.part import shifted

def callback(value):
    return shifted(value)
""",
}
PROGRAM = """
import json, sys
from rackinsert_ros.engine.kernels.compiler import compile_callback
from tiny.whole import callback

compiled = compile_callback(callback, "int64(int64)", sys.argv[1])
print(json.dumps([compiled.ctypes(10), compiled.cache_hits]))
"""


@pytest.fixture
def package(tmp_path):
    (folder := tmp_path / "tiny").mkdir()
    for name, text in PACKAGE.items():
        (folder / name).write_text(text)
    return folder


def started(package, layout="one", program=PROGRAM):
    env = {
        "XDG_CACHE_HOME": package.parent / "cache",
        "NUMBA_CACHE_DIR": None,
        "PYTHONDONTWRITEBYTECODE": 1,
    }
    return Process(sys.executable, "-c", program, layout, cwd=package.parent, env=env)


def answer(process):
    """What the callback gave, and whether it came from the cache."""
    with process:
        assert (process.finish(), process.stderr) == (0, "")
        value, hits = json.loads(process.stdout)
    return value, hits > 0


def test_a_cold_cache_serves_many_processes_and_is_never_stale(package):
    with contextlib.ExitStack() as stack:
        processes = [stack.enter_context(started(package)) for _ in range(3)]
        assert [answer(process)[0] for process in processes] == [21] * 3
    assert answer(started(package)) == (21, True)
    assert answer(started(package, layout="another")) == (21, False)
    (package / "part.py").write_text(PACKAGE["part.py"].replace("2 *", "3 *"))
    assert answer(started(package)) == (31, False)
    (package / "constants.py").write_text("OFFSET = 2\n")
    assert answer(started(package)) == (32, False)


def test_a_terminal_is_told_only_when_it_compiles(package):
    on_terminal = "import sys; sys.stderr.isatty = lambda: True" + PROGRAM
    first, second = (
        run(sys.executable, "-c", on_terminal, "one", cwd=package.parent).stderr for _ in range(2)
    )
    assert first.count("compiling the engine") == 1
    assert second == ""


def test_an_install_that_cannot_be_written_to_uses_the_users_cache(package):
    (package / "__pycache__").touch()  # a file in the folder's place stops even root
    assert answer(started(package)) == (21, False)
    assert answer(started(package)) == (21, True)


USERS_OWN = """
import numba
from tiny.own import double
numba.njit("int64(int64)", cache=True)(double)
"""


def test_an_install_is_left_as_pip_made_it_and_the_users_own_cache_stays_in_place(package):
    """What pip leaves of a package would hide an editable install of it."""
    (site := package.parent / "site-packages").mkdir()
    installed = package.rename(site / "tiny")
    before = set(installed.rglob("*"))
    assert answer(started(installed)) == (21, False)
    assert set(installed.rglob("*")) == before

    (installed / "own.py").write_text("def double(value): return 2 * value")
    assert answer(started(installed, program=PROGRAM + USERS_OWN)) == (21, True)
    assert len(list(installed.glob("__pycache__/own.double*.nbc"))) == 1


def test_it_compiles_where_no_cache_can_be_written(package):
    (package / "__pycache__").touch()
    (package.parent / "cache").touch()
    assert answer(started(package)) == (21, False)


WITHOUT_NUMBA = """
import runpy, sys
from rackinsert_ros import load_run

def command(*words):
    sys.argv[1:] = words
    try:
        runpy.run_module("rackinsert_ros", run_name="__main__")
    except SystemExit as ending:
        assert not ending.code, words
    assert "numba" not in sys.modules, words

command("run", "--set", "time_limit=0.1", "--out", "run")
command("report", "run")
assert len(load_run("run").signals(0)["time"]) == 6
assert "numba" not in sys.modules
"""


def test_only_the_process_that_simulates_imports_numba(tmp_path):
    done = run(sys.executable, "-c", WITHOUT_NUMBA, cwd=tmp_path)
    assert done.returncode == 0, done.stderr


TIMED_STEP = """
import itertools, sys, mujoco

def is_timed():
    data = mujoco.MjData(mujoco.MjModel.from_xml_string(sys.argv[1]))
    mujoco.mj_step(data.model, data)
    return data.timer[mujoco.mjtTimer.mjTIMER_STEP].duration > 0

if sys.argv[2] == "own":
    mujoco.set_mjcb_time(itertools.count(0.0).__next__)
import rackinsert_ros.engine.kernels.native
print(is_timed())
mujoco.set_mjcb_time(None)
print(is_timed())
"""


@pytest.mark.parametrize(("clock", "stays"), [("default", False), ("own", True)])
def test_only_mujocos_default_clock_is_taken_away_and_a_user_can_put_it_back(clock, stays):
    done = run(sys.executable, "-c", TIMED_STEP, PILE, clock)
    assert done.stdout.split() == [str(stays), "True"], done.stderr


@pytest.mark.parametrize("pattern", ["*.nbc", "*.nbi"])
def test_a_cache_file_that_was_cut_short_is_made_again(package, pattern):
    assert answer(started(package)) == (21, False)
    (file,) = (package / "__pycache__").glob(pattern)
    file.write_bytes(b"")
    assert answer(started(package)) == (21, False)
    assert answer(started(package)) == (21, True)
