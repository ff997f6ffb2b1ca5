"""`RackInsert-v0`: an episode is one trial of the engine."""

from pathlib import Path
from typing import Any, Literal

import gymnasium
import mujoco
import numpy as np
from gymnasium import spaces
from numpy.typing import ArrayLike, NDArray

from rackinsert_ros.config import Config, validate
from rackinsert_ros.contract import Command, Pose, Task
from rackinsert_ros.engine.hardware_session import HardwareSession
from rackinsert_ros.engine.setup import TrialSetup
from rackinsert_ros.engine.trial import Trial
from rackinsert_ros.errors import InputError, RackInsertError
from rackinsert_ros.gym.actions import ActionKind, action_space, next_targets
from rackinsert_ros.gym.options import Pixels
from rackinsert_ros.gym.progress import Progress, RewardKind
from rackinsert_ros.runs.settings import SEED_LIMIT, RunOptions
from rackinsert_ros.scoring.evaluator import Evaluator
from rackinsert_ros.world.camera import Camera, default_view
from rackinsert_ros.world.models import find, names_of

Observations = dict[str, NDArray[Any]]
Info = dict[str, Any]

_UNBOUNDED = float(np.finfo(np.float32).max)  # `check_env` warns of infinite bounds
_WRIST, _OVERVIEW = "wrist", "overview"
# What `_begin` makes. A copy of the environment makes its own.
_EPISODE = ("_trial", "_targets", "_evaluator", "_progress", "_cameras", "_actions")


class Options(Config):
    """The keywords of `gymnasium.make`."""

    suite: str | Path = "random"
    scene: str | Path = ""
    robot: str | Path = ""
    scoring: str | Path = ""
    latency: float = 0.0
    hardware: bool = False
    unattended: bool = False
    action: ActionKind = "cartesian"
    reward: RewardKind = "dense"
    wrist_camera: bool = False
    wrist_size: tuple[Pixels, Pixels] = (128, 128)
    render_mode: Literal["rgb_array"] | None = None
    render_size: tuple[Pixels, Pixels] = (640, 480)


