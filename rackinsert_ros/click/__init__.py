"""A server for controllers that speak Algoryx's Click protocol. See docs/click.md."""

import sys
from importlib.util import find_spec
from typing import TYPE_CHECKING

from rackinsert_ros.errors import InputError, import_extra

if sys.version_info >= (3, 14) and not find_spec("pclick"):
    raise InputError("Click needs pclick, which runs on Python 3.13 at most; use an older Python")
import_extra("pclick", "click")

from rackinsert_ros.click.model_scene import ModelScene  # noqa: E402
from rackinsert_ros.click.protocol import Control  # noqa: E402
from rackinsert_ros.click.server import ClickServer  # noqa: E402

if TYPE_CHECKING:
    from rackinsert_ros.click.benchmark_scene import BenchmarkScene

__all__ = ["BenchmarkScene", "ClickServer", "Control", "ModelScene"]


def __getattr__(name: str) -> object:
    """`BenchmarkScene` is loaded on first use, since a model's server has no need of the engine."""
    if name != "BenchmarkScene":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from rackinsert_ros.click.benchmark_scene import BenchmarkScene

    return BenchmarkScene
