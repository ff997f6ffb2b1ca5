"""Rules for all tests: ROS discovery stays on this machine, and a missing package is a skip.

CI allows no unplanned skip, and no undeclared use of a package.
"""

import contextlib
import inspect
import os
import signal
import subprocess
import sys
import tempfile
from unittest import mock

import pytest
from support import forks, system

from rackinsert_ros.start_up import lasting_imports

os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
os.environ.pop("ROS_STATIC_PEERS", None)
os.environ["RACKINSERT_NO_PICTURES"] = "1"  # they would add a second to every run
_STATE = tempfile.TemporaryDirectory()  # for the key of sealed runs, in place of the user's own
os.environ["XDG_STATE_HOME"] = _STATE.name
# The cores are shared out by process, and these libraries' idle threads would spin.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
os.environ.setdefault("OPENCV_FOR_THREADS_NUM", "1")
# A script's background job ignores Ctrl-C, and so would every process that the tests send it to.
signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_configure():
    """Name GLFW's library, or each import of MuJoCo starts a Python to ask it for its version."""
    if os.environ.get("XDG_SESSION_TYPE") != "wayland":  # whose library suits no virtual screen
        with contextlib.suppress(ImportError):
            import glfw

            os.environ.setdefault("PYGLFW_LIBRARY", glfw._glfw._name)


@pytest.hookimpl(wrapper=True)
def pytest_sessionstart(session):
    """Compile the kernels once, while xdist's workers collect, or each of them would."""
    yield
    if session.config.pluginmanager.has_plugin("dsession"):
        load = "from rackinsert_ros.gym.worlds import load_kernel; load_kernel()"
        subprocess.run([sys.executable, "-c", load], cwd=session.config.rootpath, check=False)


@pytest.hookimpl(wrapper=True)
def pytest_collection():
    """Or each full garbage collection would search all the libraries, and all the tests."""
    with lasting_imports():
        return (yield)


@pytest.hookimpl(tryfirst=True)  # before `-m` selects
def pytest_collection_modifyitems(config, items):
    if config.option.markexpr:
        from support.marking import starts_processes

        for item in filter(starts_processes, items):
            item.add_marker("starts_processes")


@pytest.fixture(autouse=True)
def forget_users_modules(tmp_path_factory):
    """Loading a controller imports its folder's modules, which must not hide a later test's."""
    search_path = list(sys.path)
    known = set(sys.modules)
    yield
    scratch = str(tmp_path_factory.getbasetemp())
    added = set(sys.path) - set(search_path)
    sys.path[:] = [
        entry for entry in sys.path if not (entry in added and entry.startswith(scratch))
    ]
    for name in set(sys.modules) - known:
        file = inspect.getattr_static(sys.modules[name], "__file__", None)
        if str(file).startswith(scratch):
            del sys.modules[name]


@pytest.fixture
def may_fork(request):
    """Whether this test's nodes may come from `support.forks`."""
    return forks.are_allowed(request.node)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_protocol(item):
    with contextlib.ExitStack() as stack:
        if os.environ.get(system.HIDE_UNDECLARED) and not item.get_closest_marker("ros_install"):
            stack.enter_context(system.hiding_undeclared())
        if forks.are_allowed(item):
            workers_popen = "rackinsert_ros.runs.workers.process.Popen"
            stack.enter_context(mock.patch(workers_popen, forks.ServersFork))
        return (yield)


@pytest.hookimpl(tryfirst=True)  # before any fixture
def pytest_runtest_setup(item):
    system.require(*(name for mark in item.iter_markers("needs_system") for name in mark.args))


@pytest.hookimpl(wrapper=True, tryfirst=True)  # so that it ends last, below the list of skips
def pytest_terminal_summary(terminalreporter):
    result = yield
    reasons = [str(report.longrepr) for report in terminalreporter.stats.get("skipped", ())]
    lines = system.summary_lines(reasons)
    if lines:
        terminalreporter.section("missing system packages")
    for line in lines:
        terminalreporter.line(line)
    return result


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    return report if item.get_closest_marker("ros_install") else _forbid_skip(report)


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return _forbid_skip((yield))


def _forbid_skip(report):
    if report.skipped and os.environ.get("RACKINSERT_NO_SKIPS"):
        report.outcome = "failed"
        report.longrepr = f"RACKINSERT_NO_SKIPS is set, but this was skipped: {report.longrepr}"
    return report
