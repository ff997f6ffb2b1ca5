"""A policy that `lerobot-train` saved, as a controller for `rackinsert run`."""

import functools
from typing import Any

import torch
from lerobot.configs import PreTrainedConfig
from lerobot.envs.utils import preprocess_observation
from lerobot.policies import get_policy_class, make_pre_post_processors

from rackinsert_ros import Command, Observation, Task
from rackinsert_ros.config import user_path
from rackinsert_ros.gym import as_controller, dataset_keywords
from rackinsert_ros.gym.lerobot import has_whole_state, instruction, renamed
from rackinsert_ros.runs.policy_keywords import TRIAL_KEYWORDS


class LeRobotController:
    """`policy` is a checkpoint's `pretrained_model`, and `dataset` what it was trained on."""

    def __init__(self, policy: str, dataset: str) -> None:
        stored = dataset_keywords(dataset)
        # The run has its own suite, which need not be the one that the policy was trained on.
        keywords = {name: stored[name] for name in stored.keys() - TRIAL_KEYWORDS}
        self._controller = as_controller(self._choose_action, **keywords)
        self._policy, self._before, self._after = _load(str(user_path(policy)))
        self._whole_state = bool(has_whole_state(policy))

    def reset(self, task: Task) -> None:
        self._instruction = instruction(task)
        torch.manual_seed(0)  # a policy that samples must not depend on earlier trials
        for part in (self._policy, self._before, self._after):
            part.reset()
        self._controller.reset(task)

    def act(self, observation: Observation) -> Command:
        return self._controller.act(observation)

    def _choose_action(self, observation: Any) -> Any:
        named = renamed(observation, self._whole_state)
        batch = preprocess_observation(named) | {"task": [self._instruction]}
        with torch.inference_mode():
            action = self._policy.select_action(self._before(batch))
        return self._after(action)[0].cpu().numpy()


@functools.cache
def _load(path: str) -> tuple[Any, Any, Any]:
    """The policy, and the processors that run before and after it."""
    if not user_path(path).joinpath("config.json").is_file():  # LeRobot would try the Hub next
        raise FileNotFoundError(f"{path} has no config.json; name a folder pretrained_model")
    config = PreTrainedConfig.from_pretrained(path)
    policy = get_policy_class(config.type).from_pretrained(path, config=config).eval()
    device = {"device_processor": {"device": str(config.device)}}
    return policy, *make_pre_post_processors(config, path, preprocessor_overrides=device)
