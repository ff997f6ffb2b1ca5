"""The points between two targets, on a clock that the test moves."""

import queue
import types

import pytest
from support.devices import PATIENCE

from rackinsert_ros.robot.hardware import ramp


@pytest.fixture
def clock(monkeypatch):
    """Time passes only in the ramp's sleep, and that waits for an entry in `ticks`."""
    clock = types.SimpleNamespace(now=0.0, ticks=queue.SimpleQueue(), asleep=queue.SimpleQueue())

    def sleep(seconds):
        clock.asleep.put(True)
        clock.ticks.get(timeout=PATIENCE)
        clock.now += seconds

    fake = types.SimpleNamespace(monotonic=lambda: clock.now, sleep=sleep)
    monkeypatch.setattr(ramp, "time", fake)
    return clock


@pytest.mark.parametrize(("second", "after_points"), [(2, 5), (1, 8)], ids=["on", "stays put"])
def test_an_early_target_makes_no_step_longer_and_none_backwards(clock, second, after_points):
    points = []
    line = ramp.Ramp([0], 8, lambda point: points.append(point[0]))
    line.move_to([1], 1)
    for count in range(1, 17):
        clock.asleep.get(timeout=PATIENCE)
        if count == after_points:
            line.move_to([second], 1)
        clock.ticks.put(True)
    line.stop()
    assert points == pytest.approx([min(count / 8, second) for count in range(1, 17)])


def test_a_failure_to_send_is_raised_by_the_next_target():
    failed = queue.SimpleQueue()

    def send(_):
        failed.put(True)
        raise ConnectionError("gone")

    line = ramp.Ramp([0], 500, send)
    line.move_to([1], 0.02)
    failed.get(timeout=PATIENCE)
    with pytest.raises(ConnectionError, match="gone"):
        line.move_to([2], 0.02)
