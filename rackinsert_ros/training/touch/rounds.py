"""Trains a touch policy in rounds, each of which ends in a checkpoint."""

import statistics
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Protocol

import numpy as np
import torch
from stable_baselines3.common.utils import set_random_seed

from rackinsert_ros.errors import InputError, one_line
from rackinsert_ros.runs.folder.files import replacing
from rackinsert_ros.training.export import write_model
from rackinsert_ros.training.folder import POLICY, TOUCH_CHECKPOINT, Row
from rackinsert_ros.training.options import TrainOptions
from rackinsert_ros.training.touch.imitation import Imitation
from rackinsert_ros.training.touch.lessons import Learned, Lessons
from rackinsert_ros.training.touch.networks import Actor, policy_model
from rackinsert_ros.training.touch.ppo import Reinforcement


class Learner(Protocol):
    """A method of training. Each round begins with new episodes, so nothing else need be saved."""

    actor: Actor
    noise_share: float  # of the actor's spread, that the policy keeps

    def learn(self, number: int) -> Learned: ...

    def state_dict(self) -> dict[str, Any]: ...

    def load_state_dict(self, state: dict[str, Any]) -> None: ...


class TouchTraining:
    """Its result is the same with any number of workers, and however often it was interrupted.

    Raises:
        InputError: the suite, the reward or the demonstrations are wrong.
    """

    def __init__(self, options: TrainOptions) -> None:
        self.rounds = options.size.rounds
        self._seed = options.seed
        self._lessons = Lessons(options)
        set_random_seed(options.seed)
        method = Reinforcement if options.method == "ppo" else Imitation
        self._learner: Learner = method(options, self._lessons)

    def run(self, out: Path) -> Iterator[Row]:
        """Train into the folder `out`, from its checkpoint if it has one.

        Yields:
            Every round's row, once its policy is written. Those of the checkpoint come first.

        Raises:
            InputError: the checkpoint is corrupt.
        """
        curve = self._restore(out / TOUCH_CHECKPOINT)
        yield from list(curve)
        cpu_seconds = curve[-1]["cpu_seconds"] if curve else 0
        origin = time.process_time() - cpu_seconds
        learner = self._learner
        try:
            for number in range(len(curve), self.rounds):
                set_random_seed(
                    np.random.SeedSequence((self._seed, number)).generate_state(1).item()
                )
                learned = learner.learn(number)
                curve.append(_row(number, learned, time.process_time() - origin))
                model = policy_model(
                    learner.actor, learner.noise_share, self._lessons.action_repeat
                )
                write_model(model, out / POLICY)
                self._save(curve, out / TOUCH_CHECKPOINT)
                yield curve[-1]
        finally:
            self._lessons.close()

    def _save(self, curve: list[Row], path: Path) -> None:
        learner = self._learner.state_dict()
        state = {"learner": learner, "next_seed": self._lessons.next_seed, "curve": curve}
        with replacing(path) as draft, draft.open("wb") as file:
            torch.save(state, file)

    def _restore(self, path: Path) -> list[Row]:
        """Gives the curve so far."""
        if not path.exists():
            return []
        try:
            state = torch.load(path, weights_only=True)
            self._learner.load_state_dict(state["learner"])
            self._lessons.next_seed = state["next_seed"]
            return state["curve"]
        except Exception as error:  # torch's errors share no base class
            raise InputError(
                f"cannot read {path}: {one_line(error):.200}; move it away to start again"
            ) from error


def _row(number: int, learned: Learned, cpu_seconds: float) -> Row:
    names, lateral_errors, rewards = zip(*learned.outcomes, strict=True)
    return {
        "round": number + 1,
        "in_control": learned.in_control,
        "episodes": len(names),
        "inserted": names.count("inserted"),
        "damaged": names.count("damaged"),
        "median_lateral_error": round(float(statistics.median(lateral_errors)), 6),
        "mean_reward": round(statistics.fmean(rewards), 3),
        "error_scale": learned.error_scale,
        "loss": round(learned.loss, 5),
        "cpu_seconds": round(cpu_seconds),
    }
