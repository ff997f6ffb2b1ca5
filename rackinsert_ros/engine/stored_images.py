"""Makes a stored trial's images again. A run folder keeps no pixels."""

from collections.abc import Iterator

import numpy as np

from rackinsert_ros.engine.repeat import simulate_again
from rackinsert_ros.engine.sensors.cameras import Cameras, Shot
from rackinsert_ros.engine.setup import TrialSetup
from rackinsert_ros.errors import InputError
from rackinsert_ros.frames import TrialRecord
from rackinsert_ros.world.cells import stored_scene
from rackinsert_ros.world.simulation import Simulation


class StoredImages:
    """What the cameras saw in one trial. One that was not recorded is simulated again.

    Raises:
        InputError: The trial had no cameras, or real ones.
    """

    def __init__(self, setup: TrialSetup, record: TrialRecord) -> None:
        index, seed, settings = record.info.index, record.info.seed, setup.suite.cameras
        if settings is None:
            raise InputError(f"trial {index} had no cameras; run a suite that has, such as vision")
        if setup.hardware:
            raise InputError(
                f"trial {index} ran on hardware, so its images cannot be made again; "
                "to keep those of a run, launch it with record_topics"
            )
        if record.history.qpos is None:
            record = simulate_again(setup, record).record()
        self._times, self._qpos = record.history.time, np.asarray(record.history.qpos)
        self._cameras = Cameras(Simulation(stored_scene(setup.suite, record.info)), settings, seed)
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
