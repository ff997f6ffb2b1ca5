"""Compares the cost of a `Batch` with that of bare `mj_step` on the same states.

The batch is given the commands that `tactile` gave for the same seeds of `contact`. Before each
tick, each world's state is copied, and the copy takes that tick's steps in one call to MuJoCo.
"""

import time

import mujoco

from rackinsert_ros.control.host import load_controller
from rackinsert_ros.control.runner import run_trial
from rackinsert_ros.engine.batch import Batch
from rackinsert_ros.runs.settings import RunOptions

SEEDS = range(100000, 100064)


def measure() -> tuple[float, float]:
    """The CPU microseconds of one trial's tick: in the batch, and as bare steps."""
    setup = RunOptions(suite="contact", controller="tactile").resolve().setup
    controller = load_controller("tactile", {})
    scripts = [run_trial(setup, controller, seed).history.requests()[1:] for seed in SEEDS]
    batch = Batch(setup, SEEDS)
    copies = [mujoco.MjData(trial.simulation.model) for trial in batch.trials]
    batch_seconds = 0.0
    bare_seconds = 0.0
    for tick in range(max(map(len, scripts))):
        running = [
            (trial.simulation, copy)
            for trial, copy in zip(batch.trials, copies, strict=True)
            if not trial.ending
        ]
        for simulation, copy in running:
            mujoco.mj_copyData(copy, simulation.model, simulation.data)
        commands = [script[tick] if tick < len(script) else None for script in scripts]

        start = time.process_time()
        for simulation, copy in running:
            mujoco.mj_step(simulation.model, copy, simulation.steps)
        middle = time.process_time()
        batch.step(commands)
        bare_seconds += middle - start
        batch_seconds += time.process_time() - middle
    ticks = sum(map(len, scripts))
    return 1e6 * batch_seconds / ticks, 1e6 * bare_seconds / ticks


if __name__ == "__main__":
    ours, bare = measure()
    print(f"us a tick: {ours:.0f} against {bare:.0f}, {ours / bare:.2f} times (at most 1.25)")
