"""A training from its start, or from where it was interrupted, to its files."""

import contextlib
import hashlib
import inspect
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path

import torch

from rackinsert_ros import __version__
from rackinsert_ros.config import read_bytes, user_path, validate
from rackinsert_ros.control.learned import POLICY as LEARNED
from rackinsert_ros.errors import InputError
from rackinsert_ros.training import folder
from rackinsert_ros.training.export import write_model
from rackinsert_ros.training.folder import Record, Row
from rackinsert_ros.training.locator.joining import join
from rackinsert_ros.training.locator.learning import train_locator
from rackinsert_ros.training.locator.options import LocatorOptions
from rackinsert_ros.training.locator.touch_file import TouchFile
from rackinsert_ros.training.options import TrainOptions
from rackinsert_ros.training.reward_file import load_reward
from rackinsert_ros.training.touch.rounds import TouchTraining


class _CameraTraining:
    """Trains a locator, and joins it to a touch policy that stays as it is."""

    def __init__(self, options: TrainOptions) -> None:
        given = options.model_dump(include=set(LocatorOptions.model_fields), exclude_none=True)
        if options.episodes:
            given["scenes"] = options.episodes
        self._options = validate(LocatorOptions, given)
        self._options.load()
        self._touch = user_path(options.touch) if options.touch else LEARNED
        TouchFile(self._touch)
        self.rounds = self._options.rounds

    def run(self, out: Path) -> Iterator[Row]:
        for row in train_locator(self._options, out):
            write_model(join(out, self._touch), out / folder.POLICY)
            yield asdict(row)


def train(options: TrainOptions, out: Path) -> Iterator[tuple[Row, int]]:
    """Train a policy from nothing, into the folder `out`.

    Yields:
        Each round's row, once the folder's files are up to date, and how many rounds there are.

    Raises:
        InputError: an option is wrong, or the folder is not free.
        RackInsertError: a worker died, or the folder cannot be written.
    """
    training = _training_for(options)
    with folder.claiming(out):
        folder.check_free(out)
        Record(options=options, directory=Path.cwd(), digests=_digests(options)).write(out)
        yield from _run(training, out)


def resume(out: Path, workers: int | None = None) -> Iterator[tuple[Row, int]]:
    """Finish the training in the folder `out`, to the result that it would have had.

    Args:
        out: an absolute path.
        workers: in place of the number that it was begun with.

    Yields:
        As `train` does, first for the rounds that were finished before.

    Raises:
        InputError: there is none, or a file that it was given or this package has changed since.
        RackInsertError: as in `train`.
    """
    record = Record.read(out)
    options = record.options
    if workers is not None:
        options = options.model_copy(update={"workers": workers})
    directory = record.directory if record.directory.is_dir() else Path.cwd()
    with contextlib.chdir(directory):
        for name, digest in _digests(options).items():
            if digest != record.digests.get(name):
                raise InputError(
                    f"{name} has changed since the training in {out} began; "
                    "put it back, or train anew into another folder"
                )
        if (out / folder.TOUCH_CHECKPOINT).exists():  # only the first round copies them
            options = options.model_copy(update={"demonstrations": ""})
        _check_demonstrations_exist(options, out)
        training = _training_for(options)
        with folder.claiming(out):
            yield from _run(training, out)


def _check_demonstrations_exist(options: TrainOptions, out: Path) -> None:
    if not options.demonstrations:
        return
    path = user_path(options.demonstrations)
    if not path.exists():
        raise InputError(
            f"the training in {out} finished no round, and still needs its demonstrations, "
            f"{path}; put them back, or train anew"
        )


def _training_for(options: TrainOptions) -> TouchTraining | _CameraTraining:
    """Making one checks every input, so that a mistake leaves no folder behind."""
    torch.set_num_threads(1)  # more gain little here, and would change the order of sums
    if options.has_cameras(options.load_suite()):
        return _CameraTraining(options)
    return TouchTraining(options)


def _run(training: TouchTraining | _CameraTraining, out: Path) -> Iterator[tuple[Row, int]]:
    curve = []
    for row in training.run(out):
        curve.append(row)
        folder.write_curve(curve, out)
        yield row, training.rounds


def _digests(options: TrainOptions) -> dict[str, str]:
    contents = {
        "the version of RackInsert": __version__.encode(),
        "the suite": options.load_suite().model_dump_json().encode(),
    }
    reward = load_reward(options.reward) if options.reward else None
    module = inspect.getmodule(reward) if callable(reward) else None
    if module and module.__file__:
        contents["the reward's file"] = Path(module.__file__).read_bytes()
    if options.touch:
        contents["the touch policy"] = read_bytes(user_path(options.touch))
    return {name: hashlib.sha256(content).hexdigest() for name, content in contents.items()}
