import unicodedata

import numpy as np
import pytest

from rackinsert_ros.errors import InputError
from rackinsert_ros.runs.settings import RunOptions
from rackinsert_ros.sweeps.keys import varied_values, with_values
from rackinsert_ros.sweeps.plan import Plan


def test_values_are_read_as_people_type_them():
    typed = ["noise.force = 0, 1e-3,", "friction=[0.2,0.3],0.5", "search=true,false", "arm=a b,c"]
    assert varied_values(typed) == {
        "noise.force": [0, 0.001],
        "friction": [[0.2, 0.3], 0.5],
        "search": [True, False],
        "arm": ["a b", "c"],
    }
    assert varied_values({"gain": np.linspace(0, 1, 3), "steps": range(2)}) == {
        "gain": [0, 0.5, 1],
        "steps": [0, 1],
    }


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ("gain", "KEY=A,B,C"),
        ("gain=", "no values"),
        ("=1,2", "no key"),
        ("gain=1,1.0", "twice"),
        ({"gain": [0.3, 0.1 + 0.2]}, "0.3 twice"),
        ("gain=1,.nan", "finite"),
        (["gain=1", "gain=2"], "varied twice"),
        ("error.socket_position=1,2", "did you mean 'errors.socket_position'"),
        ("servo_stifness=1,2", "did you mean 'servo_stiffness'"),
        ("seed=1,2", "write param.seed"),
        ({"gain": 2}, "a list of values"),
        ("gain=1,2 speed=3,4", "speed= is among the values of gain"),
        ("gain=1,2,speed=3,4", "speed= is among the values of gain"),
    ],
)
def test_bad_values_are_named(given, message):
    with pytest.raises(InputError, match=message):
        varied_values(given)


def test_a_key_goes_to_the_suite_or_to_the_controller():
    base = RunOptions(suite="uncertain", set=["noise.force=1", "noise.joint=0"], param=["a.b=1"])
    values = {"noise.force": 2, "a.c": 3, "param.friction": 4, "latency": 0.04}
    options = with_values(base, values)
    assert options.set == {"noise": {"force": 2, "joint": 0}, "latency": 0.04}
    assert (options.param, options.latency) == ({"a": {"b": 1, "c": 3}, "friction": 4}, 0)
    rack = with_values(base, {"latency": 0.04, "suite": "contact"})
    assert (rack.suite, rack.latency, rack.set["latency"]) == ("contact", 0, 0.04)


def test_a_varied_key_wins_over_the_flag_of_its_name():
    base = RunOptions(scoring="aic", scene="mine.xml")
    options = with_values(base, {"scoring": "rackinsert_c", "scene": None})
    settings = options.resolve(may_render=False)
    assert (settings.scoring, settings.setup.suite.scene) == ("rackinsert_c", None)


def test_a_parameter_may_be_called_variant_and_hold_an_assignment():
    assert varied_values("variant=a,'b c=d'") == {"variant": ["a", "b c=d"]}


def test_the_arms_keys_go_to_the_suite_and_take_no_parameter_for_a_slip():
    varied = varied_values(["drive=torque", "servo_stiffness=1", "search_stiffness=300"])
    options = with_values(RunOptions(), {key: values[0] for key, values in varied.items()})
    assert options.set == {"drive": "torque", "servo_stiffness": 1}
    assert options.param == {"search_stiffness": 300}


def plan_of(controllers, **vary):
    flags = {"suite": "nominal", "trials": 1, "seed": 0, "set": {}, "param": {}}
    return Plan(controllers=dict.fromkeys(controllers, "scripted"), vary=vary, flags=flags)


def folders_of(plan):
    return [point.folder for point in plan.points()]


def on_any_disk(paths):
    return {unicodedata.normalize("NFC", str(path)).casefold() for path in paths}


def test_controllers_and_grids_that_are_spelt_alike_get_folders_of_their_own():
    plan = plan_of(["Mine", "mine"], a=["x", "x,b=y"], b=["z", "y,b=z"]).with_own_folders(None)
    folders = folders_of(plan)
    assert folders[0].as_posix() == "runs/Mine/a=x,b=z"
    assert len(on_any_disk(folders)) == 8
    assert len(on_any_disk(folder.parent for folder in folders)) == 2


def test_stored_runs_keep_their_folders_when_a_twin_is_added():
    stored = plan_of(["mine"], mode=["ab", "AB"])  # as a disk that tells them apart may hold it
    extended = plan_of(["mine"], mode=["ab", "AB", "Ab"]).with_own_folders(stored)
    first, second, added = (folder.name for folder in folders_of(extended))
    assert (first, second) == ("mode=ab", "mode=AB")
    assert added.startswith("mode=Ab~")
    again = plan_of(["mine"], mode=["ab", "AB", "Ab", "c"]).with_own_folders(extended)
    assert folders_of(again)[:3] == folders_of(extended)


def test_every_value_gets_a_folder_of_its_own_inside_the_sweep():
    values = ["../x", ".._x", "a/b", "a:b", "é", "e\u0301", "É", "è", "x" * 300, "x" * 301, [1, 2]]
    values += ["ab", "Ab", "AB", True, "True"]
    folders = folders_of(plan_of([".."], key=values).with_own_folders(None))
    assert len(on_any_disk(folders)) == len(values)
    assert all(len(each.parts) == 3 and ".." not in each.parts for each in folders)
    assert max(len(each.name) for each in folders) < 100
