"""After a fault: finished trials are whole, one line names the cause, and no process is left."""

import contextlib
import resource
import shlex
import signal
import sys

import pytest
from support.launching import NODE, Pilot, check_whole, short_suite, words
from support.processes import CHECKOUT, Process
from support.stored import command

from rackinsert_ros.ros.launching.description import NODES

# Trial 0 ends at once. Later ones run for as long as the test needs, once they have said so.
SLOW_AFTER_ONE = """
import itertools, time
from rackinsert_ros import Command
trials = itertools.count()

class Mine:
    def reset(self, task):
        self.trial = next(trials)
    def act(self, observation):
        if self.trial and observation.time > 0.1:
            print("in mid-trial")
            time.sleep(0.1)
        done = self.trial == 0 and observation.time > 0.1
        return Command(observation.joint_positions, stage="SUCCESS" if done else "HOLD")
"""
ONE_FAULT_A_TRIAL = """
import itertools, time
from rackinsert_ros import Command
trials = itertools.count()

class Mine:
    def reset(self, task):
        self.trial = next(trials)
    def act(self, observation):
        if self.trial == 0:
            raise ZeroDivisionError("my own mistake")
        while self.trial == 1:
            time.sleep(1)
        target = {2: [float("nan")] * 6, 3: [1.0] * 6}.get(self.trial, observation.joint_positions)
        return Command(target, stage="SUCCESS" if observation.time > 0.1 else None)
"""


@pytest.fixture
def in_mid_trial(launch, tmp_path):
    (tmp_path / "mine.py").write_text(SLOW_AFTER_ONE)
    run = launch(controller=f"{tmp_path}/mine.py:Mine", trials=3, record="all")
    run.wait_until(lambda: "in mid-trial" in run.stdout, "the second trial")
    return run


def check_cut_short(run, trials=1):
    stored = check_whole(run.out)
    assert len(stored.trials) >= trials
    assert not stored.results["finished"]


def interrupt(run, number):
    """Ctrl-C goes to the terminal's whole group, and SIGTERM to the launcher alone."""
    run.signal(number, group=number == signal.SIGINT)
    run.fails(1, "interrupted")


@pytest.mark.parametrize("name", NODES)
@pytest.mark.no_forks
def test_a_node_is_killed(in_mid_trial, name):
    in_mid_trial.node(name).kill()
    in_mid_trial.fails(1, f"the {name} node was killed by signal 9")
    check_cut_short(in_mid_trial)


@pytest.mark.no_forks
def test_the_launcher_is_killed(in_mid_trial):
    in_mid_trial.signal(signal.SIGKILL)
    assert in_mid_trial.finish() != 0
    check_cut_short(in_mid_trial)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM], ids=["Ctrl-C", "SIGTERM"])
class TestInterrupted:
    @pytest.mark.no_forks
    def test_at_start_up(self, launch, number):
        run = launch(trials=1000)
        run.node("simulator")
        interrupt(run, number)

    @pytest.mark.no_forks
    def test_in_mid_trial(self, in_mid_trial, number):
        interrupt(in_mid_trial, number)
        check_cut_short(in_mid_trial)
        assert (in_mid_trial.out / "report.html").is_file()

    def test_while_results_are_written(self, launch, number, tmp_path):
        run = launch(trials=1000, suite=short_suite(tmp_path, 2.0))
        run.wait_until((run.out / "trials" / "0000").exists, "the first write")
        interrupt(run, number)
        check_cut_short(run)


def test_a_run_can_be_resumed_once_it_has_stopped(launch, tmp_path, capsys):
    run = launch(suite=short_suite(tmp_path, 0.1), trials=3, realtime=0.02)
    run.wait_until((run.out / "results.json").exists, "the run folder")
    run.node("simulator").suspend()
    assert "still being written" in command(capsys, "run", "--resume", run.out)[2]
    interrupt(run, signal.SIGTERM)
    assert command(capsys, "run", "--resume", run.out)[0] == 0
    assert len(run.trials) == 3


SIGNALLED_AT_EXIT = """
import os, signal
from rackinsert_ros import Command

class Late:
    path = __file__ + ".late"
    flags = os.O_CREAT

    def __del__(self, kill=os.kill, pid=os.getpid(), number=signal.SIGINT, open=os.open):
        open(self.path, self.flags)
        kill(pid, number)

os.late = Late()  # which goes only when Python has dropped its signal handlers

class Mine:
    def reset(self, task):
        pass

    def act(self, observation):
        return Command(observation.joint_positions, stage="FAIL")
"""


@pytest.mark.no_forks
def test_a_node_that_is_exiting_lets_a_finaliser_write_and_outlives_a_signal(ros_env, tmp_path):
    (tmp_path / "mine.py").write_text(SIGNALLED_AT_EXIT)
    arguments = words(controller=f"{tmp_path}/mine.py:Mine", out=tmp_path / "run")
    with contextlib.ExitStack() as stack:
        nodes = [
            stack.enter_context(Process(*NODE, name, *arguments, env=ros_env)) for name in NODES
        ]
        assert [node.finish() for node in nodes] == [0] * len(NODES)
    assert (tmp_path / "mine.py.late").exists()


