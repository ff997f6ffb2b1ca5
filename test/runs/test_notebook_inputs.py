"""One run holds one controller, whichever of a notebook's objects changes."""

import functools
import random
import sys

import numpy as np
import pytest
from support.processes import run

from rackinsert_ros import evaluate
from rackinsert_ros.errors import InputError
from rackinsert_ros.runs.inputs.ledger import Ledger
from rackinsert_ros.runs.workers.python_objects import pack

BRIEF = {"suite": "uncertain", "set": {"time_limit": 0.1}, "progress": False}
NOTEBOOK = """
import dataclasses, enum
import numpy as np

STEP = 0.001
TABLE = np.arange(1000.0)
STAGES = {"down", "in", "out"}
UNUSED = 1

class Side(enum.Enum):
    LEFT = "left"

@dataclasses.dataclass
class Gains:
    force: float = 2.0

def scaled(factor):
    return lambda value: factor * value

double = scaled(2.5)

def limit(margin=0.25):
    return margin + 11

def helper(value):
    return [double(value) + STEP + limit() for _ in STAGES]

class Base:
    @property
    def depth(self):
        return 0.007
    @staticmethod
    def side():
        return Side.LEFT

class Mine(Base):
    gains = Gains()
    def reset(self, task): ...
    def act(self, observation):
        return helper(TABLE[0]) or super().depth or Mine
"""


def notebook_inputs(text, cell="<cell 1>"):
    namespace = {"__name__": "__main__"}
    exec(compile(text, cell, "exec"), namespace)
    return pack(namespace["Mine"], None)[1].inputs


@pytest.mark.parametrize(
    ("old", "new", "named"),
    [
        ("0.001", "0.002", "STEP"),
        ("arange(1000.0)", "arange(1000.0) ** 1.01", "TABLE"),
        ('"out"', '"up"', "STAGES"),
        ('"left"', '"right"', "Side"),
        ("2.0", "3.0", "Gains"),
        ("2.5", "3.5", "double"),
        ("0.25", "0.5", "limit"),
        ("+ 11", "+ 12", "limit"),
        ("+ STEP", "- STEP", "helper"),
        ("0.007", "0.008", "Base"),
        ("TABLE[0]", "TABLE[1]", "Mine"),
    ],
)
def test_what_changed_in_a_notebook_is_named(old, new, named):
    ledger = Ledger(notebook_inputs(NOTEBOOK))
    with pytest.raises(InputError, match=f": {named} has changed"):
        ledger.add(notebook_inputs(NOTEBOOK.replace(old, new)))


def test_cells_that_are_run_again_in_another_kernel_are_the_same(tmp_path):
    again = "# moved down\n\n" + NOTEBOOK.replace("UNUSED = 1", "UNUSED = 2")
    assert notebook_inputs(again, "<cell 9>") == notebook_inputs(NOTEBOOK)
    shown = "from rackinsert_ros.runs.workers.python_objects import pack\n"
    shown += "print(pack(Mine, None)[1].inputs)"
    printed = {
        run(sys.executable, "-c", NOTEBOOK + shown, env={"PYTHONHASHSEED": seed}).stdout
        for seed in (1, 2)
    }
    assert len(printed) == 1 and "STAGES" in printed.pop()


RANDOM = """
from random import gauss
from numpy.random import default_rng, normal
unseeded = default_rng()
seeded = default_rng(1)
def Mine(): return gauss(0, 1), normal(), unseeded, seeded
"""


def test_generators_that_the_notebook_does_not_seed_are_no_change():
    before = notebook_inputs(RANDOM)
    assert notebook_inputs(RANDOM + "Mine()") == before
    assert notebook_inputs(RANDOM.replace("rng(1)", "rng(2)")) != before


def test_a_copied_function_draws_from_the_generators_that_each_trial_seeds():
    cell = {"__name__": "__main__"}
    exec(RANDOM, cell)
    copied, _ = pack(cell["Mine"], None)[1].unpack()
    draws = []
    for _ in range(2):
        random.seed(0)
        np.random.seed(0)
        draws.append(copied()[:2])
    assert draws[0] == draws[1]


def test_an_array_or_a_partials_argument_that_changed_is_refused(tmp_path):
    def controller(gain, table):
        from support.controllers import Wander

        return Wander()

    keywords = {"out": tmp_path, **BRIEF}
    evaluate(functools.partial(controller, 1), params={"table": np.zeros(500)}, **keywords)
    keywords |= {"resume": True, "trials": 2}
    with pytest.raises(InputError, match=r"params\.table has changed"):
        evaluate(functools.partial(controller, 1), params={"table": np.ones(500)}, **keywords)
    with pytest.raises(InputError, match="controller has changed"):
        evaluate(functools.partial(controller, 2), params={"table": np.zeros(500)}, **keywords)