class RackInsertEnv(gymnasium.Env[Any, Any]):
    """Takes the keywords of `Options`. A copy or a pickle runs the episode so far again."""

    metadata: dict[str, Any] = {"render_modes": ["rgb_array"], "render_fps": 50}  # noqa: RUF012
    _targets: NDArray[np.float64]
    _progress: Progress
    _evaluator: Evaluator

    def __init__(self, **keywords: Any) -> None:
        self._options = options = validate(Options, keywords)
        files = {key: str(getattr(options, key)) for key in ("suite", "scene", "robot", "scoring")}
        flags = options.model_dump(include={"latency", "hardware", "unattended"})
        self._settings = validate(RunOptions, files | flags).resolve(may_render=False)
        self._hardware = HardwareSession()
        self.render_mode = options.render_mode
        self._begin(self._settings.setup.model_copy(update={"hardware": False}), seed=0)
        self._running = False
        self.metadata = self.metadata | {"render_fps": max(1, round(1 / self.task.control_period))}

        self.action_space = action_space(options.action, self._trial)
        self._action_shape: tuple[int, ...] = self.action_space.shape
        observed: dict[str, spaces.Space] = {
            name: spaces.Box(-_UNBOUNDED, _UNBOUNDED, value.shape, np.float64)
            for name, value in self._state().items()
        }
        if options.wrist_camera:
            width, height = options.wrist_size
            observed["wrist_rgb"] = spaces.Box(0, 255, (height, width, 3), np.uint8)
            observed["wrist_depth"] = spaces.Box(0, _UNBOUNDED, (height, width), np.float32)
        for name, camera in self.task.cameras.items():
            shape = camera.height, camera.width
            observed[f"image_{name}"] = spaces.Box(0, 255, (*shape, 3), np.uint8)
            if camera.depth:
                observed[f"depth_{name}"] = spaces.Box(0, _UNBOUNDED, shape, np.float32)
        self.observation_space = spaces.Dict(observed)

    @property
    def task(self) -> Task:
        """What a controller would be told of this episode."""
        return self._trial.info.task

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observations, Info]:
        """The trial of `rackinsert run --seed`. Without a seed, one is drawn.

        Raises:
            InputError: `options` were given, of which it has none.
        """
        if options:
            raise InputError(
                f"reset() of RackInsert-v0 has no options, and got {options!r:.200}; "
                "give settings to gymnasium.make"
            )
        super().reset(seed=seed)
        self._running = False
        self._close_cameras()
        seed = int(self.np_random.integers(SEED_LIMIT)) if seed is None else seed
        self._begin(self._settings.setup, seed)
        self._running = True
        return self._observe(), self._info()

    def step(self, action: ArrayLike) -> tuple[Observations, float, bool, bool, Info]:
        if not self._running:
            raise gymnasium.error.ResetNeeded("no episode is running; call reset()")
        action, shape = np.array(action, dtype=float), self._action_shape
        if action.shape != shape or not np.isfinite(action).all():
            raise ValueError(
                f"an action is {shape[0]} finite numbers, not {action.tolist()!r:.200}"
            )
        reward, terminated, truncated, info = self._advance(action)
        return self._observe(), reward, terminated, truncated, info

    def _advance(self, action: NDArray[np.float64]) -> tuple[float, bool, bool, Info]:
        trial = self._trial
        self._actions.append(action)
        self._targets = next_targets(self._options.action, trial, self._targets, action)
        frame = trial.step(Command(self._targets))
        reward = self._progress.advance(frame, self._options.reward)
        if self._progress.inserted and not frame.ending:
            frame = trial.end("completed")
        self._evaluator.add(frame)
        info, truncated = self._info(), False
        if frame.ending:
            self._running, info["score"] = False, self._evaluator.result()
            truncated = frame.ending.reason == "time_limit" and not self._progress.inserted
        return reward, not (self._running or truncated), truncated, info

    def render(self) -> Any:
        return self._images(_OVERVIEW)[0] if self.render_mode else None

    def close(self) -> None:
        self._close_cameras()
        if self._options.hardware:
            self._running = False
            self._hardware.close()

    def __getstate__(self) -> dict[str, Any]:
        """A trial follows from its seed and its actions, so those stand for it."""
        if self._options.hardware:
            raise RackInsertError("an environment on hardware cannot be copied; there is one arm")
        kept = {name: value for name, value in vars(self).items() if name not in _EPISODE}
        return {"attributes": kept, "seed": self._trial.info.seed, "actions": self._actions}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state["attributes"])
        self._begin(self._settings.setup, state["seed"])
        for action in state["actions"]:
            self._advance(action)

    def _begin(self, setup: TrialSetup, seed: int) -> None:
        self._trial = trial = Trial(setup, seed, hardware=self._hardware)
        self._targets = trial.frame.command
        self._evaluator = Evaluator(trial.info, self._settings.profile)
        self._evaluator.add(trial.frame)
        self._progress = Progress(trial.info, self._settings.profile, trial.frame)
        self._actions: list[NDArray[np.float64]] = []
        self._cameras = _cameras(trial.simulation.model, self._options)

    def _close_cameras(self) -> None:
        for camera in self._cameras.values():
            camera.close()
        if self._trial.cameras:
            self._trial.cameras.close()

    def _images(self, camera: str) -> tuple[NDArray[np.uint8], NDArray[np.float32]]:
        """Of the last frame, which the physics has left behind if it diverged."""
        trial = self._trial
        return self._cameras[camera].rgb_and_depth(trial.simulation.data, trial.frame.qpos)

    def _observe(self) -> Observations:
        observed, seen = self._state(), self._trial.observe()
        observed |= {f"image_{name}": image for name, image in seen.images.items()}
        observed |= {f"depth_{name}": depth for name, depth in seen.depths.items()}
        if self._options.wrist_camera:
            observed["wrist_rgb"], observed["wrist_depth"] = self._images(_WRIST)
        return observed

    def _state(self) -> Observations:
        """Nothing but what a controller is given, and what follows from that."""
        task, seen = self.task, self._trial.frame.observation
        offset = (task.socket_pose @ Pose((0, 0, task.socket_depth))).inverse() @ seen.tcp_pose
        return {
            "joint_positions": seen.joint_positions.copy(),
            "joint_velocities": seen.joint_velocities.copy(),
            "joint_targets": self._targets.copy(),
            "wrench": seen.wrench.copy(),
            "tcp_pose": _numbers(seen.tcp_pose),
            "socket_pose": _numbers(task.socket_pose),
            "socket_depth": np.array([task.socket_depth]),
            "tcp_offset": np.concatenate((offset.position, offset.rotation_vector)),
            "time": np.array([seen.time]),
            **seen.readings,
        }

    def _info(self) -> Info:
        return {
            "seed": self._trial.info.seed,
            "is_success": self._progress.inserted,
            "lateral_error": self._progress.geometry.lateral_error,
            "axial_depth": self._progress.geometry.axial_depth,
        }


def _cameras(model: mujoco.MjModel, options: Options) -> dict[str, Camera]:
    overview = _OVERVIEW if _OVERVIEW in names_of(model, "camera") else default_view(model)
    cameras = {_OVERVIEW: Camera(model, overview, *options.render_size)}
    if options.wrist_camera:
        find(model, "camera", _WRIST, ", which wrist_camera needs")
        # It renders each tick, and in software shadows would take most of its time.
        cameras[_WRIST] = Camera(model, _WRIST, *options.wrist_size, shadows=False)
    return cameras


def _numbers(pose: Pose) -> NDArray[np.float64]:
    return np.concatenate((pose.position, pose.quaternion))
