"""The scene for RViz, while a run goes on. Nothing is built until somebody subscribes."""

import importlib.util
import time
from typing import TYPE_CHECKING

from rackinsert_ros.engine.trial import Trial
from rackinsert_ros.replay.messages import MARKERS, ROBOT_DESCRIPTION, TF, TF_STATIC, Topic
from rackinsert_ros.ros.transport.session import Session
from rackinsert_ros.scoring.evaluator import TrialResult

if TYPE_CHECKING:
    from rackinsert_ros.replay.markers import SceneView

_PERIOD = 0.04  # wall seconds between pictures


class LiveView:
    def __init__(self, session: Session, transforms: bool) -> None:
        self._build = session.messages
        self._transforms = transforms and importlib.util.find_spec("tf2_msgs") is not None
        topics = (MARKERS, ROBOT_DESCRIPTION, *((TF, TF_STATIC) if self._transforms else ()))
        self._publishers = {topic: session.publisher(topic) for topic in topics}
        self._trial: Trial | None = None
        self._view: SceneView
        self._urdf = ""
        self._shown, self._due = 0, 0.0

    @property
    def watched(self) -> bool:
        return any(each.get_subscription_count() for each in self._publishers.values())

    def show(self, trial: Trial, stamp_ns: int, result: TrialResult | None = None) -> None:
        """The trial's latest frame, if it is time for a new picture or there is a `result`."""
        now = time.monotonic()
        if not result and (stamp_ns == self._shown or now < self._due):
            return
        self._due = now + _PERIOD
        if not self.watched:
            return
        self._shown = stamp_ns
        if trial is not self._trial:
            self._trial, self._view = trial, self._open(trial, stamp_ns)
        self._publish_transforms(TF, self._view, trial, stamp_ns)
        self._publishers[MARKERS].publish(self._view.markers(trial.frame, result))

    def _open(self, trial: Trial, stamp_ns: int) -> "SceneView":
        from rackinsert_ros.replay.markers import SceneView  # slow to import

        before = self._view if self._trial else None
        view = SceneView(trial.simulation.model, trial.simulation.parts, trial.info, before)
        if (urdf := view.arm.urdf()) != self._urdf:
            self._urdf = urdf
            message = self._build.new(ROBOT_DESCRIPTION.type, data=urdf)
            self._publishers[ROBOT_DESCRIPTION].publish(message)
        self._publish_transforms(TF_STATIC, view, trial, stamp_ns)
        return view

    def _publish_transforms(
        self, topic: Topic, view: "SceneView", trial: Trial, stamp: int
    ) -> None:
        if self._transforms:
            message = view.arm.transforms(self._build, topic, trial.frame.qpos, stamp)
            self._publishers[topic].publish(message)
