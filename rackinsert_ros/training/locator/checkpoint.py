"""The one file in which a locator's training keeps all that it needs to carry on."""

from pathlib import Path
from typing import Any, NamedTuple

import torch

from rackinsert_ros.errors import InputError, one_line
from rackinsert_ros.runs.folder.files import replacing, writing
from rackinsert_ros.training.folder import LOCATOR_CHECKPOINT
from rackinsert_ros.training.locator.network import Locator
from rackinsert_ros.training.locator.targets import Targets


class Checkpoint(NamedTuple):
    """A training as it was after a round."""

    settings: dict[str, Any]  # the options that decide the result
    cameras: tuple[str, ...]
    image_size: tuple[int, int]  # width and height
    control_period: float  # s
    ticks_per_shot: int
    weights: dict[str, Any]
    optimizer: dict[str, Any]
    curve: list[dict[str, Any]]  # a row for each finished round

    def locator(self) -> Locator:
        """The network, ready to locate."""
        locator = Locator(Targets(*(self.weights[name] for name in Targets._fields)))
        locator.load_state_dict(self.weights)
        return locator.eval()

    def write(self, folder: Path) -> None:
        """Replace the folder's in one step. Raises `RackInsertError` if it cannot be written."""
        with writing(folder):
            folder.mkdir(parents=True, exist_ok=True)
        with replacing(folder / LOCATOR_CHECKPOINT) as draft, draft.open("wb") as file:
            torch.save(self._asdict(), file)

    @classmethod
    def read(cls, folder: Path) -> "Checkpoint":
        """Raises `InputError` if the folder has none, or a corrupt one."""
        path = folder / LOCATOR_CHECKPOINT
        if not path.is_file():
            raise InputError(
                f"{folder} holds no {LOCATOR_CHECKPOINT}; train a locator into it first"
            )
        try:
            checkpoint = cls(**torch.load(path, weights_only=True))
            checkpoint.locator()
        except Exception as error:  # torch's errors share no base class
            raise InputError(
                f"cannot read {path} as a locator: {one_line(error):.200}; "
                "move it away to start again"
            ) from error
        return checkpoint
