"""Gives each controller of a sweep the name that tables and charts show."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from rackinsert_ros.control.host import absolute_name
from rackinsert_ros.errors import InputError
from rackinsert_ros.runs.workers.python_objects import PythonObjects
from rackinsert_ros.sweeps.size import check_size


@dataclass(frozen=True)
class SweptController:
    name: str  # as `--controller` takes it
    objects: PythonObjects = field(default_factory=PythonObjects)


def by_short_name(controllers: Sequence[SweptController]) -> Mapping[str, SweptController]:
    """A file goes by its last part, and a script's class by its own name, unless two then match.

    Raises:
        InputError: two controllers have the same name, or there are too many.
    """
    check_size([controllers])
    full = [absolute_name(each.name) for each in controllers]
    for name in full:
        if full.count(name) > 1:
            raise InputError(
                f"the controller {name} is there twice; remove one, "
                "or in Python give a dict that names each"
            )
    short = [_short_name(each) for each in controllers]
    return {
        name if short.count(name) == 1 else controller.name: controller
        for name, controller in zip(short, controllers, strict=True)
    }


def _short_name(controller: SweptController) -> str:
    if "controller" in controller.objects.names:
        return controller.name.rpartition(":")[2].rpartition(".")[2]
    return Path(controller.name).name
