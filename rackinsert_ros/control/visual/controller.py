"""Finds the port in the first images, and hands over to `tactile`.

docs/cameras.md explains the method.
"""

import functools
import math
from dataclasses import replace
from typing import Any

from pydantic import Field

from rackinsert_ros.config import Config, find_config, merged, read_yaml, validate
from rackinsert_ros.contract import Command, Observation, Task
from rackinsert_ros.control.tactile import Tactile
from rackinsert_ros.control.visual.edge_fit import Edges, Fit, fit_edges
from rackinsert_ros.control.visual.template_search import candidates
from rackinsert_ros.control.visual.views import View, views_of
from rackinsert_ros.engine.commands.checks import ControllerError

_CANDIDATES = 4
_PLATE_WEIGHT = 0.3  # of the plate's edges against the ports', in choosing among the candidates
_DISAGREEMENT_COST = 10.0  # for each metre by which a camera sees the panel elsewhere


class Parameters(Config):
    position_error: float = Field(gt=0, le=0.1)
    orientation_error_deg: float = Field(gt=0, le=30)
    min_support: float = Field(ge=0, le=1)
    tactile: dict[str, Any]


@functools.cache
def _defaults() -> dict[str, Any]:
    return read_yaml(find_config("visual", "controllers"))


class Visual:
    """Its parameters, and their defaults, are in `config/controllers/visual.yaml`."""

    def __init__(self, **parameters: Any) -> None:
        self._set = validate(Parameters, merged(_defaults(), parameters), "visual controller")
        self._tactile = Tactile(**self._set.tactile)

    def reset(self, task: Task) -> None:
        if not task.cameras or task.panel is None:
            raise ControllerError("visual needs cameras and the rack; run it with --suite vision")
        self._task, self._panel = task, task.panel
        self._ports, self._plate = Edges.of_ports(task.panel), Edges.along(task.panel.plate)
        self._has_found_port = False

    def act(self, observation: Observation) -> Command:
        if self._has_found_port:
            return self._tactile.act(observation)
        fit = self._find_panel(views_of(self._task, observation))
        support = fit.support(self._ports)
        self._has_found_port = support >= self._set.min_support
        self._tactile.reset(replace(self._task, socket_pose=fit.mouth))
        stage = "LOOK" if self._has_found_port else "FAIL"
        return Command(tcp_pose=observation.tcp_pose, stage=stage, log={"support": support})

    def _find_panel(self, views: list[View]) -> Fit:
        """The template's best match may be off by a whole port, so several are fitted."""
        reach, turn = self._set.position_error, math.radians(self._set.orientation_error_deg)
        rough = candidates(views, self._panel, self._task.socket_pose, reach, turn, _CANDIDATES)
        return max((fit_edges(views, self._ports, each) for each in rough), key=self._score)

    def _score(self, fit: Fit) -> float:
        ports, plate = fit.support(self._ports), fit.support(self._plate, either_way=True)
        return ports + _PLATE_WEIGHT * plate - _DISAGREEMENT_COST * abs(fit.shifts).max()
