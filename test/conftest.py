"""Rules for all tests: ROS discovery stays on this machine, and CI allows no unplanned skip."""

import os
import signal
import tempfile

import pytest

os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
os.environ.pop("ROS_STATIC_PEERS", None)
_STATE = tempfile.TemporaryDirectory()  # for the key of sealed runs, in place of the user's own
os.environ["XDG_STATE_HOME"] = _STATE.name
# A script's background job ignores Ctrl-C, and so would every process that the tests send it to.
signal.signal(signal.SIGINT, signal.default_int_handler)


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
