"""`--sealed`: the controller runs in a process of its own, apart from the simulation.

That process is sent the controller's source, and then for each trial a `Task` and `Observation`s.
It is no sandbox: it runs as the user, and hostile code can read what the user can.
"""

import atexit
import contextlib
import gc
import hashlib
import os
from collections.abc import Callable
from dataclasses import replace
from multiprocessing.connection import Connection
from typing import Any, Self

import numpy as np

from rackinsert_ros.contract import Command, Observation, Pose, Task
from rackinsert_ros.control.host import SHIPPED, HostedController, guarded, seed_generators
from rackinsert_ros.engine.commands.checks import ControllerError, checked
from rackinsert_ros.engine.commands.plain import from_plain, to_plain
from rackinsert_ros.errors import InputError
from rackinsert_ros.frames import TrialInfo
from rackinsert_ros.runs.folder.seal import NO_KEY
from rackinsert_ros.runs.inputs.ledger import Input
from rackinsert_ros.runs.settings import GUESSABLE_SEEDS
from rackinsert_ros.runs.workers import process
from rackinsert_ros.runs.workers.loading import ControllerSource
from rackinsert_ros.runs.workers.sealed_images import ImageClient, ImageServer

# Each request after the first is one of these, and its arguments.
_RESET = "reset"
_ACT = "act"
_INPUTS = "inputs"  # asks for those of the trial that has just ended


class SealedController:
    """In the worker, stands in for the controller of one trial after another."""

    def __init__(self, source: ControllerSource, stack_file: int, first_seed: int) -> None:
        # A notebook's cell may hold the seed too.
        self._source = replace(source, objects=replace(source.objects, cells={}))
        self._stack_file = stack_file
        self._environment = _environment_without(first_seed)
        self._child: process.ChildProcess | None = None
        self._meanwhile: Callable[[], None] = _do_nothing
        self._inputs: list[Input] = []  # that are not yet taken

    def launch(self) -> None:
        """Start the process, which loads its libraries while the caller goes on."""
        self._images = ImageServer()
        with self._images.far_end as far_end:
            files = [self._stack_file, far_end.fileno()]
            self._child = process.ChildProcess(__name__, files, environment=self._environment)

    def load(self) -> str:
        """Wait until the process has loaded the controller. Returns its digest."""
        try:
            digest, loaded = self._ask(self._source)
        except ControllerError as error:
            cause = str(error).splitlines()[-1]
            raise InputError(f"cannot import {self._source.name}: {cause}") from error
        self._inputs += loaded
        return str(digest)

    def prepare(self) -> None:
        """Call it before each trial."""
        if self._child is None:
            self.launch()
            self.load()

    def take(self, after_trial: bool = False) -> list[Input]:
        """As `FileWatch.take`, of the controller's process."""
        self._meanwhile = _do_nothing  # which would keep the trial's memory
        inputs = self._inputs
        self._inputs = []
        if after_trial and self._child:
            with contextlib.suppress(ControllerError):  # it died after its last command
                inputs += self._ask((_INPUTS,))
        return inputs

    def paused(self) -> contextlib.AbstractContextManager[None]:
        """As `FileWatch.paused`. The worker's own process is not watched anyway."""
        return contextlib.nullcontext()

    def begin_trial(self, info: TrialInfo, meanwhile: Callable[[], None]) -> Self:
        """Become the trial's `Host`. The controller's generators get a one-way hash of the seed.

        Args:
            info: of which only the task is sent.
            meanwhile: is called at each tick, while the controller computes.
        """
        seed_generators(info.seed)  # this process's, for a user's effects
        self._meanwhile = meanwhile
        self._images.begin_trial()
        seed = int.from_bytes(hashlib.sha256(f"sealed {info.seed}".encode()).digest())
        guarded(lambda: self._ask((_RESET, info.task, seed)))
        return self

    def act(self, observation: Observation) -> tuple[Command, float]:
        assert self._child is not None
        self._images.show(observation)
        self._child.send((_ACT, *_plain_observation(observation)))
        self._meanwhile()
        return guarded(self._command)

    def _command(self) -> tuple[Command, float]:
        """The trial checks it again, since the controller can change any code in its process."""
        assert self._child is not None
        self._child.channel.wait_awake()
        command, seconds = self._answer()
        return from_plain(command), float(seconds)

    def _ask(self, request: object) -> Any:
        assert self._child is not None
        self._child.send(request)
        return self._answer()

    def _answer(self) -> Any:
        assert self._child is not None
        child = self._child
        try:
            return child.answer()
        except EOFError:
            self.close()
        text = f"{child.last_words()}\nthe controller's process {child.fate()}"
        os.ftruncate(self._stack_file, 0)
        os.lseek(self._stack_file, 0, os.SEEK_SET)
        raise ControllerError(text.strip())

    def close(self) -> None:
        if self._child:
            self._child.dismiss()
            self._child.await_exit()
            self._child.popen.kill()
            self._child = None


def _do_nothing() -> None:
    pass


def _plain_observation(observation: Observation) -> tuple[Any, ...]:
    """Without images or truth. Lists pickle many times as fast as arrays and dataclasses do."""
    return (
        observation.time,
        observation.joint_positions.tolist(),
        observation.joint_velocities.tolist(),
        observation.wrench.tolist(),
        observation.tcp_pose.to_numbers(),
        {name: values.tolist() for name, values in observation.readings.items()},
        observation.image_time,
    )


def _observation_of(plain: list[Any]) -> Observation:
    """The inverse of `_plain_observation`."""
    time, positions, velocities, wrench, pose, readings, image_time = plain
    return Observation(
        time,
        np.array(positions),
        np.array(velocities),
        np.array(wrench),
        Pose.from_numbers(pose),
        readings={name: np.array(values) for name, values in readings.items()},
        image_time=image_time,
    )


def _environment_without(seed: int) -> dict[str, str]:
    """A shell, `make` or `sudo` may have put the seed that was given into a variable."""
    environment = dict(os.environ) | {NO_KEY: "1"}
    if seed < GUESSABLE_SEEDS:  # it is no secret, and its digits may be in any value
        return environment
    return {name: value for name, value in environment.items() if str(seed) not in value}


def serve(connection: Connection, stack_file: int, image_pipe: int) -> None:
    """The controller's process. A fault of the controller is an answer like any other."""
    process.prepare_child(connection, stack_file, image_pipe)
    images = ImageClient(image_pipe)
    process.end_when_told(stack_file)
    with process.answering_with_errors(connection):
        source = connection.recv()
        if source.name not in SHIPPED:
            atexit.register(gc.unfreeze)  # slows the exit, but closes the files of the user's code
        watch = source.watch_files()
        factory, digest = source.load()
        connection.send((digest, watch.take()))
        channel = process.Channel(connection)
        while (request := channel.receive()) is not None:
            kind, *arguments = request
            answer: object = None
            try:
                if kind == _RESET:
                    task: Task = arguments[0]
                    controller = HostedController(factory, *arguments)
                elif kind == _ACT:
                    observation = images.with_images(_observation_of(arguments), task)
                    command, seconds = controller.act(observation)
                    answer = to_plain(checked(command, task)), seconds
                else:
                    answer = watch.take(after_trial=True)
            except ControllerError as error:
                answer = ControllerError(str(error))
            channel.send(answer)
            channel.wait_awake()
