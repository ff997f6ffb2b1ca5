"""The images of one trial's scene."""

import copy
from typing import Any

import mujoco
from numpy.typing import NDArray

from rackinsert_ros.engine.trial import Trial
from rackinsert_ros.world.camera import Camera
from rackinsert_ros.world.models import names_of

WRIST, OVERVIEW = "wrist", "overview"


class Views:
    """OpenGL is first touched by the first image, so that a process can fork until then."""

    def __init__(self, trial: Trial, wrist_size: tuple[int, int], size: tuple[int, int]) -> None:
        self._trial, self._model = trial, trial.simulation.model
        self._sizes = {WRIST: wrist_size, OVERVIEW: size}
        self._cameras: dict[str, Camera] = {}
        self._data: mujoco.MjData | None = None  # apart from the trial's, which must not change

    def overview(self) -> NDArray[Any]:
        return self._camera(OVERVIEW).rgb(self._posed())

    def wrist(self) -> dict[str, NDArray[Any]]:
        rgb, depth = self._camera(WRIST).rgb_and_depth(self._posed())
        return {"wrist_rgb": rgb, "wrist_depth": depth}

    def close(self) -> None:
        while self._cameras:
            self._cameras.popitem()[1].close()

    def _posed(self) -> mujoco.MjData:
        self._data = self._data or copy.copy(self._trial.simulation.data)
        self._data.qpos[:] = self._trial.frame.qpos
        mujoco.mj_fwdKinematics(self._model, self._data)
        return self._data

    def _camera(self, name: str) -> Camera:
        if name not in self._cameras:
            view: str | mujoco.MjvCamera = name
            if name == OVERVIEW and name not in names_of(self._model, "camera"):
                view = mujoco.MjvCamera()
                mujoco.mjv_defaultFreeCamera(self._model, view)
            self._cameras[name] = camera = Camera(self._model, view, *self._sizes[name])
            # The wrist camera renders each tick, and in software shadows take most of its time.
            camera.shadows = name != WRIST
        return self._cameras[name]
