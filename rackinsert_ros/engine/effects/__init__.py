"""The effects that a trial may have. A new one is a file here, and an entry in `EFFECTS`."""

from rackinsert_ros.engine.effects.effect import Effect

EFFECTS: list[type[Effect]] = []
