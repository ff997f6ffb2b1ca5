"""What happens at the bottom of a port: the mating force, the click, and the latch's hold.

The resistance rises evenly to the mating force. A latch then clicks: the resistance drops, and
the plug is held in until it is pulled with the retention force. Without a latch, it stays.
"""

import math

from rackinsert_ros.engine.effects.plug import PlugEffect
from rackinsert_ros.frames import Ending
from rackinsert_ros.pose import roll_error
from rackinsert_ros.vectors import add
from rackinsert_ros.world.simulation import Simulation

RAMP = 0.001  # m, over which the resistance rises
CLICK_GAP = 0.0004  # m, from the click to the bottom
LINK_UP_TIME = 0.5  # s
_HOLD_STIFFNESS = 5e4  # N/m
_MAX_ROLL = math.radians(20)  # from a roll in which it mates; the walls allow far less


class Latch(PlugEffect):
    def __init__(self, simulation: Simulation) -> None:
        super().__init__(simulation)
        connector, data = self.rack.connector, simulation.data
        self._limits = connector.limits
        self._click_depth = connector.depth - CLICK_GAP
        self._reach = min(connector.size) / 2  # from a port's axis, within which the tip is in it
        self._bottoms = {
            name: data.site_xpos[bottom].tolist()
            for name, (_, bottom) in simulation.parts.ports.items()
        }
        self._steps_to_link_up = round(LINK_UP_TIME / simulation.model.opt.timestep)
        self._port: str | None = None  # in which the plug has reached the ramp
        self._seated_steps = 0
        self._force = 0.0

    def after_step(self) -> None:
        past_click = self.depth() - self._click_depth
        if past_click < -RAMP and self._port is None:
            return
        if self._port is None:
            self._port = self._port_entered(past_click)
        force = self._force_at(past_click) if self._port else 0.0
        if force or self._force:
            self.exert(add((0, 0, 0), self.axis, force), self.tip)
            self._force = force
        if self._seated_steps > self._steps_to_link_up and self._port == self.rack.port:
            self.ending = Ending("link_up")

    def _port_entered(self, past_click: float) -> str | None:
        if past_click > CLICK_GAP:  # it is behind the panel
            return None
        at_bottom = add(self.tip, self.axis, CLICK_GAP - past_click)
        for name, bottom in self._bottoms.items():
            if math.dist(at_bottom, bottom) < self._reach:
                return name
        return None

    def _force_at(self, past_click: float) -> float:
        """Along the port's axis, inwards. It also keeps count of how long the plug is seated."""
        has_latch = self.rack.connector.latch
        if has_latch and self._seated_steps:
            hold = _HOLD_STIFFNESS * max(-past_click, 0.0)
            if hold <= self._limits["retention_force"]:
                self._seated_steps += 1
                return hold
        is_seated = past_click >= 0 and self._is_right_way_up()
        self._seated_steps = self._seated_steps + 1 if is_seated else 0
        if past_click < -RAMP:
            self._port = None
            return 0.0
        if is_seated and has_latch:
            return 0.0
        return -self._limits["mating_force"] * min(1 + past_click / RAMP, 1.0)

    def _is_right_way_up(self) -> bool:
        simulation = self.simulation
        tip = simulation.target().mouth.inverse() @ simulation.site_pose(simulation.parts.tip)
        return abs(roll_error(tip, int(self._limits["symmetry"]))) < _MAX_ROLL

    def after_period(self) -> dict[str, float]:
        in_target = self._port == self.rack.port
        is_seated = self._seated_steps > 0
        self.defers_success = is_seated and in_target
        return {
            "seated": float(is_seated and in_target),
            "seated_elsewhere": float(is_seated and not in_target),
        }
