"""When a comparison with hardware advises another mating force."""

from types import SimpleNamespace

import pytest

from rackinsert_ros.report.force_depth import Overlay, Strokes


def run_with(forces, is_real):
    strokes = [SimpleNamespace(mating_force=force, is_seated=True) for force in forces]
    return Strokes("run", is_real, strokes, file_mating_force=20.0, socket_depth=10.0)


@pytest.mark.parametrize(("count", "advice"), [(1, "of 20 fits"), (9, "from 20 to about 23")])
def test_a_difference_within_the_trials_scatter_needs_more_trials(count, advice):
    real = run_with([23.0] * count, is_real=True)
    simulated = run_with([17.0, 20.0, 23.0], is_real=False)
    (line,) = Overlay("rj45", [real, simulated]).advice()
    assert line.endswith(advice)
