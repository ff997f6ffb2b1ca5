"""A small network that feels its way in, trained by imitation with corrections.

docs/training.md has the command that trained it.
"""

import functools
from collections.abc import Callable

from rackinsert_ros.config import share_folder
from rackinsert_ros.control.policy.controller import PolicyController
from rackinsert_ros.control.policy.onnx_file import onnx_controller

POLICY = share_folder() / "assets" / "policies" / "learned.onnx"


def learned() -> PolicyController:
    """A new controller for one trial. It has no parameters."""
    return _factory()()


@functools.cache
def _factory() -> Callable[[], PolicyController]:
    return onnx_controller(POLICY, {})
