"""A connector's data file. docs/parts.md explains each key. Units are SI."""

import math
from typing import Annotated, Self

import numpy as np
from pydantic import Field, model_validator

from rackinsert_ros.config import Config
from rackinsert_ros.pose import Array
from rackinsert_ros.world.parts.outline import Outline
from rackinsert_ros.world.parts.settings import ONE_OR_TWO, metres_up_to

_THINNEST_WALL = 0.001  # m

Gap = Annotated[float, Field(ge=1e-5), metres_up_to(0.005)]
Chamfer = Annotated[float, Field(ge=0), metres_up_to(0.003)]
Force = Annotated[float, Field(gt=0, le=1000)]
BodyWidth = Annotated[float, Field(ge=0.003), metres_up_to(0.08)]
Prong = Annotated[float, Field(ge=-0.05, le=0.05)]
Share = Annotated[float, Field(ge=0, le=1)]


class Connector(Config):
    name: str = Field("custom", min_length=1, max_length=64)
    description: str = ""
    outline: Outline
    prongs: tuple[Prong, ...] = Field((0.0,), min_length=1, max_length=8)  # x of each mating part
    depth: Annotated[float, Field(ge=0.003), metres_up_to(0.1)]
    clearance: Annotated[tuple[Gap, Gap], ONE_OR_TWO]
    mating_force: float = Field(ge=0, le=100)
    damage_force: Force
    latch: bool = True
    link_up_time: float | None = Field(0.5, ge=0, le=60)  # s of being seated, which ends the trial
    protrusion: Annotated[float, Field(ge=0.0005), metres_up_to(0.05)] = 0.002  # when seated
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
        if self.plug_chamfer > min(self.prong_size) / 4:
            raise ValueError("plug_chamfer may be at most a quarter of the plug's short side")
        if self.chamfer + self.plug_chamfer > self.depth / 2:
            raise ValueError("chamfer and plug_chamfer together may be at most half the depth")
        if self.between_prongs < max(self.clearance) + 2 * self.chamfer + _THINNEST_WALL:
            raise ValueError("prongs must be in rising order, with room for a wall between them")
        if not self.name.isprintable():
            raise ValueError("name must be one line of printable text")
        return self

    @property
    def seats(self) -> bool:
        """Whether anything happens at the bottom of the port: a resistance, a latch or a link."""
        return self.latch or self.mating_force > 0 or self.link_up_time is not None

    @property
    def between_prongs(self) -> float:
        """The narrowest gap between two mating parts. Infinite if there is only one."""
        pitch = np.diff(self.prongs).min(initial=math.inf)
        return float(pitch - self.prong_size[0])

    @property
    def size(self) -> tuple[float, float]:
        """Over all the mating parts, along x and y."""
        width, height = self.prong_size
        return round(self.prongs[-1] - self.prongs[0] + width, 9), height

    def over_all_prongs(self, corners: Array) -> Array:
        """An outline round one mating part, in shape (n, 2), stretched along x round them all."""
        shifts = np.where(corners[:, 0] < 0, self.prongs[0], self.prongs[-1])
        return corners + np.outer(shifts, (1, 0))

    @property
    def prong_size(self) -> tuple[float, float]:
        """Of one mating part, along x and y."""
        if self.outline.circle:
            return self.outline.circle, self.outline.circle
        width, height = np.ptp(self.outline.corners(), axis=0).round(9).tolist()
        return width, height

    @property
    def length(self) -> float:
        """Of the mating part."""
        return self.depth + self.protrusion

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
