"""The student: a recurrent network that acts and, with cameras, one that locates the port."""

import itertools

import torch
from torch import Tensor, nn

from rackinsert_ros.control.policy.actions import ACTION_NAMES
from rackinsert_ros.control.policy.state import STATE_NAMES

WIDTH = 128  # of each hidden layer, and of the memory
ACTION_SCALE = 0.1  # a typical action in contact
POSE_SCALE = 0.1  # a typical number of the true tip's pose, as the privileged state has it
POSE_SIZE = 6


class Standardize(nn.Module):
    """Gives each number of the state a mean of 0 and, unless it is constant, a spread of 1."""

    mean: Tensor
    spread: Tensor

    def __init__(self, states: Tensor) -> None:
        super().__init__()
        self.register_buffer("mean", states.mean(0))
        self.register_buffer("spread", states.std(0, correction=0).clamp(min=0.05))

    def forward(self, state: Tensor) -> Tensor:
        return (state - self.mean) / self.spread


class Actor(nn.Module):
    """`states` and `actions` are samples, a row each, which set the scales and the first output."""

    def __init__(self, states: Tensor, actions: Tensor, sees: bool) -> None:
        super().__init__()
        self.standardize = Standardize(states)
        self.encoder = nn.Sequential(
            nn.Linear(len(STATE_NAMES) + POSE_SIZE * sees, WIDTH), nn.SiLU()
        )
        self.memory = nn.GRU(WIDTH, WIDTH, batch_first=True)
        last = nn.Linear(WIDTH, len(ACTION_NAMES))
        last.bias.data = actions.mean(0) / ACTION_SCALE
        self.head = nn.Sequential(
            nn.Linear(2 * WIDTH, WIDTH), nn.SiLU(), nn.Linear(WIDTH, WIDTH), nn.SiLU(), last
        )

    def forward(
        self, state: Tensor, located: Tensor | None = None, memory: Tensor | None = None
    ) -> tuple[Tensor, Tensor]:
        """The actions and the last memory. The axes are episode, step and number."""
        inputs = self.standardize(state)
        if located is not None:
            inputs = torch.cat((inputs, located / POSE_SCALE), dim=-1)
        features = self.encoder(inputs)
        remembered, memory = self.memory(features, memory)
        return ACTION_SCALE * self.head(torch.cat((features, remembered), dim=-1)), memory


class Locator(nn.Module):
    """Estimates the true tip's pose in the true port from one shot, and the state's numbers."""

    def __init__(self, states: Tensor) -> None:
        super().__init__()
        self.standardize = Standardize(states)
        channels = (3, 16, 32, 32, 32)
        layers: list[nn.Module] = []
        for before, after in itertools.pairwise(channels):
            layers += [nn.Conv2d(before, after, 3, 2, 1), nn.BatchNorm2d(after), nn.ReLU()]
        self.encoder = nn.Sequential(*layers, nn.Conv2d(32, 16, 3, 1, 1), nn.ReLU())
        self.head = nn.Sequential(
            nn.LazyLinear(2 * WIDTH),
            nn.SiLU(),
            nn.Linear(2 * WIDTH, WIDTH),
            nn.SiLU(),
            nn.Linear(WIDTH, POSE_SIZE),
        )

    def forward(self, state: Tensor, shots: Tensor) -> Tensor:
        return self.locate(state, self.features(shots))

    def features(self, shots: Tensor) -> Tensor:
        """The axes of `shots` are shot, camera, row, column and colour; its levels go to 255."""
        images = shots.flatten(0, 1).permute(0, 3, 1, 2).float()
        images = images / (images.mean((1, 2, 3), keepdim=True) + 1) - 1  # whatever the exposure
        return self.encoder(images).reshape(shots.shape[0], -1)

    def locate(self, state: Tensor, features: Tensor) -> Tensor:
        return POSE_SCALE * self.head(torch.cat((features, self.standardize(state)), dim=-1))
