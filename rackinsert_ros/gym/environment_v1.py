"""`RackInsert-v1`: normalised spaces, impedance actions, and the same score as under `evaluate`."""

from dataclasses import dataclass
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces
from numpy.typing import ArrayLike

from rackinsert_ros.config import merged, validate
from rackinsert_ros.contract import Task
from rackinsert_ros.control.policy.interface import PolicyObservation
from rackinsert_ros.control.policy.state import STATE_NAMES
from rackinsert_ros.errors import InputError
from rackinsert_ros.gym.episode import Episode, Info
from rackinsert_ros.gym.options import OptionsV1, ResetOptions
from rackinsert_ros.gym.privileged import PRIVILEGED_NAMES
from rackinsert_ros.runs.settings import SEED_LIMIT, RunSettings


@dataclass(frozen=True)
class SavedState:
    """A moment of an episode. It follows from the seed and the actions, so those stand for it.

    Attributes:
        course: what else decided the episode's course. None lets any environment restore it.
    """

    seed: int
    options: ResetOptions
    actions: tuple[list[float], ...]
    course: dict[str, Any] | None = None


class RackInsertV1(gymnasium.Env[Any, Any]):
    """Takes the keywords of `OptionsV1`. docs/gymnasium.md explains them.

    Attributes:
        privileged_space: that of `info["privileged"]`.
    """

    metadata: dict[str, Any] = {"render_modes": ["rgb_array"], "render_fps": 50}  # noqa: RUF012

    def __init__(self, **keywords: Any) -> None:
        self._options = options = validate(OptionsV1, keywords)
        self.render_mode = options.render_mode
        self._curriculum: dict[str, Any] = {}
        self._reset_options = ResetOptions()
        self._settings = options.resolve(self._reset_options)
        self._episode = Episode(self._settings, options, seed=0)
        self._running = False
        step_time = self.task.control_period * options.action_repeat
        self.metadata = self.metadata | {"render_fps": max(1, round(1 / step_time))}
        self.action_space = _unit_box(options.action_size)
        self.observation_space = _observation_space(self.task, options)
        self.privileged_space = _unit_box(len(PRIVILEGED_NAMES))

    @property
    def task(self) -> Task:
        """What a controller would be told of this episode."""
        return self._episode.trial.info.task

    def set_curriculum(self, **options: Any) -> None:
        """Give every later `reset` these options, the automatic ones of vector environments too."""
        given = validate(ResetOptions, options, "set_curriculum")
        self._options.resolve(given)
        self._curriculum = given.model_dump(exclude_unset=True)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[PolicyObservation, Info]:
        """Begin the trial of `rackinsert run --seed`. Without a seed, one is drawn.

        Args:
            seed: the trial's.
            options: for this episode. `set` changes keys of the suite, and `error_scale`
                multiplies its `errors`.

        Raises:
            InputError: an option is wrong, or it changes the observation's shape.
        """
        own = validate(ResetOptions, options or {}, "reset options")
        given = ResetOptions(**merged(self._curriculum, own.model_dump(exclude_unset=True)))
        super().reset(seed=seed)
        seed = int(self.np_random.integers(SEED_LIMIT)) if seed is None else seed
        return self.restore_state(SavedState(seed, given, ()))

    def step(self, action: ArrayLike) -> tuple[PolicyObservation, float, bool, bool, Info]:
        """Hold `action` for `action_repeat` ticks. Raises `ValueError` for NaN or a wrong shape."""
        if not self._running:
            raise gymnasium.error.ResetNeeded("no episode is running; call reset()")
        episode = self._episode
        reward = episode.step(action)
        info = episode.info()
        ending = episode.trial.frame.ending
        self._running = ending is None
        truncated = ending is not None and ending.reason == "time_limit" and not info["is_success"]
        return episode.interface.observe(), reward, bool(ending) and not truncated, truncated, info

    def save_state(self) -> SavedState:
        """This moment, for `restore_state` of any environment that has the same keywords."""
        episode = self._episode
        course = _course(self._settings, self._options)
        actions = tuple(episode.actions)
        return SavedState(episode.trial.info.seed, self._reset_options, actions, course)

    def restore_state(self, state: SavedState) -> tuple[PolicyObservation, Info]:
        """Go back to a saved moment, exactly. It takes as long as the steps that led there.

        Returns:
            That moment's observation and `info`, as `reset` does.

        Raises:
            InputError: it was saved with keywords under which its actions led elsewhere.
        """
        settings = self._settings
        if state.options != self._reset_options:
            settings = self._options.resolve(state.options)
        for name, value in _course(settings, self._options).items():
            if state.course and state.course[name] != value:
                raise InputError(
                    f"the state was saved with another {name}; "
                    "make the environment with the keywords that it had"
                )
        episode = Episode(settings, self._options, state.seed)
        if _observation_space(episode.trial.info.task, self._options) != self.observation_space:
            raise InputError("reset options cannot change the images; set those in gymnasium.make")
        for action in state.actions:
            episode.step(action)
        self._episode.close()
        self._episode, self._settings, self._reset_options = episode, settings, state.options
        # A trial that ends on the way to a near start still has one step, which says so.
        self._running = not (state.actions and episode.trial.frame.ending)
        return episode.interface.observe(), episode.info()

    def render(self) -> Any:
        return self._episode.overview() if self.render_mode else None

    def close(self) -> None:
        self._episode.close()

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_episode": self.save_state()}

    def __setstate__(self, attributes: dict[str, Any]) -> None:
        vars(self).update(attributes)
        state = attributes["_episode"]
        self._episode = Episode(self._settings, self._options, state.seed)
        for action in state.actions:
            self._episode.step(action)


def _course(settings: RunSettings, options: OptionsV1) -> dict[str, Any]:
    """All but the seed that decides where an episode's actions lead, by its keyword."""
    setup = settings.setup
    of_actions = {"action_repeat", "impedance", "start", "near_distance"}
    of_trial = {"suite": setup.suite, "robot": setup.robot, "latency": setup.latency}
    return of_trial | options.model_dump(include=of_actions)


def _unit_box(size: int) -> spaces.Box:
    return spaces.Box(-1.0, 1.0, (size,), np.float32)


def _observation_space(task: Task, options: OptionsV1) -> spaces.Space:
    state = _unit_box(len(STATE_NAMES))
    images: dict[str, spaces.Space] = {}
    for name in options.cameras_in(task):
        camera = task.cameras[name]
        shape = camera.height, camera.width
        images[f"image_{name}"] = spaces.Box(0, 255, (*shape, 3), np.uint8)
        if camera.depth:
            images[f"depth_{name}"] = spaces.Box(0.0, 1.0, shape, np.float32)
    return spaces.Dict({"state": state, **images}) if images else state
