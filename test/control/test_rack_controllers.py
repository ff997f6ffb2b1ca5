"""That the rack's baselines work at all. Their success rates are in docs/baselines.md."""

import pytest
from support.processes import CHECKOUT, rackinsert
from support.trials import scored

from rackinsert_ros import load_run
from rackinsert_ros.engine.setup import TrialSetup
from rackinsert_ros.world.suite import load_suite

each_connector = pytest.mark.parametrize("name", ["sfp", "sc", "rj45", "usb_a", "usb_c", "peg"])


def contact(ground_truth=False, **changes):
    return TrialSetup(suite=load_suite("contact", changes=changes), ground_truth=ground_truth)


@each_connector
@pytest.mark.parametrize("controller", ["tactile", "oracle"])
def test_each_plug_is_seated(controller, name):
    result, _ = scored(controller, contact(controller == "oracle", connectors=[name]), seed=1)
    assert (result["outcome"], result["ending"], result["warnings"]) == ("inserted", "link_up", [])


def test_tactile_seats_a_plug_with_seven_joints():
    assert scored("tactile", contact(arm="panda"), seed=1)[0]["outcome"] == "inserted"


def test_tactile_seats_a_plug_on_the_board_and_says_so():
    result, _ = scored("tactile", "random", seed=1)
    assert (result["outcome"], result["last_stage"]) == ("inserted", "SUCCESS")


@each_connector
def test_compliant_runs(name):
    result, record = scored("compliant", contact(connectors=[name], time_limit=5), seed=1)
    assert result["outcome"] != "controller_error"
    assert record.history.touched.any()


def test_the_oracle_asks_for_the_ground_truth():
    assert "--ground-truth" in scored("oracle", contact())[0]["error"]


def test_damage_is_a_result_and_no_fault_of_the_run(tmp_path):
    ram = f"{CHECKOUT}/examples/python/ram.py:Ram"
    done = rackinsert("run", "--suite=contact", f"--controller={ram}", f"--out={tmp_path}/run")
    assert done.returncode == 0, done.stderr
    assert load_run(tmp_path / "run").trials[0]["outcome"] == "damaged"
