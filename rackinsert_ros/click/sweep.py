"""Compiles a model at each point of a grid of its parameters."""

import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import mujoco
import numpy as np

from rackinsert_ros.errors import InputError, one_line, suggest
from rackinsert_ros.world.models import compile_mjcf

Value = float | tuple[float, ...]
_KINDS = {
    "actuator": "actuators",
    "body": "bodies",
    "equality": "equalities",
    "geom": "geoms",
    "joint": "joints",
    "pair": "pairs",
    "site": "sites",
    "tendon": "tendons",
}


class Sweep:
    """Keys are `KIND.NAME.ATTRIBUTE` or `option.ATTRIBUTE`. The last key changes fastest."""

    def __init__(self, path: Path, axes: Mapping[str, Sequence[tuple[float, ...]]]) -> None:
        self._path = path
        self._axes: dict[str, list[Value]] = {
            key: [each if len(each) > 1 else each[0] for each in values]
            for key, values in axes.items()
        }
        self._plain = compile_mjcf(path)
        if axes:
            if path.suffix not in (".xml", ".urdf"):  # MjSpec picks its parser by the suffix
                raise InputError(f"{path}: a model that is swept must end in .xml; rename it")
            self._spec = mujoco.MjSpec.from_file(str(path))
        for key, values in self._axes.items():  # so that a bad value does not end a long run
            models = {_bytes(self._compile(self.point(0) | {key: each})) for each in values}
            if len(models) == 1 < len(set(values)):
                raise InputError(
                    f"Click config: sweep: {key} changes nothing, as the model derives it from "
                    "another attribute (a body's mass from its geoms, say); sweep that one"
                )

    def point(self, index: int) -> dict[str, Value]:
        """After the last point comes the first."""
        shape = [len(values) for values in self._axes.values()]
        return {
            key: values[index // math.prod(shape[axis + 1 :]) % len(values)]
            for axis, (key, values) in enumerate(self._axes.items())
        }

    def model(self, index: int) -> mujoco.MjModel:
        return self._compile(self.point(index)) if self._axes else self._plain

    def _compile(self, point: Mapping[str, Value]) -> mujoco.MjModel:
        spec = self._spec.copy()
        for key, value in point.items():
            try:
                _set(spec, key, value)
            except ValueError as error:
                raise InputError(f"Click config: sweep: {key}: {error}") from error
        try:
            return spec.compile()
        except ValueError as error:
            raise InputError(
                f"Click config: sweep: {self._path.name} is not valid with {wording(point)}: "
                f"{one_line(error)}"
            ) from error


def wording(point: Mapping[str, Value]) -> str:
    return ", ".join(f"{key} = {np.asarray(value).tolist()}" for key, value in point.items())


def _set(spec: mujoco.MjSpec, key: str, value: Value) -> None:
    """As in MJCF, a short list sets the first numbers of a longer one."""
    owner, _, attribute = key.rpartition(".")
    element = _element(spec, owner)
    numeric = [name for name in dir(element) if _is_real(element, name)]
    if attribute not in numeric:
        raise ValueError(f"no real-valued attribute {attribute!r}; {suggest(attribute, numeric)}")
    current, numbers = getattr(element, attribute), np.atleast_1d(value)
    if len(numbers) > np.size(current):
        raise ValueError(f"a value has {len(numbers)} numbers; give 1 to {np.size(current)}")
    if isinstance(current, float):
        setattr(element, attribute, numbers[0])
    else:
        current.flat[: len(numbers)] = numbers


def _element(spec: mujoco.MjSpec, owner: str) -> Any:
    if owner == "option":
        return spec.option
    kind, _, name = owner.partition(".")
    if kind not in _KINDS or not name:
        raise ValueError(
            f"write option.ATTRIBUTE or KIND.NAME.ATTRIBUTE, with KIND one of {', '.join(_KINDS)}"
        )
    elements = {each.name: each for each in getattr(spec, _KINDS[kind]) if each.name}
    if name not in elements:
        raise ValueError(f"the model has no {kind} {name!r}; {suggest(name, elements)}")
    return elements[name]


def _is_real(element: Any, attribute: str) -> bool:
    value = getattr(element, attribute)
    return isinstance(value, float) or (isinstance(value, np.ndarray) and value.dtype.kind == "f")


def _bytes(model: mujoco.MjModel) -> bytes:
    buffer = np.zeros(mujoco.mj_sizeModel(model), np.uint8)
    mujoco.mj_saveModel(model, None, buffer)
    return buffer.tobytes()
