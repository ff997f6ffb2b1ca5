"""A stored trial in its scene, ready to be shown. No physics runs for that."""

from collections.abc import Iterator
from dataclasses import dataclass

from rackinsert_ros.engine.sensors.cameras import Cameras, Shot
from rackinsert_ros.engine.setup import TrialSetup
from rackinsert_ros.errors import InputError, one_line
from rackinsert_ros.frames import TrialInfo, TrialRecord
from rackinsert_ros.world.assembly import compile_cell
from rackinsert_ros.world.models import compile_mjcf, data_at_home
from rackinsert_ros.world.scene import SceneModel
from rackinsert_ros.world.scene_parts import Parts
from rackinsert_ros.world.suite import Suite
from rackinsert_ros.world.suite_keys import Names


@dataclass(frozen=True, eq=False)
class StoredTrial:
    """`rebuilt_poses` and `rebuilt_readings` say how those were made, if they were not stored."""

    record: TrialRecord
    scene: SceneModel
    rebuilt_poses: str = ""
    rebuilt_readings: str = ""

    @property
    def reconstruction(self) -> str:
        """A sentence on all that was rebuilt. It is empty if nothing was."""
        return self._sentence(self.rebuilt_poses, self.rebuilt_readings)

    @property
    def visible_reconstruction(self) -> str:
        """Likewise, for a picture, which shows no readings."""
        return self._sentence(self.rebuilt_poses)

    def _sentence(self, *parts: str) -> str:
        rebuilt = "; ".join(filter(None, parts))
        return rebuilt and f"trial {self.record.info.index} is a reconstruction: {rebuilt}"


def stored_scene(suite: Suite, info: TrialInfo) -> SceneModel:
    """The scene that a trial ran in. `suite` says where the run's copy of a user's model is.

    Raises:
        InputError: the scene's text, or that copy, is corrupt.
    """
    names = Names.model_validate(info.scene_names)
    suite = suite.with_picks(info.draws)
    if suite.arm is None:
        assert suite.scene is not None
        model = compile_mjcf(suite.scene)
        return SceneModel(xml=info.scene_xml, model=model, names=names, parts=Parts(model, names))
    try:
        model = compile_cell(info.scene_xml, suite.arm)
    except InputError as error:
        cause = one_line(error.__cause__)
        raise InputError(
            f"the scene of trial {info.index} is corrupt ({cause}); copy the run again"
        ) from error
    return SceneModel(
        xml=info.scene_xml,
        model=model,
        names=names,
        parts=Parts(model, names),
        max_joint_speed=suite.arm.max_joint_speed,
    )


def check_has_images(setup: TrialSetup, index: int) -> None:
    """Raises `InputError` if trial `index` had no cameras, or real ones."""
    if setup.suite.cameras is None:
        raise InputError(f"trial {index} had no cameras; run a suite that has, such as vision")
    if setup.hardware:
        raise InputError(
            f"trial {index} ran on hardware, so its images cannot be made again; "
            "to keep those of a run, launch it with record_topics"
        )


class StoredImages:
    """What the cameras saw in one trial, rendered again. A run folder keeps no pixels.

    Attributes:
        reconstruction: empty if these are the images that the controller saw. Otherwise a
            sentence that says how the trial was rebuilt.

    Raises:
        InputError: The trial had no cameras, or real ones.
    """

    def __init__(self, setup: TrialSetup, trial: StoredTrial) -> None:
        info = trial.record.info
        check_has_images(setup, info.index)
        cameras = setup.suite.with_picks(info.draws).cameras
        assert cameras is not None
        self.reconstruction = trial.visible_reconstruction
        self._times = trial.record.history.time
        self._qpos = trial.record.history.qpos
        data = data_at_home(trial.scene.model)
        self._cameras = Cameras(trial.scene, data, cameras, info)
        self._latest: Shot | None = None

    def at(self, tick: int) -> Shot:
        """The images that the controller had at `tick`. A negative one counts from the end."""
        tick = range(len(self._times))[tick]
        taken = tick - tick % self._cameras.ticks
        time = float(self._times[taken])
        if self._latest is None or self._latest.time != time:
            self._latest = self._cameras.shoot(taken, time, self._qpos[taken])
        return self._latest

    def __iter__(self) -> Iterator[Shot]:
        """Each shot once, in order."""
        return map(self.at, range(0, len(self._times), self._cameras.ticks))
