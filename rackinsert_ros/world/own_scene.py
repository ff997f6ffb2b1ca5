"""A trial in a scene of the user's own."""

from pathlib import Path

import mujoco
import numpy as np

from rackinsert_ros.world.board.draws import TrialSpec
from rackinsert_ros.world.models import check_numbers, compile_mjcf, names_of, read_mjcf
from rackinsert_ros.world.parts import Parts
from rackinsert_ros.world.scene import Scene
from rackinsert_ros.world.suite import Suite


def own_scene(path: Path, suite: Suite, spec: TrialSpec) -> Scene:
    """Of the board's draws, only the start offset and the socket's error apply."""
    model = compile_mjcf(path)
    option = model.opt
    option.timestep = suite.timestep or option.timestep
    option.disableflags &= ~int(mujoco.mjtDisableBit.mjDSBL_SENSOR)  # the force is scored
    if option.disableflags & int(mujoco.mjtDisableBit.mjDSBL_GRAVITY):
        option.gravity[:] = 0  # so that no weight is taken off the wrist's force
    check_numbers(model, path)
    parts = Parts(model, suite.names)
    key = names_of(model, "key").get("home")
    qpos = model.qpos0 if key is None else model.key_qpos[key]
    return Scene(
        xml=read_mjcf(path),
        model=model,
        parts=parts,
        control_period=suite.control_period,
        start=np.add(suite.home or qpos[parts.qpos], spec.start_offset),
        start_offset=spec.start_offset,
        socket_error=spec.socket_error,
        draws={name: value for name, value in spec.draws().items() if name.startswith("socket")},
        data_sheet={"connector": "custom", "port": suite.names.socket_mouth},
    )
