"""Draws the rack's light and colours. No draw depends on which port is the target."""

import colorsys
import math
from dataclasses import dataclass

from rackinsert_ros.world.draws import Draws
from rackinsert_ros.world.rack.connector import Connector
from rackinsert_ros.world.rack.panel import PORT_NAMES
from rackinsert_ros.world.rack.settings import AppearanceSwitches

Triple = tuple[float, ...]

_LIT_POINT = (0.6, 0.0, 0.3)  # in `world`, about where the panel is
_LAMP_DISTANCE = 1.8  # m
# The greatest saturation of each surface, and its least and greatest brightness.
_SURFACES = {"plate": (0.5, 0.08, 0.45), "housing": (0.3, 0.55, 0.9), "table": (0.5, 0.15, 0.9)}
_PLUGS = (1.0, 0.08, 0.95)


@dataclass(frozen=True)
class Lighting:
    """Levels are red, green and blue. The headlight shines from each camera."""

    ambient: Triple = (0.4, 0.4, 0.4)
    headlight: Triple = (0.45, 0.45, 0.45)
    lamp: Triple = (0.45, 0.45, 0.45)
    lamp_position: Triple = (-0.3, -0.5, 1.8)
    lamp_direction: Triple = (0.45, 0.27, -0.85)


@dataclass(frozen=True)
class Colours:
    plugs: dict[str, Triple]  # of the neighbours, by port
    plate: Triple = (0.16, 0.18, 0.22)
    housing: Triple = (0.72, 0.74, 0.77)
    table: Triple = (0.8, 0.78, 0.73)


def draw_lighting(switches: AppearanceSwitches, draws: Draws) -> Lighting:
    if not switches.lighting:
        return Lighting()
    azimuth = draws.between("lamp_azimuth", -math.pi, math.pi)
    elevation = draws.between("lamp_elevation", math.radians(25), math.radians(85))
    x, y = math.cos(elevation) * math.cos(azimuth), math.cos(elevation) * math.sin(azimuth)
    to_lamp = x, y, math.sin(elevation)
    return Lighting(
        ambient=(draws.between("ambient_light", 0.15, 0.45),) * 3,
        headlight=(draws.between("headlight", 0.2, 0.5),) * 3,
        lamp=_colour(draws, "lamp", 0.3, 0.1, 0.6),
        lamp_position=tuple(
            lit + _LAMP_DISTANCE * way for lit, way in zip(_LIT_POINT, to_lamp, strict=True)
        ),
        lamp_direction=tuple(-way for way in to_lamp),
    )


def draw_colours(switches: AppearanceSwitches, draws: Draws, connector: Connector) -> Colours:
    if not switches.colours:
        return Colours(dict.fromkeys(PORT_NAMES, connector.colour))
    plugs = {port: _colour(draws, f"plug_{port}", *_PLUGS) for port in PORT_NAMES}
    surfaces = {name: _colour(draws, name, *ranges) for name, ranges in _SURFACES.items()}
    return Colours(plugs, **surfaces)


def _colour(
    draws: Draws, name: str, max_saturation: float, darkest: float, brightest: float
) -> Triple:
    return colorsys.hsv_to_rgb(
        draws.between(f"{name}_hue", 0, 1),
        draws.between(f"{name}_saturation", 0, max_saturation),
        draws.between(f"{name}_brightness", darkest, brightest),
    )
