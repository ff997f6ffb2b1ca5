"""Finds a controller by name, and runs it so that its faults end only its own trial."""

import copy
import inspect
import os
import pickle
import random
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, Protocol, TypeVar

import numpy as np

from rackinsert_ros.config import user_path
from rackinsert_ros.contract import Command, Controller, Observation, Task
from rackinsert_ros.control.aic.checkout import import_name, policy_file, prepare_imports
from rackinsert_ros.control.policy.onnx_file import is_onnx, onnx_controller
from rackinsert_ros.engine.commands.checks import ControllerError, checked
from rackinsert_ros.errors import InputError, suggest
from rackinsert_ros.parameters import check_parameters
from rackinsert_ros.user_modules import (
    exit_if_forked,
    import_source,
    is_interruption,
    traceback_text,
)

SHIPPED = {
    "scripted": "rackinsert_ros.control.scripted:Scripted",
    "compliant": "rackinsert_ros.control.compliant:Compliant",
    "tactile": "rackinsert_ros.control.tactile:Tactile",
    "oracle": "rackinsert_ros.control.oracle:Oracle",
    "learned": "rackinsert_ros.control.learned:Learned",
    "visual": "rackinsert_ros.control.visual.controller:Visual",
    "technician": "rackinsert_ros.control.technician:Technician",
}
NEED_STIFFNESS = ("tactile", "oracle", "learned", "visual", "technician")  # they give impedances
ControllerFactory = Callable[[], Controller]
T = TypeVar("T")


def absolute_name(name: str) -> str:
    """A controller's name, such that it means the same from any working directory."""
    policy = policy_file(name)
    if policy:
        return f"aic:{policy}"
    if is_onnx(name):
        return str(user_path(name))
    source, _, class_name = name.rpartition(":")
    return f"{user_path(source)}:{class_name}" if source.endswith(".py") else name


def load_controller(name: str, parameters: dict[str, Any]) -> ControllerFactory:
    """Import a shipped one, `package.module:Class` or `file.py:Class`, or open `file.onnx`."""
    policy = policy_file(name)
    if policy:
        return _load_aic_policy(policy, parameters)
    if is_onnx(name):
        return onnx_controller(name, parameters)
    source, _, class_name = SHIPPED.get(name, name).rpartition(":")
    if not source or not class_name.isidentifier():
        raise InputError(
            f"controller {name!r} is neither file.py:Class nor package.module:Class, "
            f"nor a shipped one; {suggest(name, SHIPPED)}"
        )
    module = import_source(source)
    controller = getattr(module, class_name, None)
    if not callable(controller):
        classes = [key for key, value in vars(module).items() if hasattr(value, "act")]
        raise InputError(f"{source} has no class {class_name!r}; {suggest(class_name, classes)}")
    return factory_of(name, controller, parameters)


def _load_aic_policy(policy: Path, parameters: dict[str, Any]) -> ControllerFactory:
    prepare_imports(policy)
    from rackinsert_ros.control.aic.controller import factory_for  # which needs those imports
    from rackinsert_ros.control.aic.own_code import import_policy

    module = import_policy(policy, import_name(policy), import_source)
    return factory_for(module, policy, parameters)


def factory_of(name: str, controller: Any, parameters: dict[str, Any]) -> ControllerFactory:
    """What calls `controller`, a class or a function, with its own copy of the parameters."""
    if not callable(controller):
        raise InputError(f"{name} is no controller; give a class with reset() and act()")
    if inspect.isclass(controller):
        for method in ("reset", "act"):
            if not hasattr(controller, method):
                raise InputError(f"{name} is no controller; give it a method {method}()")
    check_parameters(name, controller, parameters)
    if name in SHIPPED:
        controller(**parameters)  # which checks the values too
    return lambda: controller(**copy.deepcopy(parameters))


def seed_generators(seed: int) -> None:
    """So that a controller which uses the global generators depends on no earlier trial."""
    state = np.random.SeedSequence(seed).generate_state(4)
    np.random.seed(state)
    random.seed(state.tobytes())


class Host(Protocol):
    """Where one trial's controller runs. Its faults are raised as `ControllerError`."""

    def act(self, observation: Observation) -> tuple[Command, float]:
        """Whatever the controller returned, and the wall seconds that it took."""


class HostedController:
    """A new instance for one trial. Whatever goes wrong in it is raised as `ControllerError`.

    The global generators of `random` and NumPy are seeded from `seed` first.
    """

    def __init__(self, factory: ControllerFactory, task: Task, seed: int) -> None:
        seed_generators(seed)
        self._task = task
        self._controller = guarded(factory)
        own_task = pickle.loads(pickle.dumps(task))  # six times as fast as `copy.deepcopy`
        guarded(lambda: self._controller.reset(own_task))

    def act(self, observation: Observation) -> tuple[Command, float]:
        """Whatever it returned, and the wall seconds that it took."""
        start = time.perf_counter()
        command = guarded(lambda: self._controller.act(observation))
        return command, time.perf_counter() - start

    def checked_command(self, observation: Observation) -> Command:
        """What it returned, in plain arrays that can be sent to the trial's process."""
        return checked(self.act(observation)[0], self._task)


def guarded(call: Callable[[], T]) -> T:
    """Its result. Whatever goes wrong in it is raised as `ControllerError`."""
    pid = os.getpid()
    try:
        result = call()
    except BaseException as error:
        exit_if_forked(pid, error)
        if isinstance(error, ControllerError) or is_interruption(error):
            raise
        raise ControllerError(traceback_text(error, hidden=__file__)) from error
    exit_if_forked(pid, None)
    return result
