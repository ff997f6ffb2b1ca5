"""The scene's markers, while a run goes on. Nothing is built until somebody subscribes."""

import time
from typing import TYPE_CHECKING

from rackinsert_ros.engine.trial import Trial
from rackinsert_ros.frames import Frame
from rackinsert_ros.replay.messages import MARKERS
from rackinsert_ros.ros.transport.session import Session
from rackinsert_ros.scoring.evaluator import TrialResult

if TYPE_CHECKING:
    from rackinsert_ros.replay.markers import SceneView

_PERIOD = 0.04  # wall seconds between pictures


class LiveView:
    def __init__(self, session: Session) -> None:
        self._publisher = session.publisher(MARKERS)
        self._trial: Trial | None = None
        self._view: SceneView
        self._shown: Frame | None = None
        self._due = 0.0

    @property
    def watched(self) -> bool:
        return bool(self._publisher.get_subscription_count())

    def show(self, trial: Trial, result: TrialResult | None = None) -> None:
        """The trial's latest frame, if it is time for a new picture or there is a `result`."""
        now = time.monotonic()
        if not result and (trial.frame is self._shown or now < self._due):
            return
        self._due = now + _PERIOD
        if not self.watched:
            return
        self._shown = trial.frame
        if trial is not self._trial:
            from rackinsert_ros.replay.markers import SceneView  # slow to import

            before = self._view if self._trial else None
            self._trial, self._view = trial, SceneView(trial.simulation.scene, trial.info, before)
        self._publisher.publish(self._view.markers(trial.frame, result))
