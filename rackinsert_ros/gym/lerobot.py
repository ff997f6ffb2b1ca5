"""`RackInsert-v1` with the names that LeRobot expects. The plug-in in plugins/ registers it."""

import copy
import math
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces
from numpy.typing import ArrayLike

from rackinsert_ros.gym.environment_v1 import RackInsertV1
from rackinsert_ros.gym.episode import Info
from rackinsert_ros.runs.exports.lerobot.episodes import instruction

__all__ = ["LeRobotEnv", "instruction", "renamed"]

_OVERVIEW_PERIOD = 0.2  # s; drawing it at every step would take far longer than the physics


def renamed(observation: Any) -> dict[str, Any]:
    """An observation of v1, or its space, with the keys that LeRobot maps to a dataset's."""
    if not isinstance(observation, dict | spaces.Dict):
        return {"agent_pos": observation, "environment_state": copy.copy(observation)}
    keys = [key for key in observation.keys() if key.startswith("image_")]  # noqa: SIM118
    pixels = {key.removeprefix("image_"): observation[key] for key in keys}
    return {"agent_pos": observation["state"], "pixels": type(observation)(pixels)}


class LeRobotEnv(gymnasium.Env[Any, Any]):
    """Takes the keywords of `RackInsert-v1`.

    `lerobot-eval` makes its videos of an observed image, and fails if there is none. So with a
    `render_mode` and no camera, the view of the whole cell is observed as `overview`.
    """

    metadata = RackInsertV1.metadata

    def __init__(self, **keywords: Any) -> None:
        self._env = env = RackInsertV1(**keywords)
        self.metadata, self.render_mode = env.metadata, env.render_mode
        self.action_space = env.action_space
        observed = renamed(env.observation_space)
        self._has_overview = bool(env.render_mode) and "pixels" not in observed
        if self._has_overview:
            image = spaces.Box(0, 255, env.render().shape, np.uint8)
            observed["pixels"] = spaces.Dict({"overview": image})
        self.observation_space = spaces.Dict(observed)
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
        if not self._has_overview:
            return renamed(observation)
        if self._steps % self._overview_steps == 0:
            self._overview = self._env.render()
        return renamed(observation) | {"pixels": {"overview": self._overview.copy()}}

    def render(self) -> Any:
        return self._env.render()

    def close(self) -> None:
        self._env.close()
