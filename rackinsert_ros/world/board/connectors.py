"""The plugs and their openings.

Mating dimensions and masses are those of the collision boxes in Intrinsic's AI for Industry
Challenge (AIC). x is the long side, and z the direction of insertion.
"""

from dataclasses import dataclass

from rackinsert_ros.pose import Pose

GRIP_LENGTH = 0.030  # of plug body behind the mating part, which keeps the fingers off the port
PLUG_REAR = 0.152  # from tool0 to the rear of that body


@dataclass(frozen=True)
class Connector:
    name: str
    prongs: tuple[float, ...]  # x of each mating part's centre
    plug: tuple[float, float]  # one mating part, x by y
    length: float
    corner_cut: float
    body: tuple[float, float]
    mass: float
    opening: tuple[float, float]
    depth: float

    @property
    def size(self) -> tuple[float, float]:
        """Over all the mating parts."""
        return round(self.prongs[-1] - self.prongs[0] + self.plug[0], 9), self.plug[1]

    @property
    def clearance(self) -> float:
        return round(min(self.opening[0] - self.plug[0], self.opening[1] - self.plug[1]), 9)

    @property
    def grasp(self) -> Pose:
        """The nominal pose of the tip in tool0."""
        return Pose((0, 0, PLUG_REAR + GRIP_LENGTH + self.length))


# The bodies' sections, and the length and corner cut of SC, are guesses.
CONNECTORS = {
    "sfp": Connector(
        name="sfp",
        prongs=(0.0,),
        plug=(0.01375, 0.00845),
        length=0.0473,
        corner_cut=0.0,
        body=(0.0137, 0.011),
        mass=0.020,
        opening=(0.0145, 0.00945),
        depth=0.0458,
    ),
    "sc": Connector(
        name="sc",
        prongs=(-0.00635, 0.00635),
        plug=(0.009, 0.0073),
        length=0.018,
        corner_cut=0.0005,
        body=(0.023, 0.009),
        mass=0.040,
        opening=(0.00971, 0.0081),
        depth=0.01564,
    ),
}
