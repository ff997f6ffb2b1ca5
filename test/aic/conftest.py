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


@pytest.fixture(scope="module")
def run(checkout, tmp_path_factory):
    """`run_script`, in this process. The stand-ins are removed after, so no other test has them."""
    policy = tmp_path_factory.mktemp("outside") / "Scripted.py"
    policy.write_text((checkout / "mine/Scripted.py").read_text())
    before = set(sys.modules)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("AIC_CHECKOUT", str(checkout))
        patch.setattr(sys, "path", list(sys.path))
        yield functools.partial(run_script, load_controller(f"aic:{policy}", {"gain": 3.0}))
    for name in set(sys.modules) - before:
        if name.startswith(_SUPPLIED):
            del sys.modules[name]
