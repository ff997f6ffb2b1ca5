"""Measures `rackinsert run` with `compliant` on `uncertain`: its overhead, scaling and memory.

Run it with no arguments, on a quiet machine with at least two cores. The in-process time
includes each trial's set-up and scoring. A run's time is its `wall_seconds`, which adds the
workers' warm-up, their supervision and the files.
"""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import mujoco
import numpy as np
import psutil

from rackinsert_ros.control.host import load_controller
from rackinsert_ros.control.runner import run_trial
from rackinsert_ros.frames import TrialRecord
from rackinsert_ros.runs.folder.reader import Run
from rackinsert_ros.runs.settings import RunOptions, RunSettings
from rackinsert_ros.scoring.evaluator import evaluate
from rackinsert_ros.world.cells import build_scene
from rackinsert_ros.world.simulation import Simulation
from rackinsert_ros.world.suite import Suite

TRIALS, ROUNDS = 16, 5
MEMORY_COUNTS = (100, 1000)
BRIEF_SUITE = "extends: uncertain\ntime_limit: 1.0\n"  # so that a thousand trials take a minute
MB = 1e6


def run_trials(out: Path, *flags: object, on_line: Callable[[int, int], None] | None = None) -> int:
    """The peak bytes of the largest process. `on_line` gets each line's number, and the pid."""
    command = ["-m", "rackinsert_ros", "run", "--controller=compliant", f"--out={out}", *flags]
    with subprocess.Popen([sys.executable, *map(str, command)], stdout=subprocess.PIPE) as process:
        for number, _ in enumerate(process.stdout, 1):
            if on_line:
                on_line(number, process.pid)
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit("the run failed")
    return usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)


def bare_seconds(suite: Suite, record: TrialRecord) -> float:
    """Of nothing but setting the trial's controls and calling `mj_step`."""
    history, simulation = record.history, Simulation(build_scene(suite, record.info.seed))
    model, data, ctrl = simulation.model, simulation.data, simulation.data.ctrl
    left = np.linspace(1, 0, simulation.steps + 1)[1:, np.newaxis]
    ends, changes = history.ctrl[1:, np.newaxis], np.diff(history.ctrl, axis=0)[:, np.newaxis]
    points = list((ends - left * changes).reshape(-1, len(ctrl)))
    start = time.perf_counter()
    for point in points:
        ctrl[:] = point
        mujoco.mj_step(model, data)
    seconds = time.perf_counter() - start
    mujoco.mj_kinematics(model, data)
    if not np.array_equal(data.site_xpos[simulation.parts.tip], history.tip[-1, :3]):
        sys.exit(f"the bare loop did not repeat seed {record.info.seed}")
    return seconds


def one_round_in_process(settings: RunSettings) -> tuple[float, float]:
    """Seconds of the bare loop and of the engine. They take turns, so both meet the same noise."""
    factory, bare, engine = load_controller(settings.controller, {}), 0.0, 0.0
    for seed in range(TRIALS):
        start = time.perf_counter()
        record = run_trial(settings.setup, factory, seed)
        evaluate(record, settings.profile)
        engine += time.perf_counter() - start
        bare += bare_seconds(settings.setup.suite, record)
    return bare, engine


def measure_speed(folder: Path) -> None:
    settings = RunOptions(suite="uncertain", controller="compliant").resolve()
    rounds, peak = [], 0
    for round_ in range(ROUNDS):
        times = [*one_round_in_process(settings)]
        for workers in (1, 2):
            out = folder / f"speed-{round_}-{workers}"
            flags = ("--suite=uncertain", f"--trials={TRIALS}", f"--workers={workers}")
            peak = max(peak, run_trials(out, *flags))
            times.append((summary := Run(out).results["summary"])["wall_seconds"])
        rounds.append(times)
    bare, engine, one, two = np.transpose(rounds)
    print(f"{TRIALS} trials, {summary['sim_seconds']:.0f} s simulated; median (range) of {ROUNDS}")
    for name, seconds, ratio, meaning in (
        ("bare mj_step loop", bare, None, ""),
        ("in-process", engine, engine / bare, "times the bare loop (target: at most 1.5)"),
        ("run, 1 worker", one, one / bare, "times the bare loop"),
        ("run, 2 workers", two, one / two, "times as fast as 1 (target: at least 1.7)"),
    ):
        comparison = "" if ratio is None else f", {spread(ratio, 2)} {meaning}"
        print(f"  {name:18}{spread(summary['sim_seconds'] / seconds, 1)} x real time{comparison}")
    print(f"  largest process: {peak / MB:.0f} MB at its peak (target: under 400)")


def spread(values: np.ndarray, digits: int) -> str:
    low, median, high = (f"{each:.{digits}f}" for each in np.percentile(values, (0, 50, 100)))
    return f"{median} ({low} to {high})"


def measure_memory(folder: Path) -> None:
    def sample(count: int, pid: int) -> None:
        if count in MEMORY_COUNTS:
            parent = psutil.Process(pid)
            worker = max(child.memory_info().rss for child in parent.children())
            print(
                f"  after {count:4} trials: parent {parent.memory_info().rss / MB:.0f} MB, "
                f"larger worker {worker / MB:.0f} MB"
            )

    print("One run of trials cut to 1 s, with 2 workers (target: flat, and under 400 MB)")
    suite = folder / "brief.yaml"
    suite.write_text(BRIEF_SUITE)
    trials = max(MEMORY_COUNTS) + 50  # the workers must still be there at the last count
    flags = (f"--suite={suite}", f"--trials={trials}", "--workers=2")
    peak = run_trials(folder / "memory", *flags, on_line=sample)
    print(f"  largest process: {peak / MB:.0f} MB at its peak, the report included")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        measure_speed(Path(scratch))
        measure_memory(Path(scratch))
