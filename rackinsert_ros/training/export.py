"""Writes the student as the ONNX file that `--controller` takes."""

import io
import json
import warnings
from pathlib import Path
from typing import Any

import onnx
import torch
from torch import Tensor, nn

from rackinsert_ros.control.policy.onnx_file import ACTION, KEYWORDS, MEMORY, NEXT_MEMORY, STATE
from rackinsert_ros.control.policy.state import STATE_NAMES
from rackinsert_ros.runs.folder.files import replacing
from rackinsert_ros.training.network import ACTOR_STATE, MEMORY_SPANS, POSE_SIZE, remember
from rackinsert_ros.training.student import Student


class OneStep(nn.Module):
    """The student for one observation, as the environment gives it, with a batch axis of 1."""

    def __init__(self, student: Student) -> None:
        super().__init__()
        self.actor, self.locator = student.actor, student.locator

    def forward(self, state: Tensor, memory: Tensor, *images: Tensor) -> tuple[Tensor, Tensor]:
        signals = state[:, :ACTOR_STATE]
        if self.locator:
            planes = torch.cat(images).float().permute(0, 3, 1, 2)
            halved = nn.functional.avg_pool2d(planes, 2).permute(0, 2, 3, 1)
            signals = torch.cat((signals, self.locator(state, halved[None])), dim=1)
        inputs, memory = remember(signals, memory)
        return self.actor(inputs).clamp(-1, 1), memory


def write_onnx(
    student: Student, images: dict[str, tuple[int, int, int]], keywords: dict[str, Any], path: Path
) -> None:
    """Replace the file at `path` in one step.

    Args:
        student: the networks.
        images: the shape of each image, by its key in the observation.
        keywords: those of the environment that the policy needs, to store with it.
        path: the file.
    """
    signals = ACTOR_STATE + (POSE_SIZE if images else 0)
    memory = torch.zeros(1, len(MEMORY_SPANS), signals + 1)
    inputs = {STATE: torch.zeros(1, len(STATE_NAMES)), MEMORY: memory}
    inputs |= {key: torch.zeros(1, *shape, dtype=torch.uint8) for key, shape in images.items()}
    exported = io.BytesIO()
    # The newer exporter needs further packages, and seconds for each file. This one warns of that.
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            OneStep(student).eval(),
            tuple(inputs.values()),
            exported,  # type: ignore[arg-type]
            input_names=list(inputs),
            output_names=[ACTION, NEXT_MEMORY],
            opset_version=17,
            dynamo=False,
        )
    model = onnx.load_from_string(exported.getvalue())
    onnx.helper.set_model_props(model, {KEYWORDS: json.dumps(keywords)})
    with replacing(path) as draft:
        draft.write_bytes(model.SerializeToString())
