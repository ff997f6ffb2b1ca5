"""An effect that a suite names acts in each of its trials, wherever that runs."""

import pickle
import sys

import gymnasium
import numpy as np
import pytest

from rackinsert_ros import Command, evaluate, load_run, sweep
from rackinsert_ros.config import share_folder
from rackinsert_ros.engine.relayed_trial import RelayedTrial
from rackinsert_ros.engine.sensors import SENSORS, warn_of_absent_sensors
from rackinsert_ros.engine.sensors.sensor import Sensor
from rackinsert_ros.engine.snapshot import Snapshot
from rackinsert_ros.engine.trial import Trial
from rackinsert_ros.errors import InputError
from rackinsert_ros.report.run_report import write_report
from rackinsert_ros.runs.settings import RunOptions
from rackinsert_ros.runs.workers.loading import ControllerSource
from rackinsert_ros.runs.workers.python_objects import PythonObjects
from rackinsert_ros.runs.workers.user_files import PlacedFiles, UserFiles

EXAMPLE = share_folder() / "examples" / "effects" / "suite.yaml"
SHORT = {"time_limit": 0.2}
WIND = """
class Wind:
    def __init__(self, scene, force=1.0, fails_at=None):
        self.scene, self.force, self.fails_at = scene, force, fails_at
        scene.sense("vane", [0.0, 0.0])

    def tick(self):
        if self.scene.time == self.fails_at:
            raise KeyError("calm")
        gust = self.force * self.scene.rng.uniform()
        self.scene.push([gust, 0, 0])
        self.scene.report("wind", gust)
        self.scene.sense("vane", [gust, self.scene.time])
"""


@pytest.fixture
def windy(tmp_path):
    folder = tmp_path / "project"
    folder.mkdir()
    (folder / "wind.py").write_text(WIND)
    (folder / "suite.yaml").write_text(
        "extends: contact\ntime_limit: 0.2\n"
        "effects: [{effect: 'wind.py:Wind', params: {force: [2, 4]}}]\n"
    )
    return folder / "suite.yaml"


def trial_of(suite="contact", seed=0, **changes):
    return RelayedTrial(RunOptions(suite=str(suite), set=changes).resolve().setup, seed)


def held(trial, ticks):
    command = Command(tcp_pose=trial.frame.tcp_pose, stiffness=np.full(6, 500.0))
    return [trial.step(command) for _ in range(ticks)]


def acting(action):
    class Acting:
        def __init__(self, scene):
            self.scene = scene

        def tick(self):
            action(self.scene)

    return Acting


def test_an_effect_that_does_nothing_changes_nothing_but_is_never_relayed():
    plain = trial_of()
    idle = trial_of(effects=[acting(lambda scene: None)])
    np.testing.assert_array_equal(held(plain, 10)[-1].qpos, held(idle, 10)[-1].qpos)
    assert plain.can_relay
    assert not idle.can_relay


def test_a_push_adds_to_the_cables_pull_at_every_step():
    def wrist_force(effects):
        trial = trial_of(effects=effects, noise={"force": 0.0})
        command = Command(trial.frame.command)
        frame = [trial.step(command) for _ in range(25)][-1]
        return frame.tcp_pose.rotation @ frame.wrench[:3]

    def by_hand(scene):
        scene.data.xfrc_applied[scene.plug, 2] += 2.0

    calm = wrist_force([])
    pushed = wrist_force([acting(lambda scene: scene.push([3, 0, 0])), acting(by_hand)])
    assert np.linalg.norm(pushed - calm) == pytest.approx(np.hypot(3, 2), abs=0.1)
    assert (pushed - calm)[2] == pytest.approx(2, abs=0.1)


def test_a_copy_of_a_trial_goes_on_as_the_original_does(windy):
    trial = trial_of(windy)
    held(trial, 3)
    copy = pickle.loads(pickle.dumps(Snapshot.take(trial, trial.mujoco_objects))).copy()
    ours = held(trial, 4)[-1]
    theirs = held(copy, 4)[-1]
    np.testing.assert_array_equal(ours.qpos, theirs.qpos)
    assert ours.effects == theirs.effects


def test_the_example_blows_alike_in_workers_and_in_this_process(tmp_path):
    run = evaluate("tactile", suite=EXAMPLE, set=SHORT, seed=2, out=tmp_path / "run")
    assert 0.5 < run.trials[0]["draws"]["effects.0.params.force"] < 3
    trial = trial_of(EXAMPLE, seed=2)
    here = [trial.frame.effects["gust"], *(frame.effects["gust"] for frame in held(trial, 10))]
    assert run.signals(0)["effects/gust"].tolist() == here
    assert min(here) > 0


def test_gymnasium_has_the_effect_and_its_readings(windy):
    with gymnasium.make("rackinsert_ros.gym:RackInsert-v1", suite=windy, readings=["vane"]) as env:
        observation, _ = env.reset(seed=1)
    assert observation["vane"][0] == pytest.approx(trial_of(windy, 1).frame.effects["wind"])


