"""Tells from a test's code whether it starts a process, for the marker `starts_processes`.

It follows the names that a test and its fixtures use, through the tests' own helpers. So it misses
a process that the package starts unasked. Mark such a test by hand.
"""

import functools
import inspect
import multiprocessing
import subprocess
from pathlib import Path
from types import CodeType

from support import system

import rackinsert_ros
from rackinsert_ros import evaluate, sweep
from rackinsert_ros.cli.main import main

_TESTS = str(Path(__file__).parents[1])
_STARTERS = (subprocess, multiprocessing, evaluate, sweep)
_COMMANDS_THAT_START = {"run", "sweep", "launch", "rehearse"}


def starts_processes(test):
    fixtures = [each[-1].func for each in test._fixtureinfo.name2fixturedefs.values()]
    return any(map(_leads_to_a_starter, (test.function, *fixtures)))


@functools.cache
def _leads_to_a_starter(function):
    waiting, seen, texts = [function], {}, set()
    while waiting:
        value = waiting.pop()
        if id(value) in seen or value is system.require:  # which only looks for a library
            continue
        seen[id(value)] = value
        if hasattr(value, "__wrapped__"):
            waiting.append(value.__wrapped__)
        if inspect.isclass(value) and _is_of_the_tests(value):
            waiting += [*value.__bases__, *vars(value).values()]
        elif inspect.isfunction(value) and value.__code__.co_filename.startswith(_TESTS):
            for code in _with_inner(value.__code__):
                waiting += _named_in(code, value.__globals__)
                texts.update(_first_words(code.co_consts))
    runs_a_command = id(main) in seen and texts & _COMMANDS_THAT_START
    return bool(runs_a_command) or any(id(each) in seen for each in _STARTERS)


def _named_in(code, namespace):
    """The globals that it uses, and what it takes from the package as `rackinsert_ros.NAME`."""
    values = [namespace.get(name) for name in code.co_names]
    if any(value is rackinsert_ros for value in values):
        values += [vars(rackinsert_ros).get(name) for name in code.co_names]
    return values


def _is_of_the_tests(kind):
    return str(getattr(inspect.getmodule(kind), "__file__", "")).startswith(_TESTS)


def _with_inner(code):
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _with_inner(constant)


def _first_words(constants):
    """The texts among a function's constants, where a list of texts counts as its first."""
    firsts = (each[0] if isinstance(each, tuple) and each else each for each in constants)
    return {each for each in firsts if isinstance(each, str)}
