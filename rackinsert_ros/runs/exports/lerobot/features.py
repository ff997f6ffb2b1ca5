"""How the numbers of `RackInsert-v1` are divided among a dataset's features.

SmolVLA and pi0 take a state of at most 32 numbers, so it has only those that change in an episode.
The rest describe the connector and the port. ACT and Diffusion Policy read those as the
environment's state, and policies that take language get them from the instruction.
"""

import numpy as np
from numpy.typing import NDArray

from rackinsert_ros.control.policy.actions import ACTION_NAMES
from rackinsert_ros.control.policy.state import STATE_NAMES

STATE, ENVIRONMENT_STATE, ACTION = "observation.state", "observation.environment_state", "action"
_STATE_SIZE = STATE_NAMES.index("socket_depth")
VALUE_NAMES = {
    STATE: STATE_NAMES[:_STATE_SIZE],
    ENVIRONMENT_STATE: STATE_NAMES[_STATE_SIZE:],
    ACTION: ACTION_NAMES,
}
"""The features that a policy takes or gives, each with the names of its numbers."""


def split_state(state: NDArray[np.float32]) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """`STATE` and `ENVIRONMENT_STATE`, of one observation's numbers or of a row for each frame."""
    return state[..., :_STATE_SIZE], state[..., _STATE_SIZE:]
