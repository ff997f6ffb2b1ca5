"""The plug slips between the fingers when their friction is overcome.

The pads are springs. When their load passes the grip's limit, their rest positions move until it
is at the limit. Below it nothing moves, so the plug cannot creep.
"""

import math

from rackinsert_ros.engine.effects.plug import PlugEffect
from rackinsert_ros.vectors import float_view
from rackinsert_ros.world.rack.tool import PAD_RADIUS, PAD_STIFFNESS, PAD_TURN_STIFFNESS
from rackinsert_ros.world.simulation import Simulation

_TURN_AS_SHIFT = PAD_TURN_STIFFNESS / PAD_RADIUS / PAD_STIFFNESS  # m for each rad, at equal load


class Slip(PlugEffect):
    def __init__(self, simulation: Simulation) -> None:
        super().__init__(simulation)
        first = simulation.model.joint("plug/slip_x").qposadr[0]  # slip_z and slip_turn follow
        self._positions = float_view(simulation.data.qpos[first : first + 3])
        self._rest = float_view(simulation.model.qpos_spring[first : first + 3])
        self._limit = self.rack.grip / PAD_STIFFNESS

    def after_step(self) -> None:
        (x, z, turn), (rest_x, rest_z, rest_turn) = self._positions, self._rest
        stretch = math.hypot(x - rest_x, z - rest_z, (turn - rest_turn) * _TURN_AS_SHIFT)
        if stretch > self._limit:
            for index, position in enumerate(self._positions):
                self._rest[index] += (position - self._rest[index]) * (1 - self._limit / stretch)

    def after_period(self) -> dict[str, float]:
        x, z, turn = self._rest
        return {"slip": math.hypot(x, z), "slip_angle": abs(turn)}
