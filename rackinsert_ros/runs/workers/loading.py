"""Loads a run's controller in the process that will call it."""

import hashlib
import sys
from contextvars import ContextVar
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rackinsert_ros.control.aic.checkout import policy_file
from rackinsert_ros.control.host import SHIPPED, ControllerFactory, factory_of, load_controller
from rackinsert_ros.control.policy.onnx_file import is_onnx
from rackinsert_ros.runs.inputs.watch import FileWatch
from rackinsert_ros.runs.workers.python_objects import PythonObjects, as_class

LOADING = ContextVar("loading", default=False)
"""True while a controller's module is imported for a run, when it must not start another."""


@dataclass(frozen=True)
class ControllerSource:
    """All that is needed to make a controller, and nothing of the trials."""

    name: str
    parameters: dict[str, Any]
    objects: PythonObjects

    def watch_files(self) -> FileWatch:
        """Call it before `load`, in the same process."""
        return FileWatch([self.parameters, self.objects.paths, self.objects.named_files])

    def load(self) -> tuple[ControllerFactory, str]:
        """The factory, and a digest of the controller's code. Raises `InputError`."""
        token = LOADING.set(True)
        try:
            return self._load()
        finally:
            LOADING.reset(token)

    def _load(self) -> tuple[ControllerFactory, str]:
        controller, parameters = self.objects.unpack()
        parameters = self.parameters | parameters
        if controller is None:
            return load_controller(self.name, parameters), _file_digest(self.name)
        digests = {each.name: each.digest for each in self.objects.inputs}
        return factory_of(self.name, as_class(controller), parameters), digests["controller"]


def _file_digest(controller: str) -> str:
    """Of the one file that a loaded controller was named in."""
    if is_onnx(controller):
        return _digest(Path(controller).read_bytes())
    source = SHIPPED.get(controller, controller).rpartition(":")[0]
    file = policy_file(controller) or Path(
        getattr(sys.modules.get(source), "__file__", None) or source
    )
    return _digest(file.read_bytes()) if file.is_file() else "unknown"


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:12]
