"""The states of some trials, and the compiled tick that advances them."""

import numpy as np

from rackinsert_ros.engine.kernels.native import Runner
from rackinsert_ros.engine.kernels.state import State
from rackinsert_ros.engine.kernels.tick import TRIAL, tick_of_batch


class Ticker:
    """The first one that a process makes loads the tick from the cache, or else compiles it.

    Args:
        trials: how many states it has.
        threads: on how many it runs their ticks. The results do not depend on that.
    """

    def __init__(self, trials: int = 1, threads: int = 1) -> None:
        self._states = np.zeros(trials, TRIAL)
        self._runner = Runner(tick_of_batch, self._states, threads)

    def state(self, place: int) -> State:
        """One trial's, with every field zero."""
        self._states[place] = np.zeros((), TRIAL)
        return State(self._states[place : place + 1])

    def tick(self) -> dict[int, str]:
        """Carry out each command that is waiting. Returns MuJoCo's errors, by place."""
        return self._runner.run()
