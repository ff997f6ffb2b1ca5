import pytest

from rackinsert_ros.sweeps.limits import Sample, find_limits, verdict


def curve(*rates, spread=0.0, values=(1, 2, 4, 8)):
    pairs = zip(values, rates, strict=False)
    return [Sample(value, rate, rate - spread, rate + spread) for value, rate in pairs]


def test_a_limit_and_its_bounds_lie_on_the_lines_between_tested_values():
    (limit,) = find_limits(curve(1, 1, 0.8, 0, spread=0.05)[::-1])
    assert limit.side == "above"
    assert (limit.earliest, limit.value, limit.latest) == pytest.approx((2.5, 3, 3.5))


@pytest.mark.parametrize(
    ("samples", "words"),
    [
        (curve(1, 0.9), "at least 90% at every value"),
        (curve(0.8, 0.1), "under 90% at every value"),
        (curve(1, 0.8, 1, 0), "under 90% above 1.5"),
        (curve(0, 0.8, 1, 1, spread=0.05), "under 90% below 3 (2.5 to 3.5)"),
        (curve(0, 1, 0.5), "under 90% below 1.9, and above 2.4"),
        (curve(1, 0, spread=0.2), "under 90% above 1.1 (at most 1.3)"),
        (curve(1, 0.88, spread=0.04), "under 90% above 1.83 (at least 1.5)"),
        (curve(1, 0.8, spread=0.2), "under 90% above 1.5 (too few trials to bound it)"),
        (curve(1, 0.8, values=(1000, 2000)), "under 90% above 1500"),
        (curve(1, 0, 0, values=("sfp", "sc", "peg")), "under 90% at sc, peg"),
    ],
)
def test_the_verdict(samples, words):
    assert verdict(samples) == words