def test_an_external_controller_never_appears(launch):
    run = launch(controller="external", controller_timeout=0.5, trials=100)
    run.fails(1, "no command for tick 0 within 0.5 s", "there is no publisher on /joint_command")
    assert run.outcomes == ["controller_error"]
    check_cut_short(run)


def test_an_external_controller_goes_silent(launch, ros_env):
    with Pilot(ros_env) as pilot:
        run = launch(controller="external", controller_timeout=8, trials=2)
        pilot.hold(stage="SUCCESS")
        pilot.first_tick(1)
        pilot.hold(2)
        run.fails(1, "trial 1 ended in controller_error", "/pilot is connected but silent")
    assert run.outcomes == ["missed", "controller_error"]
    check_whole(run.out)


def test_two_controllers_at_once(in_mid_trial, ros_env):
    with Pilot(ros_env) as pilot:
        while in_mid_trial.popen.poll() is None:
            heard = len(pilot.states)
            pilot.wait_for(lambda h=heard: len(pilot.states) > h or in_mid_trial.popen.poll())
            pilot.commands.publish(pilot.command(pilot.states[-1]))
    in_mid_trial.fails(1, "two controllers answer at once (/controller, /pilot)")
    check_cut_short(in_mid_trial)


def test_a_fault_of_the_controller_or_the_physics_ends_only_its_trial(launch, tmp_path):
    gantry = CHECKOUT / "examples" / "gantry"
    scene = (gantry / "scene.xml").read_text().replace(' inheritrange="1"', "")
    explosive = scene.replace('range="-0.2 0.2"', 'range="-0.1 0.1" solreflimit="-1e16 0"')
    (tmp_path / "scene.xml").write_text(explosive)
    (tmp_path / "mine.py").write_text(ONE_FAULT_A_TRIAL)
    run = launch(
        controller=f"{tmp_path}/mine.py:Mine",
        controller_timeout=2,
        suite=gantry / "suite.yaml",
        scene=tmp_path / "scene.xml",
        trials=5,
    )
    run.fails(1, "trial 0 (and 3 more) ended in controller_error", "my own mistake")
    assert run.outcomes == ["controller_error"] * 3 + ["diverged", "missed"]
    errors = [trial["error"] for trial in check_whole(run.out).trials]
    assert 'mine.py", line 11, in act' in errors[0] and 'mine.py", line 11' in run.stdout
    assert "time.sleep(1)" in errors[1] and "no command within 2 s" in errors[1]


@pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="needs Linux")
def test_the_disk_fills(launch, ros_env):
    run = launch(controller="external", trials=3)
    with Pilot(ros_env) as pilot:
        pilot.hold(stage="SUCCESS")
        pilot.first_tick(1)
        resource.prlimit(run.node("recorder").pid, resource.RLIMIT_FSIZE, (2048, 2048))
        pilot.hold(stage="SUCCESS")
    run.fails(1, "cannot write", "make room")
    check_cut_short(run)
    assert [path.name for path in (run.out / "trials").iterdir()] == ["0000"]


def test_the_users_command_fails(launch):
    run = launch(controller_cmd=shlex.join([sys.executable, "-c", "raise SystemExit(3)"]))
    run.fails(1, "controller_cmd exited with code 3")


@pytest.mark.parametrize("victim", ["launcher", "controller"])
def test_the_users_command_and_its_children_do_not_outlive_a_kill(launch, victim):
    run = launch(controller_cmd="sh -c 'sleep 600 & echo started; wait'")
    run.wait_until(lambda: "started" in run.stdout, "the command")
    (run.popen if victim == "launcher" else run.node(victim)).kill()
    assert run.finish() != 0


READS_GAIN = """
import itertools, os, subprocess
from rackinsert_ros import Command
trials = itertools.count()

class Mine:
    def reset(self, task):
        path = os.path.join(os.path.dirname(__file__), "gain.txt")
        if next(trials) == 1:
            subprocess.run(["sh", "-c", 'echo >> "$0"', path])
        self.gain = open(path).read()
    def act(self, observation):
        return Command(observation.joint_positions, stage="FAIL")
"""


def test_a_changed_file_of_the_controller_stops_the_run_and_its_resuming(launch, tmp_path, capsys):
    (tmp_path / "mine.py").write_text(READS_GAIN)
    (tmp_path / "gain.txt").write_text("1")
    run = launch(controller=f"{tmp_path}/mine.py:Mine", trials=3)
    run.fails(2, "gain.txt has changed")
    assert len(run.trials) == 1
    assert "gain.txt has changed" in command(capsys, "run", "--resume", run.out)[2]
