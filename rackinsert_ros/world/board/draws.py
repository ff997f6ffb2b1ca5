"""Draws one trial of a suite from its seed."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from rackinsert_ros.pose import Array, Pose
from rackinsert_ros.world.board.connectors import CONNECTORS, Connector
from rackinsert_ros.world.board.layout import MODULES
from rackinsert_ros.world.suite import Suite

# Each has a stream of its own, so that one seed has the same layout in `random` and `uncertain`.
_TARGET, _LAYOUT, _ERRORS, _NOISE = range(4)


@dataclass(frozen=True, eq=False)
class TrialSpec:
    connector: Connector
    port: str
    board_offset: Array  # x, y
    board_yaw: float
    slides: dict[str, float]  # by module
    start_offset: Array  # from home
    friction: float
    socket_error: Pose  # the estimate, in the true mouth's frame
    grasp_error: Pose  # the true tip, in the nominal tip's frame
    board_pose: Pose | None = None  # of a real board, in place of the offset and yaw

    def draws(self) -> dict[str, float]:
        """The drawn values by name, in SI units, for the results."""
        groups = {
            "board": self.board_offset,
            "socket_error": self.socket_error.position,
            "socket_tilt": self.socket_error.rotation_vector,
            "grasp_error": self.grasp_error.position,
            "grasp_tilt": self.grasp_error.rotation_vector,
        }
        values = {
            f"{name}_{axis}": value + 0.0  # which turns -0.0 into 0.0
            for name, vector in groups.items()
            for axis, value in zip("xyz", vector.tolist(), strict=False)
        }
        return values | {"board_yaw": self.board_yaw, "friction": self.friction}


def noise_generator(seed: int) -> np.random.Generator:
    return np.random.default_rng([_NOISE, seed])


def draw_trial(suite: Suite, seed: int) -> TrialSpec:
    target, layout, errors = (np.random.default_rng([k, seed]) for k in (_TARGET, _LAYOUT, _ERRORS))
    connector = str(target.choice(suite.connector_names))
    travel = {"sfp": suite.layout.card_slide, "sc": suite.layout.adapter_slide}

    def error(position: ArrayLike, degrees: ArrayLike) -> Pose:
        return Pose.from_rotation_vector(
            _within(errors, position, 3), _within(errors, np.radians(degrees), 3)
        )

    return TrialSpec(
        connector=CONNECTORS[connector],
        port=str(target.choice(suite.ports_of(connector))),
        board_offset=_within(layout, suite.layout.board_position, 2),
        board_yaw=_within(layout, math.radians(suite.layout.board_yaw_deg)).item(),
        slides={each.name: _within(layout, travel[each.connector]).item() for each in MODULES},
        start_offset=_within(layout, suite.layout.start_joints, len(suite.names.joints)),
        friction=errors.uniform(*suite.friction),
        socket_error=error(suite.errors.socket_position, suite.errors.socket_orientation_deg),
        grasp_error=error(suite.errors.grasp_position, suite.errors.grasp_orientation_deg),
    )


def _within(rng: np.random.Generator, half_width: ArrayLike, size: int = 1) -> Array:
    return rng.uniform(np.negative(half_width), np.asarray(half_width, dtype=float), size)
