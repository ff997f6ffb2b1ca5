"""A connector's data file. docs/rack.md explains each key. Units are SI."""

from typing import Annotated, Self

import numpy as np
from pydantic import Field, model_validator

from rackinsert_ros.config import Config
from rackinsert_ros.world.rack.outline import Outline
from rackinsert_ros.world.rack.settings import ONE_OR_TWO, metres_up_to

_PROTRUSION = 0.002  # of a seated plug's mating part from the port


Gap = Annotated[float, Field(ge=1e-5), metres_up_to(0.005)]
Chamfer = Annotated[float, Field(ge=0), metres_up_to(0.003)]
Force = Annotated[float, Field(gt=0, le=1000)]
BodyWidth = Annotated[float, Field(ge=0.003), metres_up_to(0.08)]
Share = Annotated[float, Field(ge=0, le=1)]


class Connector(Config):
    name: str = Field("custom", min_length=1, max_length=64)
    description: str = ""
    outline: Outline
    depth: Annotated[float, Field(ge=0.003), metres_up_to(0.1)]
    clearance: Annotated[tuple[Gap, Gap], ONE_OR_TWO]
    mating_force: float = Field(ge=0, le=100)
    damage_force: Force
    latch: bool = True
    chamfer: Chamfer = 0.0003
    plug_chamfer: Chamfer = 0.0002
    mass: float = Field(0.01, ge=0.001, le=0.5)
    colour: tuple[Share, Share, Share] = (0.85, 0.4, 0.1)
    # Left out, these follow from the others.
    symmetry: int | None = Field(None, ge=0, le=32)
    retention_force: Force | None = None
    side_force_limit: Force | None = None
    bending_limit: float | None = Field(None, gt=0, le=100)
    body: tuple[BodyWidth, BodyWidth] | None = None

    @model_validator(mode="after")
    def _can_mate(self) -> Self:
        if self.mating_force >= self.damage_force:
            raise ValueError("damage_force must be over mating_force, or no plug can be seated")
        if self.plug_chamfer > min(self.size) / 4:
            raise ValueError("plug_chamfer may be at most a quarter of the plug's short side")
        if self.chamfer + self.plug_chamfer > self.depth / 2:
            raise ValueError("chamfer and plug_chamfer together may be at most half the depth")
        if not self.name.isprintable():
            raise ValueError("name must be one line of printable text")
        return self

    @property
    def size(self) -> tuple[float, float]:
        """Of the mating part, along x and y."""
        if self.outline.circle:
            return self.outline.circle, self.outline.circle
        width, height = np.ptp(self.outline.corners(), axis=0).round(9).tolist()
        return width, height

    @property
    def length(self) -> float:
        """Of the mating part."""
        return self.depth + _PROTRUSION

    @property
    def body_size(self) -> tuple[float, float]:
        """Of the part that the fingers hold."""
        return self.body or (self.size[0] + 0.002, self.size[1] + 0.003)

    @property
    def limits(self) -> dict[str, float]:
        """What decides whether a plug mates, holds or breaks, with every default filled in."""
        return {
            "symmetry": self.outline.symmetry() if self.symmetry is None else self.symmetry,
            "mating_force": self.mating_force,
            "retention_force": self.retention_force or self.mating_force,
            "damage_force": self.damage_force,
            "side_force_limit": self.side_force_limit or 0.4 * self.damage_force,
            "bending_limit": self.bending_limit or 0.015 * self.damage_force,
        }
