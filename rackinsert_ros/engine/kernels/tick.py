"""One tick of one trial: the drive, MuJoCo's step and the effects for each step, then sensors."""

import numpy as np

from rackinsert_ros.engine import effects
from rackinsert_ros.engine.kernels import native
from rackinsert_ros.engine.kernels.command import COMMAND, OBSERVE, SERVO, SKIP, START
from rackinsert_ros.engine.kernels.compiler import Record, kernel
from rackinsert_ros.engine.kernels.physics import PHYSICS, read_contacts
from rackinsert_ros.engine.kernels.sensors import (
    OUTPUT,
    SENSORS,
    measure_force,
    read_sensors,
    read_truth,
)
from rackinsert_ros.engine.kernels.servos import SERVOS, begin_ramp, follow_joints, move_set_points
from rackinsert_ros.engine.kernels.tip import TIP
from rackinsert_ros.engine.kernels.torque_drive import TORQUE_DRIVE, apply_torques, release_torques

TRIAL = np.dtype(
    [
        ("tick", np.intp),  # the number of the next one
        ("has_diverged", np.intp),
        ("command", COMMAND),
        ("physics", PHYSICS),
        ("tip", TIP),
        ("servos", SERVOS),
        ("torque_drive", TORQUE_DRIVE),
        ("effects", effects.STATE),
        ("sensors", SENSORS),
        ("output", OUTPUT),
    ]
)


@kernel
def run_tick(trial: Record) -> None:
    """Carry out `trial.command`. The output is written only if the physics stays sound."""
    physics = trial.physics
    kind = trial.command.kind
    physics.touched = 0
    physics.off_limits = 0
    if kind == OBSERVE:
        read_contacts(physics)
    elif kind == START:
        follow_joints(trial.servos, physics)
        effects.after_step(trial.effects, physics)
        native.mj_forward(physics.handle)  # so that the first wrench has the effects' forces
    else:
        _run_steps(trial)
    if native.has_diverged(physics.handle):
        trial.has_diverged = 1
        return
    read_sensors(trial.output, trial.sensors, physics, trial.tip, trial.tick)
    read_truth(trial.output, trial.sensors, physics)
    effects.after_tick(trial.effects)
    trial.tick += 1


@kernel
def _run_steps(trial: Record) -> None:
    physics = trial.physics
    is_on_servos = trial.command.kind == SERVO
    if is_on_servos:
        release_torques(trial.torque_drive, physics)
        begin_ramp(trial.servos, physics)

    for step in range(physics.steps):
        if is_on_servos:
            move_set_points(trial.servos, physics, (step + 1) / physics.steps)
        else:
            apply_torques(trial.torque_drive, trial.command, physics, trial.tip, step)
        native.mj_step(physics.handle)
        if native.has_diverged(physics.handle):
            return  # MuJoCo has reset its state, whose contacts are none of this trial's
        read_contacts(physics)
        measure_force(trial.sensors, physics, step)
        effects.after_step(trial.effects, physics)

    if not is_on_servos:
        follow_joints(trial.servos, physics)
    native.mj_kinematics(physics.handle)  # mj_step leaves the poses one step behind qpos


def tick_of_batch(_model: int, _data: int, index: int, trials: Record) -> None:
    """What a `native.Runner` calls for each trial."""
    trial = native.entry_at(trials, index)
    if trial.command.kind != SKIP:
        run_tick(trial)
        trial.command.kind = SKIP
