"""Trials that tick together go exactly as they would alone, whatever befalls the others."""

import numpy as np
import pytest
from support.rack import MM, STIFF, Rig
from support.scenes import gantry

from rackinsert_ros import Command, Pose
from rackinsert_ros.engine.batch import Batch
from rackinsert_ros.engine.checks import check_setup
from rackinsert_ros.engine.setup import TrialSetup
from rackinsert_ros.engine.trial import Trial
from rackinsert_ros.errors import InputError
from rackinsert_ros.frames import FrameLog
from rackinsert_ros.world.suite import load_suite

each_thread_count = pytest.mark.parametrize("threads", [1, 2])


def ram(trial):
    depth = -0.03 + 0.15 * max(trial.frame.time - 0.6, 0)
    return Command(tcp_pose=trial.info.task.socket_pose @ Pose((0.004, 0.003, depth)))


def press_softly(trial):
    return Command(tcp_pose=trial.info.task.socket_pose, stiffness=(300, 300, 300, 20, 20, 20))


def give_up(trial):
    stage = "FAIL" if trial.frame.tick == 20 else "DRIFT"
    return Command(joint_velocities=np.full(6, 0.01), stiffness=np.full(6, 200), stage=stage)


def go_wrong(trial):
    """It changes between the servos and an impedance at every tick."""
    if trial.frame.tick == 10:
        return None
    return Command(tcp_twist=(0, 0, 0.02, 0, 0, 0), stiffness=(None, STIFF)[trial.frame.tick % 2])


def records(trials, controllers, step):
    logs = [FrameLog(trial.info) for trial in trials]
    for log, trial in zip(logs, trials, strict=True):
        log.add(trial.frame)
    while running := [index for index, trial in enumerate(trials) if not trial.ending]:
        commands = [None] * len(trials)
        for index in running:
            commands[index] = controllers[index](trials[index])
        step(commands)
        for index in running:
            logs[index].add(trials[index].frame)
    return [log.record() for log in logs]


def alone(setup, seed, controller):
    trial = Trial(setup, seed)
    return records([trial], [controller], lambda commands: trial.step(commands[0]))[0]


def assert_same_bits(record, expected):
    assert record.ending == expected.ending
    assert record.history.columns.keys() == expected.history.columns.keys()
    for name, column in expected.history.columns.items():
        np.testing.assert_array_equal(record.history.columns[name], column, err_msg=name)


@each_thread_count
@pytest.mark.parametrize("suite", ["contact", "uncertain"])
def test_a_batch_gives_the_same_bits_as_single_trials(suite, threads):
    setup = TrialSetup(suite=load_suite(suite, changes={"time_limit": 1.4}))
    controllers = (give_up, ram, go_wrong, press_softly)
    seeds = (5, 6, 7, 8)
    batch = Batch(setup, seeds, threads)
    together = records(batch.trials, controllers, batch.step)
    endings = [record.ending.reason for record in together]
    assert endings == ["completed", "damaged", "controller_error", "time_limit"]
    for record, seed, controller in zip(together, seeds, controllers, strict=True):
        assert_same_bits(record, alone(setup, seed, controller))


def hold(trial):
    return Command(trial.frame.command)


def blow_up(trial):
    if trial.frame.tick == 3:
        trial.simulation.data.qvel[0] = 1e30
    return hold(trial)


def upset_mujoco(trial):
    """`mj_step` raises a fatal error for an integrator that it does not know."""
    if trial.frame.tick == 3:
        trial.simulation.model.opt.integrator = 99
    return hold(trial)


@each_thread_count
@pytest.mark.parametrize(("fault", "message"), [(blow_up, "QVEL"), (upset_mujoco, "integrator")])
def test_a_fault_of_the_physics_ends_only_its_own_trial(fault, message, threads):
    setup = TrialSetup(suite=load_suite("contact", changes={"time_limit": 0.2}))
    batch = Batch(setup, range(4), threads)
    together = records(batch.trials, (press_softly, fault, press_softly, fault), batch.step)
    for seed in (1, 3):
        assert together[seed].ending.reason == "diverged"
        assert message in together[seed].ending.message
        assert together[seed].history.time[-1] == 0.06
        assert_same_bits(together[seed], alone(setup, seed, fault))
    for seed in (0, 2):
        assert_same_bits(together[seed], alone(setup, seed, press_softly))


def test_an_arena_that_fills_up_ends_the_trial(tmp_path):
    setup = gantry(tmp_path, "<default>", '<size memory="5K"/><default>')
    record = alone(setup, 0, lambda trial: Command((0.05, 0.035, -0.115, 0, 0, 0)))
    assert record.ending.reason == "diverged"
    assert "memory" in record.ending.message
    assert record.history.time[-1] > 0


@pytest.mark.parametrize("memory", ["1K", "3K", "5K"])
def test_an_arena_that_is_too_small_to_start_in_is_refused(tmp_path, memory):
    crate = '<body pos="-0.1 0 0.009"><freejoint/><geom size="0.01 0.01 0.01"/></body></worldbody>'
    size = f'<size memory="{memory}"/><default>'
    with pytest.raises(InputError, match="memory"):
        check_setup(gantry(tmp_path, "<default>", size, "</worldbody>", crate), 0)


def test_the_state_to_which_mujoco_resets_breaks_no_plug(tmp_path):
    """With its joints at zero, this gantry has its peg deep in the table."""
    home = '<keyframe><key name="home" qpos="0 0 0.15 0 0 0"/></keyframe></mujoco>'
    setup = gantry(tmp_path, 'pos="0 0 0.2"', 'pos="0 0 0.055"', "</mujoco>", home)
    assert alone(setup, 0, blow_up).ending.reason == "diverged"


def test_a_plug_that_breaks_stays_broken_if_the_physics_fails_in_the_same_tick():
    """The plug hits the rim at 1 m/s, and the tick is then said to have ended in an error."""
    rig = Rig("usb_c").move((3 * MM, 3 * MM, -0.2 * MM))
    trial = rig.trial
    trial.send(Command(tcp_pose=rig.socket @ Pose((3 * MM, 3 * MM, 30 * MM))))
    trial.simulation.data.qvel[:6] = np.linalg.solve(
        trial.kinematics.jacobian(trial.frame.joint_positions),
        (*rig.socket.rotation[:, 2], 0, 0, 0),
    )
    assert trial._ticker.tick() == {}
    trial.collect({0: "an error in the tick's last step"})
    assert trial.ending.reason == trial.frame.ending.reason == "damaged"
    assert "over the limit" in trial.ending.message


def test_hardware_cannot_run_as_a_batch():
    setup = TrialSetup(robot={"arm": {"sensor": [{"name": "wrench"}]}}, hardware=True)
    with pytest.raises(InputError, match="one robot"):
        Batch(setup, [0, 1])
