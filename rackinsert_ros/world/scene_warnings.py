"""What a scene allows, but what would spoil its scores without the user seeing why."""

from collections.abc import Iterator

import mujoco

from rackinsert_ros.world.parts import FIXTURE, ROBOT
from rackinsert_ros.world.simulation import Simulation


def scene_warnings(simulation: Simulation) -> Iterator[str]:
    """Of a scene at a trial's start."""
    model, data, parts = simulation.model, simulation.data, simulation.parts
    if simulation.contacts()[1]:
        pair = next(
            each for each in data.contact.geom if set(parts.roles[each]) == {ROBOT, FIXTURE}
        )
        first, second = (model.body(model.geom_bodyid[geom]).name for geom in pair)
        yield (
            f"the robot starts in contact with a fixture (bodies {first!r} and {second!r}), which "
            "costs the contact penalty; move them apart, or <exclude> the pair"
        )
    if parts.force is None and mujoco.mjtSensor.mjSENS_FORCE in model.sensor_type:
        yield (
            "no force sensor is called 'wrist_force', so the wrench is zero and no force is "
            "scored; name the wrist's in the suite, as names.force_sensor"
        )
    starts = zip(parts.joints, data.qpos[parts.qpos], parts.ctrl_range, strict=True)
    for joint, start, (low, high) in starts:
        if not low <= start <= high:
            yield (
                f"joint {model.joint(joint).name!r} starts at {start:.4g}, outside its control "
                f"range of {low:.4g} to {high:.4g}; set home in the suite, in radians or metres"
            )
