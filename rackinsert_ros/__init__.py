"""RackInsert: a benchmark for robotic cable insertion."""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rackinsert_ros.contract import Command, Controller, Observation, Pose, Task
    from rackinsert_ros.world.kinematics import Kinematics

__version__ = "0.1.0"
__all__ = ["Command", "Controller", "Kinematics", "Observation", "Pose", "Task"]


def __getattr__(name: str) -> object:
    """On first use, so that a command handles Ctrl-C before NumPy and MuJoCo start to load."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    module = "world.kinematics" if name == "Kinematics" else "contract"
    value = globals()[name] = getattr(importlib.import_module(f"{__name__}.{module}"), name)
    return value


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