def test_a_class_from_a_script_reaches_a_sealed_run_and_may_end_a_trial(tmp_path):
    effect = acting(lambda scene: scene.time >= 0.06 and scene.damage("it snapped"))
    flags = {"set": {"effects": [effect]}, "out": tmp_path / "run", "sealed": True}
    run = evaluate("scripted", **flags)
    trial = run.trials[0]
    assert (trial["outcome"], trial["duration"]) == ("damaged", 0.06)
    assert trial["error"] == "the effect Acting: it snapped"
    assert len(evaluate("scripted", resume=True, trials=2, **flags).trials) == 2


def test_a_sweep_varies_the_effects(windy, tmp_path):
    wind = {"effect": f"{windy.parent}/wind.py:Wind", "params": {"force": 2}}
    result = sweep("scripted", {"effects": [[], [wind]]}, set=SHORT, trials=1, out=tmp_path / "s")
    runs = [load_run(path.parent) for path in result.path.rglob("results.json")]
    assert sorted("effects/wind" in run.signals(0) for run in runs) == [False, True]


def test_an_exception_ends_the_run_and_names_the_effect(windy, tmp_path):
    effect = {"effect": f"{windy.parent}/wind.py:Wind", "params": {"fails_at": 0.04}}
    message = r"wind.py:Wind failed at 0.04 s of trial 0: KeyError at .*wind.py:9: 'calm'"
    with pytest.raises(InputError, match=message):
        evaluate("scripted", set={"effects": [effect]}, out=tmp_path / "run")
    assert load_run(tmp_path / "run").trials == []


def test_a_stored_run_notices_a_change_and_opens_without_the_effect(windy, tmp_path):
    path = evaluate("scripted", suite=windy, out=tmp_path / "run").path
    source = windy.with_name("wind.py")
    source.write_text("raise SystemExit('a stored run has imported its effect')")
    with pytest.raises(InputError, match=r"the effect .*wind.py:Wind has changed"):
        evaluate(resume=path, trials=2)
    source.unlink()
    del sys.modules["wind"]
    run = load_run(path)
    assert run.in_scene(0).record.history.columns["readings/vane"].shape == (11, 2)
    write_report(run, pictures=False)
    assert any("Effect: wind" in page.read_text() for page in path.rglob("*.html"))
    assert "wind" not in sys.modules


def test_its_file_travels_to_a_node_that_lacks_it(windy, tmp_path):
    settings = RunOptions(suite=str(windy)).resolve()
    expected = Trial(settings.setup, 0).frame.effects["wind"]
    files = UserFiles.read(settings, ControllerSource("scripted", {}, PythonObjects()))
    windy.with_name("wind.py").unlink()
    placed = PlacedFiles(files, tmp_path / "node").settings(settings)
    assert placed.setup.suite.effects[0].source.startswith(str(tmp_path / "node"))
    assert Trial(placed.setup, 0).frame.effects["wind"] == expected


@pytest.mark.parametrize(
    ("effect", "message"),
    [
        ("Wind", "neither file.py:Class nor"),
        ("gale.py:Wind", "cannot read .*gale.py"),
        ("wind.py:Wnd", "did you mean 'Wind'"),
        ({"effect": "wind.py:Wind", "params": {"forse": 1}}, "did you mean 'force'"),
        ({"effect": "wind.py:Wind", "params": {"force": "2"}}, "force takes a number, not the"),
        ({"effect": "wind.py:Wind", "params": {"force": ["1", "2"]}}, "force takes a number"),
        (["wind.py:Wind", "wind.py:Wind"], "uses the name 'vane', as an earlier effect does"),
        (acting(lambda scene: scene.report("seated", 1)), "has the name 'seated' in use"),
        (acting(lambda scene: scene.sense("late", 1)), "in the constructor first"),
        (acting(lambda scene: scene.push([np.nan, 0, 0])), "three finite numbers"),
        (acting(lambda scene: sys.exit(3)), "Acting failed .* SystemExit"),
        (acting(print)(None), "give the class"),
    ],
)
def test_a_faulty_effect_is_named(effect, message, windy, monkeypatch):
    monkeypatch.chdir(windy.parent)
    with pytest.raises(ValueError, match=message):
        trial_of(effects=effect)


def test_hardware_refuses_an_effect():
    with pytest.raises(InputError, match=r"effects: .* cannot act on hardware"):
        RunOptions(set={"effects": [acting(print)]}, robot="ur5e", hardware=True).resolve()


def test_a_sensor_that_the_workers_lack_is_pointed_out(monkeypatch, caplog):
    class Thermometer(Sensor):
        fields = {"warmth": 1}  # noqa: RUF012
        applies = staticmethod(lambda setup: True)

    monkeypatch.setattr("rackinsert_ros.engine.sensors.SENSORS", [*SENSORS, Thermometer])
    setup = RunOptions().resolve().setup
    warn_of_absent_sensors(setup, ["warmth"])
    assert not caplog.text
    warn_of_absent_sensors(setup, [])
    assert "the workers lack the sensor Thermometer" in caplog.text
