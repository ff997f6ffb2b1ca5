"""The student: a network that acts and, with cameras, one that locates the port."""

import itertools

import torch
from torch import Tensor, nn

from rackinsert_ros.control.policy.actions import ACTION_NAMES
from rackinsert_ros.control.policy.state import STATE_NAMES

WIDTH = 128  # of a hidden layer
ACTION_SCALE = 0.1  # a typical action in contact
POSE_SCALE = 0.1  # a typical number of the true tip's pose, as the privileged state has it
POSE_SIZE = 6
ACTOR_STATE = STATE_NAMES.index("port_x")  # numbers of the state that the actor takes
MEMORY_SPANS = (3, 12, 50)  # steps, over which each of the memory's running means forgets


def remember(signals: Tensor, memory: Tensor) -> tuple[Tensor, Tensor]:
    """The actor's inputs, and the next memory. The first axis of each tensor is the episode.

    The inputs are the signals, and how far each is from its running means. That shows a dip of a
    tenth of a millimetre, or a stall. Unlike a learned memory, it lets steps be sampled singly.

    Args:
        signals: the state, and the locator's estimate if there is one.
        memory: for each span, the weighted sums of the signals and then of their weights. It begins
            as zeros.
    """
    shares = 1 / torch.tensor(MEMORY_SPANS)[:, None]
    with_weight = torch.cat((signals, torch.ones_like(signals[:, :1])), dim=1)
    memory = memory + shares * (with_weight[:, None] - memory)
    changes = signals[:, None] - memory[..., :-1] / memory[..., -1:]
    return torch.cat((signals, changes.flatten(1)), dim=1), memory


class Standardize(nn.Module):
    """Centres and scales each number by `samples`, and then compresses large values.

    Medians and a logarithm keep the fast approach from drowning the small signals of contact.
    """

    middle: Tensor
    spread: Tensor

    def __init__(self, samples: Tensor) -> None:
        super().__init__()
        middle = samples.median(0).values
        self.register_buffer("middle", middle)
        self.register_buffer("spread", 2 * (samples - middle).abs().median(0).values + 0.01)

    def forward(self, values: Tensor) -> Tensor:
        scaled = (values - self.middle) / self.spread
        return scaled.sign() * torch.log(1 + scaled.abs())


class Actor(nn.Module):
    """`inputs` and `actions` are samples, a row each, which set the scales and the first output."""

    def __init__(self, inputs: Tensor, actions: Tensor) -> None:
        super().__init__()
        self.standardize = Standardize(inputs)
        layers: list[nn.Module] = []
        for before, after in itertools.pairwise((inputs.shape[1], WIDTH, WIDTH, WIDTH)):
            layers += [nn.Linear(before, after), nn.SiLU()]
        last = nn.Linear(WIDTH, len(ACTION_NAMES))
        last.bias.data = actions.mean(0) / ACTION_SCALE
        self.layers = nn.Sequential(*layers, last)

    def forward(self, inputs: Tensor, noise: float = 0.0) -> Tensor:
        """`noise` is added to the standardized inputs, so that no episode is learned by heart."""
        standardized = self.standardize(inputs)
        if noise:
            standardized += noise * torch.randn_like(standardized)
        return ACTION_SCALE * self.layers(standardized)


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
