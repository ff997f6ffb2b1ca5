"""Fits the student's networks to the lessons so far."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import smooth_l1_loss
from torch.nn.utils.rnn import pad_sequence

from rackinsert_ros.training.episodes import Lesson
from rackinsert_ros.training.network import ACTION_SCALE, POSE_SCALE, Actor, Locator

_EPISODES_IN_BATCH, _SHOTS_IN_BATCH = 16, 32
_LEARNING_RATE, _WEIGHT_DECAY = 0.003, 0.05


class Student:
    """`first` are the first round's lessons. There is a `locator` if they have images."""

    def __init__(self, first: list[Lesson], updates: int, seed: int) -> None:
        """`updates` is how many there will be in all, over which the learning rate falls."""
        torch.set_num_threads(1)  # more gain little here, and would change the sums' order
        torch.manual_seed(seed)
        self._random = np.random.default_rng(seed)
        states = torch.from_numpy(np.concatenate([each.states for each in first]))
        actions = torch.from_numpy(np.concatenate([each.actions for each in first]))
        self.actor = Actor(states, actions, sees=bool(first[0].shots))
        self._fit_actor = _Optimizer(self.actor, updates)
        self.locator = None
        if first[0].shots:
            self.locator = Locator(states).eval()
            self.locator(states[:1], torch.from_numpy(first[0].shots.images[:1]))  # sets its sizes
            self._fit_locator = _Optimizer(self.locator, updates)

    def fit(self, lessons: list[Lesson], updates: int) -> float:
        """Take `updates` steps of gradient descent. The result is the actor's mean loss."""
        if self.locator:
            self._update_locator(self.locator, lessons, updates)
        # A batch is of neighbours in this order, so that little of it is padding.
        lessons = sorted(lessons, key=lambda each: len(each.states))
        located = [self.locate(each) for each in lessons] if self.locator else []
        losses = []
        for _ in range(updates):
            start = int(self._random.integers(1 - _EPISODES_IN_BATCH, len(lessons)))
            batch = slice(max(start, 0), start + _EPISODES_IN_BATCH)
            losses.append(self._fit_actor.step(self._actor_loss(lessons[batch], located[batch])))
        return float(np.mean(losses))

    def _actor_loss(self, lessons: list[Lesson], located: list[Tensor]) -> Tensor:
        def padded(rows: list) -> Tensor:
            return pad_sequence([torch.as_tensor(each) for each in rows], batch_first=True)

        is_step = padded([np.ones(len(each.states), bool) for each in lessons])
        wanted = padded([each.actions for each in lessons])
        states = padded([each.states for each in lessons])
        actions, _ = self.actor(states, padded(located) if located else None)
        return smooth_l1_loss(actions[is_step] / ACTION_SCALE, wanted[is_step] / ACTION_SCALE)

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

    @torch.no_grad()
    def locate(self, lesson: Lesson) -> Tensor:
        """The locator's estimate at each step."""
        locator = self.locator
        assert locator is not None and lesson.shots is not None
        steps = np.arange(len(lesson.states))
        shot_of_step = np.searchsorted(lesson.shots.first_steps, steps, side="right") - 1
        features = locator.features(torch.from_numpy(lesson.shots.images))
        return locator.locate(torch.from_numpy(lesson.states), features[shot_of_step])


class _Optimizer:
    def __init__(self, network: nn.Module, updates: int) -> None:
        self._parameters = list(network.parameters())
        self._adam = torch.optim.AdamW(self._parameters, _LEARNING_RATE, weight_decay=_WEIGHT_DECAY)
        self._schedule = torch.optim.lr_scheduler.CosineAnnealingLR(self._adam, updates)

    def step(self, loss: Tensor) -> float:
        self._adam.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(self._parameters, 1.0)
        self._adam.step()
        self._schedule.step()
        return loss.item()
