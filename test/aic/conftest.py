import builtins
import contextlib
import functools
import sys

import pytest
from support.aic import run_script, write_checkout

from rackinsert_ros.control.host import load_controller

_SUPPLIED = ("aic_", "tf2_ros", "Scripted", "mine", "rackinsert_ros.control.aic.")


@pytest.fixture(scope="session")
def checkout(tmp_path_factory):
    pytest.importorskip("rclpy")
    return write_checkout(tmp_path_factory.mktemp("aic"))


@contextlib.contextmanager
def _undoing_imports():
    """Removes the stand-ins afterwards, so that no other test has them."""
    before = set(sys.modules)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sys, "path", list(sys.path))
        patch.setattr(builtins, "__import__", builtins.__import__)
        yield patch
    for name in set(sys.modules) - before:
        if name.startswith(_SUPPLIED):
            del sys.modules[name]


@pytest.fixture
def imports():
    with _undoing_imports():
        yield


@pytest.fixture(scope="module")
def run(checkout, tmp_path_factory):
    """`run_script`, in this process, for a policy outside the checkout."""
    policy = tmp_path_factory.mktemp("outside") / "Scripted.py"
    policy.write_text((checkout / "mine/Scripted.py").read_text())
    with _undoing_imports() as patch:
        patch.setenv("AIC_CHECKOUT", str(checkout))
        parameters = {"gain": 3, "search": {"radii": [1, 0.5]}}  # as from search.radii=[1,0.5]
        yield functools.partial(run_script, load_controller(f"aic:{policy}", parameters))
