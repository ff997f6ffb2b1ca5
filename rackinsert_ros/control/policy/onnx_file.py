"""A network in an ONNX file, as a policy and as a controller. docs/gymnasium.md has the format."""

import copy
import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rackinsert_ros.config import user_path, validate
from rackinsert_ros.control.policy.actions import ACTION_NAMES, MOVE
from rackinsert_ros.control.policy.controller import PolicyController
from rackinsert_ros.control.policy.interface import PolicyObservation, PolicyOptions
from rackinsert_ros.control.policy.state import STATE_NAMES
from rackinsert_ros.errors import InputError, import_extra, one_line

STATE, MEMORY = "state", "memory"  # inputs
ACTION, NEXT_MEMORY = "action", "next_memory"  # outputs
KEYWORDS = "rackinsert"  # the entry of the metadata that holds the environment's keywords, as JSON
_IMAGES = ("image_", "depth_")
_TYPES = {"tensor(float)": np.float32, "tensor(double)": np.float64, "tensor(uint8)": np.uint8}


class OnnxPolicy:
    """A function from an observation of `RackInsert-v1` to an action. It runs on one thread.

    A recurrent network remembers its episode, so call `reset()` before each.

    Attributes:
        keywords: those of the environment that the network was made for.

    Raises:
        InputError: the file cannot be read, or its inputs and outputs are not a policy's.
    """

    def __init__(self, path: str | Path) -> None:
        self._path = path = user_path(path)
        self._session = session = _open(path)
        self._inputs = {each.name: each for each in session.get_inputs()}
        outputs = {each.name: each for each in session.get_outputs()}
        images = [name.partition("_")[2] for name in self._inputs if name.startswith(_IMAGES)]
        if len(self._inputs) == 1 and not images:  # exporters name a lone input as they like
            self._inputs = {STATE: session.get_inputs()[0]}
        self._outputs = [ACTION if ACTION in outputs else next(iter(outputs))]
        if MEMORY in self._inputs:
            self._outputs.append(NEXT_MEMORY)
        self._check(outputs)
        self.keywords: dict[str, Any] = {"cameras": list(dict.fromkeys(images))}
        if outputs[self._outputs[0]].shape[-1:] == [MOVE.stop]:
            self.keywords["impedance"] = "fixed"
        self.keywords |= self._stored_keywords()
        self.reset()

    def reset(self) -> None:
        """Forget the episode so far."""
        self._memory: dict[str, NDArray] = {}
        if MEMORY in self._inputs:
            shape = [size if isinstance(size, int) else 1 for size in self._inputs[MEMORY].shape]
            self._memory[MEMORY] = np.zeros(shape)

    def __call__(self, observation: PolicyObservation) -> NDArray[np.float32]:
        seen = observation if isinstance(observation, dict) else {STATE: observation}
        given = seen | self._memory
        feed = {}
        for name, port in self._inputs.items():
            if name not in given:
                raise InputError(f"{self._path} needs {name}, which the suite does not give")
            values = np.asarray(given[name], _TYPES[port.type])
            feed[port.name] = values[np.newaxis] if len(port.shape) > values.ndim else values
        action, *memory = self._session.run(self._outputs, feed)
        if memory:
            self._memory = {MEMORY: memory[0]}
        return action.ravel()

    def __deepcopy__(self, _: object) -> "OnnxPolicy":
        """Copies share the session, which holds no state."""
        twin = object.__new__(OnnxPolicy)
        vars(twin).update(vars(self))
        return twin

    def __reduce__(self) -> tuple[Any, ...]:
        return OnnxPolicy, (self._path,), {"_memory": self._memory}

    def _check(self, outputs: dict[str, Any]) -> None:
        for name, port in self._inputs.items():
            if name not in (STATE, MEMORY) and not name.startswith(_IMAGES):
                raise InputError(
                    f"{self._path} has the input {name!r}; name each input after its key in the "
                    f"observation, such as {STATE} or image_left"
                )
            if port.type not in _TYPES:
                raise InputError(f"{self._path} takes {port.name} as {port.type}; use float32")
        if MEMORY in self._inputs and NEXT_MEMORY not in outputs:
            raise InputError(f"{self._path} has the input {MEMORY}, but no output {NEXT_MEMORY}")
        for port, sizes in (
            (self._inputs.get(STATE), [len(STATE_NAMES)]),
            (outputs[self._outputs[0]], [len(ACTION_NAMES), MOVE.stop]),
        ):
            size = port.shape[-1] if port and port.shape else None
            if port and isinstance(size, int) and size not in sizes:
                raise InputError(
                    f"{self._path}: {port.name} has {size} numbers, where RackInsert-v1 has "
                    f"{' or '.join(map(str, sizes))}"
                )

    def _stored_keywords(self) -> dict[str, Any]:
        text = self._session.get_modelmeta().custom_metadata_map.get(KEYWORDS, "{}")
        try:
            return dict(json.loads(text))
        except (TypeError, ValueError):
            raise InputError(
                f"{self._path}: the metadata {KEYWORDS} is {text!r:.60}; give a JSON object"
            ) from None


def is_onnx(controller: str) -> bool:
    """Whether a controller's name is that of an ONNX file."""
    return controller.lower().endswith(".onnx")


def onnx_controller(path: str | Path, parameters: dict[str, Any]) -> Callable[[], PolicyController]:
    """What makes a controller of the file. `parameters` replace the keywords that it holds."""
    policy = OnnxPolicy(path)
    options = validate(PolicyOptions, policy.keywords | parameters, path)
    return lambda: PolicyController(copy.deepcopy(policy), options)


def _open(path: Path) -> Any:
    onnxruntime = import_extra("onnxruntime", "onnx")
    if not path.is_file():
        raise InputError(f"there is no file {path}; check the controller's path")
    onnxruntime.disable_telemetry_events()
    settings = onnxruntime.SessionOptions()
    settings.intra_op_num_threads = 1  # trials run side by side, and sums keep one order
    settings.log_severity_level = 4  # errors are raised, and need not be printed too
    try:
        return onnxruntime.InferenceSession(path, settings, providers=["CPUExecutionProvider"])
    except Exception as error:  # onnxruntime's errors share no base class
        raise InputError(f"cannot read {path} as ONNX: {one_line(error):.300}") from error
