"""The effects that a trial may have. A new one is a file here, and an entry in `EFFECTS`."""

from rackinsert_ros.engine.effects.cable import Cable
from rackinsert_ros.engine.effects.damage import Damage
from rackinsert_ros.engine.effects.effect import Effect
from rackinsert_ros.engine.effects.latch import Latch
from rackinsert_ros.engine.effects.slip import Slip

EFFECTS: list[type[Effect]] = [Damage, Latch, Slip, Cable]
"""They act in this order, and the first to end the trial gives the reason."""
