"""The evaluator node: scores each trial from the simulator's frames."""

import json

from rackinsert_ros.config import validate
from rackinsert_ros.replay.messages import SCORE
from rackinsert_ros.ros.launching.arguments import Arguments
from rackinsert_ros.ros.transport.frame_stream import FrameReceiver
from rackinsert_ros.ros.transport.session import Reply, Session
from rackinsert_ros.ros.transport.wire import Opening
from rackinsert_ros.scoring.evaluator import TrialResult, evaluate
from rackinsert_ros.scoring.profile import Profile


class EvaluatorNode:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._scores = session.publisher(SCORE)
        session.serve("evaluator/get_score", self._get_score)
        self._follower = FrameReceiver(session, "evaluator")

    def update(self) -> None:
        for item in self._follower.updates():
            if isinstance(item, Opening):
                self._profile = validate(Profile, item.settings["profile"])
            elif item.ending and (result := self._result()):
                self._scores.publish(self._session.messages.json(result | item.trial_notes))

    def _result(self) -> TrialResult | None:
        trial = self._follower.trial
        return evaluate(trial.record(), self._profile) if trial and trial.frame_count else None

    def _get_score(self, _request: object) -> Reply:
        """The current trial, as if it were stopped now."""
        result = self._result()
        return (True, json.dumps(result)) if result else (False, "no trial has begun; ask again")


def run(session: Session, _arguments: Arguments) -> None:
    session.watch_for_end()
    node = EvaluatorNode(session)
    while not session.finished:
        session.spin()
        node.update()
