"""A run's settings: as a user gives them, and resolved, as `results.json` keeps them."""

import contextlib
import json
from typing import Any, Literal

from pydantic import Field, JsonValue

from rackinsert_ros.config import Config, read_yaml, user_path, validate
from rackinsert_ros.control.host import absolute_name
from rackinsert_ros.engine.checks import check_setup
from rackinsert_ros.engine.setup import TrialSetup
from rackinsert_ros.errors import InputError
from rackinsert_ros.robot import load_robot_config
from rackinsert_ros.scoring.profile import Profile, load_profile
from rackinsert_ros.world.suite import load_suite

MAX_TRIALS = 1_000_000
SEED_LIMIT = 2**52  # so that every reader of JSON gets a trial's seed exactly
Record = Literal["sample", "all", "none"]


class RunSettings(Config):
    """Complete by itself, but for the controller's code and a user's scene."""

    suite: str  # the name or path as given; its content is in `setup`
    robot: str = ""  # likewise
    setup: TrialSetup
    controller: str
    controller_params: dict[str, JsonValue]
    controller_timeout: float
    trials: int
    seed: int
    record: Record
    scoring: str  # likewise, with its content in `profile`
    profile: Profile


class RunOptions(Config):
    """What `rackinsert run` has as flags, and the launchers as arguments. Text is converted."""

    suite: str = Field("nominal", description="nominal, random, uncertain or a YAML file")
    controller: str = Field(
        "scripted", description="scripted, compliant, package.module:Class or file.py:Class"
    )
    controller_params: str = Field("", description="YAML file of the controller's parameters")
    controller_timeout: float = Field(
        30.0, ge=0, le=1e6, description="wall seconds that a command may take; 0 never gives up"
    )
    trials: int = Field(1, ge=1, le=MAX_TRIALS, description="how many trials to run")
    seed: int = Field(0, ge=0, lt=SEED_LIMIT, description="trial i has the seed SEED + i")
    scene: str = Field("", description="an MJCF file to use in place of the built-in cell")
    record: Record = Field(
        "sample", description="sample (the first trial and the first 20 that fail), all or none"
    )
    scoring: str = Field("", description="a shipped profile or a YAML file; by default the suite's")
    latency: float = Field(0.0, description="seconds from a command to its effect, in whole ticks")
    robot: str = Field("", description="a robot config: its limits, noise and devices")
    hardware: bool = Field(False, description="connect to the robot config's devices, and move")
    unattended: bool = Field(
        False, description="on hardware, move to each trial's start without asking first"
    )

    def resolve(self) -> RunSettings:
        """Read and check every file that is named, except the controller's code."""
        suite = load_suite(self.suite, user_path(self.scene) if self.scene else None)
        robot = load_robot_config(self.robot) if self.robot else None
        flags = self.model_dump(include={"latency", "hardware", "unattended"})
        setup = validate(TrialSetup, {"suite": suite, "robot": robot, **flags})
        check_setup(setup, self.seed)
        parameters = _read_parameters(self.controller_params) if self.controller_params else {}
        resolved = {
            "setup": setup,
            "controller": absolute_name(self.controller),
            "controller_params": parameters,
            "scoring": self.scoring or suite.scoring,
            "profile": load_profile(self.scoring or suite.scoring),
        }
        if self.hardware and self.record == "sample":  # such a trial cannot be simulated again
            resolved["record"] = "all"
        given = self.model_dump(include=set(RunSettings.model_fields))
        return validate(RunSettings, given | resolved)


def _read_parameters(name: str) -> dict[str, Any]:
    parameters = read_yaml(path := user_path(name))
    for key, value in parameters.items():
        with contextlib.suppress(TypeError, ValueError):
            if json.loads(json.dumps({key: value}, allow_nan=False)) == {key: value}:
                continue
        raise InputError(
            f"{path}: {key}: results.json cannot keep this; use finite numbers, "
            "and put quotes round a date or a key that is a number"
        )
    return parameters
