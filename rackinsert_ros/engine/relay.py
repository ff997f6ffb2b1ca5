"""Python's side of a relay, through which a kernel runs a trial's ticks."""

from collections.abc import Sequence

import numpy as np

from rackinsert_ros.contract import Command, Pose
from rackinsert_ros.engine.kernels import native
from rackinsert_ros.engine.kernels.relay import DAMPING, ROW_SIZE, STIFFNESS, TCP_POSE, WRENCH
from rackinsert_ros.engine.kernels.state import State
from rackinsert_ros.engine.kernels.tick import TRIAL, tick_of_batch
from rackinsert_ros.engine.output import Output
from rackinsert_ros.pose import Array

_LOG_ROWS = 32  # the wrist's noise makes a pause about as often


def load_tick() -> None:
    """Call this before a kernel that uses a relay is compiled, or loaded from the cache."""
    native.export_as_tick(tick_of_batch, TRIAL)


class Relay:
    """Making one fills in a `RELAY`. `RelayedTrial.start_relay` does so.

    Args:
        state: that record.
        trial: the trial's own state.
        output: the trial's.
        in_flight: the commands that have not reached the arm yet, the oldest first.
    """

    def __init__(
        self, state: State, trial: State, output: Output, in_flight: Sequence[Command]
    ) -> None:
        self._output = output
        unsent = np.zeros(ROW_SIZE)
        unsent[DAMPING:WRENCH] = np.nan
        self._in_flight = np.array([*map(_row_of, in_flight), unsent])
        logged = output.scored_places()
        self._log = np.zeros((_LOG_ROWS, len(logged)))
        self._blocks = [np.zeros((0, len(logged)))]
        state.set(trial=trial.entry, in_flight=self._in_flight)
        state.set(output=output.row, logged=logged, log=self._log)
        self._log_rows = state.view("log_rows")
        self._pause_at = state.view("pause_at")

    def pause_at(self, tick: int) -> None:
        """Let the kernel go no further than this tick."""
        self._pause_at[0] = tick

    def collect(self) -> int:
        """Keep the ticks that have run since the last call, and say how many they are."""
        count = int(self._log_rows[0])
        if count:
            self._blocks.append(self._log[:count].copy())
            self._log_rows[0] = 0
        return count

    def in_flight(self) -> list[Command]:
        """The commands that have not reached the arm yet, the oldest first."""
        return list(map(_command_of, self._in_flight[:-1]))

    def scored_columns(self) -> dict[str, Array]:
        """Those of a `History` that a score needs, for the ticks that have been collected."""
        return self._output.scored_columns(np.concatenate(self._blocks))


def _row_of(command: Command) -> Array:
    assert command.tcp_pose is not None
    row = np.zeros(ROW_SIZE)
    row[TCP_POSE:STIFFNESS] = command.tcp_pose.to_numbers()
    row[STIFFNESS:DAMPING] = command.stiffness
    row[DAMPING:WRENCH] = np.nan if command.damping is None else command.damping
    if command.wrench is not None:
        row[WRENCH:] = command.wrench
    return row


def _command_of(row: Array) -> Command:
    damping = row[DAMPING:WRENCH]
    return Command(
        tcp_pose=Pose.from_numbers(row[TCP_POSE:STIFFNESS]),
        stiffness=row[STIFFNESS:DAMPING],
        damping=None if np.isnan(damping).any() else damping,
        wrench=row[WRENCH:],
    )
