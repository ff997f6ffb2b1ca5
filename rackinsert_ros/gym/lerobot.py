"""`RackInsert-v1` with the names that LeRobot expects. The plug-in in plugins/ registers it."""

import json
import math
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces
from numpy.typing import ArrayLike

from rackinsert_ros.config import user_path
from rackinsert_ros.control.policy.interface import PolicyObservation
from rackinsert_ros.control.policy.state import STATE_NAMES
from rackinsert_ros.errors import InputError
from rackinsert_ros.gym.environment import RackInsertV1
from rackinsert_ros.gym.episode import Info
from rackinsert_ros.runs.exports.lerobot.episodes import instruction
from rackinsert_ros.runs.exports.lerobot.features import STATE, split_state

__all__ = ["LeRobotEnv", "has_whole_state", "instruction", "renamed"]

_OVERVIEW_PERIOD = 0.2  # s; drawing it at every step would take far longer than the physics


def renamed(observation: PolicyObservation, whole_state: bool = False) -> dict[str, Any]:
    """An observation of v1, with the keys that LeRobot maps to a dataset's features.

    Args:
        observation: as `RackInsert-v1` gives it.
        whole_state: give all its numbers under both keys, as the datasets of release 2 have them.
    """
    seen = observation if isinstance(observation, dict) else {"state": observation}
    state, environment_state = split_state(seen["state"])
    if whole_state:
        state = seen["state"]
        environment_state = seen["state"]
    named: dict[str, Any] = {
        "agent_pos": state.copy(),
        "environment_state": environment_state.copy(),
    }
    pixels = {key.removeprefix("image_"): seen[key] for key in seen if key.startswith("image_")}
    if pixels:
        named["pixels"] = pixels
    return named


def has_whole_state(folder: str | Path) -> bool | None:
    """Whether a stored dataset or policy has all the numbers of v1 as its state.

    Args:
        folder: a dataset, or a checkpoint's `pretrained_model`.

    Returns:
        None if the folder is neither, or has no state.
    """
    for file, key in (("meta/info.json", "features"), ("config.json", "input_features")):
        path = user_path(folder) / file
        if path.is_file():
            features = json.loads(path.read_bytes()).get(key) or {}
            if STATE in features:
                return features[STATE]["shape"] == [len(STATE_NAMES)]
    return None


def _space_of(observed: Any) -> spaces.Space:
    """That of a renamed observation, or of a part of one."""
    if isinstance(observed, dict):
        return spaces.Dict({key: _space_of(value) for key, value in observed.items()})
    if observed.dtype == np.uint8:
        return spaces.Box(0, 255, observed.shape, np.uint8)
    return spaces.Box(-1.0, 1.0, observed.shape, np.float32)


class LeRobotEnv(gymnasium.Env[Any, Any]):
    """Takes the keywords of `RackInsert-v1`, and `whole_state` as `renamed` does.

    `lerobot-eval` makes its videos of an observed image, and fails if there is none. So with a
    `render_mode` and no camera, the view of the whole cell is observed as `overview`.
    """

    metadata = RackInsertV1.metadata

    def __init__(self, whole_state: bool = False, **keywords: Any) -> None:
        if keywords.get("observation", "scaled") != "scaled" or keywords.get("readings"):
            raise InputError(
                "LeRobot is shown only the scaled state and the images; "
                "leave out observation and readings"
            )
        self._env = env = RackInsertV1(**keywords)
        self.metadata, self.render_mode = env.metadata, env.render_mode
        self.action_space = env.action_space
        self._whole_state = whole_state
        observed = renamed(env.observation_space.sample(), whole_state)
        self._has_overview = bool(env.render_mode) and "pixels" not in observed
        if self._has_overview:
            observed["pixels"] = {"overview": env.render()}
        self.observation_space = _space_of(observed)
        step_time = env.task.control_period * int(keywords.get("action_repeat", 1))
        self._overview_steps = math.ceil(_OVERVIEW_PERIOD / step_time - 1e-9)
        # LeRobot reads this, and otherwise cuts episodes off at a limit of its own.
        self._max_episode_steps = math.ceil(env.task.time_limit / step_time - 1e-9)

    @property
    def task_description(self) -> str:
        return instruction(self._env.task)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[dict[str, Any], Info]:
        super().reset(seed=seed)
        observation, info = self._env.reset(seed=seed, options=options)
        self._steps = 0
        return self._observed(observation), info

    def step(self, action: ArrayLike) -> tuple[dict[str, Any], float, bool, bool, Info]:
        observation, reward, terminated, truncated, info = self._env.step(action)
        self._steps += 1
        return self._observed(observation), reward, terminated, truncated, info

    def _observed(self, observation: Any) -> dict[str, Any]:
        named = renamed(observation, self._whole_state)
        if not self._has_overview:
            return named
        if self._steps % self._overview_steps == 0:
            self._overview = self._env.render()
        return named | {"pixels": {"overview": self._overview.copy()}}

    def render(self) -> Any:
        return self._env.render()

    def close(self) -> None:
        self._env.close()
