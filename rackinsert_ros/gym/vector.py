"""Many environments of `RackInsert-v1`, whose steps run in one kernel on all cores."""

from collections.abc import Sequence
from typing import Any, NoReturn

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space, concatenate, create_empty_array
from numpy.typing import ArrayLike, NDArray
from pydantic import Field

from rackinsert_ros.config import Config, validate
from rackinsert_ros.control.policy.interface import checked_actions
from rackinsert_ros.cores import usable_cores
from rackinsert_ros.errors import InputError
from rackinsert_ros.gym.environment import RackInsertV1, Start
from rackinsert_ros.gym.episode import Info
from rackinsert_ros.gym.worlds import Worlds

Flags = NDArray[np.bool_]
MAX_WORLDS = 65_536
_MAX_PREPARED = 16  # new episodes that are held beside those that they will replace


class VectorOptions(Config):
    """The keywords of `gymnasium.make_vec` that a single environment lacks."""

    num_envs: int = Field(1, ge=1, le=MAX_WORLDS, description="how many environments")
    threads: int | None = Field(
        None,
        ge=1,
        le=1024,
        description="how many threads step them; by default one for each core. Results are the "
        "same",
    )
    autoreset_mode: AutoresetMode = Field(
        AutoresetMode.NEXT_STEP,
        description="when a finished environment is reset: NextStep, which ignores "
        "that step's action; SameStep, which adds final_obs and final_info to infos; or Disabled, "
        "to do it yourself with the reset option reset_mask",
    )


