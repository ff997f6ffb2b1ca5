import collections

import pytest

from rackinsert_ros.errors import RackInsertError
from rackinsert_ros.runs.workers.pool import MAX_LOSSES, Finished, Pool, WorkerLostError


def workers_lost_at(losses):
    """Each of `losses`, a trial's index or `start`, takes so many workers with it."""
    left = collections.Counter(losses)

    class Worker:
        def __init__(self, stop): ...

        def start(self):
            self.run("start")
            return {}

        def run(self, index):
            left[index] -= 1
            if left[index] >= 0:
                raise WorkerLostError("gone")
            return Finished(None, {"index": index}, [])

        def close(self): ...

    return Worker


def test_each_trial_ends_once_however_its_workers_are_lost():
    with Pool(workers_lost_at({"start": 2, 0: 1, 5: MAX_LOSSES - 1}), 2) as pool:
        indices = [each.result["index"] for each in pool.run(range(6), ahead=1)]
        assert sorted(indices) == list(range(6))


@pytest.mark.parametrize(("where", "message"), [(1, "trial 1 lost its worker"), ("start", "gone")])
def test_what_kills_every_worker_stops_the_run(where, message):
    with (
        pytest.raises(RackInsertError, match=message),
        Pool(workers_lost_at({where: 99}), 2) as pool,
    ):
        list(pool.run(range(3), ahead=1))
