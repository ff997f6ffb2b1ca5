"""A server for controllers that speak Algoryx's Click protocol. See docs/click.md."""

import sys
from importlib.util import find_spec

from rackinsert_ros.errors import InputError, import_extra

if sys.version_info >= (3, 14) and not find_spec("pclick"):
    raise InputError("Click needs pclick, which runs on Python 3.13 at most; use an older Python")
import_extra("pclick", "click")

from rackinsert_ros.click.benchmark_scene import BenchmarkScene  # noqa: E402
from rackinsert_ros.click.model_scene import ModelScene  # noqa: E402
from rackinsert_ros.click.protocol import Control  # noqa: E402
from rackinsert_ros.click.server import ClickServer  # noqa: E402

__all__ = ["BenchmarkScene", "ClickServer", "Control", "ModelScene"]
