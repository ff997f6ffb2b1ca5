"""What the rack's effects share: the plug's pose in a port, and the forces that they put on it."""

from collections.abc import Sequence

from rackinsert_ros.engine.effects.effect import Effect
from rackinsert_ros.vectors import add, cross, float_view, subtract
from rackinsert_ros.world.scene import Scene
from rackinsert_ros.world.simulation import Simulation


class PlugEffect(Effect):
    """Its views are live, and in `world`."""

    @staticmethod
    def applies(scene: Scene) -> bool:
        return scene.rack is not None

    def __init__(self, simulation: Simulation) -> None:
        super().__init__(simulation)
        model, data, parts = simulation.model, simulation.data, simulation.parts
        assert simulation.scene.rack is not None
        self.rack = simulation.scene.rack
        self.body = int(model.site_bodyid[parts.tip])
        self.tip = float_view(data.site_xpos[parts.tip])
        self.tip_rotation = float_view(data.site_xmat[parts.tip])
        self.centre = float_view(data.xipos[self.body])
        self._applied = float_view(data.xfrc_applied[self.body])
        self.exerted = simulation.exerted
        self.mouth = data.site_xpos[parts.mouth].tolist()
        self.axis = data.site_xmat[parts.mouth, 2::3].tolist()  # of every port, pointing in

    def depth(self) -> float:
        """Of the tip, past the plane of the mouths."""
        (x, y, z), (a, b, c), (u, v, w) = self.tip, self.mouth, self.axis
        return (x - a) * u + (y - b) * v + (z - c) * w

    def exert(
        self, force: Sequence[float], point: Sequence[float], torque: Sequence[float] = (0, 0, 0)
    ) -> None:
        """Replace what this effect last put on the plug by a force at `point`, and a torque."""
        wrench = (*force, *add(torque, cross(subtract(point, self.centre), force)))
        self.exerted[type(self).__name__] = wrench
        for index, parts in enumerate(zip(*self.exerted.values(), strict=True)):
            self._applied[index] = sum(parts)
