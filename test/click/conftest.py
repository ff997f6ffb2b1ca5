import pytest


def pytest_pycollect_makemodule():
    pytest.importorskip("pclick", reason="needs pclick, which runs on Python 3.13 at most")
