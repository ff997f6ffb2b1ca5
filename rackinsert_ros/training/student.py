"""Fits the student's networks to the lessons so far."""

import math

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import smooth_l1_loss
from torch.nn.utils.rnn import pad_sequence

from rackinsert_ros.control.policy.actions import ACTION_NAMES
from rackinsert_ros.training.episodes import Lesson
from rackinsert_ros.training.network import (
    ACTION_SCALE,
    ACTOR_STATE,
    MEMORY_SPANS,
    POSE_SCALE,
    Actor,
    Locator,
    remember,
)

_STEPS_IN_BATCH, _SHOTS_IN_BATCH = 256, 32
_LOCATOR_SHARE = 0.1  # of the actor's number of updates, since its own cost so much more
_INPUT_NOISE = 0.1
_LEARNING_RATE, _WEIGHT_DECAY = 0.002, 0.1
# The shift counts most. Much of the teacher's turning cannot be told from what the student sees.
_LOSS_WEIGHTS = torch.tensor([1.0] * 3 + [0.1] * (len(ACTION_NAMES) - 3))


class Student:
    """The networks, which `fit` improves. There is a `locator` if the lessons have images.

    Args:
        first: the first round's lessons, which set the networks' sizes and scales.
        updates: how many there will be in all, over which the learning rate falls.
        seed: of the first weights and of the batches.
    """

    def __init__(self, first: list[Lesson], updates: int, seed: int) -> None:
        torch.set_num_threads(1)  # more gain little here, and would change the sums' order
        torch.manual_seed(seed)
        self._random = np.random.default_rng(seed)
        self.locator = None
        if first[0].shots:
            states = torch.from_numpy(np.concatenate([each.states for each in first]))
            self.locator = Locator(states).eval()
            self.locator(states[:1], torch.from_numpy(first[0].shots.images[:1]))  # sets its sizes
            self._fit_locator = _Optimizer(self.locator, math.ceil(_LOCATOR_SHARE * updates))
        self.actor = Actor(self.inputs(first), _actions(first))
        self._fit_actor = _Optimizer(self.actor, updates)

    def fit(self, lessons: list[Lesson], updates: int) -> float:
        """Take `updates` steps of gradient descent. The result is the actor's mean loss."""
        if self.locator:
            self._update_locator(self.locator, lessons, math.ceil(_LOCATOR_SHARE * updates))
        inputs, wanted = self.inputs(lessons), _actions(lessons) / ACTION_SCALE
        losses = []
        for _ in range(updates):
            batch = torch.randint(len(inputs), (_STEPS_IN_BATCH,))
            actions = self.actor(inputs[batch], _INPUT_NOISE) / ACTION_SCALE
            errors = smooth_l1_loss(actions, wanted[batch], reduction="none", beta=0.3)
            losses.append(self._fit_actor.step((errors @ _LOSS_WEIGHTS).mean()))
        return float(np.mean(losses))

    @torch.no_grad()
    def inputs(self, lessons: list[Lesson]) -> Tensor:
        """The actor's, with a row for each step of each lesson."""
        signals = pad_sequence([self._signals(each) for each in lessons])
        memory = torch.zeros(len(lessons), len(MEMORY_SPANS), signals.shape[-1] + 1)
        steps = []
        for step in signals:
            inputs, memory = remember(step, memory)
            steps.append(inputs)
        by_lesson = zip(torch.stack(steps, dim=1), lessons, strict=True)
        return torch.cat([rows[: len(lesson.states)] for rows, lesson in by_lesson])

    def _signals(self, lesson: Lesson) -> Tensor:
        states = torch.from_numpy(lesson.states)
        if not (self.locator and lesson.shots):
            return states[:, :ACTOR_STATE]
        steps = np.arange(len(states))
        shot_of_step = np.searchsorted(lesson.shots.first_steps, steps, side="right") - 1
        features = self.locator.features(torch.from_numpy(lesson.shots.images))
        located = self.locator.locate(states, features[shot_of_step])
        return torch.cat((states[:, :ACTOR_STATE], located), dim=1)

    def _update_locator(self, locator: Locator, lessons: list[Lesson], updates: int) -> None:
        samples = [
            (each.states[step], images, tip)
            for each in lessons
            if each.shots
            for step, images, tip in zip(
                each.shots.first_steps, each.shots.images, each.shots.true_tips, strict=True
            )
        ]
        locator.train()
        for _ in range(updates):
            batch = [samples[i] for i in self._random.integers(len(samples), size=_SHOTS_IN_BATCH)]
            states, images, tips = (torch.from_numpy(np.array(x)) for x in zip(*batch, strict=True))
            error = (locator(states, images) - tips) / POSE_SCALE
            self._fit_locator.step(error.abs().mean())
        locator.eval()


def _actions(lessons: list[Lesson]) -> Tensor:
    return torch.from_numpy(np.concatenate([each.actions for each in lessons]))


class _Optimizer:
    def __init__(self, network: nn.Module, updates: int) -> None:
        self._adam = torch.optim.AdamW(
            network.parameters(), _LEARNING_RATE, weight_decay=_WEIGHT_DECAY, fused=True
        )
        self._schedule = torch.optim.lr_scheduler.CosineAnnealingLR(self._adam, updates)

    def step(self, loss: Tensor) -> float:
        self._adam.zero_grad()
        loss.backward()
        self._adam.step()
        self._schedule.step()
        return loss.item()
