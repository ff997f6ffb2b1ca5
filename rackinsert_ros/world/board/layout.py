"""The task board: modules that slide along x on rails, each with ports that face up."""

from dataclasses import dataclass

BOARD_POSITION = (-0.42, 0.17)  # of its centre on the table, in world
MOUTH_HEIGHT = 0.13
CAGE_PITCH = 0.0232


@dataclass(frozen=True)
class Module:
    name: str
    connector: str
    rail_y: float
    ports: dict[str, float]  # name: x on the module


def _card(number: int, rail_y: float) -> Module:
    ports = {f"sfp{2 * number}": -CAGE_PITCH / 2, f"sfp{2 * number + 1}": CAGE_PITCH / 2}
    return Module(f"card{number}", "sfp", rail_y, ports)


MODULES = (
    _card(0, 0.0),
    _card(1, -0.045),
    _card(2, -0.09),
    Module("adapter0", "sc", 0.05, {"sc0": 0.0}),
    Module("adapter1", "sc", 0.09, {"sc1": 0.0}),
)
PORTS = {port: module.connector for module in MODULES for port in module.ports}
