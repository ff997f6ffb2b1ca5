"""Keeps one run to one controller: each of its inputs must be the same in every trial."""

import hashlib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from rackinsert_ros.errors import InputError

INPUTS = "controller_inputs"  # the key in `results.json`
ABSENT = "absent"  # in place of the digest of a file that is not there
WRITTEN = "written"  # likewise, of one that the controller writes: its own log or cache
DIGEST_LENGTH = 16

StoredInputs = dict[str, dict[str, str]]
"""The `path` and the `digest` of each input, by its name."""


class Input(NamedTuple):
    """A file as the controller found it, or an object that it was given."""

    name: str  # which stays the same when a project is moved
    path: str  # absolute; empty for an object
    digest: str


def file_digest(path: Path) -> str:
    """Of the content, or `ABSENT` if that cannot be read."""
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()[:DIGEST_LENGTH]
    except OSError:
        return ABSENT


def changed_controller_error(change: str, whole: str) -> InputError:
    """`change` says what happened, and `whole` is `run` or `sweep`."""
    return InputError(
        f"the controller differs from that of the {whole}'s first trials: {change}; "
        f"put it back, or start a new {whole}"
    )


def inputs_of(stored: Mapping[str, Mapping[str, str]]) -> list[Input]:
    """From the form that `results.json` has."""
    return [Input(name, each["path"], each["digest"]) for name, each in stored.items()]


def as_stored(inputs: Iterable[Input]) -> StoredInputs:
    """In the form that `results.json` has."""
    return {each.name: {"path": each.path, "digest": each.digest} for each in inputs}


class Ledger:
    """The inputs of the trials so far.

    Args:
        known: those of stored trials.
        whole: what errors call these trials, `run` or `sweep`.

    Attributes:
        parent: the ledger of a run's sweep, which must accept each input too.
    """

    def __init__(self, known: Iterable[Input] = (), whole: str = "run") -> None:
        self.known = {each.name: each for each in known}
        self.parent: Ledger | None = None
        self._whole = whole
        self._refusal: InputError | None = None

    def add(self, inputs: Iterable[Input]) -> list[Input]:
        """Note the inputs of a trial that is about to be stored. Returns the new ones.

        Raises:
            InputError: one has changed. A worker reports each change only once, so all later
                calls raise it too.
        """
        if self._refusal:
            raise self._refusal
        inputs = list(inputs)
        try:
            new = self._new_among(inputs)
            if self.parent:
                self.parent.add(inputs)
        except InputError as error:
            self._refusal = error
            raise
        self.known |= new
        return list(new.values())

    def check_files(self, on_this_machine: bool = True) -> None:
        """Raises `InputError` if a known file has changed on the disk.

        A file that is gone does not count unless the trials run `on_this_machine`, nor if its
        folder has gone too. Then the project was moved, and `add` compares it by name.
        """
        for then in self.known.values():
            if not then.path or then.digest == WRITTEN:
                continue
            path = Path(then.path)
            digest = file_digest(path)
            if digest == ABSENT and not (on_this_machine and path.parent.is_dir()):
                continue
            self._check_same(then, then._replace(digest=digest))

    def _new_among(self, inputs: list[Input]) -> dict[str, Input]:
        new: dict[str, Input] = {}
        for now in inputs:
            then = new.get(now.name) or self.known.get(now.name)
            if then and then.digest == WRITTEN:
                continue
            if then and now.digest != WRITTEN:
                self._check_same(then, now)
            if now != then:
                new[now.name] = now
        return new

    def _check_same(self, then: Input, now: Input) -> None:
        if now.digest == then.digest:
            return
        if now.path != then.path:
            change = f"{now.path} is not the same as {then.path}"
        elif now.digest == ABSENT:
            change = f"{now.path} is gone"
        elif then.digest == ABSENT:
            change = f"{now.path} was not there for them"
        else:
            change = f"{now.path or now.name} has changed"
        raise changed_controller_error(change, self._whole)
