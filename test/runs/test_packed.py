import json
import tracemalloc

from rackinsert_ros.runs.folder.packed import PackedValues

TRIAL = {"index": 3, "outcome": "missed", "total": -0.0, "done": True, "error": None, "list": []}
TRIAL |= {"draws": {f"draw_{number}": number / 7 for number in range(60)}}


def test_it_is_written_as_the_dict_was():
    assert json.dumps(PackedValues(TRIAL), default=dict) == json.dumps(TRIAL)
    assert PackedValues(TRIAL) == TRIAL and "absent" not in PackedValues(TRIAL)


def test_a_trial_takes_little_more_than_its_numbers():
    tracemalloc.start()
    trials = [PackedValues(json.loads(json.dumps(TRIAL))) for _ in range(200)]
    size, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert size / len(trials) < 1200
