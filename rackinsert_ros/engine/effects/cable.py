"""The cable's pull and bending moment on the plug.

The cable is taut, from the plug to a reel that takes up its slack, and is taken to be at rest at
every tick. A cable of simulated segments would cost three times as much as all else together.
"""

import math

import mujoco

from rackinsert_ros.engine.effects.plug import PlugEffect
from rackinsert_ros.vectors import add, cross, float_view, subtract
from rackinsert_ros.world.scene import Scene
from rackinsert_ros.world.simulation import Simulation

_REEL_STIFFNESS = 15.0  # N/m
_BEND_LENGTH = 0.1  # m, over which the cable turns from the plug's direction to the reel's


class Cable(PlugEffect):
    @staticmethod
    def applies(scene: Scene) -> bool:
        return scene.rack is not None and scene.rack.cable is not None

    def __init__(self, simulation: Simulation) -> None:
        super().__init__(simulation)
        assert self.rack.cable is not None
        self._cable, self._anchor = self.rack.cable, self.rack.cable.anchor.tolist()
        site = simulation.data.site("cable/plug")
        self._end, self._end_rotation = float_view(site.xpos), float_view(site.xmat)
        self._first_length = math.dist(self._anchor, self._end)
        self.after_period()
        mujoco.mj_forward(simulation.model, simulation.data)  # so that the first wrench has it

    def after_period(self) -> dict[str, float]:
        length = math.dist(self._anchor, self._end)
        towards = add((0, 0, 0), subtract(self._anchor, self._end), 1 / length)
        pull = max(self._cable.pull + _REEL_STIFFNESS * (length - self._first_length), 0.0)
        # A cantilever: its root takes the moment 3 EI angle / length, and the shear that gives it.
        bend = cross(self._end_rotation[2::3], towards)
        moment = add((0, 0, 0), bend, 3 * self._cable.stiffness / _BEND_LENGTH)
        shear = add((0, 0, 0), cross(moment, towards), 1 / _BEND_LENGTH)
        self.exert(add(shear, towards, pull), self._end, moment)
        return {"cable_pull": pull}