class RackInsertVector(VectorEnv[Any, Any, Any]):
    """It gives what Gymnasium's `SyncVectorEnv` of as many single environments would.

    Args:
        num_envs: how many.
        threads: on how many the steps run; by default one for each core. Results are the same.
        autoreset_mode: one of Gymnasium's three.
        **keywords: those of a single environment.

    Attributes:
        envs: the single environments. Step them only through this one.

    Raises:
        InputError: a keyword is wrong, or several environments would be on hardware.
    """

    def __init__(
        self,
        num_envs: int = 1,
        threads: int | None = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        **keywords: Any,
    ) -> None:
        given = {"num_envs": num_envs, "threads": threads, "autoreset_mode": autoreset_mode}
        options = validate(VectorOptions, given)
        first = RackInsertV1(**keywords)
        if first.options.hardware and options.num_envs > 1:
            raise InputError("there is one robot, so only one environment can be on hardware")
        self.num_envs = options.num_envs
        self.autoreset_mode = options.autoreset_mode
        self.metadata = first.metadata | {"autoreset_mode": self.autoreset_mode}
        self.render_mode = first.render_mode
        self.single_action_space = first.action_space
        self.single_observation_space = first.observation_space
        self.privileged_space = first.privileged_space
        self.action_space: Any = batch_space(first.action_space, self.num_envs)
        self.observation_space = batch_space(first.observation_space, self.num_envs)

        self._options = first.options
        threads = min(options.threads or usable_cores(), self.num_envs)
        self._worlds = Worlds(self.num_envs, first.options, threads)
        self.envs = [first.twin_in(self._worlds, place) for place in range(self.num_envs)]

    def reset(
        self,
        *,
        seed: int | Sequence[int | None] | None = None,
        options: dict[str, Any] | None = None,
    ) -> tuple[Any, Info]:
        """Begin new episodes.

        Args:
            seed: environment i begins the trial of `seed + i`, or of the list's item i.
            options: those of a single `reset`. With `reset_mask`, an array with a boolean for each
                environment, only those are reset.
        """
        options = dict(options or {})
        chosen = np.asarray(options.pop("reset_mask", np.ones(self.num_envs, bool)))
        if chosen.shape != (self.num_envs,) or chosen.dtype != bool:
            raise InputError(f"reset_mask: give an array of {self.num_envs} booleans")
        seeds = self._each_seed(seed)
        infos: Info = {}
        for place in np.flatnonzero(chosen).tolist():
            env = self.envs[place]
            env.begin(env.prepare(seeds[place], options))
            self._add_info(infos, env.info(), place)
        return self._observations(), infos

    def _each_seed(self, seed: int | Sequence[int | None] | None) -> Sequence[int | None]:
        if seed is None:
            return [None] * self.num_envs
        if isinstance(seed, int | np.integer):
            return range(seed, seed + self.num_envs)
        if len(seed) != self.num_envs:
            raise InputError(f"seed: give one number, or {self.num_envs}, not {len(seed)}")
        return [each if each is None else int(each) for each in seed]

    def step(self, actions: ArrayLike) -> tuple[Any, NDArray[np.float64], Flags, Flags, Info]:
        """Take a row of `actions` in each environment, or reset it if its episode has ended.

        Raises:
            ValueError: an action is NaN, or the shape is wrong. No environment has stepped then.
        """
        checked = checked_actions(actions, self.action_space.low, self.action_space.high)
        to_reset = self._worlds.has_ended.copy()
        may_reset = self.autoreset_mode != AutoresetMode.DISABLED
        if not self._worlds.has_begun.all() or (to_reset.any() and not may_reset):
            raise gymnasium.error.ResetNeeded("an environment has no running episode; call reset()")

        places_to_reset = np.flatnonzero(to_reset).tolist()
        starts: dict[int, Start] = {}

        def prepare() -> None:
            for place in places_to_reset[:_MAX_PREPARED]:
                starts[place] = self.envs[place].prepare()

        self._worlds.step(checked, meanwhile=prepare if to_reset.any() else None)
        rewards, terminated, truncated = self._results(checked, ~to_reset)
        for place in places_to_reset:
            env = self.envs[place]
            env.begin(starts.pop(place) if place in starts else env.prepare())
        of_endings: Info = {}
        if self.autoreset_mode == AutoresetMode.SAME_STEP:
            of_endings = self._reset_now(terminated | truncated)
        return self._observations(), rewards, terminated, truncated, self._infos() | of_endings

    def _results(
        self, actions: NDArray, stepped: Flags
    ) -> tuple[NDArray[np.float64], Flags, Flags]:
        rewards = np.zeros(self.num_envs)
        terminated = np.zeros(self.num_envs, bool)
        truncated = np.zeros(self.num_envs, bool)
        if self._options.reward == "dense":
            rewards[:] = self._worlds.rewards
        if not self._options.has_functions:  # then only an ending has more to it
            stepped = stepped & self._worlds.has_ended
        for place in np.flatnonzero(stepped).tolist():
            result = self.envs[place].after_step(actions[place])
            rewards[place], terminated[place], truncated[place] = result
        return rewards, terminated, truncated

    def _reset_now(self, has_ended: Flags) -> Info:
        """Gives `final_obs` and `final_info`."""
        infos: Info = {}
        for place in np.flatnonzero(has_ended).tolist():
            env = self.envs[place]
            self._add_info(infos, {"final_obs": env.observe(), "final_info": env.info()}, place)
            env.begin(env.prepare())
        return infos

    def _observations(self) -> Any:
        space = self.single_observation_space
        is_own_state = not self._options.observe and isinstance(space, gymnasium.spaces.Box)
        if not (is_own_state and self._worlds.is_in_kernel.any()):
            each = [env.observe() for env in self.envs]
            batch: Any = create_empty_array(space, self.num_envs)
            return concatenate(space, each, batch)
        states: Any = self._worlds.states_in_kernel()
        for place in np.flatnonzero(~self._worlds.is_in_kernel).tolist():
            states[place] = self.envs[place].observe()
        return states

    def _infos(self) -> Info:
        infos: Info = {}
        is_in_kernel = self._worlds.is_in_kernel
        if is_in_kernel.any():
            infos = self._worlds.infos_in_kernel()
            infos |= {f"_{key}": is_in_kernel.copy() for key in infos}
        for place in np.flatnonzero(~is_in_kernel).tolist():
            self._add_info(infos, self.envs[place].info(), place)
        return infos

    def call(self, name: str, *arguments: Any, **keywords: Any) -> tuple[Any, ...]:
        """Call a method of each environment, such as `set_curriculum`, or get an attribute."""
        if name in ("step", "reset"):
            raise InputError(f"call the vector environment's own {name}()")
        found = [getattr(env, name) for env in self.envs]
        return tuple(each(*arguments, **keywords) if callable(each) else each for each in found)

    def get_attr(self, name: str) -> tuple[Any, ...]:
        """That of each environment, such as `task`."""
        return self.call(name)

    def set_attr(self, name: str, values: Any) -> None:
        """Give each environment that attribute: the same value, or its own of a list or a tuple."""
        if not isinstance(values, list | tuple):
            values = [values] * self.num_envs
        if len(values) != self.num_envs:
            raise InputError(f"{name}: give one value, or {self.num_envs}, not {len(values)}")
        for env, value in zip(self.envs, values, strict=True):
            setattr(env, name, value)

    def __reduce__(self) -> NoReturn:
        raise InputError('a vector environment cannot be copied; use its call("save_state")')

    def render(self) -> tuple[Any, ...]:
        """Each environment's image."""
        return self.call("render")

    def close_extras(self, **_: Any) -> None:
        """What `close` does."""
        self.call("close")
        self._worlds.close()
