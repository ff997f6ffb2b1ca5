"""One episode of `RackInsert-v1`: a trial, its policy's interface, its rewards and its score."""

import copy
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rackinsert_ros.contract import Truth
from rackinsert_ros.control.policy.interface import STAGE
from rackinsert_ros.control.policy.job_interface import interface_for
from rackinsert_ros.engine.hardware_session import HardwareSession
from rackinsert_ros.engine.kernels.mirror import packed, unpack
from rackinsert_ros.engine.kernels.state import State
from rackinsert_ros.engine.relay import Relay
from rackinsert_ros.engine.relayed_trial import RelayedTrial
from rackinsert_ros.engine.trial import Trial
from rackinsert_ros.frames import FAULTS, History, TrialRecord, time_of
from rackinsert_ros.gym.job_progress import JobProgress
from rackinsert_ros.gym.kernels import EPISODE
from rackinsert_ros.gym.options import EnvironmentOptions
from rackinsert_ros.gym.progress import Progress
from rackinsert_ros.runs.settings import RunSettings
from rackinsert_ros.scoring.evaluator import TrialResult, evaluate
from rackinsert_ros.scoring.profile import Profile

Info = dict[str, Any]


class Episode:
    """Making one runs the trial as far as the policy's first action.

    If the trial ends on that way, the episode still has one step, which says so.
    Its ticks run in Python, but for the time from `hand_to_kernel` to `take_from_kernel`.

    Args:
        settings: the trial's setup and its scoring profile.
        options: the environment's keywords.
        seed: the trial's.
        hardware: the session that keeps real devices connected, if the setup has any.

    Attributes:
        score: the trial's result, once `finish` has given it.
        record: its `EPISODE`, while a kernel has it.
    """

    def __init__(
        self,
        settings: RunSettings,
        options: EnvironmentOptions,
        seed: int,
        hardware: HardwareSession | None = None,
    ) -> None:
        self._is_usual = options.action == "impedance" and options.observation == "scaled"
        self._profile = settings.profile
        self.trial = trial = RelayedTrial(settings.setup, seed, hardware=hardware)
        self.interface = interface_for(trial.info.task, options.of_policy(), trial.observe())
        self._progress = _progress_of(trial, settings.profile)
        self._frames = {0: trial.frame}  # by tick, but for those that the kernel ran
        self._relay: Relay | None = None
        self.record: State | None = None
        self.score: TrialResult | None = None
        self._run()

    def step(self, action: NDArray, ticks: int | None = None) -> float:
        """Run an action in Python, for `ticks` or else for all its ticks.

        Returns:
            Their dense reward, without that of an ending.
        """
        self.interface.set_action(action, ticks)
        return self._run()

    def _run(self) -> float:
        """Until the policy must act again."""
        trial = self.trial
        interface = self.interface
        reward = 0.0
        while not (interface.needs_action or trial.ending):
            before = trial.frame.tick
            frame = trial.step(interface.command())
            self._frames[frame.tick] = frame
            if frame.tick > before:  # a fault repeats the last frame, and may leave no sound state
                interface.sense(trial.observe())
                reward += self._progress.advance(frame)
        return reward

    @property
    def suits_kernel(self) -> bool:
        """Whether `hand_to_kernel` may be called now."""
        return self._is_usual and self.trial.can_relay

    def hand_to_kernel(self) -> None:
        """Fill in `record`. The interface and the progress are out of date from then on."""
        self.record = State(np.zeros(1, EPISODE))
        self._relay = self.trial.start_relay(self.record.group("relay"), STAGE)
        for name, original in self._mirrored().items():
            self.record.entry[name][0] = packed(original, EPISODE[name])

    @property
    def needs_python(self) -> bool:
        """Whether the trial has ended or the policy has claimed success, in the kernel."""
        assert self.record is not None
        return bool(self.trial.ending or self.record.entry["claim"]["is_made"][0])

    def take_from_kernel(self) -> None:
        """Undo `hand_to_kernel`, after the trial has caught up."""
        assert self.record is not None
        for name, original in self._mirrored().items():
            unpack(self.record.entry[name][0], original)
        self.record = None
        self.trial.stop_relay()
        self.interface.sense(self.trial.observe())

    def _mirrored(self) -> dict[str, object]:
        interface = self.interface
        return {
            "plug": interface.plug,
            "claim": interface.claim,
            "impedances": interface.impedances,
            "state_reader": interface.state_reader,
            "progress": self._progress,
        }

    def finish(self) -> None:
        """Score the trial, which has ended."""
        ending = self.trial.ending
        assert ending is not None
        self.score = evaluate(TrialRecord(self.trial.info, self._history(), ending), self._profile)

    def _history(self) -> History:
        """If a kernel ran some of its ticks, it has only the columns that a score needs."""
        in_python = History.of(list(self._frames.values()))
        if self._relay is None:
            return in_python
        last = self.trial.frame
        ticks = np.arange(last.tick + 1)
        is_in_kernel = ~np.isin(ticks, list(self._frames))
        columns: dict[str, Any] = {}
        for name, in_kernel in self._relay.scored_columns().items():
            column = np.empty((len(ticks), *in_kernel.shape[1:]))
            # A fault in the first tick after the kernel's repeats the kernel's last frame.
            column[is_in_kernel] = in_kernel[: is_in_kernel.sum()]
            column[~is_in_kernel] = in_python.columns[name]
            columns[name] = column
        period = self.trial.info.task.control_period
        times = np.array([time_of(tick, period) for tick in ticks.tolist()])
        return History(time=times, stage=np.array([last.stage]), **columns)

    @property
    def is_success(self) -> bool:
        return self.score is not None and self.score["outcome"] == "inserted"

    @property
    def is_truncated(self) -> bool:
        """Whether it has ended at the time limit, with the plug not inserted."""
        ending = self.trial.ending
        return ending is not None and ending.reason == "time_limit" and not self.is_success

    def dense_reward(self, of_ticks: float) -> float:
        """That of the latest step, whose ticks earned this much."""
        ending = self.trial.ending
        is_faulty = ending is not None and ending.reason in (*FAULTS, "damaged")
        return of_ticks + self.is_success - is_faulty

    def truth(self) -> Info:
        """Those entries of `info`, while Python has the episode."""
        return self._progress.info(self.trial.frame)

    def job_truth(self) -> Truth | None:
        """Where a whole job's plugs, goals and cord are. None for one insertion."""
        if isinstance(self._progress, JobProgress):
            return copy.deepcopy(self._progress.truth)
        return None

    def close(self) -> None:
        """Free the cameras' buffers."""
        if self.trial.cameras:
            self.trial.cameras.close()


def _progress_of(trial: Trial, profile: Profile) -> Progress:
    if trial.info.task.cord is None:
        return Progress(trial.info, profile, trial.frame)
    return JobProgress(trial.info, profile, trial.frame, trial.simulation)
