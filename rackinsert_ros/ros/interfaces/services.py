"""The simulator's services for users. They only set what its loop then carries out."""

from typing import Any

from std_srvs.srv import SetBool

from rackinsert_ros.ros.transport.session import Reply, Session


class Services:
    def __init__(self, session: Session) -> None:
        self.paused = False
        self.running = False  # whether there is a trial to reset
        self.reset_asked = False
        self._steps = 0
        session.serve("simulator/pause", self._pause, SetBool)
        session.serve("simulator/step", self._step)
        session.serve("simulator/reset", self._reset)

    @property
    def held(self) -> bool:
        return self.paused and not self._steps

    def stepped(self) -> None:
        self._steps = max(self._steps - 1, 0)

    def _pause(self, request: Any) -> Reply:
        self.paused, self._steps = request.data, 0
        return True, "paused" if self.paused else "running"

    def _step(self, _request: object) -> Reply:
        if not self.paused:
            return False, "the simulator is running; call simulator/pause first"
        self._steps += 1
        return True, "one tick follows, once the current one is answered"

    def _reset(self, _request: object) -> Reply:
        if not self.running:
            return False, "no trial is running; ask again"
        self.reset_asked = True
        return True, "the trial starts again"
