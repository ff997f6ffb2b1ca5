"""The connector breaks when the load between plug and panel passes one of its three limits."""

import math

from rackinsert_ros.engine.effects.plug import PlugEffect
from rackinsert_ros.frames import Ending
from rackinsert_ros.vectors import add, cross, float_view, subtract
from rackinsert_ros.world.simulation import Simulation

_SMOOTHING_TIME = 0.01  # s; a single step's force in an impact depends on the time step
_LOADS = (  # its name, its limit's, and its unit
    ("axial_force", "damage_force", "N"),
    ("side_force", "side_force_limit", "N"),
    ("bending_moment", "bending_limit", "N m"),
)


class Damage(PlugEffect):
    """The loads are those of contacts, along and across the port's axis, with the latch's."""

    def __init__(self, simulation: Simulation) -> None:
        super().__init__(simulation)
        model, data = simulation.model, simulation.data
        self._data = data
        self._limits = self.rack.connector.limits
        # MuJoCo sums all outside forces on a body, as a torque and a force at its tree's centre.
        self._total = float_view(data.cfrc_ext[self.body])
        self._tree_centre = float_view(data.subtree_com[model.body_rootid[self.body]])
        self._share = 1 - math.exp(-model.opt.timestep / _SMOOTHING_TIME)
        self._loads, self._peaks = [0.0] * 3, [0.0] * 3

    def after_step(self) -> None:
        if self._data.ncon or any(self.exerted.get("Latch", ())):
            now = self._measure()
        elif max(self._loads) > 1e-6:
            now = (0.0, 0.0, 0.0)
        else:
            return
        for index, value in enumerate(now):
            self._loads[index] += self._share * (value - self._loads[index])
            self._peaks[index] = max(self._peaks[index], self._loads[index])

    def _measure(self) -> tuple[float, float, float]:
        # The port bears the bending at its mouth, once the tip is past that.
        root = add(self.tip, self.axis, -max(self.depth(), 0.0))
        total, cable = self._total.tolist(), self.exerted.get("Cable", (0.0,) * 6)
        force = subtract(total[3:], cable[:3])
        torque = add(total[:3], cross(subtract(self._tree_centre, root), total[3:]))
        torque = subtract(torque, add(cable[3:], cross(subtract(self.centre, root), cable[:3])))
        (x, y, z), (u, v, w) = force, self.axis
        side, bending = cross(force, self.axis), cross(torque, self.axis)
        return abs(x * u + y * v + z * w), math.hypot(*side), math.hypot(*bending)

    def after_period(self) -> dict[str, float]:
        peaks, self._peaks = self._peaks, [0.0] * 3
        for peak, (name, limit_name, unit) in zip(peaks, _LOADS, strict=True):
            limit = self._limits[limit_name]
            if peak > limit and not self.ending:
                cause = (
                    f"{name.replace('_', ' ')} of {peak:.3g} {unit}, over the limit of {limit:g}"
                )
                self.ending = Ending("damaged", cause)
        return {name: peak for peak, (name, _, _) in zip(peaks, _LOADS, strict=True)}
