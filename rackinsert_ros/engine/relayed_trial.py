"""A trial whose ticks a kernel can run for a while, as the vector environment's does."""

from collections import deque

from rackinsert_ros.engine.kernels.state import State
from rackinsert_ros.engine.relay import Relay
from rackinsert_ros.engine.trial import Answer, Trial
from rackinsert_ros.world.simulation import DivergedError


class RelayedTrial(Trial):
    """It is a plain `Trial`, but for the time from `start_relay` to `stop_relay`."""

    _relay: Relay | None = None

    @property
    def can_relay(self) -> bool:
        """Whether no tick needs Python, and the arm has begun to follow the impedances sent.

        A relay goes on with commands like those, so they must all be Cartesian, and of one form.
        """
        if self._setup.robot or self._sensors or self._user_effects:
            return False
        if self.ending or self.held_command:
            return False
        return self._drive.is_under_impedance

    def start_relay(self, state: State, stage: str) -> Relay:
        """Until `stop_relay`, a kernel sends the commands: call `catch_up` in place of `step`.

        Args:
            state: a `RELAY`, which this fills in.
            stage: that of those commands.
        """
        in_flight = list(self._drive.in_flight)
        self._relay = Relay(state, self._ticker.state, self._state.output, in_flight)
        self._next = Answer(stage)
        self._plan_pause(self._relay)
        return self._relay

    def catch_up(self, error: str | None = None) -> None:
        """Take in the ticks that the relay has run. `error` is MuJoCo's, if the last had one."""
        assert self._relay is not None
        count = self._relay.collect()
        if count:
            self._tick += count
            self._latest = self._next
            self._frame = None
        try:
            self._check_tick(error)
        except DivergedError as fault:
            self._end_by_fault("diverged", str(fault))
            return
        if count:
            self._after_tick()
            self._plan_pause(self._relay)

    def _plan_pause(self, relay: Relay) -> None:
        tick = self._last_tick
        if self.cameras:
            next_shot = (self._tick // self.cameras.ticks + 1) * self.cameras.ticks
            tick = min(tick, next_shot)
        relay.pause_at(tick)

    def stop_relay(self) -> None:
        """Go back to `step`, after `catch_up`."""
        assert self._relay is not None
        self._drive.in_flight = deque(self._relay.in_flight())
        self._relay = None
